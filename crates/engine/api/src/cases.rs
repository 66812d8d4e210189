//! The hand-off queue, over gRPC and as HTTP/JSON.

use std::sync::Arc;

use access::{Authenticate, Staff};
use axum::{
    Json, Router,
    extract::{Path, State},
    routing::{get, post},
};
use desk::End;
use protocol::v1::{
    Case, CaseList, CaseRequest, Duty, ListCasesRequest, SessionEvent, StaffMessage,
    SuggestedReply, TakeOverRequest,
    case_service_server::{CaseService, CaseServiceServer},
};
use tonic::Request;

use crate::{
    engine::Engine,
    extract::{Body, MAX_BODY_BYTES, Params},
    routes::{Answer, Api, Grpc, Shared},
};

type Id = Path<String>;

pub fn add(api: &mut Api, engine: &Arc<Engine>) {
    api.grpc.add_service(
        CaseServiceServer::new(Grpc(engine.clone())).max_decoding_message_size(MAX_BODY_BYTES),
    );
    let list = async |State(engine): Shared, _: Staff, Params(request)| {
        engine.cases.list(request).await.map(Json)
    };
    let show = async |State(engine): Shared, _: Staff, Path(id): Id| {
        engine.cases.with_history(&id).await.map(Json)
    };
    let take_over = async |State(engine): Shared, staff: Staff, Body(request)| {
        engine.cases.take_over(&staff, request).await.map(Json)
    };
    let claim = async |State(engine): Shared, staff: Staff, Path(id): Id| {
        engine.cases.claim(&staff, &id).await.map(Json)
    };
    let write = async |State(engine): Shared, staff: Staff, Path(id): Id, Body(message)| {
        let message = StaffMessage { id, ..message };
        engine
            .cases
            .write_to_shopper(&staff, message)
            .await
            .map(Json)
    };
    let suggest = async |State(engine): Shared, staff: Staff, Path(id): Id| {
        engine.cases.suggest_reply(&staff, &id).await.map(Json)
    };
    let end = |how: End| {
        async move |State(engine): Shared, staff: Staff, Path(id): Id| {
            engine.cases.end_case(&staff, &id, how).await.map(Json)
        }
    };
    let set_duty = async |State(engine): Shared, staff: Staff, Body(duty)| {
        engine.cases.set_duty(&staff, duty).await.map(Json)
    };
    let routes = Router::new()
        .route("/v1/staff/cases", get(list).post(take_over))
        .route("/v1/staff/cases/{id}", get(show))
        .route("/v1/staff/cases/{id}/claim", post(claim))
        .route("/v1/staff/cases/{id}/messages", post(write))
        .route("/v1/staff/cases/{id}/suggestion", get(suggest))
        .route("/v1/staff/cases/{id}/hand-back", post(end(End::HandBack)))
        .route("/v1/staff/cases/{id}/close", post(end(End::Close)))
        .route("/v1/staff/duty", post(set_duty));
    api.merge(routes.with_state(engine.clone()));
}

#[tonic::async_trait]
impl CaseService for Grpc {
    async fn list_cases(&self, request: Request<ListCasesRequest>) -> Answer<CaseList> {
        let (_, request) = self.0.staff_call(request).await?;
        Ok(self.0.cases.list(request).await?.into())
    }

    async fn get_case(&self, request: Request<CaseRequest>) -> Answer<Case> {
        let (_, case) = self.0.staff_call(request).await?;
        Ok(self.0.cases.with_history(&case.id).await?.into())
    }

    async fn take_over(&self, request: Request<TakeOverRequest>) -> Answer<Case> {
        let (staff, request) = self.0.staff_call(request).await?;
        Ok(self.0.cases.take_over(&staff, request).await?.into())
    }

    async fn claim_case(&self, request: Request<CaseRequest>) -> Answer<Case> {
        let (staff, case) = self.0.staff_call(request).await?;
        Ok(self.0.cases.claim(&staff, &case.id).await?.into())
    }

    async fn send_message(&self, request: Request<StaffMessage>) -> Answer<SessionEvent> {
        let (staff, message) = self.0.staff_call(request).await?;
        Ok(self.0.cases.write_to_shopper(&staff, message).await?.into())
    }

    async fn suggest_reply(&self, request: Request<CaseRequest>) -> Answer<SuggestedReply> {
        let (staff, case) = self.0.staff_call(request).await?;
        Ok(self.0.cases.suggest_reply(&staff, &case.id).await?.into())
    }

    async fn hand_back(&self, request: Request<CaseRequest>) -> Answer<Case> {
        let (staff, case) = self.0.staff_call(request).await?;
        let ended = self.0.cases.end_case(&staff, &case.id, End::HandBack);
        Ok(ended.await?.into())
    }

    async fn close_case(&self, request: Request<CaseRequest>) -> Answer<Case> {
        let (staff, case) = self.0.staff_call(request).await?;
        Ok(self
            .0
            .cases
            .end_case(&staff, &case.id, End::Close)
            .await?
            .into())
    }

    async fn set_duty(&self, request: Request<Duty>) -> Answer<Duty> {
        let (staff, duty) = self.0.staff_call(request).await?;
        Ok(self.0.cases.set_duty(&staff, duty).await?.into())
    }
}

//! Staff accounts, over gRPC and as HTTP/JSON.

use std::sync::Arc;

use access::{Authenticate, Staff, accounts, audit};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::HeaderMap,
    routing::{get, post},
};
use protocol::v1::{
    ChangePasswordRequest, ListAccountsRequest, ListStaffActionsRequest, OwnAccountRequest,
    SignInRequest, StaffAccount, StaffAccountChange, StaffAccountList, StaffAccountRequest,
    StaffActionList, StaffSession,
    staff_service_server::{StaffService, StaffServiceServer},
};
use tonic::Request;

use crate::{
    engine::Engine,
    extract::{Body, MAX_BODY_BYTES, Params},
    routes::{Answer, Api, Grpc, Shared},
};

pub fn add(api: &mut Api, engine: &Arc<Engine>) {
    api.grpc.add_service(
        StaffServiceServer::new(Grpc(engine.clone())).max_decoding_message_size(MAX_BODY_BYTES),
    );
    let sign_in = async |State(engine): Shared, Body(request)| {
        engine.sign_in.sign_in(request).await.map(Json)
    };
    let sign_out = async |State(engine): Shared, headers: HeaderMap| {
        engine.sign_in.sign_out(&headers).await.map(Json)
    };
    let own_account = async |staff: Staff| Json(staff.account());
    let change_password = async |State(engine): Shared, staff: Staff, Body(request)| {
        engine
            .sign_in
            .change_password(staff, request)
            .await
            .map(Json)
    };
    let list = async |State(engine): Shared, staff: Staff| {
        let database = &engine.runtime.context.database;
        accounts::list(database, &staff).await.map(Json)
    };
    let add = async |State(engine): Shared, staff: Staff, Body(account)| {
        let database = &engine.runtime.context.database;
        accounts::add(database, &staff, account).await.map(Json)
    };
    let change = async |State(engine): Shared, staff: Staff, Path(name), Body(account)| {
        let database = &engine.runtime.context.database;
        let account = StaffAccountChange { name, ..account };
        accounts::change(database, &staff, account).await.map(Json)
    };
    let remove = async |State(engine): Shared, staff: Staff, Path(name)| {
        let database = &engine.runtime.context.database;
        accounts::remove(database, &staff, name).await.map(Json)
    };
    let actions = async |State(engine): Shared, staff: Staff, Params(filter)| {
        let database = &engine.runtime.context.database;
        audit::list(database, &staff, filter).await.map(Json)
    };
    let routes = Router::new()
        .route("/v1/staff/sign-in", post(sign_in))
        .route("/v1/staff/sign-out", post(sign_out))
        .route("/v1/staff/me", get(own_account))
        .route("/v1/staff/me/password", post(change_password))
        .route("/v1/staff/accounts", get(list).post(add))
        .route("/v1/staff/accounts/{name}", post(change).delete(remove))
        .route("/v1/staff/audit", get(actions));
    api.merge(routes.with_state(engine.clone()));
}

#[tonic::async_trait]
impl StaffService for Grpc {
    async fn sign_in(&self, request: Request<SignInRequest>) -> Answer<StaffSession> {
        Ok(self.0.sign_in.sign_in(request.into_inner()).await?.into())
    }

    async fn sign_out(&self, request: Request<OwnAccountRequest>) -> Answer<StaffAccount> {
        let headers = request.into_parts().0.into_headers();
        Ok(self.0.sign_in.sign_out(&headers).await?.into())
    }

    async fn get_own_account(&self, request: Request<OwnAccountRequest>) -> Answer<StaffAccount> {
        Ok(self.0.staff_call(request).await?.0.account().into())
    }

    async fn change_password(
        &self,
        request: Request<ChangePasswordRequest>,
    ) -> Answer<StaffSession> {
        let (staff, request) = self.0.staff_call(request).await?;
        Ok(self.0.sign_in.change_password(staff, request).await?.into())
    }

    async fn list_accounts(
        &self,
        request: Request<ListAccountsRequest>,
    ) -> Answer<StaffAccountList> {
        let (staff, _) = self.0.staff_call(request).await?;
        Ok(accounts::list(&self.0.runtime.context.database, &staff)
            .await?
            .into())
    }

    async fn add_account(&self, request: Request<StaffAccountChange>) -> Answer<StaffAccount> {
        let (staff, account) = self.0.staff_call(request).await?;
        let added = accounts::add(&self.0.runtime.context.database, &staff, account);
        Ok(added.await?.into())
    }

    async fn change_account(&self, request: Request<StaffAccountChange>) -> Answer<StaffAccount> {
        let (staff, account) = self.0.staff_call(request).await?;
        let changed = accounts::change(&self.0.runtime.context.database, &staff, account);
        Ok(changed.await?.into())
    }

    async fn remove_account(&self, request: Request<StaffAccountRequest>) -> Answer<StaffAccount> {
        let (staff, account) = self.0.staff_call(request).await?;
        let removed = accounts::remove(&self.0.runtime.context.database, &staff, account.name);
        Ok(removed.await?.into())
    }

    async fn list_staff_actions(
        &self,
        request: Request<ListStaffActionsRequest>,
    ) -> Answer<StaffActionList> {
        let (staff, filter) = self.0.staff_call(request).await?;
        let database = &self.0.runtime.context.database;
        Ok(audit::list(database, &staff, filter).await?.into())
    }
}

//! The agent service, over gRPC and as HTTP/JSON, and the routes of Prometheus and Alertmanager.

use std::sync::Arc;

use access::{Authenticate, Staff};
use axum::{
    Json, Router,
    extract::{Path, State},
    routing::{get, post},
};
use protocol::v1::{
    AgentList, AgentStatus, DisagreementList, EndTrialRequest, ListAgentsRequest,
    ListDisagreementsRequest, SetBreakerRequest, SetTrialRequest,
    agent_service_server::{AgentService, AgentServiceServer},
};
use service::telemetry::metrics;
use tonic::Request;

use crate::{
    alerts,
    engine::Engine,
    extract::{Body, MAX_BODY_BYTES, Params},
    routes::{Answer, Api, Grpc, Shared},
};

pub fn add(api: &mut Api, engine: &Arc<Engine>) {
    api.grpc.add_service(
        AgentServiceServer::new(Grpc(engine.clone())).max_decoding_message_size(MAX_BODY_BYTES),
    );
    let list = async |State(engine): Shared, _: Staff| engine.controls.agents().await.map(Json);
    let set_breaker = async |State(engine): Shared, staff: Staff, Path(agent), Body(request)| {
        let request = SetBreakerRequest { agent, ..request };
        engine.controls.set_breaker(&staff, request).await.map(Json)
    };
    let set_trial = async |State(engine): Shared, staff: Staff, Path(agent), Body(request)| {
        let request = SetTrialRequest { agent, ..request };
        engine.controls.set_trial(&staff, request).await.map(Json)
    };
    let end_trial = async |State(engine): Shared, staff: Staff, Path(agent): Path<String>| {
        engine.controls.end_trial(&staff, &agent).await.map(Json)
    };
    let disagreements = async |State(engine): Shared, _: Staff, Path(agent), Params(request)| {
        let request = ListDisagreementsRequest { agent, ..request };
        engine.controls.disagreements(request).await.map(Json)
    };
    let routes = Router::new()
        .route("/v1/staff/agents", get(list))
        .route("/v1/staff/agents/{agent}/breaker", post(set_breaker))
        .route(
            "/v1/staff/agents/{agent}/trial",
            post(set_trial).delete(end_trial),
        )
        .route("/v1/staff/agents/{agent}/disagreements", get(disagreements))
        .route("/v1/alerts", post(alerts::receive))
        .route("/metrics", get(async |_: Staff| metrics::page()));
    api.merge(routes.with_state(engine.clone()));
}

#[tonic::async_trait]
impl AgentService for Grpc {
    async fn list_agents(&self, request: Request<ListAgentsRequest>) -> Answer<AgentList> {
        self.0.staff_call(request).await?;
        Ok(self.0.controls.agents().await?.into())
    }

    async fn set_breaker(&self, request: Request<SetBreakerRequest>) -> Answer<AgentStatus> {
        let (staff, request) = self.0.staff_call(request).await?;
        Ok(self.0.controls.set_breaker(&staff, request).await?.into())
    }

    async fn set_trial(&self, request: Request<SetTrialRequest>) -> Answer<AgentStatus> {
        let (staff, request) = self.0.staff_call(request).await?;
        Ok(self.0.controls.set_trial(&staff, request).await?.into())
    }

    async fn end_trial(&self, request: Request<EndTrialRequest>) -> Answer<AgentStatus> {
        let (staff, request) = self.0.staff_call(request).await?;
        Ok(self
            .0
            .controls
            .end_trial(&staff, &request.agent)
            .await?
            .into())
    }

    async fn list_disagreements(
        &self,
        request: Request<ListDisagreementsRequest>,
    ) -> Answer<DisagreementList> {
        let (_, request) = self.0.staff_call(request).await?;
        Ok(self.0.controls.disagreements(request).await?.into())
    }
}

//! The agent service, over gRPC and as HTTP/JSON, and the routes of Prometheus and Alertmanager.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Path, State},
    routing::{get, post},
};
use protocol::{
    ApiError, ErrorCode, subjects,
    v1::{
        AgentList, AgentStatus, DisagreementList, EndTrialRequest, ListAgentsRequest,
        ListDisagreementsRequest, SetBreakerRequest, SetTrialRequest,
        agent_service_server::{AgentService, AgentServiceServer},
    },
};
use service::telemetry::metrics;
use tonic::{Request, Response, Status};

use super::{alerts, holds, trials};
use crate::{
    Api, Role, Runtime, Staff,
    api::{Body, Params},
    no_database,
};

type Shared = State<Arc<Runtime>>;
type Answer<T> = Result<Json<T>, ApiError>;

pub fn add(api: &mut Api, runtime: &Arc<Runtime>) {
    api.grpc
        .add_service(AgentServiceServer::new(Grpc(runtime.clone())));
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
    api.merge(routes.with_state(runtime.clone()));
}

async fn list(State(runtime): Shared, _: Staff) -> Answer<AgentList> {
    let agents = statuses(&runtime).await.map_err(no_database)?;
    Ok(Json(AgentList { agents }))
}

async fn set_breaker(
    State(runtime): Shared,
    staff: Staff,
    Path(agent): Path<String>,
    Body(request): Body<SetBreakerRequest>,
) -> Answer<AgentStatus> {
    let database = &runtime.context.database;
    if request.open {
        let hold = holds::place(database, &agent, &staff.name, &request.why, None);
        change(&runtime, &staff, &agent, ("breaker.open", ""), hold).await
    } else {
        let lift = holds::lift(database, &agent, None);
        change(&runtime, &staff, &agent, ("breaker.close", ""), lift).await
    }
}

async fn set_trial(
    State(runtime): Shared,
    staff: Staff,
    Path(agent): Path<String>,
    Body(request): Body<SetTrialRequest>,
) -> Answer<AgentStatus> {
    let trial = SetTrialRequest { agent, ..request };
    if trial.candidate == trial.agent || !trial.candidate.splitn(2, '.').all(subjects::is_name) {
        return Err(ErrorCode::InvalidArgument.with(
            "candidate must be another agent, or AGENT.VERSION, in small letters, digits and hyphens",
        ));
    }
    if trial.live_percent > 100 {
        return Err(ErrorCode::InvalidArgument.with("livePercent must be from 0 to 100"));
    }
    let set = trials::set(&runtime.context.database, &trial, &staff.name);
    let detail = format!("{} at {}%", trial.candidate, trial.live_percent);
    change(&runtime, &staff, &trial.agent, ("trial.set", &detail), set).await
}

async fn end_trial(
    State(runtime): Shared,
    staff: Staff,
    Path(agent): Path<String>,
) -> Answer<AgentStatus> {
    let end = trials::end(&runtime.context.database, &agent);
    change(&runtime, &staff, &agent, ("trial.end", ""), end).await
}

async fn disagreements(
    State(runtime): Shared,
    _: Staff,
    Path(agent): Path<String>,
    Params(request): Params<ListDisagreementsRequest>,
) -> Answer<DisagreementList> {
    position(&runtime, &agent)?;
    let request = ListDisagreementsRequest { agent, ..request };
    let found = trials::disagreements(&runtime.context.database, &request).await;
    Ok(Json(DisagreementList {
        disagreements: found.map_err(no_database)?,
    }))
}

/// Makes a change, which this replica obeys before it answers.
async fn change(
    runtime: &Runtime,
    staff: &Staff,
    agent: &str,
    (action, detail): (&str, &str),
    write: impl Future<Output = sqlx::Result<()>>,
) -> Answer<AgentStatus> {
    staff.require(Role::Admin)?;
    let position = position(runtime, agent)?;
    write.await.map_err(no_database)?;
    staff
        .audit(&runtime.context.database, action, agent, detail)
        .await?;
    runtime.sync_controls().await.map_err(no_database)?;
    let mut statuses = statuses(runtime).await.map_err(no_database)?;
    Ok(Json(statuses.swap_remove(position)))
}

async fn statuses(runtime: &Runtime) -> sqlx::Result<Vec<AgentStatus>> {
    let database = &runtime.context.database;
    let (mut holds, mut trials) = (holds::list(database).await?, trials::list(database).await?);
    let statuses = runtime.bus.links().iter().map(|(agent, link)| {
        let own = holds.extract_if(.., |(held, _)| held == agent);
        let holds: Vec<_> = own.map(|(_, hold)| hold).collect();
        let trial = trials.extract_if(.., |(tried, _)| tried == agent).next();
        let breaker = match (holds.is_empty(), link.is_tripped()) {
            (false, _) => "held",
            (true, true) => "tripped",
            (true, false) => "closed",
        };
        AgentStatus {
            agent: agent.clone(),
            breaker: breaker.into(),
            holds,
            trial: trial.map(|(_, trial)| trial),
        }
    });
    Ok(statuses.collect())
}

fn position(runtime: &Runtime, agent: &str) -> Result<usize, ApiError> {
    let agents = Vec::from_iter(runtime.bus.links().keys().map(String::as_str));
    let unknown = || ErrorCode::NotFound.with(format_args!("the agents are {}", agents.join(", ")));
    agents
        .iter()
        .position(|known| *known == agent)
        .ok_or_else(unknown)
}

struct Grpc(Arc<Runtime>);

impl Grpc {
    async fn open<T>(&self, request: Request<T>) -> Result<(Shared, Staff, T), ApiError> {
        let (staff, message) = self.0.staff_call(request).await?;
        Ok((State(self.0.clone()), staff, message))
    }
}

#[tonic::async_trait]
impl AgentService for Grpc {
    async fn list_agents(
        &self,
        request: Request<ListAgentsRequest>,
    ) -> Result<Response<AgentList>, Status> {
        let (runtime, staff, _) = self.open(request).await?;
        Ok(list(runtime, staff).await?.0.into())
    }

    async fn set_breaker(
        &self,
        request: Request<SetBreakerRequest>,
    ) -> Result<Response<AgentStatus>, Status> {
        let (runtime, staff, request) = self.open(request).await?;
        let agent = Path(request.agent.clone());
        Ok(set_breaker(runtime, staff, agent, Body(request))
            .await?
            .0
            .into())
    }

    async fn set_trial(
        &self,
        request: Request<SetTrialRequest>,
    ) -> Result<Response<AgentStatus>, Status> {
        let (runtime, staff, request) = self.open(request).await?;
        let agent = Path(request.agent.clone());
        Ok(set_trial(runtime, staff, agent, Body(request))
            .await?
            .0
            .into())
    }

    async fn end_trial(
        &self,
        request: Request<EndTrialRequest>,
    ) -> Result<Response<AgentStatus>, Status> {
        let (runtime, staff, request) = self.open(request).await?;
        Ok(end_trial(runtime, staff, Path(request.agent))
            .await?
            .0
            .into())
    }

    async fn list_disagreements(
        &self,
        request: Request<ListDisagreementsRequest>,
    ) -> Result<Response<DisagreementList>, Status> {
        let (runtime, staff, request) = self.open(request).await?;
        let agent = Path(request.agent.clone());
        Ok(disagreements(runtime, staff, agent, Params(request))
            .await?
            .0
            .into())
    }
}

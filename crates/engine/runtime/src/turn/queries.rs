//! What a shopper can ask about their sessions without taking a turn.

use access::Shopper;
use futures::future::BoxFuture;
use prost::Message;
use protocol::{
    ApiError, ErrorCode,
    bus::Dialogue,
    check_id,
    v1::{GetTurnRequest, OpenFlow, Session, Transition, Turn, turn::Status},
};
use service::{no_database, unavailable};

use super::Runtime;
use crate::{open_flows, recorder::recorded_reply, sessions::SessionKey};

impl Runtime {
    pub fn turn<'a>(
        &'a self,
        shopper: &'a Shopper,
        request: GetTurnRequest,
    ) -> BoxFuture<'a, Result<Turn, ApiError>> {
        Box::pin(async move {
            let GetTurnRequest {
                session_id,
                message_id,
            } = request;
            check_id("messageId", &message_id)?;
            let (status, reply) = self
                .sessions
                .status(&key(shopper, &session_id)?, &message_id)
                .await?;
            if matches!(status, Status::Pending | Status::Interrupted) {
                return Ok(Turn {
                    status: status.into(),
                    reply: None,
                });
            }
            let reply = match reply {
                Some(reply) => Some(*reply),
                None => {
                    recorded_reply(
                        &self.context.database,
                        &shopper.id,
                        &session_id,
                        &message_id,
                    )
                    .await?
                }
            };
            let reply = reply.ok_or_else(|| {
                ErrorCode::NotFound.with("no such turn; sending the message is safe")
            })?;
            Ok(Turn {
                status: Status::Answered.into(),
                reply: Some(reply),
            })
        })
    }

    pub fn session<'a>(
        &'a self,
        shopper: &'a Shopper,
        id: String,
    ) -> BoxFuture<'a, Result<Session, ApiError>> {
        Box::pin(async move {
            let (dialogue, turns) = self
                .sessions
                .read(&key(shopper, &id)?)
                .await?
                .ok_or_else(no_such_session)?;
            let flows = dialogue.flows.iter().rev().map(|flow| OpenFlow {
                name: flow.name.clone(),
                state: flow.state.clone(),
                waits_for: flow.waits_for().as_str_name().to_lowercase(),
            });
            Ok(Session {
                id,
                turns,
                flows: flows.collect(),
                transitions: Vec::from_iter(
                    dialogue
                        .transitions
                        .into_iter()
                        .flat_map(Transition::decode),
                ),
            })
        })
    }

    /// The state of a session that has had a turn. It is blank once Redis has forgotten it.
    pub fn dialogue<'a>(
        &'a self,
        customer_id: &'a str,
        session_id: &'a str,
    ) -> BoxFuture<'a, Result<Dialogue, ApiError>> {
        Box::pin(async move {
            check_id("sessionId", session_id)?;
            let key = SessionKey::new(customer_id, session_id);
            if let Some((dialogue, _)) = self.sessions.read(&key).await? {
                return Ok(*dialogue);
            }
            let recorded: bool = sqlx::query_scalar(
                "select exists (select from turn where customer_id = $1 and session_id = $2)",
            )
            .bind(customer_id)
            .bind(session_id)
            .fetch_one(&self.context.database)
            .await
            .map_err(no_database)?;
            recorded.then(Dialogue::default).ok_or_else(no_such_session)
        })
    }

    /// Clears the session's memory, its flows and its proposal.
    pub fn end_session<'a>(
        &'a self,
        shopper: &'a Shopper,
        id: String,
    ) -> BoxFuture<'a, Result<Session, ApiError>> {
        Box::pin(async move {
            let key = key(shopper, &id)?;
            let (dialogue, turns) = self
                .sessions
                .read(&key)
                .await?
                .ok_or_else(no_such_session)?;
            let names: Vec<String> = dialogue
                .flows
                .iter()
                .map(|flow| flow.name.clone())
                .collect();
            let proposals: Vec<String> = dialogue
                .flows
                .into_iter()
                .filter_map(|flow| Some(flow.proposal?.id))
                .collect();
            if self.application.has_long_term_memory() {
                let database = &self.context.database;
                let ended = sqlx::query("insert into ended_session values ($1, $2)");
                let ended = ended.bind(&shopper.id).bind(&id).execute(database);
                ended.await.map_err(no_database)?;
            }
            let change = open_flows::Change {
                customer_id: shopper.id.clone(),
                saved: Vec::new(),
                closed: names,
                lapsed: proposals,
            };
            let closed = self.keeper.call(change).await;
            closed.map_err(|error| unavailable("PostgreSQL", error))?;
            self.sessions.clear(&key).await?;
            Ok(Session {
                id,
                turns,
                ..Session::default()
            })
        })
    }
}

fn key(shopper: &Shopper, session_id: &str) -> Result<SessionKey, ApiError> {
    check_id("sessionId", session_id)?;
    Ok(SessionKey::new(&shopper.id, session_id))
}

fn no_such_session() -> ApiError {
    ErrorCode::NotFound.with("no such session")
}

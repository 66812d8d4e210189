//! One service's door to its tools.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use merger::Merger;
use protocol::{bus::ToolCall, v1::Proposal};
use sha2::{Digest, Sha256};
use sqlx::PgPool;
use tracing::Instrument;

use super::{
    Backend, Caller, Risk, Tool, ToolError, ToolResult,
    audit::masked,
    operation::{self, Operation, Proposed},
};
use crate::{Context, Task, telemetry};

pub struct Gate<B> {
    service: &'static str,
    backend: B,
    database: PgPool,
    proposer: Merger<Proposed, ()>,
    proposal_lifetime: Duration,
    /// Replaces every tool's own timeout.
    timeout: Option<Duration>,
}

impl<B: Backend> Gate<B> {
    pub fn new(context: &Context, backend: B) -> Self {
        Self {
            timeout: backend.timeout(),
            ..Self::for_service(
                context.name,
                backend,
                context.database.clone(),
                context.settings.proposal_lifetime,
            )
        }
    }

    pub fn for_service(
        service: &'static str,
        backend: B,
        database: PgPool,
        proposal_lifetime: Duration,
    ) -> Self {
        Self {
            service,
            backend,
            proposer: operation::proposer(database.clone(), proposal_lifetime),
            database,
            proposal_lifetime,
            timeout: None,
        }
    }

    /// Runs a read or an edit.
    pub async fn call<T: Tool<Backend = B>>(
        &self,
        task: &Task,
        input: T::Input,
    ) -> ToolResult<T::Output, B> {
        const {
            assert!(
                !matches!(T::RISK, Risk::Effect),
                "an effect is proposed, then applied"
            )
        };
        let (started, arguments) = (Instant::now(), masked(&input));
        let result = async {
            self.admit::<T>()?;
            let caller = Caller { customer_id: &task.customer_id, now: task.now(), key: "" };
            if T::RISK == Risk::Read {
                return self.run::<T>(&caller, input).await;
            }
            if task.is_replay() {
                return Err(ToolError::Replayed(format!("{} {arguments}", T::NAME)));
            }
            let key = key::<T>(task, &input)?;
            let result = self.run::<T>(&Caller { key: &key, ..caller }, input).await;
            let audit = "insert into audit (caller, customer_id, tool, arguments, result) values ($1, $2, $3, $4, $5)";
            let audit = sqlx::query(audit).bind(self.service).bind(&task.customer_id).bind(T::NAME);
            let audit = audit.bind(&arguments).bind(describe(&result, masked)).execute(&self.database);
            audit.await.map_err(|error| ToolError::OutcomeUnknown(error.to_string()))?;
            result
        }
        .await;
        note::<T, _>(task, started, arguments, &result, T::summary);
        result
    }

    /// Stores an effect's terms for the shopper to consent to. A repeat of the message finds the same proposal.
    pub async fn propose<T: Tool<Backend = B>>(
        &self,
        task: &Task,
        terms: T::Input,
    ) -> ToolResult<Proposal, B> {
        const {
            assert!(
                matches!(T::RISK, Risk::Effect),
                "only an effect is proposed"
            )
        };
        let started = Instant::now();
        let result = async {
            self.admit::<T>()?;
            let (id, expires_at) = (key::<T>(task, &terms)?, task.now() + self.proposal_lifetime);
            if !task.is_replay() {
                let proposed = Proposed {
                    id: id.clone(),
                    customer_id: task.customer_id.clone(),
                    session_id: task.session_id.clone(),
                    tool: T::NAME,
                    terms: serde_json::to_value(&terms)?,
                };
                let stored = self.proposer.call(proposed).await;
                stored.map_err(|error| ToolError::Unavailable(error.to_string()))?;
            }
            Ok(Proposal {
                id,
                expires_at: format!("{expires_at:.0}"),
            })
        }
        .await;
        note::<T, _>(task, started, masked(&terms), &result, |proposal| {
            format!("proposed {}", proposal.id)
        });
        result
    }

    /// Carries out the operation that the shopper has consented to, or returns its stored result.
    pub async fn apply<T: Tool<Backend = B>>(&self, task: &Task) -> ToolResult<T::Output, B> {
        let started = Instant::now();
        let result = async {
            self.admit::<T>()?;
            let operation = self.consented(task).await?;
            if task.is_replay() && operation.result.is_none() {
                return Err(ToolError::Replayed(format!(
                    "{} {}",
                    T::NAME,
                    masked(&operation.terms)
                )));
            }
            self.settle::<T>(operation).await
        }
        .await;
        note::<T, _>(
            task,
            started,
            masked(&task.operation_id),
            &result,
            T::summary,
        );
        result
    }

    /// The operation that the task carries consent for, to tell which tool it is and on what terms.
    pub async fn consented(&self, task: &Task) -> ToolResult<Operation, B> {
        let found = operation::find(&self.database, &task.operation_id).await?;
        found
            .filter(|operation| {
                operation.customer_id == task.customer_id && operation.confirmed_at.is_some()
            })
            .ok_or_else(|| ToolError::Denied("the shopper has not consented".into()))
    }

    /// The back end applies a key once, so any number of callers may settle an operation at the same time.
    pub(super) async fn settle<T: Tool<Backend = B>>(
        &self,
        operation: Operation,
    ) -> ToolResult<T::Output, B> {
        let confirmed_at = operation
            .confirmed_at
            .and_then(|at| Timestamp::from_millisecond(at).ok());
        let Some(now) = confirmed_at.filter(|_| operation.tool == T::NAME) else {
            return Err(ToolError::Denied(format!(
                "the shopper has not consented to {}",
                T::NAME
            )));
        };
        match operation.result {
            Some(output) if operation.state == "done" => {
                return Ok(serde_json::from_value(output)?);
            }
            Some(refusal) => return Err(ToolError::Refused(serde_json::from_value(refusal)?)),
            None => {}
        }
        let arguments = masked(&operation.terms);
        let caller = Caller {
            customer_id: &operation.customer_id,
            now,
            key: &operation.id,
        };
        let result = self
            .run::<T>(&caller, serde_json::from_value(operation.terms)?)
            .await;
        let (state, stored) = match &result {
            Ok(output) => ("done", serde_json::to_value(output)?),
            Err(ToolError::Refused(refusal)) => ("refused", serde_json::to_value(refusal)?),
            Err(_) => return result,
        };
        // A refusal yields to a racing caller that did apply the key.
        let finish = sqlx::query(
            "with settled as (
                 update operation set state = $2, result = $3, settled_at = now()
                 where id = $1 and (state = 'confirmed' or state = 'refused' and $2 = 'done')
                 returning id, customer_id, tool)
             insert into audit (caller, customer_id, tool, operation_id, arguments, result)
             select $4, customer_id, tool, id, $5, $6 from settled",
        );
        let finish = finish
            .bind(&operation.id)
            .bind(state)
            .bind(stored)
            .bind(self.service)
            .bind(arguments);
        let finish = finish
            .bind(describe(&result, masked))
            .execute(&self.database);
        finish
            .await
            .map_err(|error| ToolError::OutcomeUnknown(error.to_string()))?;
        result
    }

    fn admit<T: Tool>(&self) -> ToolResult<(), B> {
        if T::CALLERS.contains(&self.service) {
            return Ok(());
        }
        Err(ToolError::Denied(format!(
            "{} may not call {}",
            self.service,
            T::NAME
        )))
    }

    async fn run<T: Tool<Backend = B>>(
        &self,
        caller: &Caller<'_>,
        input: T::Input,
    ) -> ToolResult<T::Output, B> {
        let limit = self.timeout.unwrap_or(T::TIMEOUT);
        let late = || format!("{} took more than {limit:?}", T::NAME);
        let span = tool_span(T::NAME);
        let work = T::run(&self.backend, caller, input).instrument(span.clone());
        let ran = tokio::time::timeout(limit, work).await;
        if !matches!(ran, Ok(Ok(_) | Err(ToolError::Refused(_)))) {
            telemetry::fail(&span, "failed");
        }
        match ran {
            Ok(result) => result,
            Err(_) if T::RISK == Risk::Read => Err(ToolError::Unavailable(late())),
            Err(_) => Err(ToolError::OutcomeUnknown(late())),
        }
    }
}

/// The same for a repeat of the message, whatever Redis has lost meanwhile.
fn key<T: Tool>(task: &Task, input: &T::Input) -> serde_json::Result<String> {
    let identity = serde_json::to_vec(&(
        &task.customer_id,
        &task.session_id,
        &task.message_id,
        T::NAME,
        input,
    ))?;
    Ok(hex::encode(&Sha256::digest(identity)[..16]))
}

fn describe<O, R: std::fmt::Display>(
    result: &Result<O, ToolError<R>>,
    output: impl FnOnce(&O) -> String,
) -> String {
    result.as_ref().map_or_else(ToString::to_string, output)
}

/// Adds the call to the turn's record.
fn note<T: Tool, O>(
    task: &Task,
    started: Instant,
    arguments: String,
    result: &ToolResult<O, T::Backend>,
    output: impl FnOnce(&O) -> String,
) {
    task.audit(ToolCall {
        tool: T::NAME.into(),
        arguments,
        result: describe(result, output),
        failed: !matches!(result, Ok(_) | Err(ToolError::Refused(_))),
        micros: started.elapsed().as_micros() as u32,
    });
}

fn tool_span(tool: &str) -> tracing::Span {
    tracing::info_span!(
        "tool",
        otel.name = format_args!("tool {tool}"),
        otel.kind = "internal"
    )
}

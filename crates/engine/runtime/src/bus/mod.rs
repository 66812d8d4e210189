//! Calls to agents over NATS, each with a timeout and behind its agent's breaker.

mod breaker;
mod inbox;
mod link;
mod route;
mod trial;

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use async_nats::{Client, Subject};
use jiff::Timestamp;
use prost::Message;
use protocol::{
    ErrorCode,
    bus::{Call, CallRecord, Envelope, Outcome, envelope::Kind},
};
use service::{Context, Settings, lock, telemetry};
use tokio::time::{Instant, timeout_at};

use self::{inbox::Inbox, route::Route};
pub use self::{
    link::Link,
    trial::{Tally, Trial},
};
use crate::compare::gist;

/// The agent that reads messages, which no flow names.
pub const INTENT_AGENT: &str = "intent";
const MAX_PARTS: usize = 512;

pub(crate) struct Bus {
    nats: Client,
    sender: &'static str,
    inbox: Arc<Inbox>,
    timeout: Duration,
    links: BTreeMap<String, Link>,
    next_id: AtomicU64,
}

/// What all of a turn's calls share.
#[derive(Clone, Copy)]
pub(crate) struct CallScope {
    pub deadline: Instant,
    /// A crowded agent refuses a call that it would not finish by then. `None` once the turn has begun to act.
    pub due: Option<Instant>,
}

impl CallScope {
    pub fn new(settings: &Settings) -> Self {
        let now = Instant::now();
        Self {
            deadline: now + settings.turn_timeout,
            due: Some(now + settings.agent_timeout * 2 / 3),
        }
    }

    /// For reading the message, which must leave time for the agent after it.
    pub fn for_reading(self, settings: &Settings) -> Self {
        let due = self.due.map(|due| due - settings.agent_timeout / 6);
        Self { due, ..self }
    }
}

impl Bus {
    pub(crate) async fn connect(
        context: &Context,
        agents: impl Iterator<Item = &str>,
    ) -> anyhow::Result<Self> {
        let settings = &context.settings;
        Ok(Self {
            nats: context.nats.clone(),
            sender: context.name,
            inbox: Inbox::open(&context.nats).await?,
            timeout: settings.agent_timeout,
            links: agents
                .map(|agent| (agent.to_owned(), Link::new(agent, settings)))
                .collect(),
            next_id: AtomicU64::new(1),
        })
    }

    pub fn links(&self) -> &BTreeMap<String, Link> {
        &self.links
    }

    /// Calls an agent, and passes the parts that it streams to `show`.
    pub(crate) async fn call(
        &self,
        agent: &str,
        priority: u32,
        call: Call,
        scope: CallScope,
        show: impl Fn(String) + Sync,
    ) -> (Result<Outcome, ErrorCode>, CallRecord) {
        let started = Instant::now();
        let span = tracing::info_span!(
            "call",
            otel.name = format_args!("call {agent}"),
            otel.kind = "client",
            messaging.system = "nats",
            floorwalker.candidate = tracing::field::Empty,
        );
        let link = self.links.get(agent);
        let usable = link.filter(|link| !link.is_held());
        let trial = usable.and_then(|link| lock(&link.trial).clone());
        let (candidate, shadowing) = match trial {
            Some(trial) if trial.answers(&call) => (Some(trial), None),
            trial => (None, trial),
        };
        // Consent is on record, so the call goes first and the turn can no longer be refused.
        let has_consent = !call.operation_id.is_empty();
        let due = scope.due.filter(|_| !has_consent);
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let allowed = self.timeout.min(scope.deadline - started);
        let envelope = Envelope {
            id,
            sender: self.sender.into(),
            receiver: agent.into(),
            priority: if has_consent { 0 } else { priority },
            deadline: (Timestamp::now() + allowed).as_millisecond(),
            patience: due.map_or(0, |due| {
                (due - started).max(self.timeout / 6).as_millis() as u32
            }),
            traceparent: telemetry::traceparent(&span),
            kind: Some(Kind::Call(Box::new(call))),
        };
        let mut record = CallRecord {
            agent: agent.into(),
            envelope: envelope.encode_to_vec().into(),
            ..CallRecord::default()
        };
        let shadow = shadowing.and_then(|trial| trial.shadow(record.envelope.clone()));

        let mut result = Err(ErrorCode::AgentUnavailable);
        // A candidate that is absent, or whose breaker is open, leaves the call to the live version.
        let routes: [Option<&Route>; 2] = [
            candidate.as_ref().map(|trial| &trial.route),
            usable.map(|link| &link.live),
        ];
        for route in routes {
            let Some(route) = route.filter(|route| route.admit(started.into())) else {
                continue;
            };
            result = self
                .exchange(&route.subject, id, &mut record, scope.deadline, &show)
                .await;
            let error = result.as_ref().err().copied();
            route.record(error, started.into());
            if error != Some(ErrorCode::AgentUnavailable) {
                if route.name != agent {
                    span.record("floorwalker.candidate", &route.name);
                    record.candidate = route.name.clone();
                }
                break;
            }
        }
        if has_consent && matches!(result, Err(ErrorCode::Overloaded)) {
            result = Err(ErrorCode::AgentUnavailable);
        }
        record.result = result
            .as_ref()
            .inspect_err(|code| telemetry::fail(&span, code))
            .map_or_else(ToString::to_string, |outcome| outcome.name.clone());
        record.micros = started.elapsed().as_micros() as u32;
        if let Some(link) = link {
            link.count(result.as_ref().err().copied(), &record);
        }
        if let Some(shadow) = shadow {
            shadow.compare_with(&result, &record);
        }
        (result, record)
    }

    async fn exchange(
        &self,
        subject: &Subject,
        id: u64,
        record: &mut CallRecord,
        deadline: Instant,
        show: impl Fn(String),
    ) -> Result<Outcome, ErrorCode> {
        let mut slot = self.inbox.slot();
        let next_limit = || deadline.min(Instant::now() + self.timeout);
        let mut limit = next_limit();
        let publish =
            self.nats
                .publish_with_reply(subject.clone(), slot.subject(), record.envelope.clone());
        timeout_at(limit, publish)
            .await
            .map_err(|_| ErrorCode::AgentTimeout)?
            .map_err(|_| ErrorCode::AgentUnavailable)?;
        for _ in 0..MAX_PARTS {
            let answer = timeout_at(limit, slot.answer())
                .await
                .map_err(|_| ErrorCode::AgentTimeout)?;
            let payload = answer.ok_or(ErrorCode::AgentUnavailable)?;
            // An empty body, as a NATS service error has, decodes to no kind at all.
            let answer = Envelope::decode(payload).unwrap_or_default();
            match answer.kind {
                Some(_) if answer.id != id => continue,
                Some(Kind::Part(text)) => show(text),
                Some(Kind::Outcome(mut outcome)) => {
                    slot.reuse();
                    record.tool_calls = std::mem::take(&mut outcome.tool_calls);
                    record.model_uses = std::mem::take(&mut outcome.model_uses);
                    record.outcome = gist(&mut outcome).into();
                    return Ok(*outcome);
                }
                Some(Kind::Failure(failure)) => {
                    slot.reuse();
                    if failure.code == ErrorCode::Overloaded.to_string() {
                        return Err(ErrorCode::Overloaded);
                    }
                    record.tool_calls = failure.tool_calls;
                    record.model_uses = failure.model_uses;
                    break;
                }
                Some(Kind::Call(_)) | None => break,
            }
            limit = next_limit();
        }
        Err(ErrorCode::AgentFailed)
    }
}

//! A turn from admission to the record: take the lease, converse, commit.

mod conversation;
mod dry_run;
pub mod intake;
mod queries;

use std::{collections::BTreeMap, sync::Arc};

use access::{Access, Shopper};
use dialogue::Application;
use futures::future::BoxFuture;
use jiff::Timestamp;
use protocol::{
    ApiError, ErrorCode,
    bus::{Dialogue, TurnRecord, flow::Wait},
    v1::{Reply, SendRequest},
};
use service::{
    Context,
    telemetry::{self, Trace},
};
use text::Language;
use tokio::{sync::mpsc, task::JoinHandle, time::Instant};
use tokio_util::task::TaskTracker;

use self::conversation::Conversation;
pub(crate) use self::conversation::apply_unread;
use crate::{
    admission::{Limiter, Permit, UrgentSessions},
    bus::{Bus, CallScope, INTENT_AGENT, Link},
    handoff::HandoffQueue,
    open_flows,
    recorder::{self, Place, Recorder},
    sessions::{Begun, SessionKey, Sessions},
    wording::Wording,
};

pub struct Runtime {
    pub context: Context,
    pub access: Access,
    pub application: Application,
    pub wording: Arc<Wording>,
    sessions: Sessions,
    handoffs: Arc<dyn HandoffQueue>,
    bus: Bus,
    limiter: Arc<Limiter>,
    urgent_sessions: UrgentSessions,
    keeper: open_flows::Keeper,
    recorder: Recorder,
    turns: TaskTracker,
}

/// A turn that runs to its end whether or not anybody waits for it.
pub struct RunningTurn(JoinHandle<Result<Reply, ApiError>>);

impl RunningTurn {
    pub async fn reply(self) -> Result<Reply, ApiError> {
        self.0.await.map_err(|_| {
            ErrorCode::Internal.with("the turn failed; sending the message again is safe")
        })?
    }
}

impl Runtime {
    pub fn start(
        context: Context,
        application: Application,
        wording: Arc<Wording>,
        handoffs: Arc<dyn HandoffQueue>,
    ) -> BoxFuture<'static, anyhow::Result<Arc<Self>>> {
        Box::pin(async move {
            let agents = application.agents().into_iter().chain([INTENT_AGENT]);
            Ok(Arc::new(Self {
                access: Access::new(&context.settings)?,
                sessions: Sessions::connect(&context).await?,
                bus: Bus::connect(&context, agents).await?,
                limiter: Limiter::new(&context.settings, std::time::Instant::now()),
                urgent_sessions: UrgentSessions::new(),
                keeper: open_flows::keeper(context.database.clone()),
                recorder: Recorder::start(&context).await?,
                turns: TaskTracker::new(),
                wording,
                handoffs,
                application,
                context,
            }))
        })
    }

    /// The language that `tag` names, or else the deployment's.
    pub fn language(&self, tag: &str) -> Language {
        Language::from_tag(tag).unwrap_or(self.context.settings.language)
    }

    /// Each agent's breaker and trial, by its name.
    pub fn links(&self) -> &BTreeMap<String, Link> {
        self.bus.links()
    }

    pub fn ping_redis(&self) -> BoxFuture<'_, Result<(), ApiError>> {
        Box::pin(async move { self.sessions.ping().await })
    }

    /// Finishes the turns in hand, and records them.
    pub async fn drain(&self) {
        self.turns.close();
        self.turns.wait().await;
        self.recorder.flush().await;
    }

    /// Starts a turn. Text that agents stream ahead of the reply goes to `parts`.
    pub fn send(
        self: &Arc<Self>,
        shopper: Shopper,
        mut request: SendRequest,
        parts: Option<mpsc::Sender<String>>,
    ) -> Result<RunningTurn, ApiError> {
        intake::admit(&mut request)?;
        let is_urgent = || self.is_urgent(&shopper, &request);
        let permit = self.limiter.admit(Instant::now().into(), is_urgent)?;
        self.access.count_call(&shopper)?;
        let (runtime, place) = (self.clone(), self.recorder.reserve()?);
        Ok(RunningTurn(self.turns.spawn(async move {
            let span = tracing::info_span!("turn", otel.kind = "server");
            let trace = Trace::join(&span, shopper.traceparent.as_deref());
            let turn = runtime.take_turn(shopper, request, parts, place, permit);
            let reply = trace.around(Box::pin(turn)).await;
            match &reply {
                Ok(reply) => reply
                    .error_code
                    .iter()
                    .for_each(|code| telemetry::fail(&span, code)),
                Err(error) => telemetry::fail(&span, error.error_code),
            }
            reply
        })))
    }

    /// A guess from before the message is read, for who goes first under overload.
    fn is_urgent(&self, shopper: &Shopper, request: &SendRequest) -> bool {
        !request.confirm.is_empty()
            || self.urgent_sessions.has(&shopper.id, &request.session_id)
            || self.application.sounds_urgent(&request.text)
    }

    /// Whether a flow that writes is waiting for the shopper.
    fn is_writing(&self, dialogue: &Dialogue) -> bool {
        dialogue.flows.iter().any(|flow| {
            matches!(flow.waits_for(), Wait::Answer | Wait::Consent)
                && self
                    .application
                    .flow(&flow.name)
                    .is_some_and(|flow| flow.writes)
        })
    }

    async fn take_turn(
        &self,
        shopper: Shopper,
        request: SendRequest,
        parts: Option<mpsc::Sender<String>>,
        place: Place,
        permit: Permit,
    ) -> Result<Reply, ApiError> {
        let key = SessionKey::new(&shopper.id, &request.session_id);
        let span = redis_span("begin");
        let begun = self.sessions.begin(&key, &request.message_id).await?;
        drop(span);
        let (mut lease, dialogue) = match begun {
            Begun::Turn(lease, dialogue) => (lease, dialogue),
            Begun::Repeat(Some(reply)) => return Ok(*reply),
            Begun::Repeat(None) => {
                let recorded = recorder::recorded_reply(
                    &self.context.database,
                    &shopper.id,
                    &request.session_id,
                    &request.message_id,
                );
                return recorded.await?.ok_or_else(|| {
                    ErrorCode::Conflict
                        .with("this messageId was answered, and its reply is no longer kept")
                });
            }
        };
        lease.answered = match &request.last_seen {
            // They were looking at another reply than the latest, so they may have seen none that matters.
            Some(seen) if *seen != dialogue.last_message_id => 0,
            _ => lease.answered.saturating_sub(shopper.unseen),
        };
        let (started, at) = (Instant::now(), Timestamp::now().as_millisecond());
        let scope = CallScope::new(&self.context.settings);
        let conversation = Conversation::new(self, &shopper, &request, at, scope, parts);
        let conversed = tokio::select! {
            biased;
            conversed = conversation.run(*dialogue, &lease) => conversed,
            never = self.sessions.keep(&key, &lease) => match never {},
        };
        let (dialogue, mut record) = match conversed {
            Ok(conversed) => conversed,
            Err(overloaded) => {
                permit.shed();
                let _span = redis_span("withdraw");
                self.sessions.withdraw(&key, &lease).await;
                return Err(overloaded);
            }
        };
        let writing = self.is_writing(&dialogue);
        self.urgent_sessions
            .set(&shopper.id, &request.session_id, writing);
        let _span = redis_span("commit");
        self.sessions
            .commit(
                &key,
                &lease,
                &dialogue,
                record.reply.get_or_insert_default(),
            )
            .await?;
        let record = TurnRecord {
            customer_id: shopper.id,
            request: Some(request),
            at,
            micros: started.elapsed().as_micros() as u32,
            trace_id: telemetry::trace_id().unwrap_or_default(),
            answered: lease.answered,
            ..record
        };
        permit.answered(&record);
        Ok(place.fill(record))
    }
}

fn redis_span(script: &str) -> tracing::Span {
    tracing::info_span!(
        "redis",
        otel.name = format_args!("redis {script}"),
        otel.kind = "client",
        db.system.name = "redis",
    )
}

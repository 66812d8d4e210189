//! A turn from the door to the record: take the lease, converse, commit.

mod conversation;
pub(crate) mod intake;
mod queries;

use std::sync::Arc;

use jiff::Timestamp;
use protocol::{
    ApiError, ErrorCode,
    bus::{Dialogue, TurnRecord, flow::Wait},
    v1::{Reply, SendRequest},
};
use service::telemetry::{self, Trace};
use tokio::{sync::mpsc, task::JoinHandle, time::Instant};

use self::conversation::Conversation;
pub(crate) use self::conversation::apply_unread;
use crate::{
    Runtime, Shopper,
    bus::Errand,
    door::Pass,
    recorder::{self, Place},
    sessions::{Begun, SessionKey},
};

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
    /// Starts a turn. Text that agents stream ahead of the reply goes to `parts`.
    pub fn send(
        self: &Arc<Self>,
        shopper: Shopper,
        mut request: SendRequest,
        parts: Option<mpsc::Sender<String>>,
    ) -> Result<RunningTurn, ApiError> {
        intake::admit(&mut request)?;
        let is_urgent = || self.is_urgent(&shopper, &request);
        let pass = self.door.admit(Instant::now().into(), is_urgent)?;
        self.access.count_call(&shopper)?;
        let (runtime, place) = (self.clone(), self.recorder.reserve()?);
        Ok(RunningTurn(self.turns.spawn(async move {
            let span = tracing::info_span!("turn", otel.kind = "server");
            let trace = Trace::join(&span, shopper.traceparent.as_deref());
            let turn = runtime.take_turn(shopper, request, parts, place, pass);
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
            || self.errands.has(&shopper.id, &request.session_id)
            || self.application.sounds_urgent(&request.text)
    }

    /// Whether a flow that writes is waiting for the shopper.
    fn is_on_errand(&self, dialogue: &Dialogue) -> bool {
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
        pass: Pass,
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
        let errand = Errand::new(&self.context.settings);
        let conversation = Conversation::new(self, &shopper, &request, at, errand, parts);
        let conversed = tokio::select! {
            biased;
            conversed = conversation.run(*dialogue, &lease) => conversed,
            never = self.sessions.keep(&key, &lease) => match never {},
        };
        let (dialogue, mut record) = match conversed {
            Ok(conversed) => conversed,
            Err(overloaded) => {
                pass.shed();
                let _span = redis_span("withdraw");
                self.sessions.withdraw(&key, &lease).await;
                return Err(overloaded);
            }
        };
        let on_errand = self.is_on_errand(&dialogue);
        self.errands
            .set(&shopper.id, &request.session_id, on_errand);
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
        pass.answered(&record);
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

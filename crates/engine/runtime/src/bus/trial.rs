//! A candidate in an agent's place: it answers a share of the sessions, and gets a copy of the other calls.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use async_nats::{Client, Request};
use bytes::Bytes;
use prost::Message;
use protocol::{
    ErrorCode,
    bus::{Call, CallRecord, Envelope, Outcome, envelope::Kind},
    subjects,
    v1::{Disagreement, disagreement::Answer},
};
use service::{Context, lock};
use sha2::{Digest, Sha256};
use tokio::sync::{Semaphore, oneshot};

use super::route::Route;
use crate::compare::differences;

const MAX_COPIES_IN_FLIGHT: usize = 256;
const MAX_UNSTORED_DISAGREEMENTS: usize = 50;

pub struct Trial {
    pub route: Route,
    pub live_percent: AtomicU32,
    pub tally: Mutex<Tally>,
    nats: Client,
    timeout: Duration,
    room: Arc<Semaphore>,
}

/// What has been seen since it was last stored.
#[derive(Default)]
pub struct Tally {
    pub compared: i64,
    pub disagreed: i64,
    pub missed: i64,
    pub disagreements: Vec<Disagreement>,
}

/// An outcome, with its tool calls, or an error code; and how long it took.
type Answered = (Result<Outcome, String>, u32);

/// A copy of a call, waiting to be compared with the live answer.
pub struct Shadow(oneshot::Sender<Answered>);

impl Trial {
    pub fn new(candidate: &str, context: &Context) -> Self {
        Self {
            route: Route::new(candidate, &context.settings),
            live_percent: 0.into(),
            tally: Mutex::default(),
            nats: context.nats.clone(),
            timeout: context.settings.turn_timeout,
            room: Semaphore::new(MAX_COPIES_IN_FLIGHT).into(),
        }
    }

    pub fn answers(&self, call: &Call) -> bool {
        lot(&self.route.name, &call.customer_id, &call.session_id) < self.live_percent.load(Relaxed)
    }

    /// Sends a copy to the candidate's replay subject, where tools only read. Nothing waits for it.
    pub fn shadow(self: &Arc<Self>, envelope: Bytes) -> Option<Shadow> {
        let Ok(room) = self.room.clone().try_acquire_owned() else {
            lock(&self.tally).missed += 1;
            return None;
        };
        let (trial, (sender, live)) = (self.clone(), oneshot::channel());
        tokio::spawn(async move {
            trial.compare(envelope, live).await;
            drop(room);
        });
        Some(Shadow(sender))
    }

    async fn compare(&self, envelope: Bytes, live: oneshot::Receiver<Answered>) -> Option<()> {
        let Kind::Call(call) = Envelope::decode(envelope.clone()).ok()?.kind? else {
            return None;
        };
        let (live, candidate) = if call.operation_id.is_empty() {
            tokio::join!(live, self.ask(envelope))
        } else {
            // Once the effect is done, the candidate is given its stored result.
            (live.await, self.ask(envelope).await)
        };
        let live = live.ok()?;
        let Some(candidate) = candidate else {
            lock(&self.tally).missed += 1;
            return None;
        };
        let differences = match (&live.0, &candidate.0) {
            (Ok(live), Ok(candidate)) => differences(live, candidate),
            (Err(_), Err(_)) => Vec::new(),
            _ => vec!["outcome"],
        };
        let mut tally = lock(&self.tally);
        tally.compared += 1;
        tally.disagreed += i64::from(!differences.is_empty());
        if !differences.is_empty() && tally.disagreements.len() < MAX_UNSTORED_DISAGREEMENTS {
            tally.disagreements.push(Disagreement {
                customer_id: call.customer_id,
                session_id: call.session_id,
                message_id: call.message_id,
                flow: call.flow,
                text: call.text,
                differences: differences.into_iter().map(Into::into).collect(),
                live: Some(shown(live)),
                candidate: Some(shown(candidate)),
                ..Disagreement::default()
            });
        }
        Some(())
    }

    async fn ask(&self, envelope: Bytes) -> Option<Answered> {
        let started = Instant::now();
        // An inbox of its own leaves nothing behind when no answer comes.
        let request = Request::new()
            .payload(envelope)
            .inbox(self.nats.new_inbox())
            .timeout(Some(self.timeout));
        let subject = subjects::replay(&self.route.name);
        let answer = self.nats.send_request(subject, request).await.ok()?;
        let result = match Envelope::decode(answer.payload).ok()?.kind? {
            Kind::Outcome(outcome) => Ok(*outcome),
            Kind::Failure(failure) if failure.code != ErrorCode::Overloaded.to_string() => {
                Err(failure.code)
            }
            _ => return None,
        };
        Some((result, started.elapsed().as_micros() as u32))
    }
}

impl Shadow {
    /// A live call that was refused leaves nothing to compare.
    pub fn compare_with(self, live: &Result<Outcome, ErrorCode>, record: &CallRecord) {
        let live = match live {
            Ok(outcome) => Ok(Outcome {
                tool_calls: record.tool_calls.clone(),
                ..outcome.clone()
            }),
            Err(ErrorCode::Overloaded | ErrorCode::AgentUnavailable) => return,
            Err(code) => Err(code.to_string()),
        };
        let _ = self.0.send((live, record.micros));
    }
}

fn shown((result, micros): Answered) -> Answer {
    match result {
        Ok(outcome) => Answer {
            json: serde_json::to_string(&outcome).unwrap_or_default(),
            text: outcome.reply.unwrap_or_default().text,
            outcome: outcome.name,
            micros,
        },
        Err(code) => Answer {
            outcome: code,
            micros,
            ..Answer::default()
        },
    }
}

/// A number below 100 that every replica gives a session, so that a larger share keeps the sessions of a smaller one.
fn lot(candidate: &str, customer_id: &str, session_id: &str) -> u32 {
    let digest = Sha256::digest([candidate, customer_id, session_id].join("\0"));
    u32::from_le_bytes(std::array::from_fn(|index| digest[index])) % 100
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_share_is_about_that_share_of_the_sessions() {
        let lots = (0..2000).map(|customer| super::lot("trade.v2", &customer.to_string(), "chat"));
        assert!((420..580).contains(&lots.filter(|lot| *lot < 25).count()));
    }
}

//! Sends a live call's parts and outcome to the orchestrator.

use async_nats::{Client, Subject};
use prost::Message;
use protocol::bus::{Envelope, envelope::Kind};

#[derive(Clone)]
pub struct Answerer {
    pub nats: Client,
    pub subject: Subject,
    pub agent: &'static str,
    pub id: u64,
}

impl Answerer {
    pub async fn send(&self, kind: Kind) {
        let payload = answer(self.agent, self.id, kind).encode_to_vec();
        let sent = self.nats.publish(self.subject.clone(), payload.into());
        if let Err(error) = sent.await {
            tracing::warn!(agent = self.agent, "cannot answer: {error}");
        }
    }
}

pub fn answer(agent: &str, id: u64, kind: Kind) -> Envelope {
    Envelope {
        id,
        sender: agent.into(),
        kind: Some(kind),
        ..Envelope::default()
    }
}

//! Where agents' answers arrive: a subject for each call in flight.
//!
//! NATS caches routes and permissions by subject, so a subject is used again once its call has been answered.

use std::sync::{Arc, Mutex};

use async_nats::{Client, StatusCode, Subject};
use bytes::Bytes;
use foldhash::HashMap;
use futures::StreamExt;
use protocol::subjects;
use service::lock;
use tokio::sync::mpsc;

/// `None` is NATS saying that nobody listens.
type Answer = Option<Bytes>;
type Address = (Subject, mpsc::UnboundedReceiver<Answer>);

pub struct Inbox {
    prefix: String,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    senders: HashMap<String, mpsc::UnboundedSender<Answer>>,
    free: Vec<Address>,
    made: u64,
}

/// One call's subject. Unless it is reused, it is retired, and a late answer to it goes nowhere.
pub struct Slot<'a> {
    inbox: &'a Inbox,
    address: Option<Address>,
}

impl Inbox {
    pub async fn open(nats: &Client) -> anyhow::Result<Arc<Self>> {
        let prefix = format!("{}.{:08x}", subjects::ANSWERS, rand::random::<u32>());
        let mut answers = nats.subscribe(format!("{prefix}.*")).await?;
        let state = Mutex::default();
        let inbox = Arc::new(Self { prefix, state });
        let router = inbox.clone();
        tokio::spawn(async move {
            while let Some(answer) = answers.next().await {
                let is_heard = answer.status != Some(StatusCode::NO_RESPONDERS);
                if let Some(caller) = lock(&router.state).senders.get(answer.subject.as_str()) {
                    let _ = caller.send(is_heard.then_some(answer.payload));
                }
            }
        });
        Ok(inbox)
    }

    pub fn slot(&self) -> Slot<'_> {
        let mut state = lock(&self.state);
        let address = state.free.pop().unwrap_or_else(|| {
            state.made += 1;
            let subject = Subject::from(format!("{}.{}", self.prefix, state.made));
            let (sender, receiver) = mpsc::unbounded_channel();
            state.senders.insert(subject.to_string(), sender);
            (subject, receiver)
        });
        Slot {
            inbox: self,
            address: Some(address),
        }
    }
}

impl Slot<'_> {
    pub fn subject(&self) -> Subject {
        let address = self.address.as_ref();
        address.expect("only reuse takes the address").0.clone()
    }

    pub async fn answer(&mut self) -> Answer {
        self.address.as_mut()?.1.recv().await?
    }

    /// Call this only when no further answer is due.
    pub fn reuse(mut self) {
        lock(&self.inbox.state).free.extend(self.address.take());
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        if let Some((subject, _)) = &self.address {
            lock(&self.inbox.state).senders.remove(subject.as_str());
        }
    }
}

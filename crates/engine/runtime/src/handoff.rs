//! What the turn loop needs of the people who take conversations over.

use futures::future::BoxFuture;
use jiff::Timestamp;
use protocol::v1::{Handoff, HandoffSummary};
use text::Language;

pub trait HandoffQueue: Send + Sync {
    /// The language of the conversation's case, while a person holds it. Every turn asks, so it must ask no server.
    fn claimed_in(&self, customer_id: &str, session_id: &str) -> Option<Language>;

    /// Queues the conversation, notes in `handoff` what happens next, and returns the same in words.
    fn join<'a>(
        &'a self,
        request: HandoffRequest<'a>,
        handoff: &'a mut Handoff,
    ) -> BoxFuture<'a, String>;
}

pub struct HandoffRequest<'a> {
    pub customer_id: &'a str,
    pub session_id: &'a str,
    /// The gateway has staff of its own, so no case is opened.
    pub own_staff: bool,
    pub language: Language,
    pub now: Timestamp,
    pub summary: HandoffSummary,
}

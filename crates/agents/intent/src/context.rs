//! What is known of the conversation when a message arrives.

use jiff::civil::Date;
use protocol::bus::{Offer, Question, Situation};

#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    pub situation: &'a Situation,
    /// Whether a product has been shown or talked about.
    pub has_products: bool,
    /// Whether an order has been.
    pub has_orders: bool,
    /// In the shop's time zone.
    pub today: Date,
}

impl<'a> Context<'a> {
    /// The flow that waits for an answer or for consent.
    pub(crate) fn active(&self) -> Option<&'a str> {
        Some(self.situation.active_flow.as_str()).filter(|flow| !flow.is_empty())
    }

    /// The flow that waits for consent.
    pub(crate) fn proposing(&self) -> Option<&'a str> {
        self.active().filter(|_| self.situation.awaits_consent)
    }

    /// The question that needs an answer.
    pub(crate) fn question(&self) -> Option<&'a Question> {
        self.situation
            .question
            .as_ref()
            .filter(|question| !question.slot.is_empty())
    }

    /// Whether the message answers a proposal or a question. Then every word counts: "no, thanks".
    pub(crate) fn is_asked(&self) -> bool {
        self.proposing().is_some() || self.question().is_some()
    }

    pub(crate) fn offers(&self) -> &'a [Offer] {
        self.situation
            .question
            .as_ref()
            .map_or(&[], |question| &question.offers)
    }

    /// The intent that a fragment would continue.
    pub(crate) fn topic(&self) -> Option<&'a str> {
        let last = Some(self.situation.last_intent.as_str());
        self.active()
            .or(last.filter(|last| !last.is_empty() && crate::labels::is_request(last)))
    }
}

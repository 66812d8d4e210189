//! What is known of the conversation when a message arrives.

use jiff::civil::Date;
use protocol::bus::{Offer, Question, Situation};
use reader::Prompted;

#[derive(Clone, Copy, Debug)]
pub struct Scene<'a> {
    pub situation: &'a Situation,
    /// The shopper's last messages, as a JSON list.
    pub messages: &'a str,
    /// Whether a product has been shown or talked about.
    pub has_products: bool,
    /// In the shop's time zone.
    pub today: Date,
}

impl<'a> Scene<'a> {
    pub fn opening(situation: &'a Situation) -> Self {
        Self {
            situation,
            messages: "",
            has_products: false,
            today: Date::default(),
        }
    }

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
        let question = self.situation.question.as_ref();
        question.filter(|question| !question.slot.is_empty())
    }

    pub(crate) fn offers(&self) -> &'a [Offer] {
        let question = self.situation.question.as_ref();
        question.map_or(&[], |question| &question.offers)
    }

    /// The flow that a fragment would continue.
    pub(crate) fn topic(&self) -> Option<&'a str> {
        let last = Some(self.situation.last_intent.as_str());
        self.active().or(last.filter(|last| !last.is_empty()))
    }

    pub(crate) fn earlier_messages(&self) -> Vec<String> {
        serde_json::from_str(self.messages).unwrap_or_default()
    }

    /// The shop's last act, as the examples name it.
    pub(crate) fn prompted(&self) -> Prompted<'a> {
        let act = match (self.proposing(), self.question(), self.topic()) {
            (Some(_), ..) => "proposed",
            (_, Some(question), _) => asked(question),
            (.., Some(_)) => "answered",
            _ => "opening",
        };
        let flow = self.topic().unwrap_or_default();
        Prompted { act, flow }
    }
}

fn asked(question: &Question) -> &'static str {
    match question.slot.as_str() {
        "order" | "line" | "items" | "product" | "ticket" | "question" => "asked which",
        "variant" | "options" | "wanted" => "asked option",
        "units" | "count" | "quantity" | "how_many" => "asked count",
        "reason" => "asked reason",
        "place" | "city" | "postcode" | "recipient" | "phone" => "asked address",
        "pay_with" | "payment" => "asked payment",
        "when" | "date" => "asked date",
        "payer" | "title" | "tax_number" => "asked payer",
        _ if question.free_text => "asked text",
        _ => "asked choice",
    }
}

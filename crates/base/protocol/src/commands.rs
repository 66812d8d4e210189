//! Short ways to write commands and offers.

use crate::bus::{Command, Offer, command::Kind};

impl Command {
    pub fn of(kind: Kind) -> Self {
        Self {
            kind: kind.into(),
            ..Self::default()
        }
    }

    pub fn named(kind: Kind, name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::of(kind)
        }
    }

    pub fn start(flow: impl Into<String>) -> Self {
        Self::named(Kind::Start, flow)
    }

    pub fn fill(slot: impl Into<String>, value: impl Into<String>) -> Self {
        Self::of(Kind::Fill).with(slot, value)
    }

    pub fn hand_off(reason: impl Into<String>) -> Self {
        Self::named(Kind::HandOff, reason)
    }

    /// A hand-off at the shopper's own request.
    pub fn person() -> Self {
        Self::hand_off("requested")
    }

    pub fn with(mut self, slot: impl Into<String>, value: impl Into<String>) -> Self {
        self.slots.insert(slot.into(), value.into());
        self
    }

    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.text = text.into();
        self
    }

    pub fn offered_as(self, label: impl Into<String>) -> Offer {
        Offer {
            label: label.into(),
            command: Some(self),
        }
    }
}

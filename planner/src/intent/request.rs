//! One thing that a message asks for.

use protocol::bus::Command;

use crate::{heard::Heard, report::Report};

pub const NEW: &str = "trip.plan/new";
pub const REVISE: &str = "trip.plan/revise";
pub const CHANGE: &str = "trip.change";
pub const SPEND: &str = "budget.spend";
/// A name or a number alone, or a correction of one.
pub const FRAGMENT: &str = "reply/fragment";

#[derive(Clone)]
pub struct Request {
    /// The flow, and after a `/` the detail.
    pub label: String,
    pub confidence: f32,
    pub heard: Heard,
    /// Its words, masked.
    pub text: String,
}

impl Request {
    pub fn flow(&self) -> &str {
        self.label.split('/').next().unwrap_or_default()
    }

    pub fn relabel(&mut self, label: &str) {
        self.heard.detail = label.split('/').nth(1).unwrap_or_default().into();
        self.label = label.into();
    }

    pub fn start(&self) -> Command {
        Command::start(self.flow()).with(Heard::SLOT, self.heard.to_json())
    }
}

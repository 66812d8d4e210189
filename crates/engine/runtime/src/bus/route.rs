//! An agent or a candidate, behind its breaker.

use std::{sync::Mutex, time::Instant};

use async_nats::Subject;
use protocol::{ErrorCode, subjects};
use service::{Settings, lock};

use super::breaker::{Breaker, Health};

pub struct Route {
    pub name: String,
    pub subject: Subject,
    pub(super) breaker: Mutex<Breaker>,
}

impl Route {
    pub fn new(name: &str, settings: &Settings) -> Self {
        let breaker = Breaker::new(settings.breaker_failures.get(), settings.breaker_pause);
        Self {
            name: name.into(),
            subject: subjects::call(name).into(),
            breaker: Mutex::new(breaker),
        }
    }

    pub fn admit(&self, now: Instant) -> bool {
        lock(&self.breaker).admit(now)
    }

    pub fn record(&self, error: Option<ErrorCode>, started: Instant) {
        let health = match error {
            None => Health::Answered,
            Some(ErrorCode::Overloaded) => Health::Busy,
            Some(_) => Health::Failed(started),
        };
        let mut breaker = lock(&self.breaker);
        let was_open = breaker.is_open();
        breaker.record(health, Instant::now());
        if breaker.is_open() != was_open {
            let change = if was_open { "closed" } else { "opened" };
            tracing::warn!(agent = self.name, "the breaker has {change}");
        }
    }
}

//! The time and tokens that one agent call may spend on models.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::time::Instant;

use crate::{Error, Settings, Tier};

/// Tokens used before this call. The orchestrator keeps the counts, as agents keep no state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    pub session: u64,
    pub day: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    pub tier: Tier,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// Millionths of the currency that the model's prices are in.
    pub cost_micros: u64,
}

/// Made when an agent call arrives, because the deadlines count from then.
#[derive(Debug)]
pub struct Allowance {
    spent: Spent,
    pub(crate) started: Instant,
    used: Mutex<Vec<Usage>>,
}

impl Allowance {
    pub fn new(spent: Spent) -> Self {
        Self {
            spent,
            started: Instant::now(),
            used: Mutex::default(),
        }
    }

    /// One entry for each request that a provider accepted, to go back in the call's outcome.
    pub fn usage(&self) -> Vec<Usage> {
        self.used().clone()
    }

    pub(crate) fn record(&self, usage: Usage) {
        self.used().push(usage);
    }

    pub(crate) fn admit(&self, tokens: u64, settings: &Settings) -> Result<(), Error> {
        let used: u64 = self
            .used()
            .iter()
            .map(|it| it.prompt_tokens + it.completion_tokens)
            .sum();
        let over = |spent: u64, budget| spent.saturating_add(used + tokens) > budget;
        if over(self.spent.session, settings.llm_session_tokens) {
            Err(Error::OverBudget("session"))
        } else if over(self.spent.day, settings.llm_day_tokens) {
            Err(Error::OverBudget("day"))
        } else {
            Ok(())
        }
    }

    fn used(&self) -> MutexGuard<'_, Vec<Usage>> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! What the orchestrator keeps for one agent: its breaker, its trial and its metrics.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Instant,
};

use protocol::{ErrorCode, bus::CallRecord};
use service::{
    Settings, lock,
    telemetry::metrics::{Counter, Gauge, Histogram, METRICS, series},
};

use super::{breaker::Health, route::Route, trial::Trial};

const CODES: [ErrorCode; 4] = [
    ErrorCode::AgentFailed,
    ErrorCode::AgentTimeout,
    ErrorCode::AgentUnavailable,
    ErrorCode::Overloaded,
];

pub struct Link {
    pub live: Route,
    pub trial: Mutex<Option<Arc<Trial>>>,
    /// Whether staff or an alert hold the breaker open.
    held: AtomicBool,
    state: Gauge,
    seconds: Histogram,
    errors: [Counter; CODES.len()],
    prompt_tokens: Counter,
    completion_tokens: Counter,
}

impl Link {
    pub fn new(agent: &str, settings: &Settings) -> Self {
        let own = ("agent", agent);
        Self {
            live: Route::new(agent, settings),
            trial: Mutex::default(),
            held: false.into(),
            state: series(&METRICS.breaker_state, &[own]),
            seconds: series(&METRICS.call_seconds, &[own]),
            errors: CODES
                .map(|code| series(&METRICS.call_errors, &[own, ("code", &code.to_string())])),
            prompt_tokens: series(&METRICS.tokens, &[own, ("kind", "prompt")]),
            completion_tokens: series(&METRICS.tokens, &[own, ("kind", "completion")]),
        }
    }

    pub fn is_held(&self) -> bool {
        self.held.load(Relaxed)
    }

    pub fn is_tripped(&self) -> bool {
        lock(&self.live.breaker).is_open()
    }

    /// Called every second, which also keeps the gauge up to date.
    pub fn hold(&self, held: bool) {
        if self.held.swap(held, Relaxed) != held {
            let change = if held {
                "is held open"
            } else {
                "is no longer held"
            };
            tracing::warn!(agent = self.live.name, "the breaker {change}");
            lock(&self.live.breaker).record(Health::Answered, Instant::now());
        }
        self.state
            .set(if held { 2 } else { self.is_tripped().into() });
    }

    pub fn count(&self, error: Option<ErrorCode>, record: &CallRecord) {
        if let Some(index) = CODES.iter().position(|code| Some(*code) == error) {
            self.errors[index].inc();
        }
        // Refusals take no time, and would hide how slow the rest are.
        if !matches!(
            error,
            Some(ErrorCode::AgentUnavailable | ErrorCode::Overloaded)
        ) {
            self.seconds.observe(f64::from(record.micros) / 1e6);
        }
        for used in &record.model_uses {
            self.prompt_tokens.inc_by(used.prompt_tokens.into());
            self.completion_tokens.inc_by(used.completion_tokens.into());
        }
    }
}

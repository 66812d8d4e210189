//! Every Prometheus metric. Hot paths take their series once, and keep them.

use std::sync::LazyLock;

use axum::{http::header::CONTENT_TYPE, response::IntoResponse};
pub use prometheus_client::metrics::{counter::Counter, gauge::Gauge, histogram::Histogram};
use prometheus_client::{
    encoding::text::encode,
    metrics::family::Family,
    registry::{Metric, Registry},
};

const SECONDS: [f64; 12] = [
    0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 3.0, 10.0,
];

pub type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    pub turn_seconds: Family<Labels, Histogram>,
    pub turns_refused: Family<Labels, Counter>,
    pub turns_in_flight: Family<Labels, Gauge>,
    pub call_seconds: Family<Labels, Histogram>,
    pub call_errors: Family<Labels, Counter>,
    pub breaker_state: Family<Labels, Gauge>,
    pub tokens: Family<Labels, Counter>,
    pub queue_depth: Family<Labels, Gauge>,
    pub calls_expired: Family<Labels, Counter>,
    registry: Registry,
}

pub static METRICS: LazyLock<Metrics> = LazyLock::new(|| {
    let mut registry = Registry::with_prefix("floorwalker");
    let all = &mut registry;
    let seconds = || {
        let histogram: fn() -> Histogram = || Histogram::new(SECONDS);
        Family::new_with_constructor(histogram)
    };
    Metrics {
        turn_seconds: add(
            all,
            "turn_seconds",
            "From the lease to the reply",
            seconds(),
        ),
        turns_refused: add(
            all,
            "turns_refused",
            "Turns shed under overload",
            Family::default(),
        ),
        turns_in_flight: add(all, "turns_in_flight", "Turns in hand", Family::default()),
        call_seconds: add(all, "call_seconds", "Calls sent to an agent", seconds()),
        call_errors: add(
            all,
            "call_errors",
            "Calls with no outcome",
            Family::default(),
        ),
        breaker_state: add(
            all,
            "breaker_state",
            "0 closed, 1 tripped, 2 held",
            Family::default(),
        ),
        tokens: add(all, "tokens", "Language-model tokens", Family::default()),
        queue_depth: add(
            all,
            "queue_depth",
            "Calls waiting in an agent",
            Family::default(),
        ),
        calls_expired: add(
            all,
            "calls_expired",
            "Calls dropped past their deadline",
            Family::default(),
        ),
        registry,
    }
});

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

/// One series of a metric. It shows from now on, so that a rate sees its first rise.
pub fn series<M: Clone>(family: &Family<Labels, M>, labels: &[(&'static str, &str)]) -> M {
    let labels = labels.iter().map(|(key, value)| (*key, value.to_string()));
    family.get_or_create_owned(&labels.collect())
}

/// The answer to a scrape.
pub fn page() -> impl IntoResponse {
    let mut text = String::new();
    // Writing to a string cannot fail.
    let _ = encode(&mut text, &METRICS.registry);
    let format = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(CONTENT_TYPE, format)], text)
}

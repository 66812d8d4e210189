//! Logs, traces and metrics.

mod logs;
pub mod metrics;
mod spans;

use std::io::{IsTerminal, stderr};

pub use opentelemetry::trace::SpanKind;
use tracing::Level;
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};

pub use self::spans::{Span, Trace, flush};
use crate::Settings;

const CHATTY_LIBRARIES: [&str; 4] = ["async_nats", "sqlx", "h2", "hyper_util"];

/// Logs to standard error, in plain lines on a terminal and JSON elsewhere. Exports spans if OTLP has an endpoint.
pub fn start(settings: &Settings) -> anyhow::Result<()> {
    let quieter = settings.log_level.min(Level::WARN);
    let levels = Targets::new()
        .with_default(settings.log_level)
        .with_targets(CHATTY_LIBRARIES.map(|name| (name, quieter)));
    let format = logs::Format {
        json: !stderr().is_terminal(),
    };
    let lines = fmt::layer().with_writer(stderr).event_format(format);
    let queries = spans::export()?.then(|| {
        spans::Queries.with_filter(Targets::new().with_target("sqlx::query", Level::DEBUG))
    });
    tracing_subscriber::registry()
        .with(lines.with_filter(levels))
        .with(queries)
        .init();
    Ok(())
}

//! Logs, traces and metrics.

mod export;
mod logs;
pub mod metrics;
#[cfg(test)]
mod tests;
mod trace;

use std::io::{self, IsTerminal, Write, stderr};

pub use encoder::above_progress;
use opentelemetry_sdk::trace::SdkTracer;
use tracing::{Dispatch, Level};
use tracing_subscriber::{
    Layer, Registry,
    filter::{FilterExt, Targets, filter_fn},
    layer::SubscriberExt,
    registry,
    util::SubscriberInitExt,
};

pub use self::{
    export::flush,
    trace::{Trace, fail, trace_id, traceparent},
};
use crate::Settings;

const CHATTY_LIBRARIES: [&str; 4] = ["async_nats", "sqlx", "h2", "hyper_util"];

/// Logs to standard error, in plain lines on a terminal and JSON elsewhere. Exports spans if OTLP has an endpoint.
pub fn start(settings: &Settings) -> anyhow::Result<()> {
    let lines = logs::lines(stderr().is_terminal(), || StandardError);
    subscriber(lines, settings.log_level, export::start()?).init();
    Ok(())
}

fn subscriber(
    lines: Box<dyn Layer<Registry> + Send + Sync>,
    level: Level,
    tracer: Option<SdkTracer>,
) -> Dispatch {
    let levels = Targets::new()
        .with_default(level)
        .with_targets(CHATTY_LIBRARIES.map(|name| (name, level.min(Level::WARN))));
    let events = filter_fn(|site| !site.is_span()).with_max_level_hint(level);
    match tracer {
        // As filters of the whole subscriber, these keep spans from being made at all.
        None => registry().with(lines).with(events).with(levels).into(),
        Some(tracer) => registry()
            .with(lines.with_filter(levels.and(events)))
            .with(export::spans(tracer.clone()))
            .with(export::queries(tracer))
            .into(),
    }
}

struct StandardError;

impl Write for StandardError {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        above_progress(|| stderr().write_all(line)).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

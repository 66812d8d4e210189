//! The W3C trace that a task works in. Logs and records carry its id whether or not spans are exported.
//!
//! Spans are `tracing`'s, with an `otel.kind`. Their fields never hold a shopper's words or ids.

use std::collections::HashMap;

use opentelemetry::{
    Context,
    context::{FutureExt, WithContext},
    propagation::TextMapPropagator,
    trace::{SpanContext, SpanId, Status, TraceContextExt, TraceFlags, TraceId, TraceState},
};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

const HEADER: &str = "traceparent";

pub struct Trace(Context);

impl Trace {
    /// Puts a new span in the caller's trace, or starts one.
    pub fn join(span: &Span, traceparent: Option<&str>) -> Self {
        let caller = traceparent.map_or_else(Context::new, |header| {
            let headers = HashMap::from([(HEADER.to_owned(), header.to_owned())]);
            TraceContextPropagator::new().extract_with_context(&Context::new(), &headers)
        });
        Self(match span.set_parent(caller.clone()) {
            Ok(()) => span.context(),
            // Nothing is exported, so the span has no ids of its own.
            Err(_) if caller.has_active_span() => caller,
            Err(_) => caller.with_remote_span_context(SpanContext::new(
                TraceId::from_bytes(rand::random()),
                SpanId::from_bytes(rand::random()),
                TraceFlags::SAMPLED,
                false,
                TraceState::NONE,
            )),
        })
    }

    /// Makes the span the parent of the spans, queries and logs of `work`.
    pub fn around<F: Future>(self, work: F) -> WithContext<F> {
        work.with_context(self.0)
    }
}

/// The id of the trace that this task is working in.
pub fn trace_id() -> Option<String> {
    let id = Context::map_current(|current| current.span().span_context().trace_id());
    (id != TraceId::INVALID).then(|| hex::encode(id.to_bytes()))
}

/// The header that continues the trace below `span`, in another process.
pub fn traceparent(span: &Span) -> String {
    let context = if span.is_disabled() {
        Context::current()
    } else {
        span.context()
    };
    let mut headers = HashMap::new();
    TraceContextPropagator::new().inject_context(&context, &mut headers);
    headers.remove(HEADER).unwrap_or_default()
}

pub fn fail(span: &Span, code: impl ToString) {
    span.set_status(Status::error(code.to_string()));
}

//! Spans and their W3C context. With no OTLP endpoint a span is only that context, which logs and records carry.

use std::{
    env,
    path::Path,
    sync::OnceLock,
    time::{Duration, SystemTime},
};

use anyhow::Context as _;
use opentelemetry::{
    Context, KeyValue,
    trace::{
        Span as _, SpanBuilder, SpanContext, SpanId, SpanKind, Status, TraceContextExt, TraceFlags,
        TraceId, TraceState, TracerProvider,
    },
};
use opentelemetry_sdk::{
    Resource,
    trace::{SdkTracer, SdkTracerProvider},
};
use tokio::task::futures::TaskLocalFuture;
use tracing::{Event, Subscriber};
use tracing_subscriber::{Layer, layer};

use super::logs::Fields;

const FLUSH_TIMEOUT: Duration = Duration::from_secs(3);

static EXPORTER: OnceLock<(SdkTracerProvider, SdkTracer)> = OnceLock::new();

tokio::task_local!(static CURRENT: Trace);

/// Starts exporting, if the standard variables name an endpoint.
pub fn export() -> anyhow::Result<bool> {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let endpoint = variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
        .or_else(|| variable("OTEL_EXPORTER_OTLP_ENDPOINT"));
    let disabled =
        variable("OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let Some(endpoint) = endpoint.filter(|_| !disabled) else {
        return Ok(false);
    };
    anyhow::ensure!(
        endpoint.starts_with("http://") || endpoint.starts_with("https://"),
        "OTEL_EXPORTER_OTLP_ENDPOINT must be a URL such as http://collector:4318"
    );
    outbound::install_tls();
    let exporter = opentelemetry_otlp::SpanExporter::builder()
        .with_http()
        .build()
        .context("the OTEL_EXPORTER_OTLP_* variables are wrong")?;
    let mut resource = Resource::builder();
    if variable("OTEL_SERVICE_NAME").is_none() {
        let program = env::args_os().next().unwrap_or_default();
        let name = Path::new(&program).file_name().unwrap_or_default();
        resource = resource.with_service_name(name.to_string_lossy().into_owned());
    }
    let provider = SdkTracerProvider::builder()
        .with_resource(resource.build())
        .with_batch_exporter(exporter)
        .build();
    let tracer = provider.tracer("floorwalker");
    Ok(EXPORTER.set((provider, tracer)).is_ok())
}

/// Sends the last spans, as the process ends.
pub fn flush() {
    if let Some((provider, _)) = EXPORTER.get()
        && let Err(error) = provider.shutdown_with_timeout(FLUSH_TIMEOUT)
    {
        tracing::warn!("the last spans were not exported: {error}");
    }
}

/// A place in a W3C trace.
#[derive(Clone, Copy, Debug)]
pub struct Trace {
    id: TraceId,
    /// Invalid in a trace that has no span yet.
    span: SpanId,
    flags: TraceFlags,
}

impl Trace {
    /// Joins the caller's trace, or starts one.
    pub fn continuing(traceparent: Option<&str>) -> Self {
        traceparent.and_then(Self::parse).unwrap_or_else(|| Self {
            id: TraceId::from_bytes(rand::random()),
            span: SpanId::INVALID,
            flags: TraceFlags::SAMPLED,
        })
    }

    fn parse(traceparent: &str) -> Option<Self> {
        let mut fields = traceparent.split('-').skip(1);
        let trace = Self {
            id: TraceId::from_hex(fields.next()?).ok()?,
            span: SpanId::from_hex(fields.next()?).ok()?,
            flags: TraceFlags::new(u8::from_str_radix(fields.next()?, 16).ok()?),
        };
        (trace.id != TraceId::INVALID).then_some(trace)
    }

    /// The span that this task is working in.
    pub fn current() -> Option<Self> {
        CURRENT.try_with(|trace| *trace).ok()
    }

    pub fn id(self) -> String {
        hex::encode(self.id.to_bytes())
    }

    pub fn traceparent(self) -> String {
        let flags = if self.flags.is_sampled() {
            "-01"
        } else {
            "-00"
        };
        [
            "00-",
            &self.id(),
            "-",
            &hex::encode(self.span.to_bytes()),
            flags,
        ]
        .concat()
    }

    fn as_parent(self) -> Context {
        if self.span == SpanId::INVALID {
            return Context::new();
        }
        let parent = SpanContext::new(self.id, self.span, self.flags, true, TraceState::NONE);
        Context::new().with_remote_span_context(parent)
    }
}

/// A piece of work, which ends when this is dropped. Its attributes never hold a shopper's words or ids.
pub struct Span {
    trace: Trace,
    recording: Option<Box<opentelemetry_sdk::trace::Span>>,
}

impl Span {
    pub fn start(name: &'static str, kind: SpanKind, mut parent: Trace) -> Self {
        let Some((_, tracer)) = EXPORTER.get() else {
            if parent.span == SpanId::INVALID {
                parent.span = SpanId::from_bytes(rand::random());
            }
            return Self {
                trace: parent,
                recording: None,
            };
        };
        let span = SpanBuilder::from_name(name)
            .with_kind(kind)
            .start_with_context(tracer, &parent.as_parent());
        let context = span.span_context();
        Self {
            trace: Trace {
                id: context.trace_id(),
                span: context.span_id(),
                flags: context.trace_flags(),
            },
            recording: span.is_recording().then(|| Box::new(span)),
        }
    }

    /// A span below the current one.
    pub fn child(name: &'static str, kind: SpanKind) -> Self {
        let parent = Trace::current().unwrap_or_else(|| Trace::continuing(None));
        Self::start(name, kind, parent)
    }

    pub fn trace(&self) -> Trace {
        self.trace
    }

    pub fn set(&mut self, key: &'static str, value: &str) {
        if let Some(span) = &mut self.recording {
            span.set_attribute(KeyValue::new(key, value.to_owned()));
        }
    }

    pub fn with(mut self, key: &'static str, value: &str) -> Self {
        self.set(key, value);
        self
    }

    /// Adds to the span's name what it is about, such as an agent.
    pub fn about(mut self, name: &str, subject: &str) -> Self {
        if let Some(span) = &mut self.recording {
            span.update_name([name, " ", subject].concat());
        }
        self
    }

    pub fn fail(&mut self, code: impl ToString) {
        if let Some(span) = &mut self.recording {
            span.set_status(Status::error(code.to_string()));
        }
    }

    /// Makes this the parent of the spans, queries and logs of `work`.
    pub fn around<F: Future>(&self, work: F) -> TaskLocalFuture<Trace, F> {
        CURRENT.scope(self.trace, work)
    }
}

/// Turns the event that sqlx emits after each statement into a span. It holds the SQL and none of the values.
pub struct Queries;

impl<S: Subscriber> Layer<S> for Queries {
    fn on_event(&self, event: &Event<'_>, _: layer::Context<'_, S>) {
        let sampled = Trace::current().filter(|trace| trace.flags.is_sampled());
        let Some((parent, (_, tracer))) = sampled.zip(EXPORTER.get()) else {
            return;
        };
        let Fields(fields) = Fields::of(event);
        let text = |name| fields.get(name).and_then(|value| value.as_str());
        let statement = text("db.statement").filter(|sql| !sql.is_empty());
        let statement = statement.or(text("summary")).unwrap_or_default().trim();
        let seconds = fields.get("elapsed_secs").and_then(|value| value.as_f64());
        let elapsed = Duration::try_from_secs_f64(seconds.unwrap_or_default());
        SpanBuilder::from_name("postgresql")
            .with_kind(SpanKind::Client)
            .with_start_time(SystemTime::now() - elapsed.unwrap_or_default())
            .with_attributes([
                KeyValue::new("db.system.name", "postgresql"),
                KeyValue::new("db.query.text", statement.to_owned()),
            ])
            .start_with_context(tracer, &parent.as_parent())
            .end();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_traceparent_is_carried_on_and_a_broken_one_starts_a_trace() {
        let header = format!("00-{}-{}-00", "ab".repeat(16), "cd".repeat(8));
        assert_eq!(Trace::continuing(Some(&header)).traceparent(), header);
        for broken in ["", "00-x-y-01", "00-0-1-01", "00-中文"] {
            let span = Span::start("turn", SpanKind::Server, Trace::continuing(Some(broken)));
            let started = Trace::parse(&span.trace().traceparent()).unwrap();
            assert_ne!(started.span, SpanId::INVALID);
        }
    }
}

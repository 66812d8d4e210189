//! Sending spans to a collector, over OTLP.

use std::{
    env,
    path::Path,
    sync::OnceLock,
    time::{Duration, SystemTime},
};

use anyhow::Context as _;
use opentelemetry::{
    Context, KeyValue,
    trace::{Span as _, SpanBuilder, SpanKind, TraceContextExt, TracerProvider},
};
use opentelemetry_sdk::{
    Resource,
    trace::{SdkTracer, SdkTracerProvider},
};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::{
    Layer,
    filter::{Targets, filter_fn},
    layer,
    registry::LookupSpan,
};

use super::logs::Fields;

const FLUSH_TIMEOUT: Duration = Duration::from_secs(3);

static PROVIDER: OnceLock<SdkTracerProvider> = OnceLock::new();

/// Starts exporting, if the standard variables name an endpoint.
pub fn start() -> anyhow::Result<Option<SdkTracer>> {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let endpoint = variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
        .or_else(|| variable("OTEL_EXPORTER_OTLP_ENDPOINT"));
    let disabled =
        variable("OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let Some(endpoint) = endpoint.filter(|_| !disabled) else {
        return Ok(None);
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
    let provider = PROVIDER.get_or_init(|| provider);
    Ok(Some(provider.tracer("floorwalker")))
}

/// Sends the last spans, as the process ends.
pub fn flush() {
    if let Some(provider) = PROVIDER.get()
        && let Err(error) = provider.shutdown_with_timeout(FLUSH_TIMEOUT)
    {
        tracing::warn!("the last spans were not exported: {error}");
    }
}

/// Exports the spans that state an `otel.kind`. Events and libraries' spans stay behind, since nothing masks them here.
pub fn spans<S: Subscriber + for<'a> LookupSpan<'a>>(tracer: SdkTracer) -> impl Layer<S> {
    let ours = filter_fn(|site| site.is_span() && site.fields().field("otel.kind").is_some());
    tracing_opentelemetry::layer()
        .with_tracer(tracer)
        .with_location(false)
        .with_target(false)
        .with_threads(false)
        .with_tracked_inactivity(false)
        .with_filter(ours.with_max_level_hint(Level::INFO))
}

pub fn queries<S: Subscriber + for<'a> LookupSpan<'a>>(tracer: SdkTracer) -> impl Layer<S> {
    Queries(tracer).with_filter(Targets::new().with_target("sqlx::query", Level::DEBUG))
}

/// Turns the event that sqlx emits after each statement into a span. It holds the SQL and none of the values.
struct Queries(SdkTracer);

impl<S: Subscriber> Layer<S> for Queries {
    fn on_event(&self, event: &Event<'_>, _: layer::Context<'_, S>) {
        let parent = Context::current();
        if !parent.span().span_context().is_sampled() {
            return;
        }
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
            .start_with_context(&self.0, &parent)
            .end();
    }
}

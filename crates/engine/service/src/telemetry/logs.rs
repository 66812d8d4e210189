//! What `tracing-subscriber` cannot put in a log line by itself: fields with personal data masked, and the trace's id.

use std::fmt;

use jiff::{Timestamp, ZonedDateTime};
use serde_json::{Map, Value};
use tracing::{
    Event, Subscriber,
    field::{Field, Visit},
};
use tracing_subscriber::{
    Layer,
    field::RecordFields,
    fmt::{FmtContext, FormatEvent, FormatFields, MakeWriter, format::Writer, layer},
    registry::LookupSpan,
};

use super::trace_id;

/// Plain lines for a person, or else a JSON object a line.
pub fn lines<S, W>(for_a_person: bool, writer: W) -> Box<dyn Layer<S> + Send + Sync>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    W: for<'a> MakeWriter<'a> + Send + Sync + 'static,
{
    let lines = layer().with_writer(writer).fmt_fields(Plain);
    if !for_a_person {
        return lines.event_format(Json).boxed();
    }
    let clock: fn(&mut Writer<'_>) -> fmt::Result =
        |line| write!(line, "{}", ZonedDateTime::now().strftime("%T"));
    lines.with_timer(clock).with_target(false).boxed()
}

struct Plain;

impl<'w> FormatFields<'w> for Plain {
    fn format_fields<R: RecordFields>(&self, mut line: Writer<'w>, event: R) -> fmt::Result {
        let Fields(mut fields) = Fields::of(event);
        let message = fields.remove("message").unwrap_or_default();
        // A terminal would obey control characters.
        let message = message.as_str().unwrap_or_default();
        line.write_str(&message.replace(char::is_control, " "))?;
        fields
            .iter()
            .try_for_each(|(name, value)| write!(line, " {name}={value}"))
    }
}

struct Json;

impl<S: Subscriber + for<'a> LookupSpan<'a>> FormatEvent<S, Plain> for Json {
    fn format_event(
        &self,
        _: &FmtContext<'_, S, Plain>,
        mut line: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let (Fields(mut fields), site) = (Fields::of(event), event.metadata());
        let now = format!("{:.3}", Timestamp::now());
        fields.insert("timestamp".into(), now.into());
        fields.insert("level".into(), site.level().as_str().into());
        fields.insert("target".into(), site.target().into());
        writeln!(line, "{}", Value::Object(fields))
    }
}

pub struct Fields(pub Map<String, Value>);

impl Fields {
    pub fn of(event: impl RecordFields) -> Self {
        let mut fields = Self(Map::new());
        event.record(&mut fields);
        let trace = trace_id().map(|id| ("trace_id".into(), id.into()));
        fields.0.extend(trace);
        fields
    }

    fn set(&mut self, field: &Field, value: impl Into<Value>) {
        self.0.insert(field.name().into(), value.into());
    }
}

impl Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field, text::mask::personal(value));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field, value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field, value);
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.set(field, value);
    }
}

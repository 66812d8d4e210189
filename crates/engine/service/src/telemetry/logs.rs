//! A log line: the event's fields with personal data masked, and the trace that it happened in.

use std::fmt;

use jiff::Timestamp;
use serde_json::{Map, Value};
use tracing::{
    Event, Subscriber,
    field::{Field, Visit},
};
use tracing_subscriber::{
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    registry::LookupSpan,
};

use super::Trace;

pub struct Format {
    pub json: bool,
}

impl<S, N> FormatEvent<S, N> for Format
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        _: &FmtContext<'_, S, N>,
        mut line: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let Fields(mut fields) = Fields::of(event);
        if let Some(trace) = Trace::current() {
            fields.insert("trace_id".into(), trace.id().into());
        }
        let (now, level) = (format!("{:.3}", Timestamp::now()), event.metadata().level());
        if self.json {
            fields.insert("timestamp".into(), now.into());
            fields.insert("level".into(), level.as_str().into());
            fields.insert("target".into(), event.metadata().target().into());
            return writeln!(line, "{}", Value::Object(fields));
        }
        let message = fields.remove("message").unwrap_or_default();
        // A terminal would obey control characters.
        let message = message.as_str().unwrap_or_default();
        write!(
            line,
            "{now} {level:>5} {}",
            message.replace(char::is_control, " ")
        )?;
        for (name, value) in fields {
            write!(line, " {name}={value}")?;
        }
        writeln!(line)
    }
}

pub struct Fields(pub Map<String, Value>);

impl Fields {
    pub fn of(event: &Event<'_>) -> Self {
        let mut fields = Self(Map::new());
        event.record(&mut fields);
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

#[cfg(test)]
mod tests {
    use std::{fs, sync::Arc};

    use super::*;
    use crate::telemetry::{Span, SpanKind};

    #[tokio::test]
    async fn a_line_is_json_with_the_trace_and_without_personal_data() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let logger = tracing_subscriber::fmt()
            .event_format(Format { json: true })
            .with_writer(Arc::new(file.reopen().unwrap()));
        let _logging = tracing::subscriber::set_default(logger.finish());
        let span = Span::start("turn", SpanKind::Server, Trace::continuing(None));
        span.around(async {
            tracing::warn!(to = "li@example.com", tries = 2, "call\n13812345678")
        })
        .await;
        let line: Value = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
        assert_eq!(line["trace_id"], span.trace().id());
        assert_eq!(line["message"], "call\n[phone]");
        assert_eq!(
            (&line["to"], &line["tries"]),
            (&"[email]".into(), &2.into())
        );
    }
}

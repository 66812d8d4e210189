use std::{
    fs,
    sync::{Arc, Mutex},
};

use opentelemetry::trace::{SpanKind, Status, TracerProvider};
use opentelemetry_sdk::{
    error::OTelSdkResult,
    trace::{SdkTracerProvider, SpanData, SpanExporter},
};
use serde_json::Value;
use tracing::{Instrument, Span, info_span};

use super::*;

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";
const CALLER: &str = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

/// Takes a turn that logs a line in a tool. Gives that line, and the header that the tool would pass on.
fn turn(caller: Option<&str>, for_a_person: bool, tracer: Option<SdkTracer>) -> (String, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let lines = logs::lines(for_a_person, Arc::new(file.reopen().unwrap()));
    let exported = tracer.is_some();
    let _logging = subscriber(lines, Level::INFO, tracer).set_default();
    let span = info_span!("turn", otel.kind = "server");
    assert_eq!(span.is_disabled(), !exported);
    let turn = Trace::join(&span, caller).around(async {
        let tool = info_span!(
            "tool",
            otel.name = "tool find",
            otel.kind = "internal",
            a = "b"
        );
        let work = async {
            let _library: Span = info_span!("connect", to = "li@example.com");
            tracing::warn!(to = "li@example.com", tries = 2, "call\n13812345678");
        };
        work.instrument(tool.clone()).await;
        fail(&tool, "failed");
        traceparent(&tool)
    });
    let header = futures::FutureExt::now_or_never(turn).unwrap();
    (fs::read_to_string(file.path()).unwrap(), header)
}

#[test]
fn a_line_has_the_trace_and_no_personal_data() {
    let line: Value = serde_json::from_str(&turn(Some(CALLER), false, None).0).unwrap();
    let expected = serde_json::json!({
        "timestamp": line["timestamp"].as_str().unwrap(), "level": "WARN", "target": module_path!(),
        "message": "call\n[phone]", "to": "[email]", "tries": 2, "trace_id": TRACE,
    });
    assert_eq!(line, expected);

    let (line, _) = turn(Some(CALLER), true, None);
    let ending = format!(" call [phone] to=\"[email]\" trace_id=\"{TRACE}\" tries=2\n");
    assert!(line.contains("WARN") && line.ends_with(&ending), "{line}");
}

#[test]
fn a_traceparent_is_carried_on_and_a_broken_one_starts_a_trace() {
    for caller in [CALLER, &CALLER.replace("-01", "-00")] {
        assert_eq!(turn(Some(caller), false, None).1, caller);
    }
    let broken = ["", "00-x-y-01", "00-0-1-01", "00-中文"].map(Some);
    for caller in broken.into_iter().chain([None]) {
        let (line, header) = turn(caller, false, None);
        assert_eq!(header.len(), CALLER.len());
        assert!(line.contains(&header[3..35]), "{line}");
    }
}

#[derive(Clone, Debug, Default)]
struct Collector(Arc<Mutex<Vec<SpanData>>>);

impl SpanExporter for Collector {
    async fn export(&self, spans: Vec<SpanData>) -> OTelSdkResult {
        self.0.lock().unwrap().extend(spans);
        Ok(())
    }
}

#[test]
fn an_exported_span_holds_only_what_it_states() {
    let collector = Collector::default();
    let provider = SdkTracerProvider::builder().with_simple_exporter(collector.clone());
    let provider = provider.build();
    let (line, header) = turn(Some(CALLER), false, Some(provider.tracer("test")));
    let [tool, turn] = &collector.0.lock().unwrap().clone()[..] else {
        panic!("{collector:?}")
    };
    assert!(line.contains(TRACE));
    assert_eq!((&*turn.name, &turn.span_kind), ("turn", &SpanKind::Server));
    assert_eq!(turn.parent_span_id.to_string(), CALLER[36..52]);
    assert_eq!(tool.parent_span_id, turn.span_context.span_id());
    let id = tool.span_context.span_id();
    assert_eq!(header, format!("00-{TRACE}-{id}-01"));
    assert_eq!(tool.name, "tool find");
    assert_eq!(tool.status, Status::error("failed"));
    assert_eq!(tool.attributes, [opentelemetry::KeyValue::new("a", "b")]);
    assert!(tool.events.is_empty() && turn.events.is_empty());
}

//! A session's summary as plain text, for the person who takes over.

use std::fmt::Write;

use protocol::v1::HandoffSummary;
use runtime::{Wording, say};
use text::{Language, Texts, context};

pub fn write(
    summary: &HandoffSummary,
    reason: &str,
    texts: &Texts,
    wording: &Wording,
    language: Language,
) -> String {
    let mut text = String::new();
    // Each value stays on its line, so that a shopper cannot write lines in the assistant's name.
    let mut line = |label: &str, value: &str| {
        let words: Vec<&str> = value.split_whitespace().collect();
        if !words.is_empty() {
            let (key, values) = (
                format!("summary.{label}"),
                context!(value => words.join(" ")),
            );
            let _ = writeln!(text, "{}", say(texts, language, &key, values));
        }
    };
    let key = Some(format!("reason.{reason}")).filter(|key| texts.has(key));
    let worded = key.map(|key| say(texts, language, &key, context!()));
    line("reason", worded.as_deref().unwrap_or(reason));
    let wants = summary.wants.iter();
    let wants: Vec<_> = wants.map(|want| wording.flow(language, want)).collect();
    line("wants", &wants.join(" · "));
    for (name, value) in wording.cards.describe(summary) {
        if texts.has(&format!("summary.{name}")) {
            line(name, &value);
        }
    }
    for deed in &summary.done {
        line("done", &deed.outcome);
        line("grounds", &deed.grounds);
    }
    for exchange in &summary.recent {
        line("shopper", &exchange.shopper);
        line("assistant", &exchange.assistant);
    }
    text.pop();
    text
}

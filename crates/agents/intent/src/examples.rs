//! The labelled messages that ship with the product, and the merchant's.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use classifier::Example;
use protocol::bus::Mark;
use reader::Scheme;
use serde::Deserialize;
use service::OwnFlow;
use text::pattern;

use crate::{labels::intent_of, plain::plain};

pub static SCHEME: LazyLock<Scheme> = LazyLock::new(|| {
    toml::from_str(include_str!("../examples/scheme.toml")).expect("a valid scheme")
});

const MARKED: &str = include_str!(concat!(env!("OUT_DIR"), "/marked.txt"));
const OF_FLOWS: &[&str] = &flows::examples!();
/// The labels that start no flow.
const OTHERS: &[&str] = &[
    include_str!("../examples/zh/chat.csv"),
    include_str!("../examples/en/chat.csv"),
    include_str!("../examples/zh/replies.csv"),
    include_str!("../examples/en/replies.csv"),
];

#[derive(Debug, thiserror::Error)]
pub enum ExamplesError {
    #[error("cannot read the intent examples in {path}: {source}")]
    Unreadable { path: PathBuf, source: csv::Error },
    #[error("{path}: the example {text:?} has the unknown {column} {label:?}")]
    UnknownLabel {
        path: PathBuf,
        text: String,
        column: &'static str,
        label: String,
    },
}

#[derive(Deserialize)]
struct Row {
    text: String,
    label: String,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    mood: String,
}

impl From<Row> for Example {
    fn from(row: Row) -> Self {
        Self {
            text: plain(&row.text),
            labels: vec![row.label, row.reason, row.mood],
        }
    }
}

/// A message with one request, from the marked files.
pub struct Marked {
    pub example: Example,
    pub marks: Vec<Mark>,
    /// Whether it answers a question or a proposal.
    pub is_answer: bool,
}

pub fn unmarked() -> impl Iterator<Item = Example> {
    let files = OF_FLOWS.iter().chain(OTHERS);
    let rows = files.flat_map(|file| csv::Reader::from_reader(file.as_bytes()).into_deserialize());
    rows.map(|row: Result<Row, _>| row.expect("valid examples").into())
}

pub fn marked() -> Vec<Marked> {
    let mark = pattern!(r"\[([^\[\]|]+)\|([a-z]+)\]");
    let (mut all, mut is_answer, mut heading) = (Vec::new(), false, "");
    for line in MARKED.lines().map(str::trim) {
        let (mood, words) = match line.split_once(' ') {
            Some(("@", act)) => {
                is_answer = act.starts_with("asked") || act.starts_with("proposed");
                continue;
            }
            Some(("=", label)) => {
                heading = label;
                continue;
            }
            Some(("!", words)) => ("angry", words),
            _ => ("", line),
        };
        if words.is_empty() || words.starts_with("# ") || words.contains('<') {
            continue;
        }
        let (label, reason) = heading.split_once(' ').unwrap_or((heading, ""));
        let marks = mark.captures_iter(words).map(|found| Mark {
            words: found[1].into(),
            kind: found[2].into(),
            id: String::new(),
        });
        let example = Example {
            text: plain(&mark.replace_all(words, "$1").replace("\\n", " ")),
            labels: [label, reason, mood].map(String::from).into(),
        };
        all.push(Marked {
            example,
            marks: marks.collect(),
            is_answer,
        });
    }
    all
}

/// Those of the merchant's flows, then those in their CSV file.
pub fn merchants_examples(
    own_flows: &[OwnFlow],
    file: Option<&Path>,
) -> Result<Vec<Example>, ExamplesError> {
    let files = own_flows.iter().filter_map(|flow| flow.examples.as_deref());
    let read = files.chain(file).map(|path| read(path, own_flows));
    Ok(read.collect::<Result<Vec<_>, _>>()?.concat())
}

fn read(path: &Path, own_flows: &[OwnFlow]) -> Result<Vec<Example>, ExamplesError> {
    let unreadable = |source| ExamplesError::Unreadable {
        path: path.into(),
        source,
    };
    let reader = csv::ReaderBuilder::new()
        .trim(csv::Trim::All)
        .from_path(path)
        .map_err(unreadable)?;
    let check = |row: Result<Row, csv::Error>| {
        let row = row.map_err(unreadable)?;
        let mut labels = SCHEME.labels.iter();
        let is_ours = labels.any(|it| *it == row.label || intent_of(it) == row.label);
        let (column, label) = if !is_ours && own_flows.iter().all(|flow| flow.name != row.label) {
            ("label", row.label)
        } else if !SCHEME.reasons.contains(&row.reason) {
            ("reason", row.reason)
        } else if !matches!(&*row.mood, "" | "angry") {
            ("mood", row.mood)
        } else {
            return Ok(row.into());
        };
        Err(ExamplesError::UnknownLabel {
            path: path.into(),
            text: row.text,
            column,
            label,
        })
    };
    reader.into_deserialize().map(check).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_label_is_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "text,label\nhello,order.cancle\n").unwrap();
        let error = merchants_examples(&[], Some(file.path())).unwrap_err();
        let expected = r#"unknown label "order.cancle""#;
        assert!(error.to_string().contains(expected), "{error}");
    }

    #[test]
    fn the_weights_were_trained_for_these_labels() {
        assert_eq!(
            Scheme::of(&crate::tuning()).unwrap(),
            *SCHEME,
            "run `make reader`"
        );
        for example in unmarked().chain(marked().into_iter().map(|it| it.example)) {
            let (label, reason) = (&example.labels[0], &example.labels[1]);
            assert!(SCHEME.labels.contains(label), "scheme.toml lacks {label}");
            assert!(
                SCHEME.reasons.contains(reason),
                "scheme.toml lacks {reason}"
            );
        }
    }
}

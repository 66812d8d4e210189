//! The labelled messages that the classifier learns from.

use std::path::{Path, PathBuf};

use classifier::Example;
use serde::Deserialize;
use service::OwnFlow;

use crate::labels::{LABEL, intent_of};
use crate::plain::Plain;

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
            text: Plain::of(&row.text).text,
            labels: vec![row.label, row.reason, row.mood],
        }
    }
}

/// The examples that ship with the product, then those of the merchant's flows, then those in their CSV file.
pub fn examples(
    own_flows: &[OwnFlow],
    merchants: Option<&Path>,
) -> Result<Vec<Example>, ExamplesError> {
    let rows = OF_FLOWS
        .iter()
        .chain(OTHERS)
        .flat_map(|file| csv::Reader::from_reader(file.as_bytes()).into_deserialize::<Row>());
    let mut examples: Vec<Example> = rows
        .map(|row| row.expect("valid examples").into())
        .collect();
    let files = own_flows.iter().filter_map(|flow| flow.examples.as_deref());
    let added: Vec<_> = files
        .chain(merchants)
        .map(|path| read(path, &examples, own_flows))
        .collect::<Result<_, _>>()?;
    for added in added {
        overrule(&mut examples, added);
    }
    Ok(examples)
}

/// Adds the merchant's examples, whose labels overrule ours.
pub(crate) fn overrule(examples: &mut Vec<Example>, added: Vec<Example>) {
    let theirs: foldhash::HashSet<&str> = added.iter().map(|example| &*example.text).collect();
    examples.retain(|ours| !theirs.contains(&*ours.text));
    examples.extend(added);
}

fn read(
    path: &Path,
    shipped: &[Example],
    own_flows: &[OwnFlow],
) -> Result<Vec<Example>, ExamplesError> {
    let unreadable = |source| ExamplesError::Unreadable {
        path: path.into(),
        source,
    };
    let reader = csv::ReaderBuilder::new()
        .trim(csv::Trim::All)
        .from_path(path)
        .map_err(unreadable)?;
    let check = |row: Result<Row, csv::Error>| {
        let example = Example::from(row.map_err(unreadable)?);
        for (head, column) in ["label", "reason", "mood"].into_iter().enumerate() {
            let label = &example.labels[head];
            let is_known = |ours: &Example| {
                ours.labels[head] == *label
                    || head == LABEL && intent_of(&ours.labels[head]) == label
            };
            let is_own = head == LABEL && own_flows.iter().any(|flow| flow.name == *label);
            if !is_own && !shipped.iter().any(is_known) {
                let (path, text, label) = (path.into(), example.text, label.clone());
                return Err(ExamplesError::UnknownLabel {
                    path,
                    text,
                    column,
                    label,
                });
            }
        }
        Ok(example)
    };
    reader.into_deserialize().map(check).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_file(content: &str) -> Result<Vec<Example>, ExamplesError> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        examples(&[], Some(file.path()))
    }

    #[test]
    fn a_merchants_label_replaces_ours() {
        let all = with_file("text,label\n降价了,coupon.ask\nany oolong,product.find\n").unwrap();
        let labels: Vec<_> = all
            .iter()
            .filter(|e| e.text == "降价了")
            .map(|e| &e.labels[LABEL])
            .collect();
        assert_eq!(labels, ["coupon.ask"]);
    }

    #[test]
    fn an_unknown_label_is_named() {
        let error = with_file("text,label\nhello,order.cancle\n").unwrap_err();
        assert!(
            error
                .to_string()
                .contains(r#"unknown label "order.cancle""#),
            "{error}"
        );
    }
}

//! Examples, checked and put in a canonical order.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::Error;
use crate::ngrams::hash_text;

/// The first head always has this label, whether or not any example does.
pub const OUT_OF_SCOPE: &str = "out_of_scope";
pub const MAX_EXAMPLES: usize = 80_000;
pub const MAX_LABELS: usize = 500;
/// Sentences that are no business's concern.
const BACKGROUND: &str = include_str!("background.txt");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    pub text: String,
    /// One label for each head. After the first head, the empty label is an ordinary one.
    pub labels: Vec<String>,
}

/// One question asked of every text. Models score all heads' labels side by side, as columns.
#[derive(Clone)]
pub struct Head {
    pub labels: Arc<[String]>,
    pub columns: Range<usize>,
    pub out_of_scope: Option<usize>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    pub hash: u64,
    pub text: String,
    /// The right column in each head.
    pub targets: Vec<usize>,
    /// Not from an example, so it is trained on and never held out.
    pub synthetic: bool,
}

pub struct Corpus {
    pub heads: Vec<Head>,
    pub rows: Vec<Row>,
}

impl Corpus {
    pub fn new(examples: &[Example]) -> Result<Self, Error> {
        check(examples)?;
        let mut heads: Vec<Head> = Vec::new();
        for index in 0..examples[0].labels.len() {
            let used = examples
                .iter()
                .map(|example| example.labels[index].as_str());
            let labels: BTreeSet<_> = used.chain((index == 0).then_some(OUT_OF_SCOPE)).collect();
            let start = width(&heads);
            heads.push(Head {
                columns: start..start + labels.len(),
                out_of_scope: labels
                    .iter()
                    .position(|&label| index == 0 && label == OUT_OF_SCOPE),
                labels: labels.into_iter().map(String::from).collect(),
            });
        }
        if width(&heads) > MAX_LABELS {
            return Err(Error::LabelCount(width(&heads)));
        }
        let column = |(label, head): (&String, &Head)| {
            head.columns.start + head.labels.partition_point(|other| other < label)
        };
        let rows = examples.iter().map(|example| {
            Row::new(
                &example.text,
                example.labels.iter().zip(&heads).map(column).collect(),
                false,
            )
        });
        let mut corpus = Self {
            rows: rows.collect(),
            heads,
        };
        corpus.add_synthetic_rows();
        corpus.rows.sort();
        corpus
            .rows
            .dedup_by(|a, b| a.text == b.text && a.targets == b.targets);
        Ok(corpus)
    }

    /// A name such as `cancel_order` says what its label means, which helps rare labels most.
    /// Without examples of what is out of scope, unrelated sentences stand in.
    fn add_synthetic_rows(&mut self) {
        for (column, label) in self.heads[0].labels.iter().enumerate() {
            let has_label = |row: &&Row| row.targets[0] == column;
            let mut like: Vec<_> = self.rows.iter().filter(has_label).collect();
            let texts = if label != OUT_OF_SCOPE {
                vec![label.replace(['_', '.', '/', '-'], " ")]
            } else if like.is_empty() {
                like = self.rows.iter().collect();
                // In a script that no example uses, they would claim the whole language.
                let chinese = |text: &str| text.contains(text::is_han);
                let used = |line: &&str| like.iter().any(|row| chinese(&row.text) == chinese(line));
                BACKGROUND.lines().filter(used).map(String::from).collect()
            } else {
                continue;
            };
            let commonest = |(index, head): (usize, &Head)| {
                let uses = |&column: &usize| {
                    like.iter()
                        .filter(|row| row.targets[index] == column)
                        .count()
                };
                head.columns.clone().max_by_key(uses)
            };
            let others = self.heads.iter().enumerate().skip(1).filter_map(commonest);
            let targets: Vec<_> = std::iter::once(column).chain(others).collect();
            self.rows.extend(
                texts
                    .iter()
                    .map(|text| Row::new(text, targets.clone(), true)),
            );
        }
    }

    /// Names everything that training reads from the examples.
    pub fn digest(&self) -> String {
        let mut hash = Sha256::new();
        for head in &self.heads {
            hash.update(format!("{:?}", head.labels));
        }
        for Row {
            text,
            targets,
            synthetic,
            ..
        } in &self.rows
        {
            hash.update(format!("{text}\n{targets:?}{synthetic}\n"));
        }
        hex::encode(hash.finalize())
    }
}

impl Row {
    fn new(text: &str, targets: Vec<usize>, synthetic: bool) -> Self {
        let text = text::normalize(text);
        Self {
            hash: hash_text(&text),
            text,
            targets,
            synthetic,
        }
    }
}

/// The number of columns in all heads together.
pub fn width(heads: &[Head]) -> usize {
    heads.last().map_or(0, |head| head.columns.end)
}

fn check(examples: &[Example]) -> Result<(), Error> {
    if !(2..=MAX_EXAMPLES).contains(&examples.len()) {
        return Err(Error::ExampleCount(examples.len()));
    }
    for Example { text, labels } in examples {
        let fault = if text.trim().is_empty() {
            "has no text"
        } else if labels.first().is_none_or(String::is_empty) {
            "has no label"
        } else if labels.len() != examples[0].labels.len() {
            "has a different number of labels from the first example"
        } else {
            continue;
        };
        return Err(Error::Example {
            text: text.clone(),
            fault,
        });
    }
    Ok(())
}

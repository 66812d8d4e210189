//! Passages: cut at headings, clauses and tables first, and by length only within those.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use text::{short_spans, width};

use crate::block::{Block, Kind};

/// About 400 Chinese characters or 200 English words.
const MAX_WIDTH: usize = 1200;
const MAX_HEADING_CHARS: usize = 200;

static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"^(?:第[一二三四五六七八九十百零〇0-9]+条|(?i:article|clause) [0-9]+(?:\.[0-9]+)*\b\.?)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A document, ready to store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contents {
    pub title: String,
    pub chunks: Vec<Chunk>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chunk {
    /// The headings above it, outermost first, and then its clause's number.
    pub headings: Vec<String>,
    /// A line for each paragraph or table row.
    pub text: String,
    /// Where it starts, in a file that has pages.
    pub page: Option<u32>,
}

/// The number that a paragraph starts with, such as 第二十五条 or "Article 9".
pub(crate) fn clause_label(paragraph: &str) -> Option<&str> {
    CLAUSE.find(paragraph).map(|label| label.as_str())
}

/// The title is the document's only top heading if it comes first, or else `name`.
pub(crate) fn split(name: &str, mut blocks: Vec<Block>) -> Contents {
    let is_top = |block: &Block| block.kind == Kind::Heading(1);
    let titled = blocks.first().is_some_and(is_top) && !blocks[1..].iter().any(is_top);
    let title = shorten(&if titled {
        blocks.remove(0).text
    } else {
        name.to_owned()
    });

    let mut chunks: Vec<Chunk> = Vec::new();
    let mut outline: Vec<(u8, String)> = Vec::new();
    let mut clause = None;
    // The kind of the blocks in the last chunk, while it can take more.
    let mut open = None;
    for Block { kind, text, page } in blocks {
        if let Kind::Heading(level) = kind {
            outline.retain(|&(outer, _)| outer < level);
            outline.push((level, shorten(&text)));
            (clause, open) = (None, None);
            continue;
        }
        let mut body = text.as_str();
        if let Some(label) = clause_label(body).filter(|_| kind == Kind::Paragraph) {
            (clause, open) = (Some(label.trim_end_matches('.').to_owned()), None);
            body = body[label.len()..].trim_start();
        }
        for part in parts(body) {
            let fits = |last: &&mut Chunk| width(&last.text) + width(&part) < MAX_WIDTH;
            if let Some(last) = chunks
                .last_mut()
                .filter(|_| open == Some(kind))
                .filter(fits)
            {
                last.text.push('\n');
                last.text.push_str(&part);
            } else {
                let headings = outline.iter().map(|(_, heading)| heading).chain(&clause);
                chunks.push(Chunk {
                    headings: headings.cloned().collect(),
                    text: part,
                    page,
                });
                open = Some(kind);
            }
        }
    }
    Contents { title, chunks }
}

/// A paragraph whole, or cut between sentences when it is too long for one chunk.
fn parts(paragraph: &str) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for span in short_spans(paragraph) {
        match parts
            .last_mut()
            .filter(|last| width(last) + width(span) <= MAX_WIDTH)
        {
            Some(last) => last.push_str(span),
            None => parts.push(span.trim_start().to_owned()),
        }
    }
    parts
}

fn shorten(heading: &str) -> String {
    heading.chars().take(MAX_HEADING_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

    use super::*;

    #[test]
    fn chunks_keep_every_word_in_order_and_stay_within_their_limit() {
        let mut random = StdRng::seed_from_u64(5);
        for _ in 0..40 {
            let blocks: Vec<Block> = (0..random.random_range(1..25))
                .map(|_| Block {
                    kind: *[Kind::Heading(2), Kind::Paragraph, Kind::Row]
                        .choose(&mut random)
                        .unwrap(),
                    text: ["满额包邮。", "Ships soon. ", "长"]
                        .choose(&mut random)
                        .unwrap()
                        .repeat(random.random_range(1..500)),
                    page: None,
                })
                .collect();
            let solid = |texts: Vec<&str>| texts.concat().split_whitespace().collect::<String>();
            let body = blocks.iter().filter(|block| block.kind != Kind::Heading(2));
            let expected = solid(body.map(|block| block.text.as_str()).collect());
            let chunks = split("rules", blocks).chunks;
            assert_eq!(
                solid(chunks.iter().map(|chunk| chunk.text.as_str()).collect()),
                expected
            );
            assert!(chunks.iter().all(|chunk| width(&chunk.text) <= MAX_WIDTH));
        }
    }
}

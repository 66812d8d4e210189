//! A chunk of a document as the index holds it: how it is ranked, and how it is quoted.

use std::sync::Arc;

use knowledge::{Chunk, Revision};
use retrieval::{Document, Field, Hit, Index};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::{Language, is_han, sentences, width};

use crate::question::Question;
use crate::topics::Topics;

/// The same rule in the shopper's language beats it in the other one.
const OWN_LANGUAGE_BONUS: f32 = 0.4;
/// A second passage or sentence is quoted when it scores this share of the first.
pub(crate) const RUNNER_UP: f32 = 0.88;
/// A passage this short is quoted whole: its second sentence is often the exception to its first.
const WHOLE_WIDTH: usize = 280;
const MAX_QUOTE_WIDTH: usize = 600;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Quote {
    pub text: String,
    pub document: String,
    /// Which revision of the document, from 1.
    pub number: i32,
    pub title: String,
    pub headings: Vec<String>,
    pub page: Option<u32>,
}

pub struct Passage {
    id: String,
    pub(crate) revision: Arc<Revision>,
    pub(crate) chunk: Chunk,
    pub(crate) language: Language,
    /// Those of its heading.
    pub(crate) topics: Topics,
}

impl Passage {
    pub fn new(revision: Arc<Revision>, position: usize, chunk: Chunk) -> Self {
        let han = chunk.text.chars().filter(|&c| is_han(c)).count();
        let language = if han * 8 > width(&chunk.text) {
            Language::Zh
        } else {
            Language::En
        };
        Self {
            id: passage_id(revision.id, position),
            topics: Topics::of(chunk.headings.last().map_or("", String::as_str)),
            revision,
            chunk,
            language,
        }
    }

    /// The few sentences of it that answer `question`.
    pub(crate) fn quote(&self, index: &Index<Self>, question: &Question) -> Quote {
        let Self {
            revision, chunk, ..
        } = self;
        let text = if width(&chunk.text) <= WHOLE_WIDTH {
            chunk.text.clone()
        } else {
            let mut ranked = index.rank_pieces(&self.id, &question.query);
            // The heading is a piece too. When it is the best, the passage answers from its start.
            let best = ranked.first().map_or(0.0, |best| best.score);
            ranked.retain(|hit| hit.score >= RUNNER_UP * best);
            excerpt(
                &chunk.text,
                &ranked
                    .iter()
                    .take(2)
                    .map(|hit| &*hit.document.0)
                    .collect::<Vec<_>>(),
            )
        };
        Quote {
            text,
            document: revision.document.clone(),
            number: revision.number,
            title: revision.title.clone(),
            headings: chunk.headings.clone(),
            page: chunk.page,
        }
    }

    fn heading(&self) -> &str {
        self.chunk.headings.last().map_or("", String::as_str)
    }
}

pub(crate) fn passage_id(revision: i64, position: usize) -> String {
    format!("{revision}.{position}")
}

impl Document for Passage {
    fn id(&self) -> &str {
        &self.id
    }

    fn fields(&self) -> Vec<Field<'_>> {
        let outer = self
            .chunk
            .headings
            .iter()
            .rev()
            .skip(1)
            .map(|heading| (heading.as_str(), 0.5));
        let texts = outer.chain([(self.heading(), 2.5), (&self.chunk.text, 1.0)]);
        let both = |(text, weight)| {
            [
                Field::new(text, weight),
                Field::new(Topics::of(text).as_words(), weight),
            ]
        };
        texts.flat_map(both).collect()
    }

    fn pieces(&self) -> Vec<String> {
        let mut pieces = text::pieces(&self.chunk.text);
        pieces.extend(self.chunk.headings.last().cloned());
        pieces
    }
}

/// The ten passages that best answer `question`, best first.
pub(crate) fn search(
    index: &Index<Passage>,
    question: &Question,
    language: Language,
    accept: impl Fn(&Passage) -> bool,
) -> Vec<Hit<Passage>> {
    let mut hits = index.search(&question.query, 10, accept);
    for hit in &mut hits {
        let in_own_language = hit.document.language == language;
        hit.score += question.label_bonus(&hit.document.topics)
            + if in_own_language {
                OWN_LANGUAGE_BONUS
            } else {
                0.0
            };
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits
}

/// The whole sentences that hold `pieces`, in the text's order. A list and the sentence that
/// introduces it count as one, since an item alone may say the opposite.
fn excerpt(text: &str, pieces: &[&str]) -> String {
    let place = |part: &str| text::range_in(text, part);
    let spans = pieces
        .iter()
        .map(|piece| text.find(piece).map_or(0..1, |at| at..at + piece.len()));
    let spans: Vec<_> = spans.chain(pieces.is_empty().then_some(0..1)).collect();
    let holds_a_piece = |sentence: &&str| {
        let place = place(sentence);
        spans
            .iter()
            .any(|span| span.start < place.end && place.start < span.end)
    };
    let sentences: Vec<_> = sentences(text).collect();
    let (mut quoted, mut end) = (String::new(), 0);
    for unit in sentences.chunk_by(|above, _| above.ends_with([':', '：', ';', '；'])) {
        if !unit.iter().any(holds_a_piece) {
            continue;
        }
        for (at, sentence) in unit.iter().enumerate() {
            let fits = width(&quoted) + width(sentence) <= MAX_QUOTE_WIDTH;
            if !(fits || at == 0 || holds_a_piece(sentence)) {
                continue;
            }
            if !quoted.is_empty() {
                let gap = &text[end..place(sentence).start];
                quoted.push_str(if gap.trim().is_empty() { gap } else { " … " });
            }
            quoted.push_str(sentence);
            end = place(sentence).end;
        }
    }
    if quoted.ends_with([':', '：', ';', '；']) {
        quoted.push('…');
    }
    quoted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_is_whole_sentences_with_their_list() {
        let text = "总则。七日内可退，但下列除外：\n定作的；\n鲜活的。\n运费自理。其余从略。";
        assert_eq!(
            excerpt(text, &["鲜活的。"]),
            "七日内可退，但下列除外：\n定作的；\n鲜活的。"
        );
        assert_eq!(
            excerpt(text, &["运费自理。", "a heading"]),
            "总则。 … 运费自理。"
        );
        assert_eq!(excerpt(text, &[]), "总则。");
    }
}

//! BERT's WordPiece model: each word is cut greedily, longest piece first.

use serde_json::Value;
use unicode_categories::UnicodeCategories;
use unicode_normalization::UnicodeNormalization;

use super::vocabulary::Vocabulary;

const MAX_WORD_CHARS: usize = 100;

pub struct WordPiece {
    lowercase: bool,
    strip_accents: bool,
    unknown: u32,
}

impl WordPiece {
    pub fn new(normalizer: &Value, unknown: u32) -> Self {
        let lowercase = normalizer["lowercase"].as_bool().unwrap_or(true);
        let strip_accents = normalizer["strip_accents"].as_bool().unwrap_or(lowercase);
        Self {
            lowercase,
            strip_accents,
            unknown,
        }
    }

    pub fn split(&self, vocabulary: &Vocabulary, text: &str, ids: &mut Vec<u32>) {
        for word in self.normalize(text).split_whitespace() {
            match pieces(vocabulary, word) {
                Some(pieces) => ids.extend(pieces),
                None => ids.push(self.unknown),
            }
        }
    }

    /// Folds the text, and sets punctuation and Han characters apart as words.
    fn normalize(&self, text: &str) -> String {
        let mut spaced = String::with_capacity(text.len() * 2);
        for c in text.chars() {
            if c.is_ascii_punctuation() || c.is_punctuation() || text::is_han(c) {
                spaced.extend([' ', c, ' ']);
            } else if c.is_whitespace() || !(c.is_other() || c == char::REPLACEMENT_CHARACTER) {
                spaced.push(c);
            }
        }
        if self.strip_accents {
            spaced = spaced.nfd().filter(|c| !c.is_mark_nonspacing()).collect();
        }
        if self.lowercase {
            spaced.chars().flat_map(char::to_lowercase).collect()
        } else {
            spaced
        }
    }
}

fn pieces(vocabulary: &Vocabulary, word: &str) -> Option<Vec<u32>> {
    if word.chars().count() > MAX_WORD_CHARS {
        return None;
    }
    let (mut ids, mut rest) = (Vec::new(), word);
    while !rest.is_empty() {
        let marker = if ids.is_empty() { "" } else { "##" };
        let marked = format!("{marker}{rest}");
        let (length, piece) = (1..=rest.len()).rev().find_map(|length| {
            Some((
                length,
                vocabulary.get(marked.get(..marker.len() + length)?)?,
            ))
        })?;
        ids.push(piece.id);
        rest = &rest[length..];
    }
    Some(ids)
}

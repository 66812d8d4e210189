//! A message with signs for its names and its numbers in digits, which is what every reader sees.

use std::ops::Range;

use text::{numbers::in_digits, pattern, split::pieces};

use super::{
    names::{Named, Names},
    strangers::strangers,
};
use crate::words::{Role, WORDS, Word};

pub const CITY: char = '%';
pub const PLACE: char = '@';

pub struct Masked {
    pub text: String,
    /// What each sign stands for.
    pub names: Vec<Named>,
}

impl Masked {
    pub fn new(typed: &str, names: &Names) -> Self {
        let plain = names.mended(&text::normalize(typed).replace([CITY, PLACE], " "));
        let mut masked = Self {
            text: plain.clone(),
            names: Vec::new(),
        };
        for span in names.spans(&plain).into_iter().rev() {
            if let Some(named) = span.value {
                let is_place = named.city.is_none() && named.region.is_empty();
                masked.sign(
                    span.bytes,
                    if is_place { PLACE } else { CITY },
                    named.clone(),
                );
            }
        }
        for span in WORDS.spans(&masked.text).into_iter().rev() {
            if span
                .value
                .is_some_and(|words| words.contains(&Word::Role(Role::Elsewhere)))
            {
                masked.sign_unknown(span.bytes, CITY);
            }
        }
        masked.text = with_digits(&masked.text);
        for (bytes, sign) in strangers(&masked.text, typed).into_iter().rev() {
            match names.completed(&masked.text[bytes.clone()]) {
                Some(named) => masked.sign(bytes, PLACE, named.clone()),
                None => masked.sign_unknown(bytes, sign),
            }
        }
        masked
    }

    fn sign(&mut self, bytes: Range<usize>, sign: char, named: Named) {
        self.names.insert(self.signs_before(bytes.start), named);
        self.text.replace_range(bytes, &sign.to_string());
    }

    fn sign_unknown(&mut self, bytes: Range<usize>, sign: char) {
        let elsewhere = Some(self.text[bytes.clone()].into());
        self.sign(
            bytes,
            sign,
            Named {
                elsewhere,
                ..Named::default()
            },
        );
    }

    fn signs_before(&self, at: usize) -> usize {
        self.text[..at].matches([CITY, PLACE]).count()
    }

    pub fn part(&self, bytes: Range<usize>) -> Self {
        Self {
            names: self.names[self.signs_before(bytes.start)..self.signs_before(bytes.end)]
                .to_vec(),
            text: self.text[bytes].into(),
        }
    }

    /// What lies between punctuation marks and joining words.
    pub fn clauses(&self) -> Vec<Range<usize>> {
        // A sign counts as a word.
        let pieces = pieces(&self.text.replace([CITY, PLACE], "x"));
        pieces.into_iter().map(|piece| piece.bytes).collect()
    }
}

/// Normalised text with its numbers in digits, each apart from the word beside it.
pub fn with_digits(plain: &str) -> String {
    // These are not the numbers that they look like.
    let text = pattern!("(^|[^二三第])十一(假期|长假|期间|黄金周|去|出发|想|带)")
        .replace_all(plain, "${1}国庆$2");
    let text = pattern!("五一([^共起]|$)").replace_all(&text, "劳动节$1");
    let text =
        pattern!("((?:周|星期|礼拜)[一二三四五六])([一二两三四五六])").replace_all(&text, "$1 $2");
    let text = pattern!(r"\b(usd|rmb|cny|jpy|eur|gbp|day|budget)(\d)").replace_all(&text, "$1 $2");
    let text = in_digits(&text);
    let text = pattern!(r"(\d)([a-z]{3}|[ap]m|hr|pp)").replace_all(&text, "$1 $2");
    text.into_owned()
}

//! Finds listed phrases in normalised text, in one pass.

use std::ops::Range;

use foldhash::HashMap;

const MAX_PHRASE_WORDS: usize = 8;
const HASH_START: u64 = 0xcbf2_9ce4_8422_2325;

/// Phrases with a value each. Spaces, hyphens and apostrophes within a phrase do not count.
#[derive(Clone, Debug)]
pub struct Phrases<T>(HashMap<u64, T>);

/// A phrase, or a single word that belongs to none.
#[derive(Clone, Debug)]
pub struct Span<'a, T> {
    pub bytes: Range<usize>,
    pub value: Option<&'a T>,
}

impl<T> Default for Phrases<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T> Phrases<T> {
    pub fn entry(&mut self, phrase: &str) -> &mut T
    where
        T: Default,
    {
        let hash = crate::words(&crate::normalize(phrase)).fold(HASH_START, extend);
        self.0.entry(hash).or_default()
    }

    /// Covers every word of `text`, from the left, with the longest phrases that fit.
    pub fn spans(&self, text: &str) -> Vec<Span<'_, T>> {
        let words: Vec<_> = crate::words(text)
            .map(|word| crate::range_in(text, word))
            .collect();
        let mut spans = Vec::with_capacity(words.len());
        let mut next = 0;
        while next < words.len() {
            let (start, mut last, mut value, mut hash) = (next, next, None, HASH_START);
            for index in start..words.len().min(start + MAX_PHRASE_WORDS) {
                if index > start && !joins(text, &words[index - 1], &words[index]) {
                    break;
                }
                hash = extend(hash, &text[words[index].clone()]);
                if let Some(found) = self.0.get(&hash) {
                    (last, value) = (index, Some(found));
                }
            }
            spans.push(Span {
                bytes: words[start].start..words[last].end,
                value,
            });
            next = last + 1;
        }
        spans
    }
}

/// The phrases of a list in a word file.
pub fn listed(list: &str) -> impl Iterator<Item = &str> {
    list.split('|').map(str::trim)
}

/// Between Chinese characters a space is punctuation.
fn joins(text: &str, before: &Range<usize>, after: &Range<usize>) -> bool {
    match &text[before.end..after.start] {
        "" | "-" => true,
        " " => text[before.clone()].is_ascii() || text[after.clone()].is_ascii(),
        _ => false,
    }
}

fn extend(hash: u64, word: &str) -> u64 {
    let letters = word.bytes().filter(|&byte| byte != b'\'');
    letters.fold(hash, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_phrase_wins_and_punctuation_ends_one() {
        let mut phrases = Phrases::<u8>::default();
        for (phrase, value) in [("no", 1), ("no problem", 2), ("T-shirt", 3), ("没问题", 4)] {
            *phrases.entry(phrase) = value;
        }
        let values = |text| -> Vec<_> {
            phrases
                .spans(text)
                .iter()
                .map(|span| span.value.map_or(0, |value| *value))
                .collect()
        };
        assert_eq!(values("no problem tshirt 没问题"), [2, 3, 4]);
        assert_eq!(values("no, problem 没 问题"), [1, 0, 0, 0, 0]);
    }
}

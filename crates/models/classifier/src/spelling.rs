//! Mends slips in the examples' own words, because the encoder reads a misspelt word as noise.

use std::collections::HashSet;

use encoder::{Model, Role};
use foldhash::HashMap;

/// Shorter words are one slip away from too many other words.
const SHORTEST_WORD: usize = 5;
const SHORTEST_FOR_A_WRONG_VOWEL: usize = 7;
const LONGEST_WORD: usize = 20;
const MAX_MENDED_BYTES: usize = 512;
const VOWELS: &[u8] = b"aeiouy";

pub struct Speller {
    counts: HashMap<Box<[u8]>, u32>,
    stems: HashSet<String>,
}

impl Speller {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let (mut counts, mut stems) = (HashMap::default(), HashSet::new());
        for word in texts
            .flat_map(|text| text.split(is_separator))
            .filter(|word| !word.is_empty())
        {
            *counts.entry(word.as_bytes().into()).or_insert_with(|| {
                stems.insert(text::stem(word).into_owned());
                0
            }) += 1;
        }
        Self { counts, stems }
    }

    /// Leaves alone what `model` knows as a whole word, and other forms of the examples' words.
    pub fn mend(&self, text: &str, model: &Model) -> String {
        let tokens = |text| model.tokenize(text, Role::Query).len();
        let (start, rest) = text.split_at(text.floor_char_boundary(MAX_MENDED_BYTES));
        let mut mended = String::with_capacity(text.len() + 4);
        for part in start.split_inclusive(is_separator) {
            let (word, separator) = part.split_at(part.find(is_separator).unwrap_or(part.len()));
            let suspect = (SHORTEST_WORD - 1..=LONGEST_WORD).contains(&word.len())
                && !self.counts.contains_key(word.as_bytes())
                && tokens(word) > tokens("") + 1
                && !self.stems.contains(&*text::stem(word));
            let meant = suspect
                .then(|| self.commonest_neighbour(word.as_bytes()))
                .flatten();
            mended.extend([meant.unwrap_or(word), separator]);
        }
        mended + rest
    }

    /// One letter left out, added or swapped, or one wrong vowel. The first letter stays.
    fn commonest_neighbour(&self, word: &[u8]) -> Option<&str> {
        let mut best = None;
        let mut consider = |parts: [&[u8]; 3]| {
            let known = self.counts.get_key_value(&parts.concat()[..]);
            let long_enough = known.filter(|(word, _)| word.len() >= SHORTEST_WORD);
            best = best.max(long_enough.map(|(word, count)| (count, word)));
        };
        for at in 1..=word.len() {
            let (before, rest) = word.split_at(at);
            (b'a'..=b'z').for_each(|letter| consider([before, &[letter], rest]));
            if let [letter, after @ ..] = rest {
                consider([before, &[], after]);
                if word.len() >= SHORTEST_FOR_A_WRONG_VOWEL && VOWELS.contains(letter) {
                    VOWELS
                        .iter()
                        .for_each(|&vowel| consider([before, &[vowel], after]));
                }
            }
            if let &[first, second, ref after @ ..] = rest {
                consider([before, &[second, first], after]);
            }
        }
        best.and_then(|(_, word)| str::from_utf8(word).ok())
    }
}

fn is_separator(c: char) -> bool {
    !c.is_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mends_slips_and_keeps_real_words() {
        let model = encoder::Encoder::shared(&Default::default())
            .ready_blocking()
            .unwrap();
        let speller =
            Speller::new(["cancel the parcel", "warranty: heaters burst, plant"].into_iter());
        let mend = |text| speller.mend(text, &model);
        assert_eq!(
            mend("canel 那个parcle, warrenty?"),
            "cancel 那个parcel, warranty?"
        );
        assert_eq!(mend("the heater burnt my plan"), "the heater burnt my plan");
    }
}

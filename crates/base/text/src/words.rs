//! Splitting text without a dictionary.

use std::{borrow::Cow, ops::Range};

use rust_stemmers::{Algorithm, Stemmer};

use crate::{is_han, normalize};

/// The words and numbers of `text`, with each Han character as a word of its own.
///
/// An apostrophe between letters (`don't`) and a point between digits (`5.3`) stay inside a word.
pub fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || {
        let from_word = rest.trim_start_matches(|c: char| !is_han(c) && !c.is_alphanumeric());
        let (word, after) = from_word.split_at(word_length(from_word)?);
        rest = after;
        Some(word)
    })
}

/// Where `part`, which must be a slice of `text`, lies in it.
pub fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn word_length(text: &str) -> Option<usize> {
    let spelled = |c: char| !is_han(c) && c.is_alphanumeric();
    let mut chars = text.char_indices().peekable();
    let (_, mut previous) = chars.next()?;
    if is_han(previous) {
        return Some(previous.len_utf8());
    }
    while let Some((at, c)) = chars.next() {
        let next = chars.peek().map_or(' ', |&(_, next)| next);
        let inside = match c {
            '\'' => previous.is_ascii_alphabetic() && next.is_ascii_alphabetic(),
            '.' => previous.is_ascii_digit() && next.is_ascii_digit(),
            _ => spelled(c),
        };
        if !inside {
            return Some(at);
        }
        previous = c;
    }
    Some(text.len())
}

/// The stem of a lower-case English word. Other words come back as they are.
pub fn stem(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        Stemmer::create(Algorithm::English).stem(word)
    } else {
        word.into()
    }
}

/// English stems, and pairs of Han characters: sorted, each once.
pub fn terms(text: &str) -> Vec<String> {
    let text = normalize(text);
    let stems = words(&text)
        .filter(|word| !word.starts_with(is_han))
        .map(|word| stem(word).into());
    let pairs = text
        .chars()
        .zip(text.chars().skip(1))
        .filter(|&(a, b)| is_han(a) && is_han(b));
    let mut terms: Vec<String> = stems.chain(pairs.map(|(a, b)| format!("{a}{b}"))).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_mixed_scripts() {
        let found: Vec<_> = words("don't 买t恤2件, 'bluetooth' 5.3. fw-12 café😀").collect();
        assert_eq!(
            found.join("|"),
            "don't|买|t|恤|2|件|bluetooth|5.3|fw|12|café"
        );
        assert_eq!(words(" ?!").next(), None);
    }

    #[test]
    fn stems_english_only() {
        assert_eq!(stem("returning"), stem("returns"));
        assert_eq!(stem("退"), "退");
    }
}

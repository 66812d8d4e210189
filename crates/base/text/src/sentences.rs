//! Cutting a text into sentences, and into parts short enough for the encoder to take in whole.

use crate::is_han;

/// About 100 of the encoder's 128 tokens.
const MAX_WIDTH: usize = 420;
/// A shorter sentence says too little alone, and joins the next.
const MIN_WIDTH: usize = 45;

/// The sentences and lines of `text`, trimmed.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    spans(text)
        .map(str::trim)
        .filter(|sentence| !sentence.is_empty())
}

/// What to encode for a long text: its sentences, short ones joined and long ones cut.
pub fn pieces(text: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut open = String::new();
    for part in short_spans(text) {
        open.push_str(part);
        if width(open.trim()) >= MIN_WIDTH {
            pieces.push(std::mem::take(&mut open).trim().to_owned());
        }
    }
    if !open.trim().is_empty() {
        pieces.push(open.trim().to_owned());
    }
    pieces
}

/// Consecutive slices that make up `text`: its sentences, the long ones cut.
pub fn short_spans(text: &str) -> impl Iterator<Item = &str> {
    spans(text).flat_map(within_width)
}

/// A length that means about the same in both languages: a Han character counts as three letters.
pub fn width(text: &str) -> usize {
    text.chars().map(char_width).sum()
}

fn char_width(c: char) -> usize {
    if is_han(c) { 3 } else { 1 }
}

/// Consecutive slices that make up `text`, each ending where `end` says.
fn cut(text: &str, end: impl Fn(&str) -> usize) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (span, after) = rest.split_at(end(rest));
        rest = after;
        (!span.is_empty()).then_some(span)
    })
}

fn spans(text: &str) -> impl Iterator<Item = &str> {
    cut(text, |text| {
        let ends = text.char_indices().find_map(|(at, c)| {
            if !matches!(c, '。' | '！' | '？' | '\n' | '!' | '?' | '.') {
                return None;
            }
            let after = text[at + c.len_utf8()..].trim_start_matches(['”', '"', '）', ')', '」']);
            let spaced = after.starts_with(char::is_whitespace);
            let ends = !matches!(c, '.' | '!' | '?')
                || spaced && (c != '.' || !is_abbreviation(&text[..at]));
            ends.then_some(text.len() - after.len())
        });
        ends.unwrap_or(text.len())
    })
}

/// Whether a full stop after `before` belongs to an initial, a list number or a short form.
fn is_abbreviation(before: &str) -> bool {
    let word = before.rsplit([' ', '(']).next().unwrap_or(before);
    let initials = word
        .split('.')
        .all(|part| matches!(part.as_bytes(), [b'A'..=b'Z']));
    let list_number = word == before.trim_start() && word.bytes().all(|b| b.is_ascii_digit());
    let short_forms = [
        "e.g", "i.e", "vs", "approx", "Mr", "Mrs", "Ms", "Dr", "St", "Inc", "Co",
    ];
    initials || list_number || short_forms.contains(&word)
}

/// Cuts at the last comma that fits, or else the last space, or else anywhere.
fn within_width(sentence: &str) -> impl Iterator<Item = &str> {
    cut(sentence, |text| {
        let mut used = 0;
        let overflow = text.char_indices().find(|&(_, c)| {
            used += char_width(c);
            used > MAX_WIDTH
        });
        let Some((limit, _)) = overflow else {
            return text.len();
        };
        let after = |marks: &[char]| {
            let (at, mark) = text[..limit].rmatch_indices(marks).next()?;
            Some(at + mark.len())
        };
        after(&['，', '；', ',', ';'])
            .or_else(|| after(&[' ', '、']))
            .unwrap_or(limit)
    })
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};

    use super::*;

    #[test]
    fn sentences_end_at_stops_but_not_in_numbers_or_short_forms() {
        let text = "1. It costs 5.50, e.g. in the U.S. shop. Why? 他说：“好。”满99包邮\n完";
        let expected = [
            "1. It costs 5.50, e.g. in the U.S. shop.",
            "Why?",
            "他说：“好。”",
            "满99包邮",
            "完",
        ];
        assert_eq!(sentences(text).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn pieces_lose_nothing_and_fit_the_encoder() {
        let mut random = StdRng::seed_from_u64(2);
        let parts = [
            "退货运费",
            "returns ",
            "。",
            ". ",
            "，",
            "\n",
            "é",
            &"长".repeat(90),
            "”",
        ];
        for length in 0..60 {
            let text: String = (0..length)
                .map(|_| *parts.choose(&mut random).unwrap())
                .collect();
            let pieces = pieces(&text);
            let solid = |text: &str| text.split_whitespace().collect::<String>();
            assert_eq!(solid(&pieces.concat()), solid(&text));
            assert!(
                pieces
                    .iter()
                    .all(|piece| width(piece) <= MAX_WIDTH + 2 * MIN_WIDTH)
            );
        }
    }
}

//! What the pieces of an address in Latin letters look like.

use std::ops::Range;

use text::{is_han, pattern};

use super::{is_talk, tidy};

const MAX_NAME_WORDS: usize = 4;

/// Where a street's name ends, if it ends in a word such as "Road", and perhaps a direction.
pub fn kind_of_street(text: &str) -> Option<usize> {
    let kinds = pattern!(
        r"(?i)\pL\.? (?:street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|highway|hwy|parkway|pkwy)\b(?: (?:[ns][ew]?|[ew])\b)?"
    );
    kinds.find(text).map(|found| found.end())
}

/// British, Canadian, Irish, Dutch, or in digits.
pub fn postcode(text: &str) -> Option<Range<usize>> {
    let postcodes = pattern!(
        r"(?i)\b(?:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|(?-i:[A-Z]\d[\dW] [A-Z\d]{4}|\d{4} [A-Z]{2})|\d{5}-\d{4}|\d{4,6})\b"
    );
    postcodes.find_iter(text).last().map(|found| found.range())
}

/// Cuts at commas, and at full stops that end a sentence and not an abbreviation.
pub fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let clauses = text.split(|c| ",;!?\n，。；()".contains(c) || is_han(c));
    let sentences = clauses.flat_map(|clause| {
        let stops = clause.match_indices(". ").map(|(at, _)| at).filter(|at| {
            let word = clause[..*at].rsplit([' ', '.']).next().unwrap_or_default();
            let is_before_a_number = clause[at + 2..].starts_with(|c: char| c.is_ascii_digit());
            !is_before_a_number && (word.len() > 2 || word.len() == 2 && is_a_code(word))
        });
        let mut start = 0;
        stops
            .chain([clause.len()])
            .map(move |end| &clause[std::mem::replace(&mut start, end)..end])
    });
    sentences.map(tidy).filter(|piece| !piece.is_empty())
}

/// Whether it could name a person or a place.
pub fn is_a_name(piece: &str) -> bool {
    let words = piece.split_whitespace().count();
    // "Ring the bell" is a sentence, while "Stoke on Trent" ends as it starts.
    let ends = [piece.split(' ').next(), piece.rsplit(' ').next()];
    let is_a_sentence = matches!(ends, [Some(first), Some(last)] if first.starts_with(char::is_uppercase) && last.starts_with(char::is_lowercase));
    (1..=MAX_NAME_WORDS).contains(&words) && !is_talk(piece) && !is_a_sentence
}

pub fn is_a_full_name(piece: &str) -> bool {
    is_a_name(piece)
        && piece.contains(' ')
        && is_capitalised(piece)
        && kind_of_street(piece).is_none()
}

pub fn is_capitalised(piece: &str) -> bool {
    capitalised_start(piece) == Some(piece)
}

pub fn capitalised_start(piece: &str) -> Option<&str> {
    let words = piece
        .split(' ')
        .take_while(|word| word.starts_with(char::is_uppercase) && *word != "I");
    words
        .last()
        .map(|last| &piece[..text::range_in(piece, last).end])
}

pub fn is_a_code(word: &str) -> bool {
    !word.contains(char::is_lowercase)
}

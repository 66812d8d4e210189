//! Short answers: a plain yes, and the number of a choice.

use std::{collections::BTreeMap, sync::LazyLock};

use crate::{
    pattern,
    phrases::{Phrases, listed},
};

/// TOML with the lists `agree`, `assent` and `polite`.
pub const AGREEMENT: &str = include_str!("../words/agreement.toml");

/// True for a phrase that agrees, and false for one that is only polite.
static AGREES: LazyLock<Phrases<bool>> = LazyLock::new(|| {
    let lists: BTreeMap<String, String> = toml::from_str(AGREEMENT).expect("valid lists");
    let mut phrases = Phrases::default();
    for (name, list) in &lists {
        listed(list).for_each(|phrase| *phrases.entry(phrase) |= name != "polite");
    }
    phrases
});

/// Whether normalised text agrees, and says nothing else but politeness.
pub fn is_plain_yes(plain: &str) -> bool {
    let spans = AGREES.spans(plain);
    !plain.contains('?')
        && spans.iter().all(|span| span.value.is_some())
        && spans.iter().any(|span| span.value == Some(&true))
}

/// The number that is the whole of a text whose numbers are in digits.
pub fn bare_number(text: &str) -> Option<usize> {
    let bare = pattern!(r"^(?:选择?|就|要)? ?#?(\d\d?) ?号?[吧啊 .。!]*(?:please|pls)?$");
    bare.captures(text)?[1].parse().ok()
}

/// A place in a list, counted from 1. Of several, the last: "not the first, the third".
pub fn position(text: &str) -> Option<usize> {
    const ORDINALS: [&str; 6] = ["first", "second", "third", "fourth", "fifth", "sixth"];
    let ordinal = pattern!(
        r"第 ?(\d\d?)(?:[^次天时\d]|$)|\b(?:number|option|no\.|item|choice) ?(\d)\b|(?:^|\bthe )(?:(\d)(?:st|nd|rd|th)|(first|second|third|fourth|fifth|sixth))\b( time| day| week| of all| place| hand)?"
    );
    let found = ordinal
        .captures_iter(text)
        .filter(|found| found.get(5).is_none())
        .last()?;
    let word = found.iter().skip(1).flatten().next()?.as_str();
    word.parse::<usize>()
        .ok()
        .filter(|&place| place > 0)
        .or_else(|| Some(ORDINALS.iter().position(|&known| known == word)? + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_yes_with_anything_else_is_not_plain() {
        for (text, plain) in [
            ("好的,谢谢", true),
            ("yes please, go ahead", true),
            ("thanks", false),
            ("ok?", false),
            ("yes if it is cheaper", false),
            ("可以吗", false),
        ] {
            assert_eq!(is_plain_yes(text), plain, "{text}");
        }
    }
}

//! Short answers: the number of a choice.

use crate::pattern;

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

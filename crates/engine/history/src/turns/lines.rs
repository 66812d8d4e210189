//! A batch's lines: one for each turn, with everything that a search can ask of it.
//!
//! They stand in for a text index, which would cost more for each turn than storing the turn does. A
//! million turns make some 60 MB of lines, and every filter is a substring of them. Control characters
//! mark what is not the shopper's words, and are taken out of those.

use std::iter::once;

use super::recorded::Turn;

/// The turn starts a session.
pub const FIRST: &str = "\u{1}";
pub const HANDOFF: &str = "\u{2}";
/// The intent agent read its words.
pub const READ: &str = "\u{3}";
const AROUND_INTENT: char = '\u{4}';
/// A turn's id is its batch's shifted by this, plus its line's number from 1.
pub const LINE_BITS: u32 = 16;
/// Far longer than a batch's turns are apart. It lets the index of `first_at` bound a period's start too.
pub const BATCH_SPAN: &str = "interval '1 day'";

/// The `line` and `turn_id` of each turn of a batch `b`.
pub const EACH_LINE: &str = "(
    select line, (b.id << 16) + n as turn_id from string_to_table(b.lines, chr(10)) with ordinality split (line, n)
) lines";

pub fn of(turns: &[Turn]) -> String {
    let mut lines = String::with_capacity(64 * turns.len());
    for turn in turns {
        let marks = [
            (turn.is_first(), FIRST),
            (turn.handoff.is_some(), HANDOFF),
            (turn.was_read(), READ),
        ];
        lines.extend(
            marks
                .iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, mark)| *mark),
        );
        lines.extend(marked_intent(&turn.intent));
        push_folded(&mut lines, &turn.request.text);
        lines.push('\n');
    }
    lines
}

/// What a line holds when its turn has this lead intent. It is in capitals, which no searched word is.
pub fn marked_intent(name: &str) -> impl Iterator<Item = char> {
    let name = name.chars().map(|c| {
        if c.is_ascii_alphabetic() {
            c.to_ascii_uppercase()
        } else {
            'X'
        }
    });
    once(AROUND_INTENT).chain(name).chain(once(AROUND_INTENT))
}

pub fn folded(words: &str) -> String {
    let mut folded = String::new();
    push_folded(&mut folded, words);
    folded
}

fn push_folded(line: &mut String, words: &str) {
    for c in words.chars() {
        match c {
            _ if c.is_control() => line.push(' '),
            _ if c.is_ascii() || text::is_han(c) => line.push(c.to_ascii_lowercase()),
            _ => line.extend(c.to_lowercase()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_words_can_pass_for_a_mark_or_a_new_line(words in "(?s)[\\x00-\\x05\\nA退]*.*") {
            prop_assert!(!folded(&words).contains(char::is_control));
        }
    }

    #[test]
    fn case_is_folded() {
        assert_eq!(folded("退T恤\nCAFÉ"), "退t恤 café");
    }
}

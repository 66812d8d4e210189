//! Cuts a message where a new clause may start.

use std::ops::Range;

use crate::pattern;

/// The last piece takes whatever is left.
const MAX_PIECES: usize = 10;

/// What comes between a piece and the one before it, in rising order of strength.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Joint {
    /// Punctuation, or a space in Chinese.
    Pause,
    /// "And", "then".
    And,
    /// "Also", "by the way": the shopper says that something else follows.
    Also,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub bytes: Range<usize>,
    pub joint: Joint,
}

pub fn pieces(typed: &str) -> Vec<Piece> {
    let joints = pattern!(
        r"(?x)
        (?<keep>https?://[!-~]+|\d[,.]\d|(?i-u:\bno\.\ ?\d|difference\ between\ [a-z0-9\ -]+?\ and\b|compare\ [a-z0-9\ -]+?\ and\b)|另外(?:一[个個单單件款]|那|的))
        |(?<also>[顺順][便带帶]|另外|此外|[对對]了[，,\ ]|[还還]有就是|[还還]有[，,\ ]|同[时時]|再就是
            |(?i-u:\b(?:(?:oh\ )?and\ also|oh\ and|also|by\ the\ way|btw|additionally|separately|while\ you'?re\ at\ it)\b))
        |(?<and>然[后後]|[并並]且|以及|(?i-u:\b(?:and\ then|and|then|plus)\b))
        |(?<lead>再[帮幫给給]我|再推[荐薦]|[还還]想|[还還]要[问問]|再[问問查买買]|[还還]有[我那这這]
            |[并並][查帮幫给給把推开開申]|而是|我?[只就]是?想|我是[想要]|(?i-u:\b(?:but|so\ (?:i|can|could|please)|(?:i\ )?just\ (?:want|need|tell|wonder|ask|curious)[a-z]*)\b))
        |[，。；！？…\n,;!?]+|\.+(?:\ |$)|\ [-/–—]\ |(?<gap>[\ \u{3000}]+)[^\x00-\x7f]"
    );
    let (mut pieces, mut start, mut joint, mut from) = (Vec::new(), 0, Joint::Pause, 0);
    while let Some(found) = joints
        .captures_at(typed, from)
        .filter(|_| pieces.len() + 1 < MAX_PIECES)
    {
        let all = found.name("gap").unwrap_or(found.get_match());
        from = all.end();
        let is_inside_a_phrase = found.name("gap").is_some()
            && typed[..all.start()].ends_with(|c: char| c.is_ascii_alphabetic());
        if found.name("keep").is_some() || is_inside_a_phrase {
            continue;
        }
        let (lead, also, and) = (found.name("lead"), found.name("also"), found.name("and"));
        // A question mark stays with its question.
        let end = if all.as_str().starts_with(['?', '？']) {
            all.end()
        } else {
            all.start()
        };
        if push(&mut pieces, typed, start..end, joint) {
            joint = Joint::Pause;
        }
        start = if lead.is_some() {
            all.start()
        } else {
            all.end()
        };
        joint = joint.max(
            match (also, and.or(lead.filter(|lead| !lead.as_str().is_ascii()))) {
                (Some(_), _) => Joint::Also,
                (_, Some(_)) => Joint::And,
                _ => Joint::Pause,
            },
        );
    }
    push(&mut pieces, typed, start..typed.len(), joint);
    pieces
}

fn push(pieces: &mut Vec<Piece>, typed: &str, bytes: Range<usize>, joint: Joint) -> bool {
    let text = &typed[bytes.clone()];
    let has_words = text.contains(char::is_alphanumeric);
    if has_words {
        let start = bytes.end - text.trim_start().len();
        pieces.push(Piece {
            bytes: start..start + text.trim().len(),
            joint,
        });
    }
    has_words
}

/// Whether it holds a postal address or a company's name, whose commas end no clause.
pub fn holds_a_name_or_address(plain: &str) -> bool {
    pattern!(
        r"[省市区县].{0,20}[路街道巷镇村]|[路街巷弄] ?\d+ ?号|\d+ ?(?:号楼|栋|幢|单元|室)|有限公司|有限责任|\b\d+[a-z]? (?:[a-z]+ ){1,3}(?:road|rd|street|st|avenue|ave|lane|ln|drive|blvd|boulevard)\b|\b(?:ltd|llc|inc|gmbh)\b"
    )
    .is_match(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_at_pauses_and_joining_words() {
        for (typed, expected) in [
            ("查下快递顺便开个发票", "查下快递|Also 开个发票"),
            (
                "坏了 能退吗？ 再推荐一款",
                "坏了|Pause 能退吗？|And 再推荐一款",
            ),
            (
                "Cancel it, and also where's my ¥1,299.50 bag?",
                "Cancel it|Also where's my ¥1,299.50 bag?",
            ),
            (
                "compare the red and the blue",
                "compare the red and the blue",
            ),
            ("另外一个 Buds Pro 耳机", "另外一个 Buds Pro 耳机"),
            (
                "https://a.example/p?id=1 price",
                "https://a.example/p?id=1 price",
            ),
        ] {
            let show = |piece: &Piece| match piece.bytes.start {
                0 => typed[piece.bytes.clone()].to_owned(),
                _ => format!("{:?} {}", piece.joint, &typed[piece.bytes.clone()]),
            };
            assert_eq!(
                pieces(typed).iter().map(show).collect::<Vec<_>>().join("|"),
                expected
            );
        }
    }
}

//! Words that choose without naming: a place in a list, recency and price.

use text::{numbers::in_digits, pattern};

use super::Candidate;

const ORDINALS: [&str; 10] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Selector {
    /// From 1.
    Nth(usize),
    NthFromEnd(usize),
    Leading(usize),
    Trailing(usize),
    Middle,
    Newest,
    Oldest,
    Cheapest,
    Dearest,
}

impl Selector {
    /// The selector in normalised words, and the words without it.
    pub(super) fn find(plain: &str) -> Option<(Self, String)> {
        let found = pattern!(
            r"(?x)
              (?:前|\b(?:first|top)\ )(?<leading>[两二三四2-4]|two|three|four)
            | (?:最?后|\blast\ )(?<trailing>[两二三2-3]|two|three)
            | 倒数第(?<back>[一二三1-3]) | (?<penultimate>\bsecond[\ -](?:to[\ -])?last\b)
            | 第\ ?(?<zh>[一二两三四五六七八九十]|\d\d?)[个款件台双只种条笔项]?
            | (?:\#|\bnumber\ |\bno\.?\ ?|\boption\ |\bitem\ )(?<numbered>[1-9]|one|two|three|four|five)\b
            | ^(?<bare>[1-9])[.。号]?$ | \b(?<digit>[1-9])(?:st|nd|rd|th)\b
            | \b(?<en>first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth)\b
            | (?<first>\b(?:former|top)\b|头一|前者|最?上面)
            | (?<last>\b(?:last|latter|bottom)\b|最后一?|后者|最?下面)
            | (?<middle>\bmiddle\b|中间)
            | (?<newest>\b(?:latest|newest|newer|previous|just\ \w+ed|(?:mo(?:st|re)\ )?recent(?:ly)?)\b|最[新近]一?|上一?[次回]|上一|刚刚?才?[下付]?)
            | (?<oldest>\b(?:oldest|older|earliest|earlier)\b|最早|早的)
            | (?<cheap>\b(?:cheap(?:e(?:r|st))?|le(?:ss|ast)\ expensive|lowe(?:r|st)[\ -]priced?)\b|(?:最|更|比较)?便宜一?点?|价格最?低)
            | (?<dear>\b(?:(?:mo(?:st|re)\ )?expensive|pricie(?:r|st)|deare(?:r|st)|highe(?:r|st)[\ -]priced?)\b|(?:最|更|比较)?贵一?点?|价格最?高)"
        )
        .captures(plain)?;
        let number = |group: &str| {
            let word = found.name(group)?.as_str();
            let spelled = ORDINALS.iter().position(|it| *it == word);
            spelled.map(|at| at + 1).or(in_digits(word).parse().ok())
        };
        let fixed = [
            ("penultimate", Self::NthFromEnd(2)),
            ("first", Self::Nth(1)),
            ("last", Self::NthFromEnd(1)),
            ("middle", Self::Middle),
            ("newest", Self::Newest),
            ("oldest", Self::Oldest),
            ("cheap", Self::Cheapest),
            ("dear", Self::Dearest),
        ];
        let nth = ["zh", "numbered", "bare", "digit", "en"];
        let selector = (fixed.iter().find(|(group, _)| found.name(group).is_some()))
            .map(|(_, selector)| *selector)
            .or(nth.into_iter().find_map(number).map(Self::Nth))
            .or(number("back").map(Self::NthFromEnd))
            .or(number("leading").map(Self::Leading))
            .or(number("trailing").map(Self::Trailing))?;
        let mut rest = plain.to_owned();
        rest.replace_range(found.get_match().range(), " ");
        Some((selector, rest))
    }

    pub(super) fn apply(self, among: &[usize], candidates: &[Candidate]) -> Vec<usize> {
        let sorted = |key: fn(&Candidate) -> Option<i64>| {
            let keyed = among
                .iter()
                .filter_map(|&at| Some((key(&candidates[at])?, at)));
            let mut keyed: Vec<_> = keyed.collect();
            keyed.sort_unstable();
            keyed
        };
        let keyed = match self {
            Self::Newest | Self::Oldest => sorted(|it| it.time),
            Self::Cheapest | Self::Dearest => sorted(|it| it.price),
            // With no list in view, the first is the earliest and the last the latest.
            _ if candidates.iter().all(|it| it.place.is_none()) => sorted(|it| it.time),
            _ => sorted(|it| it.place.map(|place| place as i64)),
        };
        // Equals share a step, so that two at the lowest price are both the cheapest.
        let steps: Vec<_> = keyed.chunk_by(|a, b| a.0 == b.0).collect();
        let count = steps.len();
        let (from, length) = match self {
            Self::Nth(n) => (n.checked_sub(1), 1),
            Self::NthFromEnd(n) => (count.checked_sub(n), 1),
            Self::Leading(n) => (Some(0), n),
            Self::Trailing(n) => (Some(count.saturating_sub(n)), n),
            Self::Middle => (Some(count / 2), 1),
            Self::Oldest | Self::Cheapest => (Some(0), 1),
            Self::Newest | Self::Dearest => (count.checked_sub(1), 1),
        };
        let taken = steps.into_iter().skip(from.unwrap_or(count)).take(length);
        let mut taken: Vec<usize> = taken.flatten().map(|(_, at)| *at).collect();
        taken.sort_unstable();
        taken
    }
}

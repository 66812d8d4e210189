//! Option words in one spelling, so that "0.5 l" is "500ml", "extra large" is "XL" and 白色 is "white".

use std::ops::Range;

use text::{is_han, numbers::in_digits, range_in, stem, words};

use crate::measures::{Quantity, SIZES, Unit, lists, quantities};

const MAX_TOKENS: usize = 60;
/// The most words that one name in a row has.
const LONGEST_NAME: usize = 3;
const COLOURS: &[&str] = &[
    "black 黑色 黑",
    "white 白色 白",
    "grey gray 灰色 灰",
    "silver 银色 银",
    "gold golden 金色 金",
    "red 红色 红",
    "pink 粉色 粉红色 粉",
    "orange 橙色 橘色 橙",
    "yellow 黄色 黄",
    "green 绿色 绿",
    "blue 蓝色 蓝",
    "navy navyblue 藏青色 藏青",
    "purple 紫色 紫",
    "brown 棕色 咖啡色 棕",
    "beige 米色",
];
const OTHERS: &[&str] = &[
    "color colour colours 颜色",
    "size 尺码 尺寸 码",
    "lens lenses",
    "waterproof waterresistant waterresistance 防水",
    "backlight backlit backlights backlighting 背光",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Word,
    Colour,
    Size,
    Number,
    Quantity(Quantity),
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    /// A stem, a row's first name, or the digits of a number or a quantity.
    pub word: String,
    pub kind: Kind,
    pub bytes: Range<usize>,
}

impl Token {
    pub fn is(&self, other: &Self) -> bool {
        match (self.kind, other.kind) {
            (Kind::Quantity(a), Kind::Quantity(b)) if a.unit == b.unit => {
                (a.value - b.value).abs() <= a.value / 1000.0
            }
            // "256g" is how many people write 256 GB.
            (Kind::Quantity(a), Kind::Quantity(b)) => {
                (a.unit, b.unit) == (Unit::Gram, Unit::Gigabyte) && self.word == other.word
            }
            _ => self.word == other.word,
        }
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::Quantity(_))
    }

    /// A lone letter or character says too little to stand for a longer value.
    pub fn is_telling(&self) -> bool {
        self.kind != Kind::Word || self.word.chars().count() > 2
    }
}

/// Normalises `text`, with numbers that are spelt in English as digits. A last "one" is a pronoun.
pub(super) fn plain(text: &str) -> String {
    let text = text::normalize(text);
    let parts: Vec<&str> = text.split(' ').collect();
    let in_figures = |(at, part): (usize, &&str)| {
        let measured = format!(
            "1 {}",
            parts
                .get(at + 1)
                .filter(|&&next| next != "in")
                .unwrap_or(&"")
        );
        let is_pronoun = part.starts_with("one") && quantities(&measured).next().is_none();
        if part.bytes().all(|b| b.is_ascii_alphabetic()) && !is_pronoun {
            in_digits(part).into_owned()
        } else {
            (*part).to_owned()
        }
    };
    let parts: Vec<String> = parts.iter().enumerate().map(in_figures).collect();
    parts.join(" ")
}

/// Of a [`plain`] text.
pub(super) fn tokens(text: &str) -> Vec<Token> {
    let measured: Vec<_> = quantities(text).collect();
    let all: Vec<&str> = words(text).take(MAX_TOKENS).collect();
    let (mut tokens, mut rest) = (Vec::new(), &all[..]);
    while let Some(&first) = rest.first() {
        let bytes = range_in(text, first);
        let digits = first.len()
            - first
                .trim_start_matches(|c: char| c.is_ascii_digit() || c == '.')
                .len();
        let mut push = |word: &str, kind, bytes| {
            let word = word.to_owned();
            tokens.push(Token { word, kind, bytes });
        };
        let mut end = bytes.end;
        if let Some((quantity, span)) = measured.iter().find(|found| found.1.start == bytes.start) {
            end = span.end;
            push(&first[..digits], Kind::Quantity(*quantity), span.clone());
        } else if let Some((word, kind, length)) = listed(rest) {
            end = range_in(text, rest[length - 1]).end;
            push(word, kind, bytes.start..end);
        } else if digits > 0 {
            push(
                &first[..digits],
                Kind::Number,
                bytes.start..bytes.start + digits,
            );
            if digits < first.len() {
                push(
                    &stem(&first[digits..]),
                    Kind::Word,
                    bytes.start + digits..end,
                );
            }
        } else {
            push(&stem(first), Kind::Word, bytes);
        }
        rest = &rest[rest.partition_point(|word| range_in(text, word).start < end)..];
    }
    tokens
}

/// The row that `words` start with, and how many words its name takes.
fn listed(words: &[&str]) -> Option<(&'static str, Kind, usize)> {
    let tables = [
        (SIZES, Kind::Size),
        (COLOURS, Kind::Colour),
        (OTHERS, Kind::Word),
    ];
    (1..=LONGEST_NAME.min(words.len()))
        .rev()
        .find_map(|length| {
            let spelt = words[..length].concat();
            // 白 is a colour in 白的, and not in 白天.
            let runs_on = words
                .get(1)
                .is_some_and(|next| next.starts_with(is_han) && !"的款吧".contains(next));
            tables.iter().find_map(|&(rows, kind)| {
                let row = rows.iter().find(|row| lists(row, &spelt))?;
                let is_a_part = kind == Kind::Colour && length == 1 && !spelt.is_ascii() && runs_on;
                (!is_a_part).then_some((row.split(' ').next()?, kind, length))
            })
        })
}

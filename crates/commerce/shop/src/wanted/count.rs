//! Quantities, as opposed to places in a list, sizes and model numbers.

use super::Words;
use crate::Product;

const MEASURES: &str = "个件双台条只副支把套盒瓶包份部本张罐袋对块箱";
const NUMERALS: &str = "零一二三四五六七八九";
const NUMBERS: &[&str] = &[
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve",
];
/// After these, a number names a thing.
const NAMING: &[&str] = &[
    "第", "那", "这", "哪", "另", "上", "下", "前", "后", "外", "size", "number", "no", "option",
    "item", "line",
];
/// After these, a number with no measure word is a quantity.
const COUNTING: &[&str] = &[
    "add", "buy", "take", "get", "want", "need", "order", "put", "me", "it", "that", "to", "just",
    "only", "remove", "by", "quantity", "qty", "x", "another", "keep", "have", "like", "so",
    "grab", "chuck", "throw", "toss", "stick", "pop", "bung", "成", "为", "量", "到",
];
const NAMED_COUNTS: [(&[&str], u32); 4] = [
    (&["acouple", "俩"], 2),
    (&["仨"], 3),
    (&["halfadozen"], 6),
    (&["adozen"], 12),
];
const UNITS: &[&str] = &["码", "号", "元", "寸", "yuan", "inch", "gb", "ml", "size"];
const MORE: &[&str] = &[
    "more",
    "another",
    "extra",
    "add",
    "increaseby",
    "再",
    "多",
    "加",
];
const FEWER: &[&str] = &[
    "fewer", "less", "remove", "by", "takeout", "drop", "少", "减", "去掉", "删",
];
const EXACTLY: &[&str] = &[
    "to", "only", "just", "make", "keep", "成", "为", "到", "只", "留", "就",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Exactly(u32),
    More(u32),
    Fewer(u32),
}

impl Count {
    pub fn number(self) -> u32 {
        let (Self::Exactly(number) | Self::More(number) | Self::Fewer(number)) = self;
        number
    }

    pub fn applied_to(self, quantity: u32) -> u32 {
        match self {
            Self::Exactly(number) => number,
            Self::More(number) => quantity.saturating_add(number),
            Self::Fewer(number) => quantity.saturating_sub(number),
        }
    }
}

pub(super) fn is_measure(word: &str) -> bool {
    !word.is_empty() && MEASURES.contains(word)
        || matches!(
            word,
            "of" | "pcs" | "pieces" | "units" | "pairs" | "more" | "less" | "fewer"
        )
}

/// The last quantity in `text`. A number in `product`'s title or options needs a measure word.
pub fn count(text: &str, product: &Product) -> Option<Count> {
    let words = Words::new(text);
    let values = product
        .variants
        .iter()
        .flat_map(|variant| &variant.options)
        .map(|o| &o.value);
    let own = values
        .chain([&product.title])
        .flat_map(|text| text.versions());
    let own = Words::new(&own.collect::<Vec<_>>().join(" "));
    let (mut found, mut at) = (None, 0);
    while at < words.0.len() {
        let (number, length) = read_number(&words, at).unwrap_or((0, 0));
        let (word, after) = (words.at(at), words.at(at + length));
        let before = at.checked_sub(1).map_or("", |before| words.at(before));
        let unmeasured = (before.is_empty() || COUNTING.contains(&before) || word.starts_with('x'))
            && !UNITS.contains(&after)
            && !own.has_any(&[word])
            && !(word == "one" && before == "that")
            && (word.is_ascii() || after.is_empty());
        if length > 0 && !NAMING.contains(&before) && (is_measure(after) || unmeasured) {
            found = Some((number, at, after));
        }
        at += length.max(1);
    }
    let Some((number, at, after)) = found else {
        let named = NAMED_COUNTS.iter().find(|(names, _)| words.has_any(names));
        let named = named.map(|(_, number)| Count::Exactly(*number));
        return named.or(words.has_any(&["another"]).then_some(Count::More(1)));
    };
    // The verb is just before the number, or "more" just after it.
    let near = Words([&words.0[at.saturating_sub(2)..at], &[after.to_owned()]].concat());
    let raises = words.has_any(&["increase", "up"]);
    Some(match () {
        () if near.has_any(&["more", "another"]) || raises && near.has_any(&["by"]) => {
            Count::More(number)
        }
        () if near.has_any(&["less", "fewer"]) => Count::Fewer(number),
        () if Words(near.0[..near.0.len() - 1].to_vec()).has_any(EXACTLY) => Count::Exactly(number),
        () if near.has_any(FEWER) => Count::Fewer(number),
        () if near.has_any(MORE) => Count::More(number),
        () => Count::Exactly(number),
    })
}

/// The number that starts at word `at`, and how many words it takes.
fn read_number(words: &Words, at: usize) -> Option<(u32, usize)> {
    let word = words.at(at);
    let digits = word
        .strip_prefix('x')
        .or(word.strip_suffix('x'))
        .unwrap_or(word);
    if let Some(number) = digits.parse().ok().filter(|_| digits.len() <= 6) {
        return Some((number, 1));
    } else if let Some(number) = NUMBERS.iter().position(|name| *name == word) {
        return Some((number as u32, 1));
    }
    let (mut total, mut digit, mut length) = (0, None, 0);
    while length < 5 {
        match words.at(at + length) {
            "十" => total += 10 * digit.take().unwrap_or(1),
            "百" if digit.is_some() => total += 100 * digit.take().unwrap_or(1),
            "两" if digit.is_none() => digit = Some(2),
            other => match NUMERALS
                .chars()
                .position(|numeral| other.starts_with(numeral))
            {
                Some(value) if digit.is_none() => digit = Some(value as u32),
                _ => break,
            },
        }
        length += 1;
    }
    (length > 0).then_some((total + digit.unwrap_or(0), length))
}

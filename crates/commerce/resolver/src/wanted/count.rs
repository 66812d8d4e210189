//! Quantities, as opposed to places in a list, sizes and model numbers.

use shop::{Attribute, Item, Product};
use text::Localized;

use super::Words;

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
    let options = product.variants.iter().flat_map(|variant| &variant.options);
    let words = Words::new(text);
    let Some((number, at, after)) = last_quantity(&words, &product.title, options) else {
        return named_count(&words);
    };
    Some(by_verb(&words, number, at, after))
}

/// What a message says of how many units of a bought item it is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Units {
    /// A count, and nothing else.
    Bare(u32),
    /// The message's only number, and nothing beside it gives it another sense.
    Plain(u32),
    /// That many too few.
    Fewer(u32),
    /// It may as well be what is kept, or what was bought.
    Doubtful(u32),
    /// There are several numbers.
    Unclear,
}

/// `None` when the message has no quantity.
pub fn units(text: &str, item: &Item) -> Option<Units> {
    let words = Words::new(text);
    let (number, at, after) = last_quantity(&words, &item.title, item.options.iter())
        .or_else(|| before_its_name(&words, item))?;
    let end = at + read_number(&words, at)?.1;
    let is_small =
        |at| read_number(&words, at).is_some_and(|(other, _)| other <= shop::MAX_QUANTITY);
    if (0..at).chain(end..words.0.len()).any(is_small) {
        return Some(Units::Unclear);
    }
    let before = &words.0[at.saturating_sub(2)..at];
    let is_governed = before
        .last()
        .is_some_and(|word| COUNTING.contains(&word.as_str()))
        || before
            .iter()
            .any(|word| word != "to" && EXACTLY.contains(&word.as_str()));
    Some(match by_verb(&words, number, at, after) {
        _ if at == 0 && words.0[end..].iter().all(|word| is_measure(word)) => Units::Bare(number),
        Count::Fewer(_) => Units::Fewer(number),
        Count::Exactly(_) if !is_governed => Units::Plain(number),
        _ => Units::Doubtful(number),
    })
}

/// A number that stands right before a word of the item's own title, and is no part of that.
fn before_its_name<'w>(words: &'w Words, item: &Item) -> Option<(u32, usize, &'w str)> {
    let title = Words::new(&item.title.en).0;
    let is_own = |word: &str| {
        title
            .iter()
            .any(|own| own.trim_end_matches('s') == word.trim_end_matches('s'))
    };
    (0..words.0.len()).find_map(|at| {
        let (number, length) = read_number(words, at)?;
        let is_a_name = is_own(words.at(at)) || at > 0 && NAMING.contains(&words.at(at - 1));
        let after = words.at(at + length);
        (!is_a_name && !after.is_empty() && is_own(after)).then_some((number, at, after))
    })
}

/// Its number, its place, and the word after it.
fn last_quantity<'w, 'o>(
    words: &'w Words,
    title: &'o Localized,
    options: impl Iterator<Item = &'o Attribute>,
) -> Option<(u32, usize, &'w str)> {
    let own = options.map(|option| &option.value).chain([title]);
    let own = own.flat_map(|text| text.versions());
    let own = Words::new(&own.collect::<Vec<_>>().join(" "));
    let (mut found, mut at) = (None, 0);
    while at < words.0.len() {
        let (number, length) = read_number(words, at).unwrap_or((0, 0));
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
    found
}

fn named_count(words: &Words) -> Option<Count> {
    let named = NAMED_COUNTS.iter().find(|(names, _)| words.has_any(names));
    let named = named.map(|(_, number)| Count::Exactly(*number));
    named.or(words.has_any(&["another"]).then_some(Count::More(1)))
}

fn by_verb(words: &Words, number: u32, at: usize, after: &str) -> Count {
    // The verb is just before the number, or "more" just after it.
    let near = Words([&words.0[at.saturating_sub(2)..at], &[after.to_owned()]].concat());
    let raises = words.has_any(&["increase", "up"]);
    match () {
        () if near.has_any(&["more", "another"]) || raises && near.has_any(&["by"]) => {
            Count::More(number)
        }
        () if near.has_any(&["less", "fewer"]) => Count::Fewer(number),
        () if Words(near.0[..near.0.len() - 1].to_vec()).has_any(EXACTLY) => Count::Exactly(number),
        () if near.has_any(FEWER) => Count::Fewer(number),
        () if near.has_any(MORE) => Count::More(number),
        () => Count::Exactly(number),
    }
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

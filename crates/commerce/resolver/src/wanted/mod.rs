//! Which variant of a product a shopper's words ask for, and how many.

mod count;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use count::{Count, Units, count, units};
use text::{Localized, is_han};

use shop::{Attribute, Product, Variant};

/// Each row is one value's other names, with its words run together.
const SYNONYMS: &[&[&str]] = &[
    &["xs", "extrasmall"],
    &["s", "small", "小号", "小码"],
    &["m", "medium", "中号", "中码"],
    &["l", "large", "大号", "大码"],
    &["xl", "extralarge", "加大"],
    &["xxl", "2xl"],
    &["xxxl", "3xl"],
    &["grey", "gray"],
];
const COLOURS: &[(&str, &str)] = &[
    ("black", "黑"),
    ("white", "白"),
    ("grey", "灰"),
    ("silver", "银"),
    ("gold", "金"),
    ("red", "红"),
    ("pink", "粉"),
    ("orange", "橙"),
    ("yellow", "黄"),
    ("green", "绿"),
    ("blue", "蓝"),
    ("purple", "紫"),
    ("brown", "棕"),
    ("beige", "米"),
];
/// A value after one of these is the one to get rid of.
const UNWANTED: &[&str] = &[
    "not",
    "insteadof",
    "ratherthan",
    "from",
    "不要",
    "不是",
    "把",
    "从",
];
const DEGREES: &[&str] = &[
    "too", "bit", "little", "run", "runs", "very", "so", "slightly",
];
const UP: &[&str] = &[
    "sizeup", "bigger", "larger", "大一", "大点", "更大", "toosmall", "tootight", "太小", "小了",
];
const DOWN: &[&str] = &[
    "sizedown", "smaller", "小一", "小点", "更小", "toobig", "toolarge", "tooloose", "太大", "大了",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wanted<'a> {
    One(&'a Variant),
    /// The words leave these to choose from.
    Open(Vec<&'a Variant>),
    /// They name a colour, a size or a combination that the product does not come in.
    NotSold,
}

/// When changing an item, `current` is its options: those not spoken of are kept. Of two values
/// for one option the later counts, so answers can be appended to `text`.
pub fn variant<'a>(product: &'a Product, text: &str, current: Option<&[Attribute]>) -> Wanted<'a> {
    let words = Words::new(text);
    let title = Words::new(&product.title.versions().collect::<Vec<_>>().join(" "));
    let mut left: Vec<&Variant> = product.variants.iter().collect();
    let mut kept = Vec::new();
    for axis in axes(product) {
        let now = current.and_then(|options| options.iter().find(|o| o.name == axis[0].name));
        match words.choose(&axis, now) {
            Some(chosen) => left.retain(|variant| variant.options.contains(chosen)),
            None if words.asks_for_another(&axis, &title) => return Wanted::NotSold,
            None => kept.extend(now),
        }
    }
    if current.is_some_and(|options| kept.len() == options.len()) {
        left.retain(|variant| Some(&variant.options[..]) != current);
        return if left.is_empty() {
            Wanted::NotSold
        } else {
            Wanted::Open(left)
        };
    }
    left.retain(|variant| kept.iter().all(|option| variant.options.contains(option)));
    match left[..] {
        [] => Wanted::NotSold,
        [only] => Wanted::One(only),
        _ => Wanted::Open(left),
    }
}

/// Whether `text` names any of these options' values.
pub fn names_any(text: &str, options: &[Attribute]) -> bool {
    let words = Words::new(text);
    options
        .iter()
        .any(|option| words.place_of(&option.value).is_some())
}

/// Whether picking one of these for the shopper changes neither fit nor price.
pub fn differ_only_in_colour(variants: &[&Variant]) -> bool {
    variants.windows(2).all(|pair| {
        let mut differing = pair[0]
            .options
            .iter()
            .filter(|o| !pair[1].options.contains(o));
        pair[0].price == pair[1].price && differing.all(|option| is_colour(&[option]))
    })
}

/// Each option's distinct values, in the catalogue's order.
pub fn axes(product: &Product) -> Vec<Vec<&Attribute>> {
    let mut axes: Vec<Vec<&Attribute>> = Vec::new();
    for option in product.variants.iter().flat_map(|variant| &variant.options) {
        match axes.iter_mut().find(|axis| axis[0].name == option.name) {
            Some(axis) if axis.contains(&option) => {}
            Some(axis) => axis.push(option),
            None => axes.push(vec![option]),
        }
    }
    axes
}

fn is_size(axis: &[&Attribute]) -> bool {
    let mut names = axis[0].name.versions();
    names.any(|name| name.to_lowercase().contains("size") || name.contains(['码', '尺']))
}

pub fn is_colour(axis: &[&Attribute]) -> bool {
    axis[0]
        .name
        .versions()
        .any(|name| name.to_lowercase().contains("colo") || name.contains('色'))
}

struct Words(Vec<String>);

impl Words {
    const MAX: usize = 200;

    fn new(text: &str) -> Self {
        Self(
            text::words(&text::normalize(text))
                .take(Self::MAX)
                .map(String::from)
                .collect(),
        )
    }

    fn at(&self, index: usize) -> &str {
        self.0.get(index).map_or("", String::as_str)
    }

    /// The runs of whole words that spell `term`.
    fn find<'a>(&'a self, term: &'a str) -> impl DoubleEndedIterator<Item = Range<usize>> + 'a {
        (0..self.0.len()).filter_map(move |start| {
            let mut rest = term;
            let length = self.0[start..].iter().map_while(|word| {
                rest = rest.strip_prefix(word.as_str())?;
                Some(())
            });
            let length = length.count();
            (length > 0 && rest.is_empty()).then_some(start..start + length)
        })
    }

    fn has_any(&self, terms: &[&str]) -> bool {
        terms.iter().any(|term| self.find(term).next().is_some())
    }

    /// The last place that names `value`, and whether it does so in full.
    fn place_of(&self, value: &Localized) -> Option<(Range<usize>, bool)> {
        let (mut whole, mut parts) = (Vec::new(), Vec::new());
        for Self(words) in value.versions().map(Self::new) {
            whole.push(words.concat());
            match &words[..] {
                [.., last, colour] if colour == "色" => parts.push(last.clone()),
                [first, ..] if first.starts_with(|c: char| c.is_ascii_digit()) => {
                    let number = first.trim_end_matches(char::is_alphabetic);
                    parts.extend([number.to_owned(), format!("{number}g")]);
                }
                [_, .., last] => parts.push(last.clone()),
                _ => {}
            }
        }
        let others = SYNONYMS
            .iter()
            .filter(|row| whole.iter().any(|w| row.contains(&w.as_str())));
        let others: Vec<String> = others
            .flat_map(|row| row.iter().map(|&n| n.into()))
            .collect();
        let last = |terms: &[String], fits: &dyn Fn(&Range<usize>) -> bool| {
            let places = terms
                .iter()
                .flat_map(|term| self.find(term))
                .filter(|at| fits(at));
            places.max_by_key(|place| place.end)
        };
        // "Too small" asks for anything but a small.
        let is_asked_for =
            |place: &Range<usize>| place.start == 0 || !DEGREES.contains(&self.at(place.start - 1));
        let in_full = last(&[whole, others].concat(), &is_asked_for).map(|place| (place, true));
        in_full.or_else(|| Some((last(&parts, &|place| self.stands_alone(place))?, false)))
    }

    /// 白 is a colour in 白的 and not in 明白, and 2 is no size in 2件.
    fn stands_alone(&self, place: &Range<usize>) -> bool {
        let (word, next) = (self.at(place.start), self.at(place.end));
        if word.starts_with(is_han) {
            matches!(next, "色" | "的" | "吧" | "款")
                || !next.starts_with(is_han) && !self.has_any(&["明白"])
        } else {
            !count::is_measure(next) && (word.len() > 1 || self.0.len() == 1)
        }
    }

    fn choose<'a>(&self, axis: &[&'a Attribute], now: Option<&Attribute>) -> Option<&'a Attribute> {
        let named = axis
            .iter()
            .filter_map(|option| Some((*option, self.place_of(&option.value)?)));
        let mut named: Vec<_> = named.collect();
        named.retain(|(option, (place, _))| {
            let mut rejections = UNWANTED.iter().flat_map(|term| self.find(term));
            Some(*option) != now && !rejections.any(|rejection| rejection.end == place.start)
        });
        let best = named
            .iter()
            .max_by_key(|(_, (place, whole))| (place.end, *whole, place.len()));
        if let Some((option, (place, whole))) = best {
            let rivals = named
                .iter()
                .filter(|(_, other)| *other == (place.clone(), *whole));
            return (rivals.count() == 1).then_some(option);
        }
        let at = axis
            .iter()
            .position(|option| Some(*option) == now)
            .filter(|_| is_size(axis))?;
        match (self.has_any(UP), self.has_any(DOWN)) {
            (true, false) => axis.get(at + 1).copied(),
            (false, true) => axis.get(at.checked_sub(1)?).copied(),
            _ => None,
        }
    }

    /// Whether the words name a colour or size that neither this option nor the title has.
    fn asks_for_another(&self, axis: &[&Attribute], title: &Self) -> bool {
        let values = axis.iter().flat_map(|option| option.value.versions());
        let known = Self::new(&values.collect::<Vec<_>>().join(" "));
        let colour = |&(en, zh): &(&str, &str)| {
            let names = [en, &format!("{zh}色"), &format!("{zh}的")];
            self.has_any(&names) && !known.has_any(&[en, zh]) && !title.has_any(&names)
        };
        let size = |row: &&[&str]| self.has_any(&row[..1]) && !known.has_any(row);
        let numbered = |at: usize| {
            let is_size = at > 0 && self.at(at - 1) == "size" || self.at(at + 1) == "码";
            is_size && self.at(at).parse::<f32>().is_ok() && !known.has_any(&[self.at(at)])
        };
        is_colour(axis) && COLOURS.iter().any(colour)
            || is_size(axis) && (SYNONYMS[..7].iter().any(size) || (0..self.0.len()).any(numbered))
    }
}

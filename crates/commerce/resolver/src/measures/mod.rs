//! What can be more or less: quantities, the order of an option's values, and words such as "lighter".

mod degree;
mod quantity;

pub use degree::{Degree, WORDS};
pub use quantity::{Quantity, Unit, quantities};
use text::{Localized, normalize, words};

/// Sizes from the smallest, each with its other names and its words run together.
pub(crate) const SIZES: &[&str] = &[
    "xxs 2xs xxsmall",
    "xs extrasmall xsmall",
    "s small 小号 小码",
    "m medium 中号 中码",
    "l large 大号 大码",
    "xl extralarge xlarge 加大 加大号 加大码",
    "xxl 2xl xxlarge 2xlarge",
    "xxxl 3xl xxxlarge 3xlarge",
    "xxxxl 4xl",
];
/// Other values that have an order, on the same scale as the sizes.
const GRADES: &[(&str, f32)] = &[
    ("no none notresistant 无", 0.0),
    ("mini compact portable 迷你", 1.0),
    ("low basic beginner easy 低 小", 2.0),
    ("standard regular intermediate 中 标准", 3.0),
    ("high professional expert hard highback 高 大", 4.0),
    // Beside keyboards of 60% and 80%.
    ("fullsize 全尺寸", 100.0),
];

pub(crate) fn lists(row: &str, word: &str) -> bool {
    row.split(' ').any(|name| name == word)
}

/// Where a value stands among others of its kind.
struct Amount {
    value: f32,
    /// Its unit, known or not. Empty for a bare number or a grade.
    scale: String,
}

/// Of "1.5 kg", "XL", "high", "i7" or "4K".
fn amount(value: &Localized) -> Option<Amount> {
    value.versions().find_map(|text| {
        let text = normalize(text).replace(',', "");
        if let Some((Quantity { unit, value }, _)) = quantities(&text).next() {
            let scale = format!("{unit:?}");
            return Some(Amount { value, scale });
        }
        let spelt: String = words(&text).collect();
        let size = SIZES.iter().position(|row| lists(row, &spelt));
        let grade = GRADES.iter().find(|(row, _)| lists(row, &spelt));
        let graded = size.map(|at| at as f32).or(grade.map(|grade| grade.1));
        let scale = String::new();
        graded
            .map(|value| Amount { value, scale })
            .or_else(|| first_number(&text))
    })
}

fn first_number(text: &str) -> Option<Amount> {
    let (before, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number: f32 = rest[..rest.len() - after.len()].parse().ok()?;
    let (value, unit) = match (before, after) {
        // Paper gets smaller as its number grows.
        ("a" | "b", "") => (-number, ""),
        (_, "k") => (1000.0 * number, "p"),
        _ => (number, words(after).next().unwrap_or_default()),
    };
    let scale = text::stem(unit).into();
    Some(Amount { value, scale })
}

/// The values' amounts, if all have one and they can be compared. "None" is less than any.
pub fn amounts<'a>(values: impl IntoIterator<Item = &'a Localized>) -> Option<Vec<f64>> {
    let all: Vec<Amount> = values.into_iter().map(amount).collect::<Option<_>>()?;
    let some = all.iter().filter(|amount| amount.value != 0.0);
    let mut scales = some.map(|amount| &amount.scale);
    let first = scales.next();
    scales
        .all(|scale| Some(scale) == first)
        .then(|| all.iter().map(|amount| amount.value.into()).collect())
}

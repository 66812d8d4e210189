//! Numbers as people write them: digits, Chinese numerals and English words.

use std::borrow::Cow;

use regex::Captures;

use crate::pattern;

const ENGLISH: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = [
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];

/// Rewrites every number in digits. "一两百" becomes the range `100-200`.
pub fn in_digits(plain: &str) -> Cow<'_, str> {
    let number = pattern!(
        r"(\d+(?:,\d{3})*(?:\.\d+)?)(?:([kw]\b|[千万]| (?:thousand|grand)\b)(?:(\d)(?:千|000\b|\b))?)?|([一二两俩三四五六七八九十百千][零一二两三四五六七八九十百千万]*)|\b((?:(?:an? )?(?:hundred|thousand|grand)|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)(?:[ -](?:hundred|thousand|grand|one|two|three|four|five|six|seven|eight|nine|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety))*)\b"
    );
    number.replace_all(plain, |found: &Captures| {
        match (found.get(1), found.get(4)) {
            (Some(digits), _) => scaled(digits.as_str(), found),
            (_, Some(numerals)) => chinese(numerals.as_str()),
            _ => english(&found[5]).to_string(),
        }
    })
}

fn scaled(digits: &str, found: &Captures) -> String {
    let digits = digits.replace(',', "");
    let (Some(unit), Ok(value)) = (found.get(2), digits.parse::<f64>()) else {
        return digits;
    };
    let unit = if matches!(unit.as_str(), "w" | "万") {
        1e4
    } else {
        1e3
    };
    let tenths = found
        .get(3)
        .and_then(|digit| digit.as_str().parse().ok())
        .unwrap_or(0.0);
    ((value + tenths / 10.0) * unit).round().to_string()
}

fn digit(c: char) -> Option<u64> {
    let c = if matches!(c, '两' | '俩') { '二' } else { c };
    "零一二三四五六七八九"
        .chars()
        .zip(0..)
        .find_map(|(known, value)| (known == c).then_some(value))
}

fn chinese(numerals: &str) -> String {
    let chars: Vec<char> = numerals.chars().collect();
    match chars[..] {
        [low, high, ..] if digit(low).is_some_and(|low| digit(high) == Some(low + 1)) => {
            let lower = std::iter::once(low).chain(chars[2..].iter().copied());
            format!(
                "{}-{}",
                value_of(lower),
                value_of(chars[1..].iter().copied())
            )
        }
        _ => value_of(chars.into_iter()).to_string(),
    }
}

fn value_of(numerals: impl Iterator<Item = char>) -> u64 {
    // A last digit with no unit counts a tenth of the unit before it: 两千五 is 2,500.
    let (mut total, mut pending, mut last_unit) = (0u64, 0, 10);
    for c in numerals {
        match (digit(c), c) {
            (Some(0), _) => last_unit = 10,
            (Some(value), _) => pending = value,
            (_, '万') => {
                (total, pending, last_unit) = (
                    total.saturating_add(pending).saturating_mul(10_000),
                    0,
                    10_000,
                )
            }
            _ => {
                last_unit = match c {
                    '十' => 10,
                    '百' => 100,
                    _ => 1000,
                };
                total = total.saturating_add(std::mem::take(&mut pending).max(1) * last_unit);
            }
        }
    }
    total.saturating_add(pending * last_unit / 10)
}

fn english(words: &str) -> u64 {
    let (mut thousands, mut rest) = (0u64, 0u64);
    for word in words.split([' ', '-']) {
        let small = ENGLISH.iter().position(|&known| known == word);
        let tens = TENS
            .iter()
            .position(|&known| known == word)
            .map(|index| 20 + 10 * index);
        match word {
            "hundred" => rest = rest.max(1).saturating_mul(100),
            "thousand" | "grand" => {
                thousands = std::mem::take(&mut rest).max(1).saturating_mul(1000)
            }
            _ => rest = rest.saturating_add(small.or(tens).unwrap_or(0) as u64),
        }
    }
    thousands.saturating_add(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_become_digits() {
        for (words, digits) in [
            ("五百以内", "500以内"),
            ("一两百", "100-200"),
            ("两千五", "2500"),
            ("一万二", "12000"),
            ("三百零五 十二", "305 12"),
            ("1.5k 2千5 1,200", "1500 2500 1200"),
            ("1万5千 1万5000 4 grand", "15000 15000 4000"),
            ("two hundred fifty or a grand", "250 or 1000"),
        ] {
            assert_eq!(in_digits(words), digits);
        }
    }
}

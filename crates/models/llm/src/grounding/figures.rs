//! Numbers and dates in normalised text, in digits or in words, with their units.

use std::sync::LazyLock;

use regex::{Captures, Regex};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    None,
    Money(&'static str),
    /// After a word such as "costs", with no currency.
    Price,
    Percent,
    /// The value is the month times 100, plus the day.
    Date,
    Measure(&'static str),
}

#[derive(Debug, PartialEq)]
pub struct Figure {
    pub value: f64,
    pub unit: Unit,
}

impl Figure {
    /// Numbers as long as a phone number are not measurements.
    pub fn is_measurement(&self) -> bool {
        matches!(self.unit, Unit::None | Unit::Measure(_)) && self.value < 1e6
    }
}

const UNITS: [(Unit, &str); 18] = [
    (Unit::Money("cny"), "¥ cny rmb yuan 元 块"),
    (Unit::Money("usd"), "$ usd dollar dollars bucks 美元"),
    (Unit::Money("eur"), "€ eur euro euros 欧元"),
    (Unit::Money("gbp"), "£ gbp 英镑"),
    (Unit::Money("off"), "折"),
    (Unit::Percent, "% percent"),
    (Unit::Measure("minute"), "min mins minute minutes 分钟"),
    (Unit::Measure("hour"), "h hr hrs hour hours 小时 个小时"),
    (Unit::Measure("day"), "day days 天 日"),
    (
        Unit::Measure("working day"),
        "working business 工作日 个工作日",
    ),
    (Unit::Measure("week"), "week weeks 周 星期 个星期"),
    (Unit::Measure("month"), "month months 个月"),
    (Unit::Measure("year"), "year years 年"),
    (Unit::Measure("gram"), "g gram grams 克"),
    (Unit::Measure("kilogram"), "kg kilogram kilograms 千克 公斤"),
    (Unit::Measure("millimetre"), "mm 毫米"),
    (Unit::Measure("centimetre"), "cm 厘米"),
    (Unit::Measure("watt"), "w watt watts 瓦"),
];
const SMALL_WORDS: &str = "zero one two three four five six seven eight nine ten eleven twelve \
    thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS_WORDS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const MONTHS: &str = "jan feb mar apr may jun jul aug sep oct nov dec";

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let month = format!(
        r"(?:{})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?",
        MONTHS.replace(' ', "|")
    );
    let (day, han) = (r"[0-9]{1,2}", "[0-9一二三四五六七八九十]{1,3}");
    pattern(&format!(
        r"[0-9]{{4}}[-/]({day})[-/]({day})|(?:[0-9]{{4}} ?年 ?)?({han}) ?月 ?({han}) ?[日号]|\b({month})\.? ({day})(?:st|nd|rd|th)?\b|\b({day})(?:st|nd|rd|th)? (?:of )?({month})\b"
    ))
});

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let word = format!("(?:{SMALL_WORDS} {TENS_WORDS} hundred thousand half)").replace(' ', "|");
    let mut units: Vec<&str> = UNITS
        .iter()
        .flat_map(|(_, names)| names.split(' '))
        .collect();
    units.sort_by_key(|name| std::cmp::Reverse(name.len()));
    let whole = |name: &str| {
        let end = if name.ends_with(|c: char| c.is_ascii_alphabetic()) {
            r"\b"
        } else {
            ""
        };
        regex::escape(name) + end
    };
    let units = units.into_iter().map(whole).collect::<Vec<_>>().join("|");
    let cue = r"\b(?:costs?|priced?|pay|save)\b(?::| (?:is|at|of|only|just|you))*|(?:价格?|售|卖|只要|只需|便宜|省)[是为了仅:]*";
    let digits = r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?[万千]?";
    let spelled = format!(
        r"\b{word}\b(?:[ -](?:and )?{word}\b)*|\ban?\b|[零一二两三四五六七八九十百半][零一二两三四五六七八九十百千万]*?"
    );
    pattern(&format!(
        r"(?:(?<cue>{cue}) ?)?(?:(?<currency>[¥$€£]|\b(?:cny|rmb|usd|eur|gbp)) ?)?(?:(?<digits>{digits})(?:[ -]?(?<unit>{units}))?|(?<spelled>{spelled})[ -]?(?<spelled_unit>{units}))"
    ))
});

/// Word boundaries are ASCII ones, so that Han characters end a Latin word.
pub fn pattern(source: &str) -> Regex {
    Regex::new(&source.replace(r"\b", r"(?-u:\b)")).expect("the pattern is valid")
}

/// A number in words counts only with a unit: "one of the two" and "十分" claim nothing.
pub fn find(text: &str) -> Vec<(Figure, &str)> {
    let (mut figures, mut start) = (Vec::new(), 0);
    for date in DATE.captures_iter(text) {
        let whole = date.get_match();
        figures.extend(numbers(&text[start..whole.start()]));
        figures.push((
            Figure {
                value: month_and_day(&date),
                unit: Unit::Date,
            },
            whole.as_str(),
        ));
        start = whole.end();
    }
    figures.extend(numbers(&text[start..]));
    figures
}

fn month_and_day(date: &Captures) -> f64 {
    let mut parts: Vec<&str> = date
        .iter()
        .skip(1)
        .flatten()
        .map(|part| part.as_str())
        .collect();
    let month_named = |part: &str| MONTHS.split(' ').position(|month| part.starts_with(month));
    parts.sort_by_key(|part| month_named(part).is_none());
    let month = month_named(parts[0]).map_or_else(|| value(parts[0]), |index| index as f64 + 1.0);
    month * 100.0 + value(parts[1])
}

fn numbers(text: &str) -> impl Iterator<Item = (Figure, &str)> {
    NUMBER.captures_iter(text).filter_map(|found| {
        let first_of = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| Some(found.name(name)?.as_str()))
        };
        let unit = match first_of(&["currency", "unit", "spelled_unit"]) {
            Some(name) => {
                UNITS
                    .iter()
                    .find(|(_, names)| names.split(' ').any(|it| it == name))?
                    .0
            }
            None if found.name("cue").is_some() => Unit::Price,
            None => Unit::None,
        };
        let value = value(first_of(&["digits", "spelled"])?);
        Some((Figure { value, unit }, found.get_match().as_str()))
    })
}

/// Reads "1,299.00", "1.5万", "two hundred and five" or "一千二百九十九".
fn value(number: &str) -> f64 {
    let plain = number.replace(',', "");
    let (mut total, mut group, mut last) = (0.0, 0.0, 0.0);
    for word in text::words(&plain) {
        let place = |words: &str| {
            words
                .split(' ')
                .position(|it| it == word)
                .map(|at| at as f64)
        };
        let times = if last == 0.0 { 1.0 } else { last };
        match word {
            "十" => (group, last) = (group + times * 10.0, 0.0),
            "百" | "hundred" => (group, last) = (group + times * 100.0, 0.0),
            "千" | "万" | "thousand" => {
                let scale = if word == "万" { 1e4 } else { 1e3 };
                let lead = if word == "万" {
                    std::mem::take(&mut total)
                } else {
                    0.0
                };
                total += f64::max(lead + group + last, 1.0) * scale;
                (group, last) = (0.0, 0.0);
            }
            "a" | "an" => last += 1.0,
            "两" => last += 2.0,
            "半" | "half" => last += 0.5,
            _ => {
                let tens = place(TENS_WORDS).map(|at| 20.0 + at * 10.0);
                let small = place(SMALL_WORDS).or(place("零 一 二 三 四 五 六 七 八 九"));
                last += tens.or(small).or(word.parse().ok()).unwrap_or(0.0);
            }
        }
    }
    total + group + last
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_numbers_however_they_are_written() {
        for (text, value) in [
            ("¥1,299.50", 1299.5),
            ("1.5万元", 15_000.0),
            ("一万二千零十五元", 12_015.0),
            ("两千克", 2.0),
            ("two thousand three hundred and forty-five yuan", 2_345.0),
            ("5 march", 305.0),
            ("十二月三十一日", 1231.0),
        ] {
            let found: Vec<f64> = find(text)
                .into_iter()
                .map(|(figure, _)| figure.value)
                .collect();
            assert_eq!(found, [value], "{text}");
        }
    }
}

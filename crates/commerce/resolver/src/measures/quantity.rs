//! Numbers with units, in specifications and in wishes.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Unit {
    Gram,
    Hour,
    Litre,
    Millimetre,
    Gigabyte,
    MilliampHour,
    Watt,
    Hertz,
    Decibel,
    Lumen,
    Pascal,
}

const UNITS: &[(&str, Unit, f32)] = &[
    (
        "kilograms kilogram kilos kilo kg 千克 公斤",
        Unit::Gram,
        1000.0,
    ),
    ("grams gram g 克", Unit::Gram, 1.0),
    ("斤", Unit::Gram, 500.0),
    ("lbs lb", Unit::Gram, 453.6),
    ("oz", Unit::Gram, 28.35),
    ("hours hour hrs hr h 个小时 小时", Unit::Hour, 1.0),
    ("minutes mins min 分钟", Unit::Hour, 1.0 / 60.0),
    ("days day 天", Unit::Hour, 24.0),
    ("litres litre liters liter l 升", Unit::Litre, 1.0),
    ("ml 毫升", Unit::Litre, 0.001),
    ("inches inch in \" 英寸 寸", Unit::Millimetre, 25.4),
    ("feet foot ft 英尺", Unit::Millimetre, 304.8),
    ("cm 厘米", Unit::Millimetre, 10.0),
    ("mm 毫米", Unit::Millimetre, 1.0),
    ("gb", Unit::Gigabyte, 1.0),
    ("tb", Unit::Gigabyte, 1024.0),
    ("mah 毫安时 毫安", Unit::MilliampHour, 1.0),
    ("watts watt w 瓦", Unit::Watt, 1.0),
    ("kw", Unit::Watt, 1000.0),
    ("hz 赫兹", Unit::Hertz, 1.0),
    ("db 分贝", Unit::Decibel, 1.0),
    ("lumens lm 流明", Unit::Lumen, 1.0),
    ("kpa", Unit::Pascal, 1000.0),
    ("pa", Unit::Pascal, 1.0),
];

static QUANTITY: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"([0-9]*\.?[0-9]+|[一二两三四五六七八九十百千万半]+?)[ -]?([a-z]+|\x22|个?小时|[千毫厘英公分][克斤升米寸尺钟贝]|毫安时?|赫兹|流明|[克斤天升寸瓦])";
    Regex::new(pattern).expect("a valid pattern")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    pub unit: Unit,
    pub value: f32,
}

/// The quantities of a normalised text, and where each stands.
pub fn quantities(text: &str) -> impl Iterator<Item = (Quantity, Range<usize>)> {
    QUANTITY.captures_iter(text).filter_map(|found| {
        let names = |names: &str| names.split(' ').any(|name| name == &found[2]);
        let &(_, unit, scale) = UNITS.iter().find(|unit| names(unit.0))?;
        let value = found[1].parse().unwrap_or_else(|_| han_number(&found[1])) * scale;
        Some((Quantity { unit, value }, found.get_match().range()))
    })
}

/// Of a range such as 两三, the upper end.
fn han_number(numerals: &str) -> f32 {
    if numerals == "半" {
        return 0.5;
    }
    let digits = text::numbers::in_digits(numerals);
    let upper = digits.rsplit('-').next().unwrap_or_default();
    upper.parse().unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_converted() {
        let read = |text| {
            quantities(text)
                .map(|(q, _)| (q.unit, q.value))
                .collect::<Vec<_>>()
        };
        assert_eq!(
            read("1.5 kg or 两千克"),
            [(Unit::Gram, 1500.0), (Unit::Gram, 2000.0)]
        );
        assert_eq!(read("两万五毫安"), [(Unit::MilliampHour, 25_000.0)]);
        assert_eq!(read("十二个小时"), [(Unit::Hour, 12.0)]);
        assert_eq!(read("500 headphones, 3 keys"), []);
    }
}

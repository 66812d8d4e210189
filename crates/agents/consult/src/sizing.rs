//! Looks a shopper's height, weight or foot length up in a listing's size guide.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;
use text::normalize;

static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([0-9]+(?:\.[0-9]+)?)(?: ?[-~] ?([0-9]+(?:\.[0-9]+)?))? ?(cm|kg|斤)")
        .expect("the pattern is valid")
});
static MEASURE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
        (?<feet>[4-7])\s?(?:'|ft|foot|feet)\s?(?<inches>[0-9]{1,2})?
      | [1一]米(?<centimetres>[0-9]{1,2})
      | (?<named>体重|weigh[ts]?\s)?(?<number>[0-9]+(?:\.[0-9]+)?)\s?
            (?<unit>cm|厘米|公分|kg|kilo|公斤|千克|斤|lb|pound)?"#;
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Centimetre,
    Kilogram,
}

/// The sizes whose ranges hold the shopper's measures, in the guide's order. A guide reads like
/// `M: 165-172 cm, 55-65 kg; L: ...`.
pub(crate) fn sizes_for(guide: &str, question: &str) -> Vec<String> {
    let measures = measures(&normalize(question));
    let rows = guide
        .split([';', '；', '\n'])
        .filter_map(|row| row.split_once([':', '：']));
    let rows = rows.map(|(size, limits)| {
        let ranges = ranges(&normalize(limits));
        let holds = |(value, unit): &&(f32, Unit)| {
            ranges
                .iter()
                .any(|(range, of)| of == unit && range.contains(value))
        };
        (
            size.trim().to_owned(),
            measures.iter().filter(holds).count(),
        )
    });
    let rows: Vec<_> = rows.collect();
    let most = rows.iter().map(|(_, held)| *held).max().unwrap_or(0).max(1);
    rows.into_iter()
        .filter(|(_, held)| *held == most)
        .map(|(size, _)| size)
        .collect()
}

fn ranges(limits: &str) -> Vec<(RangeInclusive<f32>, Unit)> {
    let range = |found: regex::Captures| {
        let scale = if &found[3] == "斤" { 0.5 } else { 1.0 };
        let number = |group| Some(found.get(group)?.as_str().parse::<f32>().ok()? * scale);
        let unit = if &found[3] == "cm" {
            Unit::Centimetre
        } else {
            Unit::Kilogram
        };
        Some((number(1)?..=number(2).or(number(1))?, unit))
    };
    RANGE.captures_iter(limits).filter_map(range).collect()
}

fn measures(question: &str) -> Vec<(f32, Unit)> {
    let measure = |found: regex::Captures| {
        let number = |group| found.name(group)?.as_str().parse::<f32>().ok();
        if let Some(feet) = number("feet") {
            return Some((
                (feet * 12.0 + number("inches").unwrap_or(0.0)) * 2.54,
                Unit::Centimetre,
            ));
        }
        if let Some(rest) = number("centimetres") {
            return Some((
                100.0 + if rest < 10.0 { rest * 10.0 } else { rest },
                Unit::Centimetre,
            ));
        }
        let value = number("number")?;
        let is_weight = found.name("named").is_some();
        Some(
            match (found.name("unit").map(|unit| unit.as_str()), value) {
                (Some("cm" | "厘米" | "公分"), _) => (value, Unit::Centimetre),
                (Some("斤"), _) => (value / 2.0, Unit::Kilogram),
                (Some("lb" | "pound"), _) => (value * 0.4536, Unit::Kilogram),
                (Some(_), _) => (value, Unit::Kilogram),
                (None, 1.4..2.2) => (value * 100.0, Unit::Centimetre),
                (None, 145.0..215.0) if !is_weight => (value, Unit::Centimetre),
                // A bare weight could be in kilograms, jin or pounds.
                (None, _) => return None,
            },
        )
    };
    MEASURE
        .captures_iter(question)
        .filter_map(measure)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_in_any_unit_find_their_row() {
        let guide =
            "S：身高 150–163 cm，体重 40–52 kg；M: 164-174 cm, 53-68 kg; L: 175-185 cm, 69-85 kg";
        for (question, expected) in [
            ("170 120斤穿什么码", "M"),
            ("我1米8", "L"),
            ("I'm 5'2 and 110 lbs", "S"),
            ("1.68m, 80kg", "M L"),
            ("体重150", ""),
            ("which size?", ""),
        ] {
            assert_eq!(sizes_for(guide, question).join(" "), expected, "{question}");
        }
    }
}

//! The budget in a request's marked amounts.

use protocol::bus::Request;
use text::{numbers::in_digits, pattern};

use crate::labels::{Labelled, mark};

/// "Around 500" allows this much either way.
const LEEWAY: f64 = 0.2;
/// A larger number is some id, and may not even be finite.
const LARGEST: f64 = 1e12;

/// The least and the most, in major units.
pub fn of(request: &Request) -> [Option<f64>; 2] {
    let words = |kind| {
        request
            .marked(kind)
            .last()
            .map(|it| text::normalize(&it.words))
    };
    let amounts = |kind| words(kind).map(|it| amounts(&it)).unwrap_or_default();
    let [min, max] = match amounts(mark::PRICE)[..] {
        // In 三到五百 the unit belongs to both.
        [low, high, ..] if low < 10.0 && high >= 100.0 => {
            [low * magnitude(high / low.max(1.0)), high]
        }
        [low, high, ..] => [low.min(high), low.max(high)],
        [about] if words(mark::PRICE).is_some_and(|it| it.contains('多')) => {
            [about, about + magnitude(about)]
        }
        [about] => [1.0 - LEEWAY, 1.0 + LEEWAY].map(|factor| (about * factor).round()),
        [] => {
            return [
                amounts(mark::MIN).first().copied(),
                amounts(mark::MAX).last().copied(),
            ];
        }
    };
    [Some(min), Some(max)]
}

fn amounts(plain: &str) -> Vec<f64> {
    let digits = in_digits(plain);
    let numbers = pattern!(r"\d+(?:\.\d+)?").find_iter(&digits);
    let numbers = numbers.filter_map(|number| number.as_str().parse().ok());
    numbers
        .filter(|number| (0.01..LARGEST).contains(number))
        .collect()
}

fn magnitude(number: f64) -> f64 {
    10f64.powf(number.log10().floor())
}

#[cfg(test)]
mod tests {
    use protocol::bus::Mark;

    use super::*;

    #[test]
    fn amounts_become_bounds() {
        for (kind, words, min, max) in [
            ("max", "五百", None, Some(500.0)),
            ("max", "$2k", None, Some(2000.0)),
            ("min", "300 yuan", Some(300.0), None),
            ("price", "一两百", Some(100.0), Some(200.0)),
            ("price", "三到五百", Some(300.0), Some(500.0)),
            ("price", "两千多", Some(2000.0), Some(3000.0)),
            ("price", "1000", Some(800.0), Some(1200.0)),
            ("max", "cheap", None, None),
        ] {
            let (kind, id) = (kind.into(), String::new());
            let marks = vec![Mark {
                kind,
                words: words.into(),
                id,
            }];
            assert_eq!(
                of(&Request {
                    marks,
                    ..Request::default()
                }),
                [min, max],
                "{words}"
            );
        }
    }
}

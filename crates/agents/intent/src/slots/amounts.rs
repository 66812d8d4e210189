//! Budgets and quantities, read from text whose numbers are in digits.

use crate::pattern;

/// "Around 500" allows this much either way.
const LEEWAY: f64 = 0.2;
/// A smaller number with no currency beside it is a size, an age or a count.
const LEAST_BARE_BUDGET: f64 = 20.0;
/// A larger number is some id, and may not even be finite.
const LARGEST_BUDGET: f64 = 1e12;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Budget {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

pub fn budget(text: &str) -> Budget {
    let amount = pattern!(
        r"([¥$£€] ?|rmb ?)?(\d+(?:\.\d+)?)(?:[元块]? ?(?:-|~|到|至|to|and) ?[¥$£€]?(\d+(?:\.\d+)?))?(多)? ?(块钱|块|元|yuan|rmb|cny|kuai|bucks|dollars?|quid|pounds|euros?)?"
    );
    let mut budget = Budget::default();
    for found in amount.captures_iter(text) {
        let number = |group| {
            found
                .get(group)
                .and_then(|digits| digits.as_str().parse::<f64>().ok())
                .filter(|&number| number < LARGEST_BUDGET)
        };
        let (before, after) = (
            &text[..found.get_match().start()],
            &text[found.get_match().end()..],
        );
        let (Some(first), is_money) = (number(2), found.get(1).or(found.get(5)).is_some()) else {
            continue;
        };
        let is_measure = pattern!(r"^(?:[克斤寸码号岁天年月个件人瓦升米级度款%]|小时|毫|英寸|公|厘|分钟|(?:k?g|[gt]b|m[lm]|cm|mah|w|l|h|hz|p|inch(?:es)?|hours?|days?|years?|grams?|lit(?:re|er)s?)\b)").is_match(after);
        let in_a_name = before.ends_with(|c: char| c.is_ascii_alphabetic() || c == '#');
        if !is_money && (is_measure || in_a_name || number(3).unwrap_or(first) < LEAST_BARE_BUDGET)
        {
            continue;
        }
        if let Some(second) = number(3) {
            // In 三到五百 the unit belongs to both.
            let scale = 10f64.powf((second / first.max(1.0)).log10().floor());
            let first = if first < 10.0 && second >= 100.0 {
                first * scale
            } else {
                first
            };
            budget = Budget {
                min: Some(first.min(second)),
                max: Some(first.max(second)),
            };
        } else if let Some(is_ceiling) = bound(before, after) {
            *(if is_ceiling {
                &mut budget.max
            } else {
                &mut budget.min
            }) = Some(first);
        } else if found.get(4).is_some() {
            budget = Budget {
                min: Some(first),
                max: Some(first + 10f64.powf(first.log10().floor())),
            };
        } else if pattern!(r"(?:around|about|roughly|approximately|~|大概|大约|差不多) ?$")
            .is_match(before)
            || pattern!(r"^(?:左右|上下|出头|ish|or so)").is_match(after)
        {
            let times = |factor: f64| Some((first * factor).round());
            budget = Budget {
                min: times(1.0 - LEEWAY),
                max: times(1.0 + LEEWAY),
            };
        } else if is_money
            || pattern!(r"(?:budget|spend|afford|(?:stops|capped) at|limit is|scraped together|saved up|covers|预算|价位|只有|压到|降到|加到|控制在|攒了|别过).{0,8}$").is_match(before)
            || pattern!(r"^(?:的?预算|价位|budget|to spend)").is_match(after)
        {
            budget.max = Some(first);
        }
    }
    budget
}

/// Whether the words around an amount make it a ceiling or a floor. A negation turns one into the other.
fn bound(before: &str, after: &str) -> Option<bool> {
    if pattern!(r"(?:up to|at most|max(?:imum)?|within|不到|最多|顶多) ?$").is_match(before)
        || pattern!(r"^(?:以内|之内|内|封顶|or less|or under|max|tops|at most)").is_match(after)
    {
        return Some(true);
    }
    if pattern!(r"(?:at least|至少|最少) ?$").is_match(before)
        || pattern!(r"^(?:起|or more|and up|\+)").is_match(after)
    {
        return Some(false);
    }
    let is_below = pattern!(r"(?:under|below|(?:less|cheaper) than|<|低于|少于) ?$")
        .is_match(before)
        || after.starts_with("以下");
    let is_above = pattern!(r"(?:over|above|more than|exceed(?:ing)?|beyond|>|高于|超过?|超出) ?$")
        .is_match(before)
        || pattern!(r"^(?:以上|往上)").is_match(after);
    let is_negated = pattern!(
        r"(?:\b(?:no|not|nothing|none|never|without|can't|cannot|won't|don'?t) (?:(?:really|quite|possibly|stretch|want|wanna|to|go|going|spend|spending|pay|paying|afford|anything|one|ones|it|be|cost|costs|costing|that|priced|much) )*(?:over|above|under|below|beyond|exceed(?:ing)?|\w+ than) ?|[不别](?:[要能想得可以给我推荐]{0,4})(?:[高低少]于|超[过出]?)? ?)$"
    )
    .is_match(before)
        || pattern!(r"^(?:以上|以下)的?就?(?:不要|不考虑|不行|算了)").is_match(after);
    (is_below || is_above).then_some(is_below != is_negated)
}

/// A count of items. "A" and 一个 are left out, since they are mostly articles.
pub fn quantity(text: &str) -> Option<u32> {
    let counted = pattern!(
        r"(?:^|[^第\d.-])(\d{1,3}) ?(?:[件双台条只副支把套盒瓶份部本罐袋箱]|个(?:[^月小星工礼]|$)|(?:of|pairs?|pcs|pieces?|units?|more)\b)|(?:\bx|×|\b(?:add|buy|take|qty|quantity(?: to)?)|数量(?:改成|改为)?) ?(\d{1,2})\b"
    );
    let counts = counted
        .captures_iter(text)
        .filter_map(|found| found.get(1).or(found.get(2))?.as_str().parse().ok());
    counts.filter(|&count| count > 1).last()
}

#[cfg(test)]
mod tests {
    use text::{answers::position, numbers::in_digits};

    use super::*;

    #[test]
    fn budgets() {
        for (text, min, max) in [
            ("五百以内的耳机", None, Some(500.0)),
            ("under 50 bucks", None, Some(50.0)),
            ("一两百的", Some(100.0), Some(200.0)),
            ("三到五百", Some(300.0), Some(500.0)),
            ("between $20 and $40", Some(20.0), Some(40.0)),
            ("两千多的", Some(2000.0), Some(3000.0)),
            ("1000左右", Some(800.0), Some(1200.0)),
            ("at least 300", Some(300.0), None),
            ("I would not pay anything above 80", None, Some(80.0)),
            ("none under 100 please", Some(100.0), None),
            ("no more than 60", None, Some(60.0)),
            ("不想超过三百", None, Some(300.0)),
            ("不超300", None, Some(300.0)),
            ("不低于两百", Some(200.0), None),
            ("500以上的不要", None, Some(500.0)),
            ("my budget is 2k", None, Some(2000.0)),
            ("under 200 grams, size 42, 30小时以上", None, None),
        ] {
            assert_eq!(budget(&in_digits(text)), Budget { min, max }, "{text}");
        }
    }

    #[test]
    fn quantities_and_positions() {
        for (text, count, place) in [
            ("第二个来三件", Some(3), Some(2)),
            ("add two of the first one", Some(2), Some(1)),
            ("用了两个月 第一次坏", None, None),
            ("not the 1st, the third", None, Some(3)),
            ("for the third time", None, None),
        ] {
            let digits = in_digits(text);
            assert_eq!(
                (quantity(&digits), position(&digits)),
                (count, place),
                "{text}"
            );
        }
    }
}

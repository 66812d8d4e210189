//! Sizes, and limits such as "at least 10 hours".

use std::sync::LazyLock;

use regex::Regex;

use super::{Heard, pattern};
use crate::Limit;
use crate::lexicon::{Class, Lexicon};
use resolver::measures::{Quantity, Unit, quantities};

static SIZE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"size (x*[sml]|[0-9.]+|small|medium|large)(?-u:\b)|(x*[sml]|[0-9.]+) ?[码号]|(?-u:\b)(x+[sl])(?-u:\b)",
    )
});
static AT_MOST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(under|below|within|up to|at most|max|(no|not) (more|heavier|bigger) than|(less|lighter|smaller) than|不超过|别超过|不要超过|不到|低于|小于|最多) ?#|# ?(以内|以下|之内|内|or less|or under)",
    )
});
static AT_LEAST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(over|above|at least|min|minimum|(more|longer|bigger|no less) than|至少|最少|不低于|不少于|超过|大于)[要得有]? ?#|# ?(的?(怕是|可能|恐怕)?(不够|太小)|is (too small|not enough)|以上|起|\+|or more|plus)",
    )
});

static TOO_LITTLE: LazyLock<Regex> = LazyLock::new(|| pattern("不够|太小|small|enough"));

impl Heard {
    /// Returns the amounts as they were said.
    pub(super) fn take_sizes_and_amounts(
        &mut self,
        text: &mut String,
        lexicon: &Lexicon,
    ) -> String {
        let mut taken = Vec::new();
        if let Some(found) = SIZE.captures(text) {
            self.limits.extend(
                found
                    .iter()
                    .skip(1)
                    .flatten()
                    .map(|size| Limit::Size(size.as_str().into())),
            );
            let span = found.get_match().range();
            text.replace_range(span, " ");
        }
        let found: Vec<_> = quantities(text).collect();
        for (quantity, span) in found.into_iter().rev() {
            let said = &text[span.clone()];
            let before = &text[text.floor_char_boundary(span.start.saturating_sub(24))..span.start];
            let after = &text[span.end..text.ceil_char_boundary(span.end + 16)];
            let around = format!("{before}#{after}").replace("内存", "运存");
            let (most, least) = (AT_MOST.find(&around), AT_LEAST.find(&around));
            // 不超过 holds 超过, and 不低于 holds 低于.
            let bound = [most, least]
                .into_iter()
                .flatten()
                .max_by_key(|found| found.len());
            if said.ends_with(" in")
                || bound.is_none() && ["4g", "5g", "2.4g", "一天"].contains(&said)
            {
                continue;
            }
            let measures = lexicon.read(&around).into_iter();
            let measure = measures
                .filter(|term| term.class == Class::Measure && &*term.id != "price")
                .min_by_key(|term| {
                    term.span
                        .end
                        .abs_diff(before.len())
                        .min(term.span.start.abs_diff(before.len() + 1))
                });
            let measure = measure.map(|term| term.id);
            let Quantity { mut unit, value } = quantity;
            let counts_bytes = matches!(measure.as_deref(), Some("memory" | "storage"))
                || measure.is_none() && bound.is_none() && (value as u32).is_power_of_two();
            if said.ends_with('g') && !said.ends_with("kg") && counts_bytes {
                unit = Unit::Gigabyte;
            }
            let (min, max) = match bound {
                Some(_) if bound == most => (0.0, value),
                Some(bound) if TOO_LITTLE.is_match(bound.as_str()) => (value * 1.05, f32::MAX),
                Some(_) => (value, f32::MAX),
                None if unit == Unit::Hour => (value, f32::MAX),
                None => (value * 0.95, value * 1.05),
            };
            let said = bound.map_or(said.to_owned(), |bound| bound.as_str().replace('#', said));
            self.limits.push(Limit::Amount {
                measure,
                unit,
                min,
                max,
                said,
            });
            taken.push(text[span.clone()].to_owned());
            text.replace_range(span, " ");
        }
        taken.join(" ")
    }
}

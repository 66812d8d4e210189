//! Each figure's definition, over the totals of a day or of a whole period.

use std::collections::BTreeMap;

use protocol::v1::{Figure, Tally, figure::Day};

use super::{counts::*, latency};

pub const COUPON_ORDERS: &str = "coupon_orders";

#[derive(Clone, Default)]
pub struct Totals(BTreeMap<String, BTreeMap<String, i64>>);

/// A value, and how many things it rests on.
type Measure = (Option<f64>, i64);

enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

struct Definition(&'static str, &'static str, Target, fn(&Totals) -> Measure);

const SHARE: &str = "share";

#[rustfmt::skip]
const FIGURES: [Definition; 14] = [
    Definition("intent_accuracy", SHARE, Target::AtLeast(0.95), |t| t.accuracy(SAMPLED)),
    Definition("tool_success", SHARE, Target::AtLeast(0.95), |t| ratio(t.sum(TOOL_CALLS) - t.sum(TOOL_FAILURES), t.sum(TOOL_CALLS))),
    Definition("resolution", SHARE, Target::AtLeast(0.8), |t| ratio(t.sum(RESOLVED), t.sum(SESSIONS))),
    Definition("handoff", SHARE, Target::AtMost(0.15), |t| ratio(t.sum(HANDOFFS), t.sum(SESSIONS))),
    Definition("rating", "stars", Target::AtLeast(4.2), |t| ratio(t.sum(STARS), t.sum(RATINGS))),
    Definition("flagged_accuracy", SHARE, Target::None, |t| t.accuracy(FLAGGED)),
    Definition("sessions", "count", Target::None, |t| t.count(SESSIONS)),
    Definition("turns", "count", Target::None, |t| t.count(TURNS)),
    Definition("latency_p50", "milliseconds", Target::None, |t| t.latency(0.5)),
    Definition("latency_p95", "milliseconds", Target::None, |t| t.latency(0.95)),
    Definition("latency_p99", "milliseconds", Target::None, |t| t.latency(0.99)),
    Definition("model_cost", "cost", Target::None, |t| t.model_use(MODEL_COST_MICROS, 1e6)),
    Definition("model_tokens", "count", Target::None, |t| t.model_use(MODEL_TOKENS, 1.0)),
    Definition(COUPON_ORDERS, "count", Target::None, |t| t.count(COUPON_ORDERS)),
];

pub fn all(period: &Totals, days: &[Totals]) -> Vec<Figure> {
    let figure = |Definition(name, unit, target, measure): &Definition| {
        let (value, samples) = measure(period);
        let (target, lower_is_better) = match *target {
            Target::AtLeast(target) => (Some(target), false),
            Target::AtMost(target) => (Some(target), true),
            Target::None => (None, false),
        };
        let met = |(value, target): (f64, f64)| {
            if lower_is_better {
                value <= target
            } else {
                value >= target
            }
        };
        let interval = value
            .filter(|_| *unit == SHARE)
            .map(|share| wilson(share, samples as f64));
        let day = |(value, samples): Measure| Day {
            value,
            samples: samples as u32,
        };
        Figure {
            name: (*name).into(),
            unit: (*unit).into(),
            value,
            samples: samples as u32,
            target,
            lower_is_better,
            met: value.zip(target).map(met),
            daily: days.iter().map(measure).map(day).collect(),
            low: interval.map(|(low, _)| low),
            high: interval.map(|(_, high)| high),
        }
    };
    FIGURES.iter().map(figure).collect()
}

impl Totals {
    pub fn add(&mut self, name: &str, key: &str, value: i64) {
        *self
            .0
            .entry(name.into())
            .or_default()
            .entry(key.into())
            .or_default() += value;
    }

    /// The commonest first.
    pub fn tallies(&self, name: &str) -> Vec<Tally> {
        let named = self.by_key(name).filter(|(key, _)| !key.is_empty());
        let mut tallies: Vec<Tally> = named
            .map(|(key, count)| Tally {
                name: key.into(),
                count: count as u32,
            })
            .collect();
        tallies.sort_by_key(|tally| std::cmp::Reverse(tally.count));
        tallies
    }

    fn by_key(&self, name: &str) -> impl Iterator<Item = (&str, i64)> {
        self.0
            .get(name)
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.as_str(), *value))
    }

    fn sum(&self, name: &str) -> i64 {
        self.by_key(name).map(|(_, value)| value).sum()
    }

    /// Nought is a fact only of a time in which the service saw something.
    fn count(&self, name: &str) -> Measure {
        let count = self.sum(name);
        ((!self.0.is_empty()).then_some(count as f64), count)
    }

    fn model_use(&self, name: &str, per_unit: f64) -> Measure {
        let used = self.sum(name) as f64 / per_unit;
        ((self.sum(TURNS) > 0).then_some(used), self.sum(MODEL_CALLS))
    }

    fn accuracy(&self, name: &str) -> Measure {
        let right = self.by_key(name).find(|(state, _)| *state == "right");
        ratio(right.map_or(0, |(_, count)| count), self.sum(name))
    }

    fn latency(&self, share: f64) -> Measure {
        let buckets = self
            .by_key(LATENCY)
            .filter_map(|(bucket, count)| Some((bucket.parse().ok()?, count)));
        (
            latency::percentile(&buckets.collect(), share),
            self.sum(LATENCY),
        )
    }
}

fn ratio(part: i64, whole: i64) -> Measure {
    ((whole > 0).then(|| part as f64 / whole as f64), whole)
}

/// Wilson's 95% interval, which stays honest for few samples and for shares near 1.
fn wilson(share: f64, samples: f64) -> (f64, f64) {
    const Z: f64 = 1.96;
    let (share, weight) = (share.clamp(0.0, 1.0), Z * Z / samples);
    let middle = (share + weight / 2.0) / (1.0 + weight);
    let reach = Z * ((share * (1.0 - share) + weight / 4.0) / samples).sqrt() / (1.0 + weight);
    ((middle - reach).max(0.0), (middle + reach).min(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_data_every_figure_is_absent() {
        for figure in all(&Totals::default(), &[Totals::default()]) {
            assert_eq!(
                (figure.value, figure.met, figure.daily[0].value),
                (None, None, None),
                "{}",
                figure.name
            );
        }
    }

    #[test]
    fn flagged_reviews_do_not_count_towards_accuracy() {
        let mut totals = Totals::default();
        totals.add(FLAGGED, "corrected", 30);
        totals.add(SAMPLED, "right", 19);
        totals.add(SAMPLED, "corrected", 1);
        let accuracy = all(&totals, &[]).remove(0);
        assert_eq!(
            (accuracy.value, accuracy.samples, accuracy.met),
            (Some(0.95), 20, Some(true))
        );
        assert!(
            (accuracy.low.unwrap() - 0.764).abs() < 0.001
                && (accuracy.high.unwrap() - 0.991).abs() < 0.001
        );
    }
}

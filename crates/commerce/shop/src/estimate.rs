//! Delivery estimates, learnt from the shop's own deliveries.
//!
//! The logarithm of a trip's length is a sum of effects (region, route, city, weekday), each
//! shrunk towards zero where trips are few. What the effects leave unexplained in recent trips
//! gives the present pace and the spread.

use std::hash::{BuildHasher, Hash};

use foldhash::{HashMap, fast::FixedState};
use jiff::civil::Date;

/// The share of deliveries that a range is meant to hold.
pub const COVERAGE: f64 = 0.9;
/// With fewer trips than this there is nothing to learn.
const MIN_TRIPS: usize = 30;
/// Geography changes slowly; the carriers' pace changes with the season.
const EFFECT_HALF_LIFE_DAYS: f64 = 365.0;
const PACE_HALF_LIFE_DAYS: f64 = 14.0;
/// An effect counts for half once it has this many trips.
const SHRINKAGE: f64 = 8.0;
const FITTING_ROUNDS: usize = 3;
const QUANTILES: usize = 200;
const FACTORS: usize = 5;

/// What is known of a delivery when it starts.
#[derive(Clone, Copy, Debug)]
pub struct Route<'a> {
    pub started: Date,
    pub origin: &'a str,
    pub region: &'a str,
    pub city: &'a str,
}

/// Days after the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Days {
    pub earliest: u16,
    pub likely: u16,
    pub latest: u16,
}

#[derive(Debug)]
pub struct Estimator {
    effects: HashMap<u64, f64>,
    /// Evenly spaced quantiles of the recent trips' log length, less their effects.
    spread: Vec<f64>,
}

fn key(level: impl Hash) -> u64 {
    FixedState::default().hash_one(level)
}

impl Route<'_> {
    fn levels(&self) -> [u64; FACTORS] {
        [
            key((0, self.origin == self.region)),
            key((1, self.region)),
            key((2, self.region, self.origin)),
            key((3, self.region, self.city)),
            key((4, self.started.weekday())),
        ]
    }
}

struct Sample {
    /// The first is the trip's fortnight, so that a slow season is not blamed on a route.
    levels: [u64; FACTORS + 1],
    age_days: f64,
    weight: f64,
    residual: f64,
}

impl Estimator {
    /// Learns from finished trips and the days that each took, if there are enough.
    pub fn learn(trips: &[(Route<'_>, u16)]) -> Option<Self> {
        let newest = trips.iter().map(|(route, _)| route.started).max()?;
        if trips.len() < MIN_TRIPS {
            return None;
        }
        let log = |days: u16| f64::from(days).ln_1p();
        let mean = trips.iter().map(|(_, days)| log(*days)).sum::<f64>() / trips.len() as f64;
        let mut samples: Vec<Sample> = trips
            .iter()
            .map(|(route, days)| {
                let age = (newest - route.started).get_days();
                let mut levels = [key((FACTORS, age / 14)); FACTORS + 1];
                levels[1..].copy_from_slice(&route.levels());
                let age_days = f64::from(age);
                let weight = 0.5f64.powf(age_days / EFFECT_HALF_LIFE_DAYS);
                Sample {
                    levels,
                    age_days,
                    weight,
                    residual: log(*days) - mean,
                }
            })
            .collect();

        let mut effects = HashMap::default();
        for _ in 0..FITTING_ROUNDS {
            (0..=FACTORS).for_each(|factor| refit(factor, &mut samples, &mut effects));
        }
        let paces = samples.iter().map(|sample| {
            let pace = mean + sample.residual + effects[&sample.levels[0]];
            (pace, 0.5f64.powf(sample.age_days / PACE_HALF_LIFE_DAYS))
        });
        let spread = quantiles(paces.collect());
        Some(Self { effects, spread })
    }

    /// The estimate for a parcel that has not arrived after `elapsed` days. Only trips that
    /// took at least as long count, so there is none for a parcel later than nearly all.
    pub fn estimate(&self, route: &Route<'_>, elapsed: u16) -> Option<Days> {
        let effect: f64 = route
            .levels()
            .iter()
            .filter_map(|level| self.effects.get(level))
            .sum();
        let days = |pace: f64| (pace + effect).exp_m1().round() as u16;
        let possible = &self.spread[self.spread.partition_point(|pace| days(*pace) < elapsed)..];
        let tail = (1.0 - COVERAGE) / 2.0;
        let at = |share: f64| days(possible[(possible.len() as f64 * share) as usize]);
        (possible.len() as f64 > QUANTILES as f64 * tail).then(|| Days {
            earliest: at(tail),
            likely: at(0.5),
            latest: at(1.0 - tail),
        })
    }
}

/// Fits one factor to what the others leave unexplained.
fn refit(factor: usize, samples: &mut [Sample], effects: &mut HashMap<u64, f64>) {
    let mut sums: HashMap<u64, (f64, f64)> = HashMap::default();
    for sample in samples.iter_mut() {
        sample.residual += effects.get(&sample.levels[factor]).unwrap_or(&0.0);
        let (sum, weight) = sums.entry(sample.levels[factor]).or_default();
        *sum += sample.weight * sample.residual;
        *weight += sample.weight;
    }
    effects.extend(
        sums.iter()
            .map(|(level, (sum, weight))| (*level, sum / (weight + SHRINKAGE))),
    );
    for sample in samples {
        sample.residual -= effects[&sample.levels[factor]];
    }
}

fn quantiles(mut weighted: Vec<(f64, f64)>) -> Vec<f64> {
    weighted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let step = weighted.iter().map(|(_, weight)| weight).sum::<f64>() / QUANTILES as f64;
    let mut found = Vec::with_capacity(QUANTILES);
    let mut below = 0.0;
    for (value, weight) in weighted {
        below += weight;
        while found.len() < QUANTILES && (found.len() as f64 + 0.5) * step <= below {
            found.push(value);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use jiff::{ToSpan, civil::date};

    use super::*;

    fn route(day: i32, region: &str) -> Route<'_> {
        Route {
            started: date(2026, 1, 1) + day.days(),
            origin: "east",
            region,
            city: "",
        }
    }

    fn history(days: impl Fn(i32, &str) -> u16) -> Estimator {
        let trips: Vec<_> = (0..200)
            .flat_map(|day| ["east", "west"].map(|to| (route(day, to), days(day, to))))
            .collect();
        Estimator::learn(&trips).unwrap()
    }

    #[test]
    fn a_far_region_takes_longer_and_an_unknown_one_lies_between() {
        let model = history(|_, region| if region == "east" { 2 } else { 9 });
        let likely = |region| model.estimate(&route(201, region), 0).unwrap().likely;
        assert_eq!((likely("east"), likely("west")), (2, 9));
        assert!((3..9).contains(&likely("north")));
    }

    #[test]
    fn the_recent_pace_wins() {
        let model = history(|day, _| if day < 150 { 10 } else { 4 });
        assert_eq!(model.estimate(&route(201, "east"), 0).unwrap().likely, 4);
    }

    #[test]
    fn waiting_moves_the_range_until_nothing_can_be_said() {
        let model = history(|day, _| 2 + (day % 5) as u16);
        let after = |elapsed| model.estimate(&route(201, "east"), elapsed);
        assert_eq!(
            after(0).map(|days| (days.earliest, days.latest)),
            Some((2, 6))
        );
        assert_eq!(after(5).unwrap().earliest, 5);
        assert_eq!(after(12), None);
    }

    #[test]
    fn a_short_history_teaches_nothing() {
        assert!(Estimator::learn(&[(route(0, "east"), 3); 5]).is_none());
    }
}

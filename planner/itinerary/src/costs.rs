//! What a plan costs, and how it could cost less.

use std::collections::BTreeMap;

use money::{Currency, Money};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Activity, Brief, Change, Guide, Plan, Target, Tier, compose};

pub const RESERVE_PERCENT: i64 = 10;
/// Shopping gets what is left, up to this much of the budget.
const SHOPPING_PERCENT: i64 = 15;
const MAX_SAVINGS: usize = 12;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Flights,
    Lodging,
    Food,
    Tickets,
    Transport,
    Shopping,
}

/// For the whole party, in whole units of one currency.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Costs {
    pub currency: Currency,
    pub shares: BTreeMap<Category, i64>,
    pub budget: Option<i64>,
}

impl Costs {
    /// In the brief's currency, or with no rate for that in the first city's. `None` when that too needs a missing rate.
    pub fn of(guide: &Guide, plan: &Plan) -> Option<Self> {
        Self::in_currency(guide, plan, plan.brief.currency)
            .or_else(|| Self::in_currency(guide, plan, plan.days.first()?.hotel.price.currency))
    }

    fn in_currency(guide: &Guide, plan: &Plan, currency: Currency) -> Option<Self> {
        let (brief, mut sums) = (&plan.brief, BTreeMap::new());
        let whole = |amount: Money| {
            Some(
                amount.minor as f64 / amount.currency.scale() as f64
                    * guide.rate(amount.currency, currency)?,
            )
        };
        let mut add = |category, amount: Money, times: f64| {
            *sums.entry(category).or_insert(0.0) += whole(amount)? * times;
            Some(())
        };
        let (party, nothing) = (f64::from(brief.party), Money::zero(currency));
        for category in [
            Category::Flights,
            Category::Lodging,
            Category::Tickets,
            Category::Transport,
        ] {
            add(category, nothing, 0.0)?;
        }
        for end in [plan.days.first()?, plan.days.last()?]
            .iter()
            .filter(|_| brief.flights)
        {
            add(
                Category::Flights,
                guide.city(&end.hotel.city)?.flight,
                party / 2.0,
            )?;
        }
        for (index, day) in plan.days.iter().enumerate() {
            if index + 1 < plan.days.len() {
                add(Category::Lodging, day.hotel.price, (party / 2.0).ceil())?;
            }
            // Breakfast is half a meal.
            add(
                Category::Food,
                guide.city(day.city())?.meal_at(brief.dining),
                2.5 * party,
            )?;
            for stop in &day.stops {
                add(
                    Category::Transport,
                    stop.leg.map_or(nothing, |leg| leg.fare),
                    party,
                )?;
                if let Activity::Visit(place) = &stop.activity {
                    add(Category::Tickets, place.price, party)?;
                }
            }
        }
        let mut costs = Self {
            currency,
            shares: sums
                .into_iter()
                .map(|(category, sum)| (category, sum.round() as i64))
                .collect(),
            budget: brief
                .budget
                .and_then(whole)
                .map(|budget| budget.round() as i64),
        };
        let left = costs.budget.map_or(0, |budget| {
            (budget - costs.reserve() - costs.total())
                .clamp(0, budget.max(0) * SHOPPING_PERCENT / 100)
        });
        costs.shares.insert(Category::Shopping, left);
        Some(costs)
    }

    pub fn total(&self) -> i64 {
        self.shares.values().sum()
    }

    /// Without shopping.
    pub fn essentials(&self) -> i64 {
        self.total() - self.shares.get(&Category::Shopping).unwrap_or(&0)
    }

    pub fn reserve(&self) -> i64 {
        self.budget.unwrap_or(0) * RESERVE_PERCENT / 100
    }

    /// By how much it passes the budget, once the reserve is set aside.
    pub fn excess(&self) -> i64 {
        self.budget
            .map_or(0, |budget| (self.total() + self.reserve() - budget).max(0))
    }

    pub fn money(&self, whole: i64) -> Money {
        Money::new(whole.saturating_mul(self.currency.scale()), self.currency)
    }
}

/// The best level of hotels and meals that the budget allows, or else the lowest. Comfort must leave room for shopping.
pub fn best_tier(guide: &Guide, plan: &Plan) -> Tier {
    let fits = |&tier: &Tier| {
        let brief = Brief {
            lodging: tier,
            dining: tier,
            ..plan.brief.clone()
        };
        let costs = plan
            .rebriefed(guide, &brief)
            .and_then(|plan| Costs::of(guide, &plan));
        costs.is_some_and(|costs| match (tier, costs.budget) {
            (Tier::Comfort, budget) => {
                budget.is_some_and(|budget| costs.essentials() * 4 <= budget * 3)
            }
            _ => costs.excess() == 0,
        })
    };
    [Tier::Comfort, Tier::Standard]
        .into_iter()
        .find(fits)
        .unwrap_or(Tier::Economy)
}

/// The plan with swaps that save `wanted` whole units, or as much as they can, and at least one.
pub fn economise(guide: &Guide, plan: &Plan, wanted: i64) -> Option<Plan> {
    let cost = |plan: &Plan| Costs::of(guide, plan).map(|costs| costs.essentials());
    let (goal, mut best) = (cost(plan)? - wanted.max(1), None::<Plan>);
    for _ in 0..MAX_SAVINGS {
        let current = best.as_ref().unwrap_or(plan);
        let now = cost(current).filter(|now| *now > goal);
        let priced = savings(guide, current)
            .into_iter()
            .filter_map(|plan| Some((cost(&plan)?, plan)));
        // The mildest swap that is enough, or else the largest.
        let next = priced
            .filter(|(cost, _)| Some(*cost) < now)
            .min_by_key(|(cost, _)| (*cost > goal, cost.abs_diff(goal)));
        match next {
            Some((_, plan)) => best = Some(plan),
            None => break,
        }
    }
    best
}

/// A cheaper hotel in each city, plainer meals, and another sight for the dearest.
fn savings(guide: &Guide, plan: &Plan) -> Vec<Plan> {
    let mut plans = Vec::new();
    for stay in plan.days.chunk_by(|a, b| a.hotel.id == b.hotel.id) {
        let own = &stay[0].hotel;
        let cheaper = guide
            .hotels(&own.city)
            .into_iter()
            .rfind(|hotel| hotel.price.minor < own.price.minor);
        plans.extend(cheaper.and_then(|hotel| plan.lodged(guide, &hotel, 0)));
    }
    if let Some(dining) = [Tier::Standard, Tier::Economy]
        .into_iter()
        .find(|tier| *tier < plan.brief.dining)
    {
        plans.extend(plan.rebriefed(
            guide,
            &Brief {
                dining,
                ..plan.brief.clone()
            },
        ));
    }
    let sights = plan
        .days
        .iter()
        .flat_map(|day| day.sights())
        .filter(|place| !plan.brief.must.contains(&place.id));
    if let Some(dearest) = sights.max_by_key(|place| {
        guide
            .convert(place.price, Currency::USD)
            .unwrap_or(place.price)
            .minor
    }) {
        plans.extend(
            plan.changed(
                guide,
                &Change::Replace(Target::Place(dearest.id.clone()), Target::Any, None),
            )
            .ok(),
        );
    }
    plans
}

/// The most days, fewer than the plan's, that its budget pays for at the lowest level.
pub fn longest_affordable(guide: &Guide, plan: &Plan) -> Option<u8> {
    let fits = |days: &u8| {
        let brief = Brief {
            days: *days,
            lodging: Tier::Economy,
            dining: Tier::Economy,
            ..plan.brief.clone()
        };
        let costs = compose(guide, &brief).and_then(|(plan, _)| Costs::of(guide, &plan));
        costs.is_some_and(|costs| costs.excess() == 0)
    };
    let shorter: Vec<u8> = (1..plan.brief.days).collect();
    shorter[..shorter.partition_point(fits)].last().copied()
}

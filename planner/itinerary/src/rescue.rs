//! What to do when something goes wrong: the two smallest changes that deal with it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Change, Guide, Minutes, Plan, Target, review, review::DINNER};

/// Days count from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    Delay(usize, Minutes),
    /// A sight is shut, or not worth the visit.
    Closure(String),
    Weather(usize),
    Tired(usize),
    Hotel(usize),
}

/// The recommended plan, then the alternative. There are fewer when the trouble leaves no choice.
pub fn rescue(guide: &Guide, plan: &Plan, trouble: &Trouble) -> Vec<Plan> {
    let change = |plan: &Plan, change| plan.changed(guide, &change).ok();
    let ideas = match *trouble {
        Trouble::Delay(day, minutes) => {
            let start = plan
                .days
                .get(day)
                .map(|day| day.start.saturating_add(minutes).min(*DINNER.end()));
            let later = start.and_then(|start| change(plan, Change::StartAt(day, start)));
            let rehoused = later.as_ref().map(|later| rehouse(guide, plan, later, day));
            let lighter = later
                .as_ref()
                .and_then(|later| change(later, Change::Lighten(day)));
            let shorter = later
                .as_ref()
                .and_then(|later| change(later, Change::Add(Target::Any, Some(day))));
            vec![later, rehoused, lighter, shorter]
        }
        Trouble::Closure(ref id) => {
            let place = || Target::Place(id.clone());
            let without = change(plan, Change::Remove(place(), None));
            let moved = without
                .as_ref()
                .zip(plan.day_of(id))
                .map(|(without, day)| rehouse(guide, plan, without, day));
            vec![
                change(plan, Change::Replace(place(), Target::Any, None)),
                moved,
                without,
            ]
        }
        Trouble::Weather(day) => {
            let outdoors = |day: usize| -> Minutes {
                let sights = plan.days.get(day).into_iter().flat_map(|day| day.sights());
                sights
                    .filter(|place| !place.indoor)
                    .map(|place| place.minutes)
                    .sum()
            };
            let mut drier: Vec<_> = (day + 1..plan.days.len())
                .filter(|&other| outdoors(other) < outdoors(day))
                .collect();
            drier.sort_by_key(|&other| outdoors(other));
            vec![
                change(
                    plan,
                    Change::Replace(Target::Outdoor, Target::Indoor, Some(day)),
                ),
                drier
                    .into_iter()
                    .find_map(|other| change(plan, Change::SwapDays(day, other))),
                change(plan, Change::Remove(Target::Outdoor, Some(day))),
            ]
        }
        Trouble::Tired(day) => vec![
            change(plan, Change::Lighten(day)),
            change(plan, Change::Remove(Target::Any, Some(day))),
        ],
        Trouble::Hotel(day) => plan.days.get(day).map_or_else(Vec::new, |own| {
            // The next better one first.
            let mut hotels = guide.hotels(&own.hotel.city);
            let price = own.hotel.price.minor;
            hotels.sort_by_key(|hotel| {
                (hotel.price.minor < price, hotel.price.minor.abs_diff(price))
            });
            hotels
                .iter()
                .take(3)
                .map(|hotel| plan.lodged(guide, hotel, day))
                .collect()
        }),
    };
    let mut options: Vec<Plan> = Vec::new();
    for idea in ideas.into_iter().flatten() {
        let is_new =
            idea.days != plan.days && options.iter().all(|option| option.days != idea.days);
        if is_new && options.len() < 2 && review(guide, &idea).is_empty() {
            options.push(idea);
        }
    }
    options
}

/// Gives the sights that `day` has lost to later days of the trip, in place of lesser ones if need be.
fn rehouse(guide: &Guide, before: &Plan, after: &Plan, day: usize) -> Plan {
    let mut plan = after.clone();
    for place in before.days[day]
        .sights()
        .filter(|place| after.day_of(&place.id).is_none())
    {
        let add = |later| {
            plan.changed(
                guide,
                &Change::Add(Target::Place(place.id.clone()), Some(later)),
            )
            .ok()
        };
        let worth = |plan: &Plan| {
            let sights = plan.days.iter().flat_map(|day| day.sights());
            sights.map(|place| place.rating).sum::<f32>()
        };
        let best = (day + 1..plan.days.len())
            .filter_map(add)
            .max_by(|a, b| worth(a).total_cmp(&worth(b)));
        if let Some(best) = best.filter(|best| worth(best) > worth(&plan)) {
            plan = best;
        }
    }
    plan
}

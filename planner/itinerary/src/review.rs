//! The hard limits. The review reads a plan's stops as they stand, whoever made them.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Activity, Brief, Day, Guide, Minutes, Pace, Plan, schedule::Scheduler};

pub const LONGEST_DAY: Minutes = 600;
const TRANSIT_PERCENT: u32 = 30;
/// When each meal may start.
pub const LUNCH: RangeInclusive<Minutes> = 11 * 60..=14 * 60;
pub const DINNER: RangeInclusive<Minutes> = 17 * 60..=20 * 60 + 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Breach {
    Closed,
    /// A stop starts before anybody could be there.
    Unreachable,
    TooLong,
    TooMuchTransit,
    TooManySights,
    NoMeal,
    NoRest,
    NoHotel,
    Repeated,
}

/// Each day, from 0, that breaks a limit.
pub fn review(guide: &Guide, plan: &Plan) -> Vec<(usize, Breach)> {
    let check = |(index, day): (usize, &Day)| {
        let earlier = &plan.days[..index];
        let breach = if earlier
            .last()
            .is_some_and(|last| last.hotel.id != day.from.id)
        {
            Breach::NoHotel
        } else if day
            .sights()
            .any(|place| plan.day_of(&place.id) != Some(index))
        {
            Breach::Repeated
        } else {
            breach(guide, &plan.brief, day)?
        };
        Some((index, breach))
    };
    plan.days.iter().enumerate().filter_map(check).collect()
}

/// Brings the plan's places up to date, and mends the days that then break a limit. False when one cannot be mended.
pub fn repair(guide: &Guide, plan: &mut Plan) -> bool {
    for day in &mut plan.days {
        let visited = day
            .stops
            .iter_mut()
            .filter_map(|stop| match &mut stop.activity {
                Activity::Visit(place) => Some(place),
                _ => None,
            });
        for place in visited.chain([&mut day.from, &mut day.hotel]) {
            if let Some(current) = guide.place(&place.id) {
                *place = current.clone();
            }
        }
    }
    for (index, _) in review(guide, plan) {
        let mut day = plan.days[index].clone();
        day.stops.retain(|stop| {
            stop.sight()
                .is_none_or(|place| plan.day_of(&place.id) == Some(index))
        });
        if let Some(last) = plan.days[..index].last() {
            day.from = last.hotel.clone();
        }
        match (Scheduler {
            guide,
            brief: &plan.brief,
        })
        .refit(&day)
        {
            Some(day) => plan.days[index] = day,
            None => return false,
        }
    }
    true
}

pub fn breach(guide: &Guide, brief: &Brief, day: &Day) -> Option<Breach> {
    let (mut at, mut now, mut transit) = (&day.from, day.start, 0);
    let (mut lunched, mut dined) = (day.start > *LUNCH.end(), false);
    let mut after_a_sight = false;
    for (index, stop) in day.stops.iter().enumerate() {
        let to = match &stop.activity {
            Activity::Visit(place) => place,
            Activity::Hotel => &day.hotel,
            _ => at,
        };
        let Some(way) = guide
            .leg(at, to)
            .filter(|way| now + way.minutes <= stop.start)
        else {
            return Some(Breach::Unreachable);
        };
        // The journey to a new hotel counts towards the day's length alone.
        if index > 0 || stop.activity != Activity::Hotel {
            transit += u32::from(way.minutes);
        }
        match &stop.activity {
            Activity::Visit(place) => {
                let in_hours = place.opens <= stop.start
                    && stop.start + place.minutes <= stop.end
                    && stop.end <= place.closes;
                if !in_hours || !place.is_open_on(day.date) {
                    return Some(Breach::Closed);
                }
                if after_a_sight && brief.pace == Pace::Slow {
                    return Some(Breach::NoRest);
                }
            }
            Activity::Lunch(_) => lunched |= LUNCH.contains(&stop.start),
            Activity::Dinner(_) => dined |= DINNER.contains(&stop.start),
            Activity::Rest | Activity::Hotel => {}
        }
        lunched |= stop.with_lunch && now <= *LUNCH.end();
        (at, now, after_a_sight) = (to, stop.end, stop.sight().is_some());
    }
    let length = day.end().saturating_sub(day.start);
    [
        (at.id != day.hotel.id, Breach::NoHotel),
        (length > LONGEST_DAY, Breach::TooLong),
        (
            transit * 100 > u32::from(length) * TRANSIT_PERCENT,
            Breach::TooMuchTransit,
        ),
        (
            day.sights().count() > brief.max_sights.into(),
            Breach::TooManySights,
        ),
        (!lunched || !dined, Breach::NoMeal),
    ]
    .into_iter()
    .find_map(|(broken, breach)| broken.then_some(breach))
}

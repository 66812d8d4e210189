//! A new plan: which cities, in what order and for how long, and then each day in turn.

use jiff::ToSpan;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::Localized;

use crate::{Brief, City, Day, Guide, Kind, Minutes, Plan, schedule::Scheduler};

/// A one-day city this near a longer stay is visited from there.
const DAY_TRIP: Minutes = 60;
/// With the ways to and from the stations, a longer journey leaves no time for dinner.
const LONGEST_JOURNEY: Minutes = 420;

/// What was asked for and could not be had, by cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", tag = "cause", content = "name")]
pub enum Compromise {
    TooFewDays(Localized),
    TooFar(Localized),
    Closed(Localized),
    NoRoom(Localized),
}

struct Stay<'a> {
    city: &'a City,
    /// The city of each day's sights.
    days: Vec<&'a City>,
}

/// The nearest possible plan, and what it leaves out. `None` when the guide has none of the cities.
pub fn compose(guide: &Guide, brief: &Brief) -> Option<(Plan, Vec<Compromise>)> {
    let mut compromises = Vec::new();
    let stays = stays(guide, brief, &mut compromises);
    let cities: Vec<_> = stays
        .iter()
        .flat_map(|stay| stay.days.iter().map(|city| (stay.city, *city)))
        .collect();
    let scheduler = Scheduler { guide, brief };
    let mut days: Vec<Day> = Vec::new();
    for (index, (base, city)) in cities.iter().enumerate() {
        let named = guide
            .places_in(&base.id, Kind::Hotel)
            .find(|hotel| brief.must.contains(&hotel.id));
        let hotel = named
            .cloned()
            .or_else(|| guide.hotel(&base.id, brief.lodging))?;
        let empty = Day {
            date: brief.start.checked_add((index as i64).days()).ok()?,
            from: days.last().map_or(&hotel, |last| &last.hotel).clone(),
            hotel,
            start: brief.pace.start(),
            stops: Vec::new(),
        };
        let candidates = scheduler.unvisited(&city.id, &empty, &days);
        // A small city's sights are shared out over its days.
        let days_left = cities[index..]
            .iter()
            .filter(|(_, other)| other.id == city.id)
            .count();
        days.push(scheduler.solve(&empty, &candidates, candidates.len().div_ceil(days_left))?);
    }
    let plan = Plan {
        brief: brief.clone(),
        days,
    };
    for place in brief.must.iter().filter_map(|id| guide.place(id)) {
        let mut days_there = plan
            .days
            .iter()
            .filter(|day| day.city() == place.city)
            .peekable();
        if place.kind == Kind::Sight && plan.day_of(&place.id).is_none() {
            let closed =
                days_there.peek().is_some() && days_there.all(|day| !place.is_open_on(day.date));
            let cause = if closed {
                Compromise::Closed
            } else {
                Compromise::NoRoom
            };
            compromises.push(cause(place.name.clone()));
        }
    }
    (!plan.days.is_empty()).then_some((plan, compromises))
}

fn stays<'a>(guide: &'a Guide, brief: &Brief, compromises: &mut Vec<Compromise>) -> Vec<Stay<'a>> {
    let deserves = |city: &City| brief.stays.get(&city.id).copied().unwrap_or(city.days);
    let cities = choose(guide, brief, compromises);
    let minutes =
        |from: &City, to: &City| guide.link(from, to).map_or(Minutes::MAX, |leg| leg.minutes);
    let base_of = |city: &City| {
        let near = cities.iter().filter(|base| {
            deserves(city) == 1 && deserves(base) > 1 && minutes(base, city) <= DAY_TRIP
        });
        near.min_by_key(|base| minutes(base, city))
            .map(|base| &base.id)
    };
    let bases: Vec<&City> = cities
        .iter()
        .copied()
        .filter(|city| base_of(city).is_none())
        .collect();
    let order = shortest_order(&bases, minutes);
    for city in bases.iter().filter(|city| !order.contains(city)) {
        compromises.push(Compromise::TooFar(city.name.clone()));
    }
    let stay = |city: &'a City| {
        let trips = cities
            .iter()
            .copied()
            .filter(|trip| base_of(trip) == Some(&city.id));
        Stay {
            city,
            days: std::iter::once(city).chain(trips).collect(),
        }
    };
    let mut stays: Vec<_> = order.into_iter().map(stay).collect();
    let claim = |stay: &Stay| {
        let has = stay
            .days
            .iter()
            .filter(|city| city.id == stay.city.id)
            .count();
        f32::from(deserves(stay.city)) / (has as f32 + 0.5)
    };
    for _ in stays.iter().map(|stay| stay.days.len()).sum::<usize>()..brief.days.into() {
        if let Some(stay) = stays
            .iter_mut()
            .max_by(|a, b| claim(a).total_cmp(&claim(b)))
        {
            stay.days.insert(0, stay.city);
        }
    }
    stays
}

/// The cities asked for, and those of the region that can each have two days.
fn choose<'a>(guide: &'a Guide, brief: &Brief, compromises: &mut Vec<Compromise>) -> Vec<&'a City> {
    let mut chosen: Vec<&City> = Vec::new();
    let of_places = brief
        .must
        .iter()
        .filter_map(|id| guide.place(id))
        .map(|place| &place.city);
    for city in brief
        .cities
        .iter()
        .chain(of_places)
        .filter_map(|id| guide.city(id))
    {
        if !chosen.contains(&city) {
            chosen.push(city);
        }
    }
    for city in chosen.split_off(chosen.len().min(brief.days.into())) {
        compromises.push(Compromise::TooFewDays(city.name.clone()));
    }
    let mut others: Vec<&City> = brief
        .region
        .iter()
        .filter_map(|id| guide.city(id))
        .collect();
    others.sort_by_key(|city| city.days);
    for city in others.into_iter().rev() {
        let sum = |most: u8| chosen.iter().map(|city| city.days.min(most)).sum::<u8>();
        let has_room = sum(brief.days) < brief.days && sum(2) + city.days.min(2) <= brief.days;
        if chosen.is_empty() || has_room && !chosen.contains(&city) {
            chosen.push(city);
        }
    }
    if !brief.region.is_empty() {
        chosen.sort_by_key(|city| guide.cities.iter().position(|listed| listed.id == city.id));
    }
    chosen
}

/// From each city in turn, always on to the nearest. The way that reaches most cities soonest wins.
fn shortest_order<'a>(
    cities: &[&'a City],
    minutes: impl Fn(&City, &City) -> Minutes,
) -> Vec<&'a City> {
    let from = |&first: &&'a City| {
        let (mut order, mut at, mut total) = (vec![first], first, 0_u32);
        while let Some(&next) = (cities.iter())
            .filter(|city| !order.contains(city) && minutes(at, city) <= LONGEST_JOURNEY)
            .min_by_key(|city| minutes(at, city))
        {
            total += u32::from(minutes(at, next));
            order.push(next);
            at = next;
        }
        (order, total)
    };
    let best = cities
        .iter()
        .map(from)
        .min_by_key(|(order, total)| (cities.len() - order.len(), *total));
    best.map(|(order, _)| order).unwrap_or_default()
}

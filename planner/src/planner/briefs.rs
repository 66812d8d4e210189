//! The terms of a trip, from what was heard.

use itinerary::{Brief, Change, MAX_DAYS, Plan};
use jiff::{ToSpan, civil::Date};
use money::Money;
use text::Language;

use crate::{
    heard::{Heard, city_of, meant},
    preferences::Profile,
    report::Job,
};

/// How far ahead a trip with no date starts.
const USUAL_NOTICE_DAYS: i64 = 30;
const DAYS_OF_TWO_MONTHS: usize = 62;
/// From here up, a budget with the sign ¥ is in yen.
const LEAST_BUDGET_IN_YEN: f64 = 100_000.0;

pub fn new(wish: &Heard, profile: &Profile, language: Language, today: Date) -> Brief {
    let usual_days = if wish.region.len() > 1 {
        7
    } else {
        2 * wish.cities.len().clamp(1, 3) as u8 + 1
    };
    let (likes, dislikes) = profile.tastes();
    let mut brief = Brief {
        cities: Vec::new(),
        region: Vec::new(),
        stays: Default::default(),
        start: today.saturating_add(USUAL_NOTICE_DAYS.days()),
        days: usual_days,
        party: profile.party(),
        budget: None,
        currency: profile.currency.unwrap_or(crate::usual_currency(language)),
        flights: !wish
            .origin
            .as_ref()
            .is_some_and(|origin| wish.cities.contains(origin)),
        lodging: profile.lodging.unwrap_or_default(),
        dining: profile.dining.unwrap_or_default(),
        pace: profile.pace(),
        max_sights: profile.max_sights(),
        likes,
        dislikes,
        must: Vec::new(),
        avoid: Vec::new(),
    };
    if wish.day_of_month.is_some() {
        brief.start = today;
    }
    apply(wish, &mut brief, today);
    brief
}

/// `None` when the message changes nothing.
pub fn revise(heard: &Heard, profile: &Profile, plan: &Plan, today: Date) -> Option<Job> {
    let (old, mut brief) = (&plan.brief, plan.brief.clone());
    let lodges_in = |city: &String| plan.days.iter().any(|day| day.hotel.city == *city);
    if let (Some(tier), [city], None) =
        (heard.lodging, &heard.cities[..], heard.days.or(heard.party))
        && lodges_in(city)
        && plan.cities().len() > 1
    {
        return Some(Job::Change(vec![Change::Lodge(city.clone(), tier)]));
    }
    if !(heard.company.is_empty() && heard.not_company.is_empty())
        || heard.more_party.is_some()
        || heard.party.or(heard.max_sights).is_some()
        || heard.pace.is_some()
    {
        (brief.party, brief.pace, brief.max_sights) =
            (profile.party(), profile.pace(), profile.max_sights());
    }
    if !(heard.likes.is_empty() && heard.dislikes.is_empty()) {
        (brief.likes, brief.dislikes) = profile.tastes();
    }
    // The days that come or go belong to the city that is named with them.
    if let (Some(more), [city]) = (heard.more_days, &heard.cities[..])
        && plan
            .days
            .last()
            .is_some_and(|last| last.hotel.city != *city)
    {
        brief.cities = with_cities(plan, vec![city.clone()]).cities;
        (brief.region, brief.stays) = Default::default();
        for day in &plan.days {
            *brief.stays.entry(day.city().into()).or_default() += 1;
        }
        let stay = brief.stays.entry(city.clone()).or_default();
        *stay = (i32::from(*stay) + more).clamp(1, MAX_DAYS.into()) as u8;
    }
    brief.lodging = heard.lodging.unwrap_or(brief.lodging);
    brief.dining = heard.dining.unwrap_or(brief.dining);
    apply(heard, &mut brief, today);
    // "Leave on the Friday" means the one nearest to the start.
    if let Some(date) = heard.date.filter(|_| heard.by_weekday) {
        let earliest = old.start.saturating_sub(3.days()).max(today);
        brief.start = earliest.saturating_add(earliest.weekday().until(date.weekday()).days());
    }
    if brief.cities.is_empty() && brief.region.is_empty() {
        (brief.cities, brief.region) = (old.cities.clone(), old.region.clone());
    }
    let route = |brief: &Brief| {
        let Brief {
            cities,
            region,
            stays,
            likes,
            must,
            avoid,
            ..
        } = brief.clone();
        (cities, region, stays, likes, must, avoid)
    };
    if route(&brief) != route(old) || brief.max_sights > old.max_sights {
        Some(Job::Replan(brief))
    } else {
        (brief != *old).then_some(Job::Rebrief(brief))
    }
}

fn apply(heard: &Heard, brief: &mut Brief, today: Date) {
    let is_known = |city: &String| brief.cities.contains(city) || brief.region.contains(city);
    // "Nicer hotels in Kyoto" names no new destination.
    let is_a_remark = heard.more_days.is_some()
        || heard.detail != "new"
            && heard.cities.iter().all(is_known)
            && (heard.lodging.or(heard.dining).is_some() || !heard.likes.is_empty());
    if !(is_a_remark || heard.cities.is_empty() && heard.region.is_empty()) {
        // "Japan: Tokyo and Kyoto" means those two.
        brief.region = if heard.cities.len() > 1 {
            Vec::new()
        } else {
            heard.region.clone()
        };
        (brief.cities, brief.stays) = (heard.cities.clone(), heard.stays.clone());
        brief.must.clear();
    }
    brief.cities.retain(|city| !heard.not_cities.contains(city));
    brief.region.retain(|city| !heard.not_cities.contains(city));
    brief
        .must
        .retain(|id| !heard.not_cities.iter().any(|city| city == city_of(id)));
    let cities: Vec<_> = brief.cities.iter().chain(&brief.region).collect();
    for id in heard
        .places
        .iter()
        .filter_map(|mention| meant(mention, &cities))
    {
        brief.avoid.retain(|other| other != id);
        brief.must.retain(|other| other != id);
        brief.must.push(id.clone());
    }
    for id in heard.not_places.iter().flatten() {
        brief.must.retain(|other| other != id);
        brief.avoid.retain(|other| other != id);
        brief.avoid.push(id.clone());
    }
    let days = heard.days.map_or(i64::from(brief.days), i64::from)
        + i64::from(heard.more_days.unwrap_or(0));
    brief.days = days.clamp(1, MAX_DAYS.into()) as u8;
    let in_month = heard.day_of_month.and_then(|day| {
        let dates = brief.start.first_of_month().max(today).series(1.day());
        dates
            .take(DAYS_OF_TWO_MONTHS)
            .find(|date| date.day() == day)
    });
    let shifted = heard
        .shift
        .map(|days| brief.start.saturating_add(days.days()));
    let start = heard.date.or(in_month).or(shifted);
    brief.start = start.filter(|date| *date >= today).unwrap_or(brief.start);
    brief.flights = heard.flights.unwrap_or(brief.flights);
    if let Some(mut amount) = heard.amount.filter(|amount| !amount.each_night) {
        if amount.may_be_yen && amount.major >= LEAST_BUDGET_IN_YEN {
            amount.currency = "JPY".parse().ok();
        }
        let money = amount.money(brief.currency, brief.party, brief.days);
        let money = brief
            .budget
            .filter(|_| amount.extra)
            .and_then(|budget| budget.plus(money).ok())
            .unwrap_or(money);
        brief.budget = Some(Money::new(money.minor.abs(), money.currency));
        brief.currency = money.currency;
    } else if let Some(currency) = heard.currencies.last() {
        brief.currency = *currency;
    }
}

/// The plan's brief, for its own cities and these.
pub fn with_cities(plan: &Plan, more: Vec<String>) -> Brief {
    let cities = plan
        .cities()
        .into_iter()
        .map(String::from)
        .chain(more)
        .collect();
    Brief {
        cities,
        region: Vec::new(),
        ..plan.brief.clone()
    }
}

//! The facts of a request, as the intent agent reads them. Every other agent works from these and never from the words.

use std::collections::BTreeMap;

use itinerary::{Category, Minutes, Pace, Plan, Taste, Tier};
use jiff::civil::Date;
use money::{Currency, Money};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::words::{Company, Diet};

const MAX_REFUSED: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Heard {
    /// The part of the label after `/`.
    pub detail: String,
    pub cities: Vec<String>,
    pub region: Vec<String>,
    pub not_cities: Vec<String>,
    pub origin: Option<String>,
    /// A city or a place that the guide lacks.
    pub elsewhere: Option<String>,
    /// Each mention, with every place that it could mean.
    pub places: Vec<Vec<String>>,
    pub not_places: Vec<Vec<String>>,
    pub stays: BTreeMap<String, u8>,
    pub days: Option<u32>,
    pub more_days: Option<i32>,
    #[schemars(with = "Option<String>")]
    pub date: Option<Date>,
    /// Whether the date was given as a day of the week, which may mean that day of the trip.
    pub by_weekday: bool,
    pub day_of_month: Option<i8>,
    /// Days later, or earlier when negative.
    pub shift: Option<i32>,
    /// A place in a list or in a day, from 1, or from -1 for the last.
    pub position: Option<i32>,
    /// Days of the trip from 1, or from -1 for the last.
    pub day_numbers: Vec<i32>,
    pub amount: Option<Amount>,
    pub currencies: Vec<Currency>,
    pub party: Option<u32>,
    pub more_party: Option<i32>,
    pub company: Vec<Company>,
    pub not_company: Vec<Company>,
    pub diets: Vec<Diet>,
    pub pace: Option<Pace>,
    pub max_sights: Option<u32>,
    pub lodging: Option<Tier>,
    pub dining: Option<Tier>,
    pub likes: Vec<Taste>,
    pub dislikes: Vec<Taste>,
    pub flights: Option<bool>,
    pub category: Option<Category>,
    pub indoor: Option<bool>,
    pub morning: Option<bool>,
    pub minutes: Option<Minutes>,
    pub clock: Option<Minutes>,
    pub earlier: bool,
    pub flight: Option<String>,
    /// 0 is the trip's first.
    pub version: Option<i32>,
    /// Whether the new thing is named before the old, as in "A instead of B".
    pub new_first: bool,
    /// More changes from the same message.
    pub also: Vec<Heard>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Amount {
    pub major: f64,
    pub currency: Option<Currency>,
    /// Whether its currency is known only by the sign `¥`.
    pub may_be_yen: bool,
    pub each_person: bool,
    pub each_day: bool,
    pub each_night: bool,
    /// Whether it is to be added to the budget, which a negative amount lowers.
    pub extra: bool,
}

impl Amount {
    pub fn money(self, usual: Currency, party: u8, days: u8) -> Money {
        let currency = self.currency.unwrap_or(usual);
        let times = |applies: bool, count: u8| if applies { f64::from(count) } else { 1.0 };
        let major = self.major * times(self.each_person, party) * times(self.each_day, days);
        Money::new((major * currency.scale() as f64).round() as i64, currency)
    }
}

impl Heard {
    pub fn has_destination(&self) -> bool {
        !(self.cities.is_empty() && self.region.is_empty() && self.places.is_empty())
    }

    /// Whether it names something to add, drop or ask about.
    pub fn has_subject(&self) -> bool {
        self.has_destination()
            || self.elsewhere.is_some()
            || self.indoor.is_some()
            || !(self.not_places.is_empty() && self.not_cities.is_empty())
            || !(self.likes.is_empty() && self.dislikes.is_empty())
    }

    pub fn names_a_day(&self) -> bool {
        !self.day_numbers.is_empty() || self.date.is_some() || self.day_of_month.is_some()
    }

    /// Whether it states something that can only be about the trip as a whole.
    pub fn has_terms(&self) -> bool {
        self.days.is_some_and(|days| days > 1)
            || self.more_days.or(self.more_party).or(self.shift).is_some()
            || self.party.or(self.max_sights).is_some()
            || self.amount.is_some()
            || self.lodging.is_some()
    }

    /// Whether it says anything that the profile keeps.
    pub fn tells_of_traveller(&self) -> bool {
        !(self.company.is_empty() && self.not_company.is_empty() && self.diets.is_empty())
            || self.likes.len() + self.dislikes.len() > 0
            || self.party.or(self.max_sights).is_some()
            || self.pace.is_some()
            || self.lodging.or(self.dining).is_some()
    }

    /// It, and the others of its message.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.also)
    }

    pub fn is_blank(&self) -> bool {
        *self
            == Self {
                detail: self.detail.clone(),
                new_first: self.new_first,
                ..Self::default()
            }
    }

    /// The item at its `position`.
    pub fn nth<'a, T>(&self, items: &'a [T]) -> Option<&'a T> {
        items.get(index_of(self.position?, items.len())?)
    }

    /// The days of the plan that it names, from 0. One may lie beyond the plan's end.
    pub fn days_of(&self, plan: &Plan) -> Vec<usize> {
        let count = plan.days.len();
        if !self.day_numbers.is_empty() {
            let numbered = self.day_numbers.iter();
            return numbered
                .map(|number| index_of(*number, count).unwrap_or(count))
                .collect();
        }
        let find = |is_it: &dyn Fn(Date) -> bool| plan.days.iter().position(|day| is_it(day.date));
        let weekday = self.date.filter(|_| self.by_weekday).map(Date::weekday);
        let dated = find(&|date| Some(date) == self.date || Some(date.day()) == self.day_of_month);
        Vec::from_iter(dated.or_else(|| find(&|date| Some(date.weekday()) == weekday)))
    }

    /// An earlier request, with the facts of this fragment in place of its own.
    pub fn over(self, earlier: &Self) -> Self {
        let (mut heard, earlier) = (self, earlier.clone());
        if !heard.has_subject() {
            (heard.places, heard.not_places) = (earlier.places, earlier.not_places);
            (heard.cities, heard.region, heard.origin) =
                (earlier.cities, earlier.region, earlier.origin);
            (heard.likes, heard.indoor) = (earlier.likes, earlier.indoor);
        } else if earlier.detail == "route" {
            heard.origin = earlier.origin.or(heard.origin);
        } else if earlier.detail == "sights" && !heard.has_destination() {
            heard.cities = earlier.cities;
        }
        if !heard.names_a_day() {
            (heard.day_numbers, heard.date, heard.by_weekday) =
                (earlier.day_numbers, earlier.date, earlier.by_weekday);
        }
        if heard.minutes.or(heard.clock).is_none() {
            (heard.minutes, heard.clock, heard.earlier) =
                (earlier.minutes, earlier.clock, earlier.earlier);
        }
        let currency = earlier.amount.and_then(|amount| amount.currency);
        if let Some(amount) = &mut heard.amount {
            amount.currency = amount.currency.or(currency);
        }
        heard.amount =
            heard
                .amount
                .or(earlier.amount.map(|amount| match heard.currencies.last() {
                    // "In euros?" converts the same amount, while "I meant euros" corrects it.
                    Some(meant) if earlier.detail != "rate" => Amount {
                        currency: Some(*meant),
                        may_be_yen: false,
                        ..amount
                    },
                    _ => amount,
                }));
        heard.category = heard.category.or(earlier.category);
        heard.currencies.extend(earlier.currencies);
        heard
    }

    /// The cities of everything that it names.
    pub fn all_cities(&self) -> Vec<String> {
        let of_places = self.places.iter().flatten().map(|id| city_of(id));
        let own = self
            .cities
            .iter()
            .chain(&self.region)
            .map(String::as_str)
            .chain(of_places);
        own.map(String::from)
            .chain(self.also.iter().flat_map(Self::all_cities))
            .collect()
    }

    /// Fills what it leaves open about the trip from an earlier message.
    pub fn after(mut self, earlier: Self) -> Self {
        if !self.has_destination() && self.elsewhere.is_none() {
            (self.cities, self.region) = (earlier.cities, earlier.region);
            (self.places, self.stays) = (earlier.places, earlier.stays);
        }
        self.days = self.days.or(earlier.days);
        self.date = self.date.or(earlier.date);
        self.not_places.extend(earlier.not_places);
        self.not_places.truncate(MAX_REFUSED);
        self.amount = self.amount.or(earlier.amount);
        self.flights = self.flights.or(earlier.flights);
        self.origin = self.origin.or(earlier.origin);
        self
    }
}

/// The request before this one.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Last {
    pub label: String,
    pub heard: Heard,
}

impl Last {
    pub fn new(flow: &str, heard: &Heard) -> Self {
        let heard = Heard {
            also: Vec::new(),
            ..heard.also.last().unwrap_or(heard).clone()
        };
        let label = format!("{flow}/{}", heard.detail)
            .trim_end_matches('/')
            .into();
        Self { label, heard }
    }
}

/// The index of a number that counts from 1, or from -1 for the last.
fn index_of(number: i32, count: usize) -> Option<usize> {
    let steps = number.unsigned_abs() as usize;
    if number < 0 {
        count.checked_sub(steps)
    } else {
        steps.checked_sub(1)
    }
}

/// A place's id starts with its city's.
pub fn city_of(place: &str) -> &str {
    place.split('/').next().unwrap_or(place)
}

/// Of places that share a name, the one in the earliest of `cities`, or else the first.
pub fn meant<'a>(mention: &'a [String], cities: &[impl AsRef<str>]) -> Option<&'a String> {
    let in_city = |city: &str| mention.iter().find(|id| city_of(id) == city);
    cities
        .iter()
        .find_map(|city| in_city(city.as_ref()))
        .or(mention.first())
}

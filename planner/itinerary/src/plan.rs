//! What was asked for, and the days that answer it. A plan holds copies of its places, so it outlives its guide.

use std::{collections::BTreeMap, sync::Arc};

use jiff::civil::Date;
use money::{Currency, Money};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::Localized;

use crate::{Leg, Minutes, Place, Taste};

pub const MAX_DAYS: u8 = 21;
pub const MAX_PARTY: u8 = 20;
pub const MAX_SIGHTS: u8 = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Brief {
    /// Cities that were asked for.
    pub cities: Vec<String>,
    /// More to choose from, as the days allow.
    pub region: Vec<String>,
    /// Days asked for in a city.
    pub stays: BTreeMap<String, u8>,
    #[schemars(with = "String")]
    pub start: Date,
    pub days: u8,
    pub party: u8,
    /// For the whole party.
    pub budget: Option<Money>,
    pub currency: Currency,
    /// Whether the budget pays for the flights from home.
    pub flights: bool,
    pub lodging: Tier,
    pub dining: Tier,
    pub pace: Pace,
    pub max_sights: u8,
    pub likes: Vec<Taste>,
    pub dislikes: Vec<Taste>,
    /// Places, by id.
    pub must: Vec<String>,
    pub avoid: Vec<String>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Economy,
    #[default]
    Standard,
    Comfort,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pace {
    /// With a rest after each sight.
    Slow,
    #[default]
    Normal,
    Packed,
}

impl Pace {
    pub fn start(self) -> Minutes {
        if self == Self::Slow {
            9 * 60 + 30
        } else {
            9 * 60
        }
    }

    pub fn max_sights(self) -> u8 {
        [3, 4, MAX_SIGHTS][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub brief: Brief,
    pub days: Vec<Day>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Day {
    #[schemars(with = "String")]
    pub date: Date,
    /// The hotels of the night before and the night after.
    pub from: Arc<Place>,
    pub hotel: Arc<Place>,
    pub start: Minutes,
    pub stops: Vec<Stop>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    /// The way there, from the end of the stop before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leg: Option<Leg>,
    pub start: Minutes,
    pub end: Minutes,
    pub activity: Activity,
    /// A long visit or journey has lunch within it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub with_lunch: bool,
}

/// A meal is eaten where the stop before it ends, and may name a restaurant there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    Visit(Arc<Place>),
    Lunch(Option<Localized>),
    Dinner(Option<Localized>),
    Rest,
    Hotel,
}

impl Stop {
    pub fn sight(&self) -> Option<&Arc<Place>> {
        match &self.activity {
            Activity::Visit(place) => Some(place),
            _ => None,
        }
    }
}

impl Day {
    pub fn sights(&self) -> impl Iterator<Item = &Arc<Place>> + Clone {
        self.stops.iter().filter_map(Stop::sight)
    }

    pub fn visits(&self, id: &str) -> bool {
        self.sights().any(|place| place.id == id)
    }

    /// Where most of it is spent.
    pub fn city(&self) -> &str {
        let away = self.sights().find(|place| place.city != self.hotel.city);
        &away.unwrap_or(&self.hotel).city
    }

    pub fn end(&self) -> Minutes {
        self.stops.last().map_or(self.start, |stop| stop.end)
    }
}

impl Plan {
    /// The day, from 0, on which a place is visited.
    pub fn day_of(&self, id: &str) -> Option<usize> {
        self.days.iter().position(|day| day.visits(id))
    }

    /// In the order of the trip.
    pub fn cities(&self) -> Vec<&str> {
        let mut cities = Vec::new();
        for city in self
            .days
            .iter()
            .flat_map(|day| [&day.hotel.city, day.city()])
        {
            if !cities.contains(&city) {
                cities.push(city);
            }
        }
        cities
    }
}

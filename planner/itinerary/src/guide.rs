//! What is known of some cities: their places, the ways between them, exchange rates and the weather.

use std::{collections::BTreeMap, sync::Arc};

use jiff::civil::Date;
use money::{Currency, Money};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::Localized;

use crate::{Minutes, Tier};

const WALK_KM: f64 = 1.2;
/// Beyond this a ride is on an express line.
const LOCAL_KM: f64 = 15.0;
/// Cities that the guide does not link are taken to have a train, up to this far.
const ESTIMATED_KM: f64 = 400.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Guide {
    /// Whether it is the model-written sample.
    pub sample: bool,
    pub cities: Vec<City>,
    pub places: Vec<Arc<Place>>,
    pub links: Vec<Link>,
    /// Units of each currency to the US dollar.
    pub rates: BTreeMap<String, f64>,
    pub forecasts: Vec<Forecast>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct City {
    pub id: String,
    pub name: Localized,
    pub aliases: Vec<String>,
    /// The names of its country and region.
    pub regions: Vec<String>,
    /// Its main station.
    pub at: Point,
    /// How many days it deserves.
    pub days: u8,
    /// For one person: a return flight from home, an ordinary meal, and a short ride.
    pub flight: Money,
    pub meal: Money,
    pub ride: Money,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Point(pub f64, pub f64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Sight,
    Restaurant,
    Hotel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Taste {
    History,
    Temples,
    Museums,
    Art,
    Nature,
    Food,
    Shopping,
    Anime,
    Family,
    Views,
    Rides,
    Climbing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Place {
    pub id: String,
    pub kind: Kind,
    pub city: String,
    pub name: Localized,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    pub at: Point,
    pub minutes: Minutes,
    /// A ticket, a meal, or a night in a room for two.
    pub price: Money,
    pub opens: Minutes,
    pub closes: Minutes,
    /// Monday is 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub closed_weekdays: Vec<i8>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub closed_dates: Vec<Date>,
    pub tastes: Vec<Taste>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub best_months: Vec<i8>,
    pub indoor: bool,
    /// Out of 5.
    pub rating: f32,
}

/// A way between two cities' main stations, in both directions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Link {
    pub cities: [String; 2],
    pub leg: Leg,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Leg {
    pub mode: Mode,
    pub minutes: Minutes,
    pub fare: Money,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Walk,
    Metro,
    Train,
    Bus,
    Flight,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Forecast {
    pub city: String,
    #[schemars(with = "String")]
    pub date: Date,
    /// The WMO's weather code.
    pub code: u8,
    /// In degrees Celsius.
    pub low: i8,
    pub high: i8,
}

impl Point {
    pub fn km_to(self, other: Self) -> f64 {
        let (from, to) = (self.0.to_radians(), other.0.to_radians());
        let half = |angle: f64| (angle / 2.0).sin().powi(2);
        let chord = half(to - from) + from.cos() * to.cos() * half((other.1 - self.1).to_radians());
        2.0 * 6371.0 * chord.sqrt().min(1.0).asin()
    }
}

impl Place {
    pub fn is_open_on(&self, date: Date) -> bool {
        !self
            .closed_weekdays
            .contains(&date.weekday().to_monday_one_offset())
            && !self.closed_dates.contains(&date)
    }
}

impl City {
    pub fn currency(&self) -> Currency {
        self.meal.currency
    }

    pub fn meal_at(&self, tier: Tier) -> Money {
        let percent = [55, 100, 220][tier as usize];
        Money::new(self.meal.minor * percent / 100, self.currency())
    }

    /// Estimated from the distance.
    fn leg(&self, from: Point, to: Point) -> Leg {
        let km = from.km_to(to);
        let (mode, minutes, rides) = match km {
            ..=WALK_KM => (Mode::Walk, km * 14.0, 0.0),
            ..=LOCAL_KM => (Mode::Metro, 10.0 + km * 2.4, 1.0),
            _ => (Mode::Train, 46.0 + (km - LOCAL_KM) * 0.7, km / 10.0),
        };
        Leg {
            mode,
            minutes: (minutes.min(1440.0) / 5.0).round() as Minutes * 5,
            fare: Money::new(self.ride.minor * rides.round() as i64, self.currency()),
        }
    }
}

impl Guide {
    pub fn city(&self, id: &str) -> Option<&City> {
        self.cities.iter().find(|city| city.id == id)
    }

    pub fn place(&self, id: &str) -> Option<&Arc<Place>> {
        self.places.iter().find(|place| place.id == id)
    }

    pub fn places_in<'a>(
        &'a self,
        city: &'a str,
        kind: Kind,
    ) -> impl Iterator<Item = &'a Arc<Place>> {
        self.places
            .iter()
            .filter(move |place| place.kind == kind && place.city == city)
    }

    /// The cheapest first.
    pub fn hotels(&self, city: &str) -> Vec<Arc<Place>> {
        let mut hotels: Vec<_> = self.places_in(city, Kind::Hotel).cloned().collect();
        hotels.sort_by_key(|hotel| hotel.price.minor);
        hotels
    }

    pub fn hotel(&self, city: &str, tier: Tier) -> Option<Arc<Place>> {
        let hotels = self.hotels(city);
        hotels
            .get(hotels.len().checked_sub(1)? * tier as usize / 2)
            .cloned()
    }

    /// From station to station.
    pub fn link(&self, from: &City, to: &City) -> Option<Leg> {
        let joins = |link: &&Link| link.cities.contains(&from.id) && link.cities.contains(&to.id);
        self.links
            .iter()
            .find(joins)
            .map(|link| link.leg)
            .or_else(|| {
                let km = from.at.km_to(to.at);
                (km <= ESTIMATED_KM).then(|| from.leg(from.at, to.at))
            })
    }

    /// From door to door.
    pub fn leg(&self, from: &Place, to: &Place) -> Option<Leg> {
        let (here, there) = (self.city(&from.city)?, self.city(&to.city)?);
        if here.id == there.id {
            return Some(here.leg(from.at, to.at));
        }
        let link = self.link(here, there)?;
        let access = here.leg(from.at, here.at).minutes + there.leg(there.at, to.at).minutes;
        Some(Leg {
            minutes: link.minutes.saturating_add(access),
            ..link
        })
    }

    /// Whether rain, snow or a storm is forecast.
    pub fn is_wet(&self, city: &str, date: Date) -> bool {
        self.forecasts
            .iter()
            .any(|day| day.date == date && day.city == city && day.code >= 61)
    }

    /// Units of `to` for one of `from`.
    pub fn rate(&self, from: Currency, to: Currency) -> Option<f64> {
        let to_dollar = |currency: Currency| match currency {
            Currency::USD => Some(1.0),
            _ => self.rates.get(currency.code()).copied(),
        };
        if from == to {
            Some(1.0)
        } else {
            Some(to_dollar(to)? / to_dollar(from)?)
        }
    }

    pub fn convert(&self, amount: Money, to: Currency) -> Option<Money> {
        let scale = to.scale() as f64 / amount.currency.scale() as f64;
        let minor = amount.minor as f64 * self.rate(amount.currency, to)? * scale;
        Some(Money::new(minor.round() as i64, to))
    }
}

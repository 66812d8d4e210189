//! The tools for outside data. Each checks what it is sent, and is cached.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use itinerary::{City, Forecast, Guide, Kind, Link, Minutes, Place};
use jiff::{SignedDuration, Timestamp, ToSpan, civil::Date, tz::TimeZone};
use outbound::Rate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use service::{
    Settings,
    tools::{Backend, Caller, Registry, Risk, Tool, ToolError, ToolResult},
};

use super::{
    cache::Cache,
    sources::{Query, Sources},
};
use crate::guide::{self, Row};

pub const FORECAST_DAYS: i64 = 16;
const TIME: Duration = Duration::from_secs(3);
const FLIGHT_TIME: Duration = Duration::from_secs(5);
/// What a feed may be out of date by.
const LISTING_AGE: SignedDuration = SignedDuration::from_hours(7 * 24);
const FLIGHT_AGE: SignedDuration = SignedDuration::from_mins(30);
/// Under Open-Meteo's 10,000 calls a day.
pub const PUBLIC_RATE: Rate = Rate {
    every: Duration::from_secs(9),
    burst: 60,
};
pub const FEED_RATE: Rate = Rate {
    every: Duration::from_millis(100),
    burst: 50,
};

pub struct Outside {
    /// With its revision.
    guide: Arc<ArcSwap<(i64, Guide)>>,
    weather: (Sources, Cache<Vec<Forecast>>),
    rates: (Sources, Cache<Rates>),
    feeds: Sources,
    places: Cache<Vec<Arc<Place>>>,
    links: Cache<Vec<Link>>,
    flights: Cache<Flight>,
}

#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
#[error("no source knows")]
pub struct Unknown;

impl Backend for Outside {
    type Refusal = Unknown;
}

type Found<T> = ToolResult<T, Outside>;

pub fn registry() -> Registry<Outside> {
    let listings = Registry::default()
        .with::<Sights>()
        .with::<Restaurants>()
        .with::<Hotels>();
    listings
        .with::<TravelTimes>()
        .with::<Weather>()
        .with::<ExchangeRates>()
        .with::<FlightStatus>()
}

impl Outside {
    /// `rates` limit the calls to each public service, and to each feed.
    pub fn new(
        settings: &Settings,
        guide: Arc<ArcSwap<(i64, Guide)>>,
        rates: Option<(Rate, Rate)>,
    ) -> anyhow::Result<Self> {
        let settings: super::TravelSettings = settings.section()?;
        let (public, feed) = rates.unzip();
        Ok(Self {
            guide,
            weather: (
                Sources::new("travel_weather", &settings.travel_weather, public)?,
                Cache::new(15),
            ),
            rates: (
                Sources::new("travel_rates", &settings.travel_rates, public)?,
                Cache::new(5),
            ),
            feeds: Sources::new("travel_feeds", &settings.travel_feeds, feed)?,
            places: Cache::new(24 * 60),
            links: Cache::new(24 * 60),
            flights: Cache::new(2),
        })
    }

    fn city(&self, id: &str) -> Found<City> {
        known(self.guide.load().1.city(id).cloned())
    }
}

fn known<T>(answer: Option<T>) -> Found<T> {
    answer.ok_or(ToolError::Refused(Unknown))
}

fn query(path: &[&str], parameters: &[(&'static str, &str)], time: Duration) -> Query {
    let parameters = parameters
        .iter()
        .map(|(name, value)| (*name, (*value).to_owned()));
    Query {
        path: path.iter().map(|part| (*part).to_owned()).collect(),
        parameters: parameters.collect(),
        time,
    }
}

fn days_before(now: Timestamp, days: i64) -> Date {
    TimeZone::UTC
        .to_datetime(now)
        .date()
        .saturating_sub(days.days())
}

macro_rules! reads {
    ($name:expr, $about:expr, $time:expr) => {
        type Backend = Outside;
        const NAME: &'static str = $name;
        const ABOUT: &'static str = $about;
        const RISK: Risk = Risk::Read;
        const CALLERS: &'static [&'static str] = &["live"];
        const TIMEOUT: Duration = $time;
    };
}

pub struct Weather;

#[derive(Deserialize)]
struct OpenMeteo {
    daily: Daily,
}

#[derive(Deserialize)]
struct Daily {
    time: Vec<Date>,
    weather_code: Vec<Option<u8>>,
    temperature_2m_min: Vec<Option<f32>>,
    temperature_2m_max: Vec<Option<f32>>,
}

impl Tool for Weather {
    reads!(
        "weather",
        "A city's forecast for 16 days, from Open-Meteo",
        TIME
    );
    type Input = String;
    type Output = Vec<Forecast>;

    async fn run(outside: &Outside, caller: &Caller<'_>, id: String) -> Found<Vec<Forecast>> {
        let (City { at, id: city, .. }, oldest) = (outside.city(&id)?, days_before(caller.now, 1));
        let parameters = [
            ("latitude", &*at.0.to_string()),
            ("longitude", &at.1.to_string()),
            (
                "daily",
                "weather_code,temperature_2m_min,temperature_2m_max",
            ),
            ("forecast_days", &FORECAST_DAYS.to_string()),
            ("timezone", "auto"),
        ];
        let accept = move |OpenMeteo { daily }| {
            let lengths = [
                daily.weather_code.len(),
                daily.temperature_2m_min.len(),
                daily.temperature_2m_max.len(),
            ];
            if lengths != [daily.time.len(); 3]
                || daily.time.first().is_none_or(|first| *first < oldest)
            {
                return Err("the forecast is ragged or stale".into());
            }
            let degrees = |degrees: Option<f32>| {
                Some(degrees.filter(|degrees| degrees.abs() < 70.0)?.round() as i8)
            };
            let day = |(index, &date): (usize, &Date)| {
                let (low, high) = (
                    degrees(daily.temperature_2m_min[index])?,
                    degrees(daily.temperature_2m_max[index])?,
                );
                Some(Forecast {
                    city: city.clone(),
                    date,
                    code: daily.weather_code[index]?,
                    low,
                    high,
                })
            };
            let days: Vec<_> = daily
                .time
                .iter()
                .enumerate()
                .take(FORECAST_DAYS as usize)
                .filter_map(day)
                .collect();
            if days.is_empty() {
                Err("the forecast is empty".into())
            } else {
                Ok(days)
            }
        };
        let (sources, cache) = &outside.weather;
        known(
            cache
                .get(
                    id,
                    caller.now,
                    sources.clone().first(
                        query(&["v1", "forecast"], &parameters, TIME),
                        None,
                        accept,
                    ),
                )
                .await,
        )
    }
}

pub struct ExchangeRates;

/// Units of each currency to the US dollar.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Rates {
    #[schemars(with = "String")]
    pub date: Date,
    pub per_dollar: BTreeMap<String, f64>,
}

#[derive(Deserialize)]
struct Quote {
    date: Date,
    base: String,
    quote: String,
    rate: f64,
}

impl Tool for ExchangeRates {
    reads!(
        "rates",
        "The latest daily exchange rates, from Frankfurter",
        TIME
    );
    type Input = ();
    type Output = Rates;

    async fn run(outside: &Outside, caller: &Caller<'_>, (): ()) -> Found<Rates> {
        let oldest = days_before(caller.now, 7);
        let accept = move |mut quotes: Vec<Quote>| {
            quotes.retain(|quote| {
                quote.base == "USD"
                    && quote.rate > 0.0
                    && quote.date >= oldest
                    && quote.quote.len() == 3
            });
            let date = quotes
                .iter()
                .map(|quote| quote.date)
                .max()
                .ok_or("no rate is recent")?;
            Ok(Rates {
                date,
                per_dollar: quotes
                    .into_iter()
                    .map(|quote| (quote.quote, quote.rate))
                    .collect(),
            })
        };
        let (sources, cache) = &outside.rates;
        let fetch = sources.clone().first(
            query(&["v2", "rates"], &[("base", "USD")], TIME),
            None,
            accept,
        );
        known(cache.get(String::new(), caller.now, fetch).await)
    }
}

/// What every document of a feed has.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feed<T> {
    updated_at: Timestamp,
    #[serde(flatten)]
    content: T,
}

impl<T> Feed<T> {
    fn fresh(self, now: Timestamp, age: SignedDuration) -> Result<T, String> {
        if now.duration_since(self.updated_at) > age {
            Err("it is stale".into())
        } else {
            Ok(self.content)
        }
    }
}

/// Rows with the columns of an imported table.
#[derive(Deserialize)]
struct Items {
    items: Vec<BTreeMap<String, Value>>,
}

impl Items {
    fn rows(&self) -> impl Iterator<Item = Row> {
        fn cell(value: &Value) -> String {
            match value {
                Value::String(text) => text.clone(),
                Value::Array(values) => values.iter().map(cell).collect::<Vec<_>>().join("|"),
                Value::Null => String::new(),
                other => other.to_string(),
            }
        }
        self.items.iter().map(|item| {
            Row::new(
                item.iter()
                    .map(|(column, value)| (column.as_str(), cell(value))),
            )
        })
    }
}

pub struct Listing<const KIND: usize>;
pub type Sights = Listing<0>;
pub type Restaurants = Listing<1>;
pub type Hotels = Listing<2>;

impl<const KIND: usize> Tool for Listing<KIND> {
    reads!(
        ["sights", "restaurants", "hotels"][KIND],
        "What the operator's feed adds to or changes in a city's places of this kind",
        TIME
    );
    type Input = String;
    type Output = Vec<Arc<Place>>;

    async fn run(outside: &Outside, caller: &Caller<'_>, id: String) -> Found<Vec<Arc<Place>>> {
        let (city, now, held) = (outside.city(&id)?, caller.now, outside.guide.load_full());
        let (kind, key) = (
            [Kind::Sight, Kind::Restaurant, Kind::Hotel][KIND],
            format!("{} {KIND} {id}", held.0),
        );
        let accept = move |feed: Feed<Items>| {
            let listed: Vec<_> = held.1.places_in(&city.id, kind).cloned().collect();
            feed.fresh(now, LISTING_AGE)?
                .rows()
                .map(|row| guide::place(&row, &city, kind, &listed).map(Arc::new))
                .collect()
        };
        let fetch = outside.feeds.clone().first(
            query(&[Self::NAME, &format!("{id}.json")], &[], TIME),
            Some(Vec::new()),
            accept,
        );
        known(outside.places.get(key, now, fetch).await)
    }
}

pub struct TravelTimes;

impl Tool for TravelTimes {
    reads!(
        "travel_times",
        "Times and fares between cities, from the operator's feed",
        TIME
    );
    type Input = ();
    type Output = Vec<Link>;

    async fn run(outside: &Outside, caller: &Caller<'_>, (): ()) -> Found<Vec<Link>> {
        let (now, held) = (caller.now, outside.guide.load_full());
        let key = held.0.to_string();
        let accept = move |feed: Feed<Items>| {
            feed.fresh(now, LISTING_AGE)?
                .rows()
                .map(|row| guide::link(&row, &held.1))
                .collect()
        };
        let fetch = outside.feeds.clone().first(
            query(&["links.json"], &[], TIME),
            Some(Vec::new()),
            accept,
        );
        known(outside.links.get(key, now, fetch).await)
    }
}

pub struct FlightStatus;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Flight {
    pub status: Status,
    #[serde(default)]
    pub delay_minutes: Minutes,
    pub gate: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Scheduled,
    Delayed,
    Boarding,
    Departed,
    Landed,
    Cancelled,
}

impl Tool for FlightStatus {
    reads!(
        "flight",
        "A flight's status, delay and gate, from the operator's feed",
        FLIGHT_TIME
    );
    type Input = String;
    type Output = Flight;

    async fn run(outside: &Outside, caller: &Caller<'_>, number: String) -> Found<Flight> {
        let number: String = number
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .take(8)
            .collect();
        let (number, now) = (number.to_uppercase(), caller.now);
        let accept = move |feed: Feed<Flight>| {
            let flight = feed.fresh(now, FLIGHT_AGE)?;
            if flight.gate.as_ref().is_some_and(|gate| gate.len() > 16) {
                Err("its gate is no gate".into())
            } else {
                Ok(flight)
            }
        };
        let fetch = outside.feeds.clone().first(
            query(&["flights", &format!("{number}.json")], &[], FLIGHT_TIME),
            None,
            accept,
        );
        known(outside.flights.get(number, now, fetch).await)
    }
}

//! Places, travel times and flights from the operator's own feeds.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use itinerary::{Kind, Link, Minutes, Place};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use service::tools::{Caller, Risk, Tool};

use super::{Found, Outside, TIME, known, reads};
use crate::{
    guide::{self, Row},
    live::sources::Query,
};

const FLIGHT_TIME: Duration = Duration::from_secs(5);
/// What a feed may be out of date by.
const LISTING_AGE: SignedDuration = SignedDuration::from_hours(7 * 24);
const FLIGHT_AGE: SignedDuration = SignedDuration::from_mins(30);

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
            Query::new(&[Self::NAME, &format!("{id}.json")], &[], TIME),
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
            Query::new(&["links.json"], &[], TIME),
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
            Query::new(&["flights", &format!("{number}.json")], &[], FLIGHT_TIME),
            None,
            accept,
        );
        known(outside.flights.get(number, now, fetch).await)
    }
}

//! The weather from Open-Meteo, and exchange rates from Frankfurter.

use std::{collections::BTreeMap, time::Duration};

use itinerary::{City, Forecast};
use jiff::{Timestamp, ToSpan, civil::Date, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::tools::{Caller, Risk, Tool};

use super::{Found, Outside, TIME, known, reads};
use crate::live::sources::Query;

pub const FORECAST_DAYS: i64 = 16;

fn days_before(now: Timestamp, days: i64) -> Date {
    TimeZone::UTC
        .to_datetime(now)
        .date()
        .saturating_sub(days.days())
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

impl Daily {
    /// The days that are whole.
    fn forecasts(&self, city: &str, oldest: Date) -> Result<Vec<Forecast>, String> {
        let (lows, highs) = (&self.temperature_2m_min, &self.temperature_2m_max);
        let is_ragged = [self.weather_code.len(), lows.len(), highs.len()] != [self.time.len(); 3];
        if is_ragged || self.time.first().is_none_or(|first| *first < oldest) {
            return Err("the forecast is ragged or stale".into());
        }
        let degrees = |degrees: Option<f32>| {
            Some(degrees.filter(|degrees| degrees.abs() < 70.0)?.round() as i8)
        };
        let day = |index: usize| {
            Some(Forecast {
                city: city.into(),
                date: self.time[index],
                code: self.weather_code[index]?,
                low: degrees(lows[index])?,
                high: degrees(highs[index])?,
            })
        };
        let days: Vec<_> = (0..self.time.len().min(FORECAST_DAYS as usize))
            .filter_map(day)
            .collect();
        Some(days)
            .filter(|days| !days.is_empty())
            .ok_or_else(|| "the forecast is empty".into())
    }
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
        let accept = move |OpenMeteo { daily }| daily.forecasts(&city, oldest);
        let (sources, cache) = &outside.weather;
        let query = Query::new(&["v1", "forecast"], &parameters, TIME);
        let fetch = sources.clone().first(query, None, accept);
        known(cache.get(id, caller.now, fetch).await)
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
            Query::new(&["v2", "rates"], &[("base", "USD")], TIME),
            None,
            accept,
        );
        known(cache.get(String::new(), caller.now, fetch).await)
    }
}

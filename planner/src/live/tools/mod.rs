//! The tools for outside data. Each checks what it is sent, and is cached.

mod feeds;
mod public;

use std::{sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use itinerary::{City, Forecast, Guide, Link, Place};
use outbound::Rate;
use serde::{Deserialize, Serialize};
use service::{
    Settings,
    tools::{Backend, Registry, ToolError, ToolResult},
};

use self::public::Rates;
pub use self::{
    feeds::{Flight, FlightStatus, Hotels, Restaurants, Sights, TravelTimes},
    public::{ExchangeRates, FORECAST_DAYS, Weather},
};
use super::{cache::Cache, sources::Sources};

const TIME: Duration = Duration::from_secs(3);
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
use reads;

//! The live information agent, the only door to outside data. It gathers a dossier for the others, and answers questions.

mod answers;
mod cache;
mod current;
mod settings;
mod sources;
#[cfg(test)]
mod tests;
mod tools;

use std::{cmp::Reverse, sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use futures::future::join_all;
use itinerary::{Guide, Kind, Place};
use jiff::ToSpan;
use protocol::bus::Outcome;
use service::{
    Agent, Context, Outcomes, Task,
    tools::{Gate, Tool},
};
use text::Texts;
use tokio::time::{sleep, timeout};

use self::tools::{
    ExchangeRates, FEED_RATE, FORECAST_DAYS, FlightStatus, Hotels, Outside, PUBLIC_RATE,
    Restaurants, Sights, TravelTimes, Weather,
};
pub use self::{
    settings::TravelSettings,
    tools::{Flight, registry},
};
use crate::{
    Answer, guide,
    heard::Heard,
    report::{Dossier, Order, Report, Reports},
    today,
    voice::Voice,
};

/// A plan waits this long for a source, and then goes by the guide.
const PLANNING_WAIT: Duration = Duration::from_millis(600);
const KEEP_ALIVE: Duration = Duration::from_secs(1);
const MAX_CITIES: usize = 8;
/// A dossier travels with each call, so it holds only this many sights, and half as many other places.
const MAX_SIGHTS: usize = 120;

struct Live {
    gate: Gate<Outside>,
    guide: Arc<ArcSwap<(i64, Guide)>>,
    texts: Texts,
}

pub async fn run(context: Context) -> anyhow::Result<()> {
    let guide = guide::follow(&context.database, |revision, guide| (revision, guide)).await?;
    let outside = Outside::new(
        &context.settings,
        guide.clone(),
        Some((PUBLIC_RATE, FEED_RATE)),
    )?;
    let agent = Live {
        gate: Gate::new(&context, outside),
        guide,
        texts: crate::texts(&context)?,
    };
    service::serve(&context, agent).await
}

impl Agent for Live {
    async fn act(&self, task: &Task) -> Answer {
        let heard = Heard::of(task)?;
        match task.action.as_str() {
            "gather" => Outcome::done("").pass(&self.gather(task, &heard, &Order::of(task)?).await),
            "cover" => self.coverage(task, &heard),
            _ => Ok(self.answer(task, &heard, &Order::of(task)?).await?.tidied()),
        }
    }
}

impl Live {
    fn voice<'a>(&'a self, task: &'a Task) -> Voice<'a> {
        Voice::new(&self.texts, task)
    }

    async fn briefly<T: Tool<Backend = Outside>>(
        &self,
        task: &Task,
        input: T::Input,
    ) -> Option<T::Output> {
        timeout(PLANNING_WAIT, self.gate.call::<T>(task, input))
            .await
            .ok()?
            .ok()
    }

    /// For the whole of the tool's time, which is more than an agent gets without a sign of life.
    async fn patiently<T: Tool<Backend = Outside>>(
        &self,
        task: &Task,
        input: T::Input,
    ) -> Option<T::Output> {
        let mut call = std::pin::pin!(self.gate.call::<T>(task, input));
        loop {
            tokio::select! {
                answer = &mut call => return answer.ok(),
                () = sleep(KEEP_ALIVE) => task.stream("").await,
            }
        }
    }

    async fn gather(&self, task: &Task, heard: &Heard, order: &Order) -> Dossier {
        let is_soon = order
            .brief()
            .is_some_and(|brief| brief.start < today(task).saturating_add(FORECAST_DAYS.days()));
        let cities = order.cities.iter().take(MAX_CITIES).filter(|_| is_soon);
        let forecasts = join_all(cities.map(|city| self.briefly::<Weather>(task, city.clone())));
        let flight = async {
            self.patiently::<FlightStatus>(
                task,
                heard.flight.clone().filter(|_| heard.detail == "delay")?,
            )
            .await
        };
        let (mut guide, forecasts, rates, flight) = tokio::join!(
            self.guide_to(task, heard, order),
            forecasts,
            self.briefly::<ExchangeRates>(task, ()),
            flight
        );
        guide.forecasts = forecasts.into_iter().flatten().flatten().collect();
        let rates_of = rates.as_ref().map(|rates| rates.date);
        guide
            .rates
            .extend(rates.into_iter().flat_map(|rates| rates.per_dollar));
        Dossier {
            guide,
            rates_of,
            flight,
        }
    }

    /// The guide to the order's cities, as the feeds amend it.
    async fn guide_to(&self, task: &Task, heard: &Heard, order: &Order) -> Guide {
        let held = self.guide.load_full();
        let (all, wanted) = (&held.1, &order.cities[..order.cities.len().min(MAX_CITIES)]);
        let cities: Vec<_> = all
            .cities
            .iter()
            .filter(|city| wanted.contains(&city.id))
            .cloned()
            .collect();
        let amendments = cities.iter().map(|city| async {
            let id = || city.id.clone();
            let found = tokio::join!(
                self.briefly::<Sights>(task, id()),
                self.briefly::<Restaurants>(task, id()),
                self.briefly::<Hotels>(task, id())
            );
            [found.0, found.1, found.2]
                .into_iter()
                .flatten()
                .flatten()
                .collect::<Vec<_>>()
        });
        let (amendments, links) =
            tokio::join!(join_all(amendments), self.briefly::<TravelTimes>(task, ()));
        let is_named = |place: &Place| {
            let mut mentions = heard.all().flat_map(|heard| heard.places.iter().flatten());
            mentions.any(|id| *id == place.id)
                || order
                    .brief()
                    .is_some_and(|brief| brief.must.contains(&place.id))
                || order
                    .plan()
                    .is_ok_and(|plan| plan.day_of(&place.id).is_some())
        };
        let mut places = Vec::new();
        for (city, amended) in cities.iter().zip(amendments) {
            for (kind, share) in [
                (Kind::Sight, MAX_SIGHTS),
                (Kind::Restaurant, MAX_SIGHTS / 4),
                (Kind::Hotel, MAX_SIGHTS / 4),
            ] {
                let unamended = all
                    .places_in(&city.id, kind)
                    .filter(|place| amended.iter().all(|new| new.id != place.id));
                let mut found: Vec<_> = unamended
                    .chain(amended.iter().filter(|place| place.kind == kind))
                    .cloned()
                    .collect();
                found.sort_by_cached_key(|place| {
                    Reverse((is_named(place), (place.rating * 100.0) as u32))
                });
                places.extend(found.into_iter().take(share / cities.len()));
            }
        }
        let links = links.into_iter().flatten().chain(all.links.iter().cloned());
        let links = links
            .filter(|link| link.cities.iter().all(|city| wanted.contains(city)))
            .collect();
        Guide {
            sample: all.sample,
            cities,
            places,
            links,
            rates: all.rates.clone(),
            forecasts: Vec::new(),
        }
    }
}

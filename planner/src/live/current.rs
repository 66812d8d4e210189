//! Questions about the weather, rates and flights, which only an outside source can answer.

use itinerary::Guide;
use jiff::{ToSpan, civil::Date};
use money::{Currency, Money};
use protocol::bus::Outcome;
use serde_json::json;
use service::{Outcomes, Task};

use super::{ExchangeRates, FORECAST_DAYS, FlightStatus, Live, Weather};
use crate::{Answer, heard::Heard, report::Order, today};

const USUAL_FORECAST_DAYS: i64 = 5;

impl Live {
    pub(super) async fn flight(&self, task: &Task, heard: &Heard) -> Answer {
        let found = match &heard.flight {
            Some(number) => self.patiently::<FlightStatus>(task, number.clone()).await,
            None => None,
        };
        let values = json!({ "number": heard.flight, "flight": found });
        self.voice(task)
            .say("info.flight", values)
            .map(Outcome::done)
    }

    pub(super) async fn weather(
        &self,
        task: &Task,
        heard: &Heard,
        order: &Order,
        guide: &Guide,
    ) -> Answer {
        let (voice, today, cities) = (self.voice(task), today(task), heard.all_cities());
        let days: Vec<_> = order
            .plan()
            .iter()
            .flat_map(|plan| {
                heard
                    .days_of(plan)
                    .into_iter()
                    .filter_map(|day| plan.days.get(day))
            })
            .collect();
        let dates = |city: &str| -> Vec<(String, Date)> {
            let count = if heard.date.is_some() {
                1
            } else {
                USUAL_FORECAST_DAYS as usize
            };
            heard
                .date
                .unwrap_or(today)
                .series(1.day())
                .take(count)
                .map(|date| (city.into(), date))
                .collect()
        };
        let wanted: Vec<(String, Date)> = match (cities.first(), order.plan()) {
            (None, _) if !days.is_empty() => days
                .iter()
                .map(|day| (day.city().into(), day.date))
                .collect(),
            (Some(city), _) if !days.is_empty() => {
                days.iter().map(|day| (city.clone(), day.date)).collect()
            }
            (None, Ok(plan)) if heard.date.is_none() => plan
                .days
                .iter()
                .map(|day| (day.city().into(), day.date))
                .collect(),
            (None, _) => dates(&order.cities[0]),
            (Some(_), _) => cities.iter().take(3).flat_map(|city| dates(city)).collect(),
        };
        let horizon = today..today.saturating_add(FORECAST_DAYS.days());
        let (mut rows, mut unknown) = (Vec::new(), false);
        for (city, date) in wanted.iter().filter(|(_, date)| horizon.contains(date)) {
            let forecasts = if unknown {
                None
            } else {
                self.patiently::<Weather>(task, city.clone()).await
            };
            match forecasts
                .iter()
                .flatten()
                .find(|forecast| forecast.date == *date)
            {
                Some(day) => {
                    let city = guide.city(city).map(|city| voice.name(&city.name));
                    rows.push(json!({ "city": city, "date": voice.date(*date)?, "code": day.code, "low": day.low, "high": day.high }));
                }
                None => unknown = true,
            }
        }
        let beyond = wanted
            .iter()
            .find(|(_, date)| !horizon.contains(date))
            .map(|(_, date)| voice.date(*date))
            .transpose()?;
        Ok(Outcome::done(voice.say(
            "info.weather",
            json!({ "days": rows, "unknown": unknown, "beyond": beyond }),
        )?))
    }

    pub(super) async fn rate(&self, task: &Task, heard: &Heard, order: &Order) -> Answer {
        let (voice, live) = (
            self.voice(task),
            self.patiently::<ExchangeRates>(task, ()).await,
        );
        let held = self.guide.load();
        let mut guide = Guide {
            rates: held.1.rates.clone(),
            ..Guide::default()
        };
        guide
            .rates
            .extend(live.iter().flat_map(|rates| rates.per_dollar.clone()));
        let local = order
            .cities
            .iter()
            .filter_map(|city| held.1.city(city))
            .map(|city| city.currency());
        let home = order
            .brief()
            .map(|brief| brief.currency)
            .into_iter()
            .chain([crate::usual_currency(task.language())]);
        let given = heard
            .amount
            .and_then(|amount| amount.currency)
            .into_iter()
            .chain(heard.currencies.iter().copied());
        let mut currencies = given
            .chain(home)
            .chain(local)
            .chain([Currency::USD, Currency::CNY]);
        let from = currencies.next().unwrap_or(Currency::USD);
        let to = currencies
            .find(|currency| *currency != from)
            .unwrap_or(from);
        let amount = heard
            .amount
            .map_or(Money::new(100 * from.scale(), from), |amount| {
                amount.money(from, 1, 1)
            });
        let converted = guide
            .convert(amount, to)
            .map(|converted| voice.money(converted));
        let values = json!({ "amount": voice.money(amount), "converted": converted, "date": live.map(|rates| rates.date) });
        Ok(Outcome::done(voice.say("info.rate", values)?))
    }
}

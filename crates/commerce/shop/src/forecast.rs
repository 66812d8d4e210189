//! The dates between which an order should arrive.

use async_trait::async_trait;
use jiff::{Span, Timestamp, civil::Date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Order, Parcel, ParcelState, ShopResult,
    estimate::{Estimator, Route},
    policy::Policy,
};

/// A parcel that has arrived.
#[derive(Clone, Debug, Deserialize)]
pub struct Trip {
    pub ordered_at: Timestamp,
    pub shipped_at: Timestamp,
    pub delivered_at: Timestamp,
    pub region: String,
    pub city: String,
}

#[async_trait]
pub trait Deliveries {
    /// The recent history to learn from.
    async fn past_trips(&self, now: Timestamp) -> ShopResult<Vec<Trip>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Arrival {
    #[schemars(with = "String")]
    pub earliest: Date,
    #[schemars(with = "String")]
    pub latest: Date,
}

/// The default knows no history, and quotes the policy's usual days.
#[derive(Debug, Default)]
pub struct Forecast {
    from_ordering: Option<Estimator>,
    from_shipping: Option<Estimator>,
}

fn days_between(from: Date, to: Date) -> u16 {
    u16::try_from((to - from).get_days()).unwrap_or_default()
}

impl Forecast {
    pub fn learn(policy: &Policy, trips: &[Trip]) -> Self {
        let learn = |start: fn(&Trip) -> Timestamp| {
            let origin = &policy.delivery.origin;
            let lengths = trips.iter().map(|trip| {
                let started = policy.date(start(trip));
                let route = Route {
                    started,
                    origin,
                    region: &trip.region,
                    city: &trip.city,
                };
                (route, days_between(started, policy.date(trip.delivered_at)))
            });
            Estimator::learn(&lengths.collect::<Vec<_>>())
        };
        Self {
            from_ordering: learn(|trip| trip.ordered_at),
            from_shipping: learn(|trip| trip.shipped_at),
        }
    }

    /// For one of the order's parcels, or for what is not shipped yet. There is none for a parcel
    /// that is no longer on its way, or is later than the shop's parcels ever are.
    pub fn arrival(
        &self,
        policy: &Policy,
        order: &Order,
        parcel: Option<&Parcel>,
        now: Timestamp,
    ) -> Option<Arrival> {
        let today = policy.date(now);
        let (estimator, start, soonest) = match parcel {
            None => (&self.from_ordering, order.placed_at, today.tomorrow().ok()?),
            Some(parcel) => match parcel.state {
                ParcelState::OutForDelivery if policy.date(parcel.last_seen()) == today => {
                    return Some(Arrival {
                        earliest: today,
                        latest: today,
                    });
                }
                ParcelState::InTransit | ParcelState::OutForDelivery => {
                    (&self.from_shipping, parcel.shipped_at, today)
                }
                _ => return None,
            },
        };
        let (started, address) = (policy.date(start), &order.sale.address);
        let origin = &policy.delivery.origin;
        let route = Route {
            started,
            origin,
            region: &address.region,
            city: &address.city,
        };
        let elapsed = days_between(started, soonest);
        let learnt = estimator
            .as_ref()
            .and_then(|model| model.estimate(&route, elapsed));
        let (from, days) = match learnt {
            Some(days) => (started, [days.earliest, days.latest]),
            None => (policy.date(order.paid_at()), policy.delivery.usual_days),
        };
        let [earliest, latest] = days.map(|days| from.saturating_add(Span::new().days(days)));
        (latest >= soonest).then(|| Arrival {
            earliest: earliest.max(soonest),
            latest,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{days_ago, delivered_order, line};

    #[test]
    fn scans_and_history_move_the_dates() {
        let policy = Policy::load("demo").unwrap();
        let order = delivered_order("o", 0, vec![line("伞", "umbrella", &[])]);
        let days = |forecast: &Forecast, state, ago| {
            let parcel = Parcel {
                state,
                shipped_at: days_ago(0),
                ..order.parcels[0].clone()
            };
            let arrival = forecast.arrival(&policy, &order, Some(&parcel), days_ago(ago))?;
            Some([arrival.earliest.day(), arrival.latest.day()])
        };
        let usual = Forecast::default();
        assert_eq!(days(&usual, ParcelState::InTransit, 0), Some([17, 20]));
        assert_eq!(days(&usual, ParcelState::OutForDelivery, 0), Some([17, 17]));
        assert_eq!(days(&usual, ParcelState::InTransit, -4), None);
        assert_eq!(days(&usual, ParcelState::Lost, 0), None);

        let trip = |ago| Trip {
            ordered_at: days_ago(ago + 10),
            shipped_at: days_ago(ago + 9),
            delivered_at: days_ago(ago),
            region: String::new(),
            city: String::new(),
        };
        let slow = Forecast::learn(&policy, &(1..60).map(trip).collect::<Vec<_>>());
        assert_eq!(days(&slow, ParcelState::InTransit, 0), Some([26, 26]));
    }
}

//! What a carrier reports. Events may come late, twice or in any order, with the same result.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use text::Localized;

use crate::{Order, Parcel, ParcelLine, ParcelState, Refusal, Scan, ShopError, ShopResult};

const MAX_PARCELS: usize = 50;
const MAX_TEXT_CHARS: usize = 200;
const MAX_CLOCK_ERROR: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CarrierEvent {
    pub order_id: String,
    pub carrier: Localized,
    pub tracking_number: String,
    pub state: ParcelState,
    pub at: Timestamp,
    #[serde(default)]
    pub description: Localized,
    /// What the parcel holds. Until an event says, it is all that no other parcel holds.
    #[serde(default)]
    pub lines: Vec<ParcelLine>,
}

impl CarrierEvent {
    pub fn check(&self, now: Timestamp) -> ShopResult<()> {
        let ids = [self.order_id.as_str(), &self.tracking_number];
        if ids.contains(&"") || self.carrier.versions().next().is_none() {
            return Err(ShopError::invalid(
                "an event needs an order, a carrier and a tracking number",
            ));
        }
        let mut texts = ids
            .into_iter()
            .chain(self.carrier.versions())
            .chain(self.description.versions());
        if texts
            .any(|text| text.chars().count() > MAX_TEXT_CHARS || text.contains(char::is_control))
        {
            let cause = format!("each text is one line of at most {MAX_TEXT_CHARS} characters");
            return Err(ShopError::invalid(cause));
        }
        if self.is_in_the_future(now) {
            return Err(ShopError::invalid("the event's time is in the future"));
        }
        Ok(())
    }

    pub fn is_in_the_future(&self, now: Timestamp) -> bool {
        self.at > now + MAX_CLOCK_ERROR
    }

    pub fn apply_to(&self, order: &mut Order) -> ShopResult<()> {
        order.check_can_ship()?;
        for (at, held) in self.lines.iter().enumerate() {
            let line = order.line(held.line).ok_or(Refusal::NoSuchLine)?;
            let twice = self.lines[..at]
                .iter()
                .any(|earlier| earlier.line == held.line);
            if twice || !(1..=line.quantity).contains(&held.quantity) {
                let cause = format!(
                    "line {} is listed once, with 1 to {} units",
                    line.number, line.quantity
                );
                return Err(ShopError::invalid(cause));
            }
        }
        let numbered = |number: &str| {
            let mut parcels = order.parcels.iter();
            parcels.position(|parcel| parcel.tracking_number == number)
        };
        match numbered(&self.tracking_number).or_else(|| numbered("")) {
            Some(at) => self.update(&mut order.parcels[at]),
            None if order.parcels.len() < MAX_PARCELS => {
                let mut parcel = self.first_sight(order);
                self.update(&mut parcel);
                order.parcels.push(parcel);
            }
            None => {
                return Err(ShopError::invalid(format!(
                    "an order has at most {MAX_PARCELS} parcels"
                )));
            }
        }
        Ok(())
    }

    fn first_sight(&self, order: &Order) -> Parcel {
        let unshipped = order.sale.lines.iter().map(|line| ParcelLine {
            line: line.number,
            quantity: line.quantity - order.units(line, |parcel| !parcel.has_failed()),
        });
        Parcel {
            carrier: self.carrier.clone(),
            tracking_number: self.tracking_number.clone(),
            lines: unshipped.filter(|held| held.quantity > 0).collect(),
            state: ParcelState::InTransit,
            shipped_at: self.at,
            delivered_at: None,
            latest_scan: None,
            stale_since: None,
        }
    }

    fn update(&self, parcel: &mut Parcel) {
        parcel.tracking_number.clone_from(&self.tracking_number);
        if parcel.carrier == Localized::default() {
            parcel.carrier.clone_from(&self.carrier);
        }
        if !self.lines.is_empty() {
            parcel.lines.clone_from(&self.lines);
        }
        parcel.shipped_at = parcel.shipped_at.min(self.at);
        // A delivery is final, whatever is scanned after it.
        let rank = |state, at| (state == ParcelState::Delivered, at, state);
        let last_seen = parcel.delivered_at.unwrap_or(parcel.last_seen());
        if rank(self.state, self.at) >= rank(parcel.state, last_seen) {
            parcel.state = self.state;
            parcel.stale_since = None;
            parcel.delivered_at = parcel.has_arrived().then_some(self.at);
            parcel.latest_scan = Some(Scan {
                at: self.at,
                description: self.description.clone(),
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::OrderStatus;
    use crate::fixtures::{days_ago, line, paid_order};

    fn event(number: &str, state: ParcelState, ago: i64) -> CarrierEvent {
        CarrierEvent {
            order_id: "o".into(),
            carrier: Localized::single("Post"),
            tracking_number: number.into(),
            state,
            at: days_ago(ago),
            description: Localized::single(format!("{state:?}")),
            lines: Vec::new(),
        }
    }

    fn after(events: &[CarrierEvent]) -> Order {
        let mut order = paid_order(
            "o",
            9,
            vec![line("伞", "umbrella", &[]), line("帽", "hat", &[])],
        );
        events
            .iter()
            .for_each(|event| event.apply_to(&mut order).unwrap());
        order
    }

    #[test]
    fn an_order_is_delivered_with_its_last_parcel() {
        let lines = vec![ParcelLine {
            line: 1,
            quantity: 1,
        }];
        let first = CarrierEvent {
            lines,
            ..event("a", ParcelState::Delivered, 3)
        };
        assert_eq!(
            after(std::slice::from_ref(&first)).status(),
            OrderStatus::Shipped
        );
        let order = after(&[first, event("b", ParcelState::Delivered, 1)]);
        assert_eq!(
            order.parcels[1].lines,
            [ParcelLine {
                line: 2,
                quantity: 1
            }]
        );
        assert_eq!(order.status(), OrderStatus::Delivered);
    }

    #[test]
    fn impossible_events_are_refused() {
        assert!(
            event("a", ParcelState::Delivered, -1)
                .check(days_ago(0))
                .is_err()
        );
        assert!(
            event("", ParcelState::Delivered, 1)
                .check(days_ago(0))
                .is_err()
        );
        let lines = vec![ParcelLine {
            line: 1,
            quantity: 2,
        }];
        let too_many = CarrierEvent {
            lines,
            ..event("a", ParcelState::InTransit, 1)
        };
        assert!(too_many.apply_to(&mut after(&[])).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(7),
            ..ProptestConfig::default()
        })]

        #[test]
        fn neither_order_nor_repeats_matter(scans in prop::collection::vec((0..4usize, 0..5i64), 1..8)) {
            use ParcelState::{Delivered, InTransit, Lost, OutForDelivery};
            let states = [InTransit, OutForDelivery, Lost, Delivered];
            let events: Vec<_> = scans.iter().map(|(state, ago)| event("a", states[*state], *ago)).collect();
            let jumbled: Vec<_> = events.iter().rev().chain(events.iter().step_by(2)).cloned().collect();
            prop_assert_eq!(after(&events), after(&jumbled));
        }
    }
}

//! Orders and shipments from a merchant's files, and how they join what the shop already knows.
//!
//! A file is a snapshot that may be older than what has happened here, so it never undoes any of that.

use jiff::Timestamp;
use text::Localized;

use crate::{
    CarrierEvent, Line, Order, OrderStatus, Parcel, ParcelLine, ParcelState, SaleState, ShopError,
    ShopResult,
};

#[derive(Clone, Debug, PartialEq)]
pub struct ImportedOrder {
    /// Without its parcels.
    pub order: Order,
    pub shipments: Vec<Shipment>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shipment {
    pub carrier: Localized,
    /// Empty when the file speaks of the order as a whole.
    pub tracking_number: String,
    pub shipped_at: Option<Timestamp>,
    pub state: ParcelState,
    /// When it reached `state`.
    pub at: Option<Timestamp>,
    pub description: Localized,
    /// SKUs or titles, with their units if stated. None stands for all that no other parcel holds.
    pub goods: Vec<(String, Option<u32>)>,
}

#[derive(Clone, Debug)]
pub struct StoredOrder {
    pub order: Order,
    pub origin: Origin,
    /// The minor units that our tickets have had the merchant pay back.
    pub refunded_here: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Imported,
    /// Imported, and since changed, invoiced, given a ticket or parted from an erased customer.
    ChangedHere,
    PlacedHere,
}

impl ImportedOrder {
    pub fn merge(&self, stored: Option<&StoredOrder>) -> ShopResult<Order> {
        let mut order = match stored.map(|stored| (&stored.order, stored.origin)) {
            None => self.order.clone(),
            // An older file must not make a refunded order refundable again.
            Some((own, Origin::Imported))
                if own.status() == OrderStatus::Cancelled && !own.sale.payments.is_empty() =>
            {
                own.clone()
            }
            Some((own, Origin::Imported)) => self.replacing(own),
            Some((own, Origin::PlacedHere)) if own.customer_id != self.order.customer_id => {
                return Err(ShopError::invalid(
                    "the shop has an order with this number for another customer",
                ));
            }
            Some((own, Origin::ChangedHere)) => self.advancing(own)?,
            Some((own, Origin::PlacedHere)) => own.clone(),
        };
        if let Some(stored) = stored {
            self.count_refunds(stored, &mut order);
        }
        if order.can_ship() {
            for shipment in &self.shipments {
                shipment.apply_to(&mut order)?;
            }
        }
        Ok(order)
    }

    /// A file's refunds include those that we had the merchant pay, and an older file takes none back.
    fn count_refunds(&self, stored: &StoredOrder, order: &mut Order) {
        let in_the_file = self.order.sale.refunded_elsewhere().minor;
        let known = stored.order.sale.refunded_elsewhere().minor;
        let mut left = known.max(in_the_file - stored.refunded_here);
        for payment in &mut order.sale.payments {
            payment.refunded_elsewhere = left.min(payment.amount.minor);
            left -= payment.refunded_elsewhere;
        }
    }

    fn replacing(&self, own: &Order) -> Order {
        Order {
            parcels: own.parcels_for(&self.order.sale.lines),
            ..self.order.clone()
        }
    }

    /// Takes only a payment or a cancellation, which undo nothing.
    fn advancing(&self, own: &Order) -> ShopResult<Order> {
        let (mut order, given) = (own.clone(), &self.order.sale);
        let awaits_it = matches!(own.sale.state, SaleState::Unpaid { .. })
            && own.sale.payments.is_empty()
            && own.sale.total == given.total;
        match given.state {
            SaleState::Paid if awaits_it => {
                order.sale.state = SaleState::Paid;
                order.sale.payments.clone_from(&given.payments);
            }
            SaleState::Cancelled { .. } if own.status() != OrderStatus::Cancelled => {
                order.sale.state = given.state.clone();
                order.sale.released = own.sale.received()?.minor;
            }
            _ => {}
        }
        Ok(order)
    }
}

impl Shipment {
    pub fn apply_to(&self, order: &mut Order) -> ShopResult<()> {
        let is_numbered = |parcel: &Parcel| !parcel.tracking_number.is_empty();
        if !self.tracking_number.is_empty() || !order.parcels.iter().any(is_numbered) {
            return self.apply_to_parcel(order, &self.tracking_number);
        }
        // It cannot say which parcel holds what.
        let status = Self {
            goods: Vec::new(),
            ..self.clone()
        };
        let parcels = order.parcels.iter();
        let numbers: Vec<_> = parcels.map(|it| it.tracking_number.clone()).collect();
        numbers
            .iter()
            .try_for_each(|number| status.apply_to_parcel(order, number))
    }

    fn apply_to_parcel(&self, order: &mut Order, number: &str) -> ShopResult<()> {
        let before = order.parcel(number).or(order.parcel("")).cloned();
        let is_reported = before.as_ref().is_some_and(is_reported);
        let known_shipping = before.as_ref().map(|parcel| parcel.shipped_at);
        let shipped_at = later_word(known_shipping, self.shipped_at.filter(|_| !is_reported));
        let shipped_at = shipped_at.unwrap_or(order.placed_at);
        let last_seen = before.as_ref().map_or(shipped_at, Parcel::last_seen);
        let event = CarrierEvent {
            order_id: order.id.clone(),
            carrier: self.carrier.clone(),
            tracking_number: number.into(),
            state: self.state,
            at: self.at.unwrap_or(last_seen.max(shipped_at)),
            description: self.description.clone(),
            lines: self.lines(order)?,
        };
        event.apply_to(order)?;

        let has_news = (self.state != ParcelState::InTransit
            || self.description != Localized::default())
            && (self.at.is_some() || !is_reported);
        let mut parcels = order.parcels.iter_mut();
        if let Some(parcel) = parcels.find(|parcel| parcel.tracking_number == number) {
            parcel.shipped_at = shipped_at;
            if !has_news {
                (
                    parcel.state,
                    parcel.delivered_at,
                    parcel.latest_scan,
                    parcel.stale_since,
                ) = match before {
                    Some(it) => (it.state, it.delivered_at, it.latest_scan, it.stale_since),
                    None => (ParcelState::InTransit, None, None, None),
                };
            } else if self.state == ParcelState::Delivered && !is_reported {
                // A file may correct its own date, in either direction.
                parcel.delivered_at = later_word(parcel.delivered_at, self.at);
            }
        }
        Ok(())
    }

    fn lines(&self, order: &Order) -> ShopResult<Vec<ParcelLine>> {
        let mut held: Vec<ParcelLine> = order.sale.lines.iter().map(ParcelLine::whole).collect();
        held.iter_mut().for_each(|held| held.quantity = 0);
        for (name, units) in &self.goods {
            let is_named = |line: &Line| {
                let mut titles = line.item.title.versions();
                line.item.variant_id == *name
                    || line.item.product_id == *name
                    || titles.any(|it| it == name)
            };
            if !order.sale.lines.iter().any(is_named) {
                return Err(ShopError::invalid(format!("the order has no {name:?}")));
            }
            let mut left = units.unwrap_or(u32::MAX);
            for (line, held) in order.sale.lines.iter().zip(&mut held) {
                if is_named(line) {
                    let taken = left.min(line.quantity - held.quantity);
                    (held.quantity, left) = (held.quantity + taken, left - taken);
                }
            }
            if units.is_some() && left > 0 {
                return Err(ShopError::invalid(format!(
                    "it ships more of {name:?} than was ordered"
                )));
            }
        }
        held.retain(|held| held.quantity > 0);
        Ok(held)
    }
}

/// A file's time replaces the known one, unless it may only be that day's midnight.
fn later_word(known: Option<Timestamp>, given: Option<Timestamp>) -> Option<Timestamp> {
    let is_that_day = |given: &Timestamp| {
        known.is_some_and(|known| (0..86_400).contains(&known.duration_since(*given).as_secs()))
    };
    given.filter(|given| !is_that_day(given)).or(known)
}

/// Whether it has a carrier's own words, which count for more than a file's bare status.
fn is_reported(parcel: &Parcel) -> bool {
    let scan = parcel.latest_scan.as_ref();
    scan.is_some_and(|scan| scan.description != Localized::default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        CancelReason,
        fixtures::{days_ago, line, paid_order},
    };

    fn file(shipment: Option<(&str, ParcelState, Option<i64>)>) -> ImportedOrder {
        let shipment = shipment.map(|(number, state, ago)| Shipment {
            carrier: Localized::default(),
            tracking_number: number.into(),
            shipped_at: None,
            state,
            at: ago.map(days_ago),
            description: Localized::default(),
            goods: Vec::new(),
        });
        ImportedOrder {
            order: paid_order("o", 9, vec![line("伞", "umbrella", &[])]),
            shipments: Vec::from_iter(shipment),
        }
    }

    fn over(order: &Order, origin: Origin, file: &ImportedOrder) -> Order {
        let order = order.clone();
        file.merge(Some(&StoredOrder {
            order,
            origin,
            refunded_here: 0,
        }))
        .unwrap()
    }

    #[test]
    fn later_files_fill_in_a_parcel_and_older_ones_take_nothing_back() {
        let files = [
            file(Some(("", ParcelState::InTransit, None))),
            file(Some(("", ParcelState::Delivered, None))),
            file(Some(("P1", ParcelState::Delivered, Some(2)))),
            file(None),
        ];
        let mut order = files[0].merge(None).unwrap();
        assert_eq!(order.status(), OrderStatus::Shipped);
        for file in &files {
            order = over(&order, Origin::Imported, file);
        }
        assert_eq!(order.parcels.len(), 1);
        assert_eq!(order.parcels[0].tracking_number, "P1");
        assert_eq!(order.parcels[0].delivered_at, Some(days_ago(2)));
        for file in &files {
            assert_eq!(over(&order, Origin::Imported, file), order);
        }
    }

    #[test]
    fn a_cancellation_stands_whichever_side_made_it() {
        let mut cancelled = file(None);
        cancelled.order.sale.state = SaleState::Cancelled {
            reason: CancelReason::Other,
            at: days_ago(1),
        };
        let shipped = file(Some(("P1", ParcelState::InTransit, None)));
        assert_eq!(
            over(&cancelled.order, Origin::ChangedHere, &shipped),
            cancelled.order
        );
        let order = over(&shipped.order, Origin::ChangedHere, &cancelled);
        assert_eq!(order.status(), OrderStatus::Cancelled);
        assert_eq!(order.sale.due().unwrap().minor, 0);

        let on_its_way = shipped.merge(None).unwrap();
        let refunded = over(&on_its_way, Origin::ChangedHere, &cancelled);
        assert_eq!(refunded.status(), OrderStatus::Cancelled);
        assert_eq!(over(&refunded, Origin::Imported, &shipped), refunded);
    }
}

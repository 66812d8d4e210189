//! The checks that change the customer's orders for good.

use tonic::Code;

use super::{Check, Checked, Verdict, expect, needs, refused};
use crate::contract::*;

impl Check<'_> {
    /// The key for a write, if it is declared and may be tried.
    fn key(&self, capability: bool, what: &str) -> Checked<String> {
        declared(capability)?;
        needs(self.writes.then_some(()), "--write")?;
        let run = self.began.as_millisecond();
        Ok(format!("{KEY_PREFIX}check-{run}-{what}"))
    }

    pub(super) async fn placing(&self) -> Checked {
        needs(
            (self.can.checkout() != Checkout::Link).then_some(()),
            "CHECKOUT_ORDER",
        )?;
        let key = self.key(self.can.checkout() == Checkout::Order, "place")?;
        let basket = self.basket().await?;
        let total = self.shop.quote_order(basket.clone()).await?.total;
        let place = |key: &str, total| {
            self.shop.place_order(PlaceOrderRequest {
                key: key.into(),
                basket: Some(basket.clone()),
                total,
            })
        };
        let stale = place(&format!("{key}-stale"), total + 1).await;
        refused(stale, Code::Aborted, "another total")?;
        let (order, again) = (place(&key, total).await?, place(&key, total).await?);
        expect(order.id == again.id, "a repeat placed a second order")?;
        expect(order.total == total, "the order's total is not the quote's")?;
        expect(
            order.customer_id == self.customer_id,
            "it is another customer's",
        )
    }

    pub(super) async fn address(&self) -> Checked {
        let key = self.key(self.can.address_change, "address")?;
        let order = self.order("an unshipped order", is_open).await?;
        let line1 = format!("{} Check Street", self.began.as_second() % 10_000);
        let request = ChangeAddressRequest {
            key,
            order_id: order.id.clone(),
            address: Some(Address {
                line1: line1.clone(),
                ..order.address.unwrap_or_default()
            }),
        };
        self.shop.change_address(request.clone()).await?;
        self.shop.change_address(request).await?;
        let address = self.get(&order.id).await?.address.unwrap_or_default();
        expect(address.line1 == line1, "the old address is read back")
    }

    pub(super) async fn too_late(&self) -> Checked {
        let key = self.key(self.can.cancellation() != Cancellation::None, "late")?;
        let order_id = self.order("a delivered order", is_delivered).await?.id;
        let cancelled = self.shop.cancel_order(CancelOrderRequest { key, order_id });
        refused(cancelled.await, Code::FailedPrecondition, "cancelling it")
    }

    pub(super) async fn returning(&self) -> Checked {
        use ReturnStage::{Cancelled, Open, Received};
        let key = self.key(self.can.returns, "return")?;
        let order = self.order("a delivered order", is_delivered).await?;
        let line = order.parcels[0].lines.first().map_or(1, |held| held.line);
        let withdrawn = format!("{key}-withdrawn");
        let stages = [Open, Cancelled, Cancelled].map(|stage| (&withdrawn, stage));
        let others = [Open, Open, Received, Received].map(|stage| (&key, stage));
        for (key, stage) in stages.into_iter().chain(others) {
            let recorded = self.shop.record_return(RecordReturnRequest {
                key: key.clone(),
                order_id: order.id.clone(),
                lines: vec![LineUnits { line, quantity: 1 }],
                stage: stage.into(),
            });
            recorded.await?;
        }
        let after = self.get(&order.id).await?;
        expect(after.payments == order.payments, "the payments changed")?;
        expect(
            after.lines == order.lines,
            "the lines are no longer as sold",
        )
    }

    pub(super) async fn refunding(&self) -> Checked {
        let key = self.key(self.can.refunds, "refund")?;
        let fits = |order: &Order| is_delivered(order) && held(order) > 1;
        let order = self.order("a paid, delivered order", fits).await?;
        let payment = order.payments.iter().max_by_key(|payment| payment.left());
        let payment = needs(payment, "a payment")?;
        let refund = |key: &str, amount| {
            self.shop.refund(RefundRequest {
                key: key.into(),
                order_id: order.id.clone(),
                payment_id: payment.id.clone(),
                amount,
            })
        };
        refund(&key, 1).await?;
        refund(&key, 1).await?;
        let too_much = refund(&format!("{key}-too-much"), payment.amount * 2).await;
        refused(
            too_much,
            Code::FailedPrecondition,
            "refunding twice the payment",
        )?;
        let after = self.get(&order.id).await?;
        let listed = after.payment(&payment.id).and_then(|it| it.refund(&key));
        expect(listed.is_some(), "the payment lists no refund with the key")?;
        let paid = held(&order) - held(&after);
        expect(paid == 1, format!("a repeated refund of 1 paid {paid}"))
    }

    pub(super) async fn cancelling(&self) -> Checked {
        let key = self.key(self.can.cancellation() != Cancellation::None, "cancel")?;
        let fits = |order: &Order| is_open(order) && held(order) > 0;
        let order = self.order("a paid, unshipped order", fits).await?;
        let order_id = order.id.clone();
        let request = CancelOrderRequest { key, order_id };
        self.shop.cancel_order(request.clone()).await?;
        self.shop.cancel_order(request).await?;
        let after = self.get(&order.id).await?;
        expect(after.is_cancelled(), "the order still stands")?;
        match self.can.cancellation() {
            Cancellation::Refunds => expect(held(&after) == 0, "it was not refunded"),
            _ => expect(
                held(&after) == held(&order),
                "it was refunded with no approval; declare CANCELLATION_REFUNDS",
            ),
        }
    }
}

fn declared(capability: bool) -> Checked {
    let skipped = || Verdict::Skipped("not declared, so it goes to a person".into());
    capability.then_some(()).ok_or_else(skipped)
}

fn held(order: &Order) -> i64 {
    order.payments.iter().map(Payment::left).sum()
}

fn is_open(order: &Order) -> bool {
    order.parcels.is_empty() && !order.is_cancelled()
}

fn is_delivered(order: &Order) -> bool {
    let parcel = order.parcels.first();
    parcel.is_some_and(|parcel| parcel.state() == ParcelState::Delivered)
}

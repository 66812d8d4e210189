//! The contract's conformance tests, for any back end.

use std::collections::HashSet;

use jiff::Timestamp;
use shop::{Currency, RECENT_ORDERS};
use tonic::{Code, Status};

use crate::{
    Answer, Backend,
    bridge::{KEY_PREFIX, reading},
    contract::*,
};

const MAX_PAGES: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed(String),
    Skipped(String),
}

impl From<Status> for Verdict {
    fn from(status: Status) -> Self {
        Self::Failed(format!("{:?}: {}", status.code(), status.message()))
    }
}

/// A check ends early with any verdict but a pass.
type Checked<T = ()> = Result<T, Verdict>;

fn expect(holds: bool, otherwise: impl Into<String>) -> Checked {
    let failed = || Verdict::Failed(otherwise.into());
    holds.then_some(()).ok_or_else(failed)
}

fn needs<T>(thing: Option<T>, what: &str) -> Checked<T> {
    thing.ok_or_else(|| Verdict::Skipped(format!("needs {what}")))
}

fn declared(capability: bool) -> Checked {
    let skipped = || Verdict::Skipped("not declared, so it goes to a person".into());
    capability.then_some(()).ok_or_else(skipped)
}

fn refused<T>(answer: Answer<T>, code: Code, what: &str) -> Checked {
    let got = answer.map_or_else(|status| status.code(), |_| Code::Ok);
    expect(got == code, format!("{what} gave {got:?}, not {code:?}"))
}

/// Tells `report` each verdict as it comes. With `writes`, the customer's orders are changed for good.
pub async fn run(
    shop: &dyn Backend,
    customer_id: &str,
    writes: bool,
    mut report: impl FnMut(&str, Verdict),
) {
    let mut report =
        |name, checked: Checked| report(name, checked.err().unwrap_or(Verdict::Passed));
    let name = "the shop answers, and names its currency";
    let check = match Check::begin(shop, customer_id, writes).await {
        Ok(check) => check,
        Err(verdict) => return report(name, Err(verdict)),
    };
    report(name, Ok(()));
    report(
        "the catalogue's pages are well formed",
        check.catalogue().await,
    );
    report(
        "a customer's orders are well formed, and newest first",
        check.listing().await,
    );
    report("an order is found by its number", check.getting().await);
    report(
        "unknown customers and orders are no errors",
        check.unknowns().await,
    );
    report("a checkout link is a web address", check.link().await);
    report(
        "an order is placed once, at the agreed total",
        check.placing().await,
    );
    report("an address changes", check.address().await);
    report(
        "a shipped order cannot be cancelled",
        check.too_late().await,
    );
    report(
        "a return is opened and received, and moves no money",
        check.returning().await,
    );
    report(
        "a refund is paid once, and never beyond its payment",
        check.refunding().await,
    );
    report(
        "a cancellation treats money as declared",
        check.cancelling().await,
    );
}

struct Check<'a> {
    shop: &'a dyn Backend,
    customer_id: &'a str,
    writes: bool,
    can: Capabilities,
    currency: Currency,
    began: Timestamp,
}

impl<'a> Check<'a> {
    async fn begin(shop: &'a dyn Backend, customer_id: &'a str, writes: bool) -> Checked<Self> {
        let can = shop.get_capabilities(GetCapabilitiesRequest {}).await?;
        let currency = can.currency.parse::<Currency>();
        Ok(Self {
            shop,
            customer_id,
            writes,
            currency: currency.map_err(|error| Verdict::Failed(error.to_string()))?,
            can,
            began: Timestamp::now(),
        })
    }

    /// The key for a write, if it is declared and may be tried.
    fn key(&self, capability: bool, what: &str) -> Checked<String> {
        declared(capability)?;
        needs(self.writes.then_some(()), "--write")?;
        let run = self.began.as_millisecond();
        Ok(format!("{KEY_PREFIX}check-{run}-{what}"))
    }

    async fn list(&self, customer_id: &str, limit: u32) -> Checked<Vec<Order>> {
        let customer_id = customer_id.into();
        let request = ListOrdersRequest { customer_id, limit };
        Ok(self.shop.list_orders(request).await?.orders)
    }

    async fn orders(&self) -> Checked<Vec<Order>> {
        self.list(self.customer_id, RECENT_ORDERS as u32).await
    }

    async fn order(&self, what: &str, fits: impl Fn(&Order) -> bool) -> Checked<Order> {
        let found = self.orders().await?.into_iter().find(fits);
        needs(found, &format!("the customer to have {what}"))
    }

    async fn get(&self, id: &str) -> Answer<Order> {
        self.shop.get_order(GetOrderRequest { id: id.into() }).await
    }

    async fn catalogue(&self) -> Checked {
        needs(
            self.can.catalogue.then_some(()),
            "`catalogue`; import a file instead",
        )?;
        let (mut page_token, mut variants) = (String::new(), HashSet::new());
        for _ in 0..MAX_PAGES {
            let page = self.shop.list_products(ListProductsRequest { page_token });
            let page = page.await?;
            for given in page.products {
                let id = given.id.clone();
                let product = reading::product(given, self.currency)
                    .map_err(|fault| Verdict::Failed(format!("product {id}: {fault}")))?;
                for variant in product.variants {
                    let again = format!("variant {} is listed twice", variant.id);
                    expect(variants.insert(variant.id), again)?;
                }
            }
            page_token = page.next_page_token;
            if page_token.is_empty() {
                break;
            }
        }
        expect(!variants.is_empty(), "it lists no product")
    }

    async fn listing(&self) -> Checked {
        let orders = self.orders().await?;
        let none = "the customer has no orders; name one who has, by the shop's own id";
        expect(!orders.is_empty(), none)?;
        let mut newer = Timestamp::MAX;
        for given in orders {
            let id = given.id.clone();
            let order = reading::order(given, &[])
                .map_err(|fault| Verdict::Failed(format!("order {id}: {fault}")))?;
            let theirs = order.customer_id == self.customer_id;
            expect(theirs, format!("order {id} is another customer's"))?;
            expect(
                order.placed_at <= newer,
                format!("order {id} is out of place"),
            )?;
            newer = order.placed_at;
        }
        let limited = self.list(self.customer_id, 1).await?;
        expect(limited.len() == 1, "a limit of 1 is not kept")
    }

    async fn getting(&self) -> Checked {
        let listed = self.order("an order", |_| true).await?;
        let differs = format!("order {} differs from its listing", listed.id);
        expect(self.get(&listed.id).await? == listed, differs)
    }

    async fn unknowns(&self) -> Checked {
        for customer_id in ["no-such-customer", ""] {
            let orders = self.list(customer_id, 1).await?;
            expect(
                orders.is_empty(),
                format!("customer {customer_id:?} has orders"),
            )?;
        }
        for id in ["987654321987", "no such order?"] {
            refused(self.get(id).await, Code::NotFound, &format!("order {id:?}"))?;
        }
        Ok(())
    }

    /// One more of something that the customer has bought, to the same address.
    async fn basket(&self) -> Checked<Basket> {
        let order = self.order("an order", |it| !it.lines.is_empty()).await?;
        Ok(Basket {
            customer_id: self.customer_id.into(),
            lines: vec![BasketLine {
                variant_id: order.lines[0].variant_id.clone(),
                quantity: 1,
            }],
            address: order.address,
        })
    }

    async fn link(&self) -> Checked {
        needs(
            (self.can.checkout() == Checkout::Link).then_some(()),
            "CHECKOUT_LINK",
        )?;
        let url = self.shop.get_checkout_link(self.basket().await?).await?.url;
        expect(url.starts_with("http"), format!("it is {url:?}"))
    }

    async fn placing(&self) -> Checked {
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

    async fn address(&self) -> Checked {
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

    async fn too_late(&self) -> Checked {
        let key = self.key(self.can.cancellation() != Cancellation::None, "late")?;
        let order_id = self.order("a delivered order", is_delivered).await?.id;
        let cancelled = self.shop.cancel_order(CancelOrderRequest { key, order_id });
        refused(cancelled.await, Code::FailedPrecondition, "cancelling it")
    }

    async fn returning(&self) -> Checked {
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

    async fn refunding(&self) -> Checked {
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

    async fn cancelling(&self) -> Checked {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::example::Example;

    async fn faults(capabilities: Capabilities) -> Vec<Verdict> {
        let shop = Example::new(capabilities).unwrap();
        let (customer, _) = shop.add_customer(Timestamp::now()).unwrap();
        let mut verdicts = Vec::new();
        run(&*shop, &customer, true, |_, verdict| verdicts.push(verdict)).await;
        verdicts.retain(|verdict| matches!(verdict, Verdict::Failed(_)));
        verdicts
    }

    #[tokio::test]
    async fn a_false_declaration_fails() {
        assert_eq!(faults(Example::everything()).await, []);
        let claims_to_refund = Capabilities {
            cancellation: Cancellation::Refunds.into(),
            ..Example::everything()
        };
        let expected = Verdict::Failed("it was not refunded".into());
        assert_eq!(faults(claims_to_refund).await, [expected]);
    }
}

//! The contract's conformance tests, for any back end.

mod reads;
mod writes;

use std::pin::Pin;

use jiff::Timestamp;
use shop::{Currency, RECENT_ORDERS};
use tonic::{Code, Status};

use crate::{Answer, Backend, contract::*};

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

type Checking<'a> = Pin<Box<dyn Future<Output = Checked> + Send + 'a>>;

fn expect(holds: bool, otherwise: impl Into<String>) -> Checked {
    let failed = || Verdict::Failed(otherwise.into());
    holds.then_some(()).ok_or_else(failed)
}

fn needs<T>(thing: Option<T>, what: &str) -> Checked<T> {
    thing.ok_or_else(|| Verdict::Skipped(format!("needs {what}")))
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
    #[rustfmt::skip]
    let checks: [(&str, Checking); 11] = [
        ("the catalogue's pages are well formed", Box::pin(check.catalogue())),
        ("a customer's orders are well formed, and newest first", Box::pin(check.listing())),
        ("an order is found by its number", Box::pin(check.getting())),
        ("unknown customers and orders are no errors", Box::pin(check.unknowns())),
        ("a checkout link is a web address", Box::pin(check.link())),
        ("an order is placed once, at the agreed total", Box::pin(check.placing())),
        ("an address changes", Box::pin(check.address())),
        ("a shipped order cannot be cancelled", Box::pin(check.too_late())),
        ("a return is opened and received, and moves no money", Box::pin(check.returning())),
        ("a refund is paid once, and never beyond its payment", Box::pin(check.refunding())),
        ("a cancellation treats money as declared", Box::pin(check.cancelling())),
    ];
    for (name, checking) in checks {
        report(name, checking.await);
    }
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

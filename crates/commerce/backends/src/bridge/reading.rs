//! From the contract's messages to the shop's own types. Nothing from outside is taken on trust.

use jiff::Timestamp;
use shop::{
    Attribute, CancelReason, Currency, Item, Line, Money, MoneyError, Order, Parcel, ParcelLine,
    ParcelState, Payment, PaymentKind, Product, Sale, SaleState, Scan, Tax, Variant,
};
use text::Localized;

use crate::contract::{self, OrderState};

const MAX_LINES: usize = 250;
/// Keeps every sum over an order far from overflowing.
const MAX_AMOUNT: i64 = 1 << 44;
const MAX_QUANTITY: u32 = 10_000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("it has no {0}")]
    Missing(&'static str),
    #[error("{0} is not a time such as 2026-05-01T08:00:00Z")]
    Time(&'static str),
    #[error("{0} is negative or far too large")]
    Range(&'static str),
    #[error("a parcel holds line {0}, which the order lacks; lines count from 1")]
    NoSuchLine(u32),
    #[error(transparent)]
    Money(#[from] MoneyError),
}

/// PostgreSQL stores no NUL.
fn plain(text: String) -> String {
    text.replace('\0', "")
}

fn text(text: Option<contract::Text>) -> Localized {
    let contract::Text { zh, en } = text.unwrap_or_default();
    Localized::new(plain(zh), plain(en))
}

/// To the microsecond, as it is stored.
fn time(text: &str, field: &'static str) -> Result<Timestamp, Fault> {
    let time = text.parse::<Timestamp>();
    let time = time.and_then(|time| Timestamp::from_microsecond(time.as_microsecond()));
    time.map_err(|_| Fault::Time(field))
}

fn time_or(text: &str, field: &'static str, otherwise: Timestamp) -> Result<Timestamp, Fault> {
    match text {
        "" => Ok(otherwise),
        given => time(given, field),
    }
}

pub fn amount(minor: i64, currency: Currency, field: &'static str) -> Result<Money, Fault> {
    let sane = (0..=MAX_AMOUNT).contains(&minor);
    sane.then_some(Money::new(minor, currency))
        .ok_or(Fault::Range(field))
}

fn attributes(given: Vec<contract::Attribute>) -> Vec<Attribute> {
    let attribute = |given: contract::Attribute| Attribute {
        name: text(given.name),
        value: text(given.value),
    };
    given.into_iter().map(attribute).collect()
}

pub fn product(given: contract::Product, currency: Currency) -> Result<Product, Fault> {
    let variant = |given: contract::Variant| {
        Ok(Variant {
            id: required(given.id, "id for a variant")?,
            options: attributes(given.options),
            price: amount(given.price, currency, "price")?.minor,
            stock: given.stock,
        })
    };
    let variants = given.variants.into_iter().map(variant);
    let product = Product {
        id: required(given.id, "id")?,
        title: text(given.title),
        brand: text(given.brand),
        category: text(given.category),
        keywords: given.keywords.into_iter().map(plain).collect(),
        tags: given.tags.into_iter().map(plain).collect(),
        description: text(given.description),
        attributes: attributes(given.specifications),
        variants: variants.collect::<Result<_, Fault>>()?,
        ..Product::default()
    };
    if product.title.versions().next().is_none() {
        Err(Fault::Missing("title"))
    } else if product.variants.is_empty() {
        Err(Fault::Missing("variant with a price"))
    } else {
        Ok(product)
    }
}

fn required(text: String, field: &'static str) -> Result<String, Fault> {
    let text = Some(plain(text)).filter(|text| !text.is_empty());
    text.ok_or(Fault::Missing(field))
}

/// `products` lend the lines their categories and tags, by which orders are named and judged.
pub fn order(given: contract::Order, products: &[Product]) -> Result<Order, Fault> {
    let currency: Currency = given.currency.parse()?;
    let placed_at = time(&given.placed_at, "placed_at")?;
    let state = match given.state() {
        OrderState::Unspecified => return Err(Fault::Missing("state")),
        OrderState::Unpaid => SaleState::Unpaid {
            due_by: SaleState::NO_DEADLINE,
        },
        OrderState::Paid => SaleState::Paid,
        OrderState::Cancelled => SaleState::Cancelled {
            reason: CancelReason::Other,
            at: time_or(&given.cancelled_at, "cancelled_at", placed_at)?,
        },
    };
    match given.lines.len() {
        0 => return Err(Fault::Missing("lines")),
        1..=MAX_LINES => {}
        _ => return Err(Fault::Range("the number of lines")),
    }
    let lines = given.lines.into_iter().zip(1..);
    let lines = lines.map(|(given, number)| line(given, number, currency, products));
    let lines = lines.collect::<Result<Vec<_>, _>>()?;
    let parcels = given.parcels.into_iter().map(|given| parcel(given, &lines));
    let parcels = parcels.collect::<Result<_, _>>()?;
    let payments = given.payments.into_iter();
    let payments = payments.map(|given| payment(given, currency, placed_at));
    let shipping_fee = amount(given.shipping_fee, currency, "shipping_fee")?;
    let is_added = lines.iter().any(|line| line.tax.added);
    let address = given.address.unwrap_or_default().into();
    let id = required(given.id, "id")?;
    Ok(Order {
        // Each guest's order gets an owner of its own, so that no two share tickets or an email.
        customer_id: required(given.customer_id, "").unwrap_or_else(|_| format!("order:{id}")),
        id,
        placed_at,
        sale: Sale {
            state,
            shipping_fee,
            shipping_tax: tax(shipping_fee, given.shipping_tax, is_added)?,
            total: amount(given.total, currency, "total")?,
            payments: payments.collect::<Result<_, _>>()?,
            ..Sale::paid(currency, lines, address)?
        },
        parcels,
    })
}

fn line(
    given: contract::Line,
    number: u32,
    currency: Currency,
    products: &[Product],
) -> Result<Line, Fault> {
    if given.quantity > MAX_QUANTITY {
        return Err(Fault::Range("quantity"));
    }
    let item = match Product::find_variant(products, &given.variant_id) {
        Some((product, variant)) => Item::new(product, variant),
        None => Item {
            product_id: plain(given.product_id),
            variant_id: plain(given.variant_id),
            title: text(given.title),
            ..Item::default()
        },
    };
    let paid = amount(given.paid, currency, "paid")?;
    Ok(Line {
        number,
        item,
        quantity: given.quantity,
        unit_price: amount(given.unit_price, currency, "unit_price")?,
        paid,
        tax: tax(paid, given.tax, !given.tax_included)?,
    })
}

fn tax(paid: Money, minor: i64, added: bool) -> Result<Tax, Fault> {
    let is_within = (0..=paid.minor).contains(&minor);
    is_within
        .then(|| Tax::within(paid, minor, added))
        .ok_or(Fault::Range("tax"))
}

/// Tickets account for our own refunds. Anyone else's are noted on the payment, so that they are not made again.
fn payment(
    given: contract::Payment,
    currency: Currency,
    placed_at: Timestamp,
) -> Result<Payment, Fault> {
    for refund in &given.refunds {
        amount(refund.amount, currency, "a refund's amount")?;
    }

    Ok(Payment {
        kind: match given.kind.as_str() {
            "wechat_pay" => PaymentKind::WechatPay,
            "alipay" => PaymentKind::Alipay,
            "card" => PaymentKind::Card,
            "paypal" => PaymentKind::Paypal,
            _ => PaymentKind::Other,
        },
        method_id: None,
        amount: amount(given.amount, currency, "a payment's amount")?,
        refunded_elsewhere: given.amount - given.net_of_others(),
        at: time_or(&given.paid_at, "paid_at", placed_at)?,
        id: required(given.id, "id for a payment")?,
    })
}

fn parcel(given: contract::Parcel, lines: &[Line]) -> Result<Parcel, Fault> {
    use contract::ParcelState as Given;
    let state = match given.state() {
        Given::InTransit => ParcelState::InTransit,
        Given::OutForDelivery => ParcelState::OutForDelivery,
        Given::AttemptFailed => ParcelState::AttemptFailed,
        Given::AwaitingPickup => ParcelState::AwaitingPickup,
        Given::Returning => ParcelState::Returning,
        Given::Lost => ParcelState::Lost,
        Given::Delivered => ParcelState::Delivered,
    };
    let held = given.lines.iter().map(|held| {
        let line = held.among(lines).ok_or(Fault::NoSuchLine(held.line))?;
        Ok(ParcelLine {
            line: line.number,
            quantity: held.quantity.min(line.quantity),
        })
    });
    let scan = given.scan.map(|scan| {
        Ok::<_, Fault>(Scan {
            at: time(&given.scanned_at, "scanned_at")?,
            description: text(Some(scan)),
        })
    });
    let delivered_at =
        (state == ParcelState::Delivered).then(|| time(&given.delivered_at, "delivered_at"));
    Ok(Parcel {
        carrier: text(given.carrier),
        tracking_number: plain(given.tracking_number),
        lines: held.collect::<Result<_, Fault>>()?,
        state,
        shipped_at: time(&given.shipped_at, "shipped_at")?,
        delivered_at: delivered_at.transpose()?,
        latest_scan: scan.transpose()?,
        stale_since: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{contract::PaymentRefund, example};

    fn delivered() -> (Order, Vec<Product>) {
        let products = store::demo::products().unwrap();
        let now = "2026-05-01T08:00:00Z".parse().unwrap();
        let orders = store::demo::orders(&products, "ann", || "FW1".into(), now).unwrap();
        let found = orders.into_iter().find(|(name, _)| name == "delivered");
        (found.unwrap().1, products)
    }

    #[test]
    fn an_order_survives_the_contract() {
        let (sent, products) = delivered();
        assert_eq!(order(example::publish(sent.clone()), &products), Ok(sent));
    }

    #[test]
    fn only_refunds_made_elsewhere_lower_a_payment() {
        let mut given = example::publish(delivered().0);
        let paid = given.payments[0].amount;
        let refund = |key: &str, amount| PaymentRefund {
            key: key.into(),
            amount,
            pending: false,
        };
        given.payments[0].refunds = vec![refund("floorwalker-AS1", 100), refund("goodwill", 30)];
        let read = order(given, &[]).unwrap();
        assert_eq!(read.sale.payments[0].net(), paid - 30);
    }

    #[test]
    fn a_broken_order_is_refused_with_its_cause() {
        let broken = |spoil: fn(&mut contract::Order)| {
            let mut given = example::publish(delivered().0);
            spoil(&mut given);
            order(given, &[]).unwrap_err()
        };
        assert_eq!(broken(|it| it.state = 0), Fault::Missing("state"));
        assert_eq!(broken(|it| it.lines[0].tax = 1 << 20), Fault::Range("tax"));
        assert_eq!(broken(|it| it.lines[0].paid = -1), Fault::Range("paid"));
        assert_eq!(
            broken(|it| it.parcels[0].lines[0].line = 0),
            Fault::NoSuchLine(0)
        );
        assert_eq!(
            broken(|it| it.parcels[0].delivered_at.clear()),
            Fault::Time("delivered_at")
        );
    }
}

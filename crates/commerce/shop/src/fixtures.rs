//! Orders for unit tests, here and in the crates that build on this one.

use jiff::{SignedDuration, Timestamp};
use text::Localized;

use crate::{
    Currency, Item, Line, Money, Order, Parcel, ParcelLine, ParcelState, Payment, PaymentKind,
};

pub fn yuan(amount: i64) -> Money {
    Money::new(amount * 100, Currency::CNY)
}

/// Counted back from noon on a Wednesday in Shanghai.
pub fn days_ago(days: i64) -> Timestamp {
    "2026-06-17T04:00Z".parse::<Timestamp>().unwrap() - SignedDuration::from_hours(24 * days)
}

pub fn line(zh: &str, en: &str, keywords: &[&str]) -> Line {
    let item = Item {
        product_id: en.into(),
        variant_id: format!("{en}/1"),
        title: Localized::new(zh, en),
        keywords: keywords.iter().map(|word| (*word).into()).collect(),
        ..Item::default()
    };
    Line {
        number: 1,
        item,
        quantity: 1,
        unit_price: yuan(100),
        paid: yuan(100),
        tax: crate::Tax::default(),
    }
}

pub fn paid_order(id: &str, age_days: i64, mut lines: Vec<Line>) -> Order {
    lines
        .iter_mut()
        .zip(1..)
        .for_each(|(line, number)| line.number = number);
    let total = Money::new(
        lines.iter().map(|line| line.paid.minor).sum::<i64>() + 800,
        Currency::CNY,
    );
    let at = days_ago(age_days);
    let payment = Payment {
        id: "p1".into(),
        kind: PaymentKind::Alipay,
        method_id: None,
        amount: total,
        refunded_elsewhere: 0,
        at,
    };
    let sale = serde_json::from_value(serde_json::json!({
        "state": "paid", "lines": lines, "shipping_fee": yuan(8), "total": total,
        "address": {}, "payments": [payment],
    }))
    .unwrap();
    Order {
        id: id.into(),
        customer_id: "c".into(),
        placed_at: at,
        sale,
        parcels: Vec::new(),
    }
}

/// Bought two days before it arrived.
pub fn delivered_order(id: &str, delivered_days_ago: i64, lines: Vec<Line>) -> Order {
    let mut order = paid_order(id, delivered_days_ago + 2, lines);
    let contents = order.sale.lines.iter();
    order.parcels.push(Parcel {
        carrier: Localized::single("Post"),
        tracking_number: format!("T{id}"),
        lines: contents
            .map(|l| ParcelLine {
                line: l.number,
                quantity: l.quantity,
            })
            .collect(),
        state: ParcelState::Delivered,
        shipped_at: days_ago(delivered_days_ago + 1),
        delivered_at: Some(days_ago(delivered_days_ago)),
        latest_scan: None,
        stale_since: None,
    });
    order
}

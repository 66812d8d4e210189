//! What the merchant is told of a change that was made here, and so is not in their own system yet.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use text::Language;

use crate::{
    Address, CancelReason, Line, Order, OrderChange, Payment, SaleState, too_late::Earlier,
};

pub struct Notice<'a> {
    /// The webhook's `type`.
    pub kind: &'static str,
    pub customer_id: &'a str,
    pub order_id: Option<&'a str>,
    /// The shopper asked for it, and should hear when it has arrived.
    pub requested: bool,
    /// Units by variant. Those put back are negative.
    pub stock_taken: BTreeMap<&'a str, i64>,
    pub body: Value,
    pub earlier: Option<Earlier>,
}

/// How far a shopper's changes have come on their way to the merchant's warehouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(
    feature = "sqlx",
    derive(sqlx::Type),
    sqlx(type_name = "text", rename_all = "snake_case")
)]
pub enum Progress {
    /// The webhook has yet to take it.
    Sending,
    /// It is a task in the workbench.
    WithStaff,
    Received,
    /// The order shipped as it was before.
    TooLate,
}

impl<'a> Notice<'a> {
    pub fn placed(order: &'a Order) -> Self {
        Self::of_order("order.placed", &[], order)
    }

    pub fn paid(order: &'a Order) -> Self {
        Self::of_order("order.paid", &order.sale.lines, order)
    }

    pub fn changed(
        change: &OrderChange,
        before: &'a Order,
        after: &'a Order,
        now: Timestamp,
    ) -> Self {
        let (kind, requested) = match change {
            OrderChange::Cancel {
                reason: CancelReason::NotPaidInTime,
            } => ("order.lapsed", false),
            OrderChange::Cancel { .. } => ("order.cancelled", true),
            OrderChange::Address { .. } => ("order.address_changed", true),
            OrderChange::Note { .. } => ("order.note_changed", true),
            OrderChange::Items { .. } => ("order.items_changed", true),
            OrderChange::Payment { .. } => ("order.payment_changed", true),
        };
        Self {
            requested,
            earlier: Some(Earlier {
                sale: before.sale.clone(),
                until: now,
            }),
            ..Self::of_order(kind, &before.sale.lines, after)
        }
    }

    pub fn saved_address(customer_id: &'a str, address: &Address) -> Self {
        Self {
            kind: "customer.address_changed",
            customer_id,
            order_id: None,
            requested: true,
            stock_taken: BTreeMap::new(),
            body: json!({"address": address}),
            earlier: None,
        }
    }

    fn of_order(kind: &'static str, lines_before: &'a [Line], order: &'a Order) -> Self {
        let lines_now = order.sale.lines.iter().filter(|_| order.is_open());
        let back = lines_before.iter().map(|line| (line, -1));
        let mut stock_taken = BTreeMap::new();
        for (line, sign) in back.chain(lines_now.map(|line| (line, 1))) {
            *stock_taken.entry(&*line.item.variant_id).or_default() +=
                sign * i64::from(line.quantity);
        }
        stock_taken.retain(|_, units| *units != 0);
        Self {
            kind,
            customer_id: &order.customer_id,
            order_id: Some(&order.id),
            requested: false,
            stock_taken,
            body: json!({"order": describe(order)}),
            earlier: None,
        }
    }
}

/// The whole order, so that the latest notice is enough for a receiver that has missed one.
fn describe(order: &Order) -> Value {
    let sale = &order.sale;
    let line = |line: &Line| {
        json!({
            "line": line.number,
            "productId": line.item.product_id,
            "sku": line.item.variant_id,
            "name": {"en": line.item.name(Language::En), "zh": line.item.name(Language::Zh)},
            "quantity": line.quantity,
            "paidMinorUnits": line.paid.minor,
            "taxMinorUnits": line.tax.minor,
        })
    };
    let payment =
        |it: &Payment| json!({"paymentId": it.id, "kind": it.kind, "minorUnits": it.amount.minor});
    let cancel_reason = match sale.state {
        SaleState::Cancelled { reason, .. } => Some(reason),
        _ => None,
    };
    json!({
        "id": order.id,
        "status": order.status(),
        "cancelReason": cancel_reason,
        "placedAt": format!("{:.0}", order.placed_at),
        "address": sale.address,
        "note": sale.note,
        "lines": Vec::from_iter(sale.lines.iter().map(line)),
        "currency": sale.total.currency,
        "shippingMinorUnits": sale.shipping_fee.minor,
        "taxMinorUnits": sale.tax().minor,
        "totalMinorUnits": sale.total.minor,
        "payments": Vec::from_iter(sale.payments.iter().map(payment)),
    })
}

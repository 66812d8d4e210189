//! What the merchant's payment page asks, and what it reports.

use axum::{
    Json,
    body::Bytes,
    extract::{Path, State},
    http::HeaderMap,
};
use jiff::Timestamp;
use protocol::ApiError;
use serde::{Deserialize, Serialize};
use shop::{Currency, Money, Order, OrderStatus, Payment, PaymentKind};

use super::{checked_token, no_such_link};
use crate::{Front, errors::api_error};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Report {
    order_id: String,
    /// The provider's id for the transaction.
    payment_id: String,
    kind: PaymentKind,
    method_id: Option<String>,
    minor_units: u32,
    currency: Currency,
}

/// What is still to pay for an order, and how the shopper has chosen to pay it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Due {
    order_id: String,
    status: OrderStatus,
    minor_units: i64,
    currency: Currency,
    kind: Option<PaymentKind>,
    method_id: Option<String>,
}

impl Due {
    fn of(order: Order) -> Result<Json<Self>, ApiError> {
        let Money { minor, currency } = amount_due(&order)?;
        let status = order.status();
        let (kind, method_id) = order
            .sale
            .pay_with
            .map(|way| (way.kind, way.method_id))
            .unzip();
        let method_id = method_id.flatten();
        Ok(Json(Self {
            order_id: order.id,
            status,
            minor_units: minor,
            currency,
            kind,
            method_id,
        }))
    }
}

pub fn amount_due(order: &Order) -> Result<Money, ApiError> {
    let due = order.sale.due().map_err(|error| api_error(error.into()))?;
    Ok(if order.status() == OrderStatus::Unpaid {
        due
    } else {
        Money::zero(due.currency)
    })
}

pub async fn linked_order(front: &Front, token: &str) -> Result<Order, ApiError> {
    let order = front
        .records
        .order_of_payment_token(checked_token(token)?)
        .await;
    order.map_err(api_error)?.ok_or_else(no_such_link)
}

pub async fn due(
    State(front): State<Front>,
    Path(token): Path<String>,
) -> Result<Json<Due>, ApiError> {
    Due::of(linked_order(&front, &token).await?)
}

pub async fn record(
    State(front): State<Front>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Json<Due>, ApiError> {
    let secret = &front.settings.payment_secret;
    let report: Report = crate::webhook::verified(secret, "payment_secret", &headers, &body)?;
    let now = Timestamp::now();
    let payment = Payment {
        refunded_elsewhere: 0,
        id: report.payment_id,
        kind: report.kind,
        method_id: report.method_id,
        amount: Money::new(report.minor_units.into(), report.currency),
        at: now,
    };
    Due::of(
        front
            .store
            .shop
            .record_payment(&report.order_id, &payment, now)
            .await
            .map_err(api_error)?,
    )
}

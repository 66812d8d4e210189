//! Routes that exist only in the demo: new customers, and a page that stands in for paying.

use std::{collections::BTreeMap, sync::Arc, time::Instant};

use access::RateLimit;
use axum::{
    Extension, Form, Json,
    extract::{Path, State},
    response::{Redirect, Response},
};
use jiff::Timestamp;
use protocol::{ApiError, ErrorCode};
use serde::{Deserialize, Serialize};
use shop::{Payment, PaymentKind};
use tools::wording::code;

use super::{
    pages::{Page, Reader},
    payments::{amount_due, linked_order},
};
use crate::{Front, errors::api_error};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NewCustomer {
    token: String,
    customer_id: String,
    expires_at: String,
    orders: BTreeMap<String, String>,
}

pub async fn create_customer(
    State(front): State<Front>,
    Extension(rate): Extension<Arc<RateLimit>>,
) -> Result<Json<NewCustomer>, ApiError> {
    // One limit for all callers, since nothing tells them apart.
    if !rate.admit("", Instant::now()) {
        let limit = rate.per_minute;
        return Err(ErrorCode::RateLimited
            .with(format_args!("the limit is {limit} demo customers a minute")));
    }
    let customer_id = format!("demo-{:016x}", rand::random::<u64>());
    let orders = store::demo::create_customer(&front.records, &customer_id, Timestamp::now()).await;
    let orders = orders.map_err(api_error)?;
    let token = front.runtime.access.issue_token(&customer_id)?;
    Ok(Json(NewCustomer {
        token: token.token,
        customer_id,
        expires_at: token.expires_at,
        orders,
    }))
}

pub async fn payment_page(
    State(front): State<Front>,
    reader: Reader,
    Path(token): Path<String>,
) -> Result<Response, ApiError> {
    let order = linked_order(&front, &token).await?;
    let due = amount_due(&order)?;
    let mut kinds = front
        .store
        .shop
        .payment_options(&order.id)
        .await
        .map_err(api_error)?
        .kinds;
    kinds.retain(|kind| {
        due.is_positive()
            && order
                .sale
                .pay_with
                .as_ref()
                .is_none_or(|way| way.kind == *kind)
    });
    let status = reader.word(&format!("status.{}", order.status().code()))?;
    let button = |kind: &PaymentKind| {
        Ok((
            code(kind),
            reader.word(&format!("payment_kind.{}", code(kind)))?,
        ))
    };
    reader.show(Page {
        name: "pay",
        rows: vec![
            ("order", order.id.clone()),
            ("status", status),
            ("due", due.format(reader.language)),
        ],
        buttons: kinds.iter().map(button).collect::<Result<_, ApiError>>()?,
    })
}

#[derive(Deserialize)]
pub struct Choice {
    kind: PaymentKind,
}

pub async fn pay(
    State(front): State<Front>,
    Path(token): Path<String>,
    Form(Choice { kind }): Form<Choice>,
) -> Result<Redirect, ApiError> {
    let order = linked_order(&front, &token).await?;
    let (amount, now) = (amount_due(&order)?, Timestamp::now());
    if amount.is_positive() {
        // Two clicks at once name the same payment.
        let id = format!("demo-{}-{}", order.id, order.sale.payments.len() + 1);
        let payment = Payment {
            refunded_elsewhere: 0,
            id,
            kind,
            method_id: None,
            amount,
            at: now,
        };
        front
            .store
            .shop
            .record_payment(&order.id, &payment, now)
            .await
            .map_err(api_error)?;
    }
    Ok(Redirect::to(&token))
}

//! Finding out how the shopper now wants to pay.

use protocol::bus::Command;
use serde_json::json;
use shop::{Order, OrderChange, PayWith};
use tools::trade::{HowToPay, ViewCustomer};

use crate::{
    details::{self},
    errand::{Errand, Step},
    orders,
};

/// A way to pay, as JSON, from a tap.
const PAY_WITH: &str = "pay_with";

pub async fn change(errand: &Errand<'_>, order: &Order) -> Step<OrderChange> {
    errand.only_built_in()?;
    let tapped = errand
        .slot(PAY_WITH)
        .and_then(|json| serde_json::from_str(json).ok());
    if let Some(pay_with) = tapped.or(saved_method(errand).await?) {
        return Ok(OrderChange::Payment { pay_with });
    }
    let kinds = errand.call::<HowToPay>(order.id.clone()).await?.kinds;
    let named = details::payment_kind(&errand.words());
    if let Some(kind) = named.filter(|kind| kinds.contains(kind)) {
        return Ok(OrderChange::Payment {
            pay_with: PayWith {
                kind,
                method_id: None,
            },
        });
    }
    let saved = errand
        .call::<ViewCustomer>(())
        .await?
        .payment_methods
        .into_iter();
    let saved = saved.map(|method| {
        (
            PayWith {
                kind: method.kind,
                method_id: Some(method.id),
            },
            method.label,
        )
    });
    let linked = kinds.into_iter().map(|kind| {
        (
            PayWith {
                kind,
                method_id: None,
            },
            String::new(),
        )
    });
    let mut offers = Vec::new();
    for (way, label) in saved
        .chain(linked)
        .filter(|(way, _)| Some(way) != order.sale.pays_with().as_ref())
    {
        let label = format!("{} {label}", orders::payment_kind(errand, way.kind)?);
        offers.push(Command::fill(PAY_WITH, json!(way).to_string()).offered_as(label.trim()));
    }
    errand.ask_first(
        "change.ask_payment",
        json!({"refused": named.is_some() || details::names_another_way_to_pay(&errand.text)}),
        PAY_WITH,
        offers,
    )
}

/// The one saved method of the kind that the shopper names.
pub async fn saved_method(errand: &Errand<'_>) -> Step<Option<PayWith>> {
    let Some(kind) = details::payment_kind(&errand.words()) else {
        return Ok(None);
    };
    let mut methods = errand.call::<ViewCustomer>(()).await?.payment_methods;
    methods.retain(|method| method.kind == kind);
    Ok(methods
        .pop()
        .filter(|_| methods.is_empty())
        .map(|method| PayWith {
            kind,
            method_id: Some(method.id),
        }))
}

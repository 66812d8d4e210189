//! Proposing a change with what it costs or refunds, and carrying it out.

use std::slice::from_ref;

use protocol::bus::{Command, Outcome};
use serde_json::{Value, json};
use service::{Outcomes, tools::operation::Operation};
use shop::{CancelReason, Changed, ItemChange, Order, OrderChange, SaleState};
use tools::{
    order_change::IsChangeFinal,
    trade::{ChangeOrder, ChangeRequest, ChangeTerms, QuoteChange, ViewCustomer},
};

use crate::{
    errand::{Errand, Step},
    orders, paying, payment, warehouse,
};

pub async fn propose(errand: &Errand<'_>, order: &Order, change: OrderChange) -> Step {
    let request = ChangeRequest {
        order_id: order.id.clone(),
        change,
    };
    let changed = errand.call::<QuoteChange>(request.clone()).await?;
    let mut values = describe(errand, &changed)?;
    if let OrderChange::Items {
        changes,
        settle_with,
    } = &request.change
    {
        let pair = |line: &ItemChange| {
            let [before, after] = [order, &changed.order].map(|order| order.line(line.line));
            Ok(json!({
                "before": errand.goods(before.map(from_ref).unwrap_or_default())?,
                "after": errand.lines(after.map(from_ref).unwrap_or_default()),
            }))
        };
        values["changes"] = changes.iter().map(pair).collect::<Step<_>>()?;
        values["is_final"] = errand.call::<IsChangeFinal>(()).await?.into();
        if let Some(id) = settle_with {
            let methods = errand.call::<ViewCustomer>(()).await?.payment_methods;
            let method = methods.iter().find(|method| method.id == *id);
            values["settle_with"] = method
                .map(|it| paying::name(errand, it))
                .transpose()?
                .into();
        }
    } else if let OrderChange::Cancel { reason } = request.change {
        values["by_mistake"] = (reason == CancelReason::OrderedByMistake).into();
    }
    values["lost_coupon"] = (changed.order.sale.coupons != order.sale.coupons).into();
    let text = errand.tell(&format!("propose.{}", kind(&request.change)), values)?;
    // Its buttons must not speak of cancelling the order.
    let removes = errand.flow == "order.cancel" && kind(&request.change) == "items";
    let terms = ChangeTerms {
        request,
        settlement: changed.settlement,
    };
    Ok(Outcome {
        act: if removes { "order.remove_item" } else { "" }.into(),
        ..errand.propose::<ChangeOrder>(terms, text).await?
    })
}

pub async fn apply(errand: &Errand<'_>, operation: Operation) -> Step {
    let changed = errand.apply::<ChangeOrder>().await?;
    let terms: ChangeTerms =
        serde_json::from_value(operation.terms).map_err(service::AgentError::failed)?;
    let change = &terms.request.change;
    let lead = errand.tell(
        &format!("changed.{}", kind(change)),
        describe(errand, &changed)?,
    )?;
    let lead = warehouse::add_progress(errand, Some(&changed.order), lead).await?;
    let mut outcome = payment::request_payment(errand, &changed.order, lead).await?;
    if errand
        .agent
        .policy
        .needs_a_person(changed.settlement.refund.minor)
    {
        outcome = outcome.then(Command::hand_off("large_refund"));
    }
    orders::about(errand, &changed.order, Ok(outcome))
}

fn kind(change: &OrderChange) -> &'static str {
    match change {
        OrderChange::Cancel { .. } => "cancel",
        OrderChange::Address { .. } => "address",
        OrderChange::Note { .. } => "note",
        OrderChange::Items { .. } => "items",
        OrderChange::Payment { .. } => "payment",
    }
}

fn describe(errand: &Errand<'_>, Changed { order, settlement }: &Changed) -> Step<Value> {
    let sale = &order.sale;
    let minutes = match sale.state {
        SaleState::Unpaid { due_by } => payment::minutes_until(errand, due_by),
        _ => 0,
    };
    Ok(json!({
        "order": orders::describe(errand, order)?,
        "address": orders::address(errand, &sale.address)?,
        "note": sale.note,
        "pay_with": sale.pays_with().map(|way| orders::payment_kind(errand, way.kind)).transpose()?,
        "coupons": !sale.coupons.is_empty(),
        "refund": errand.price_if_any(settlement.refund),
        "charged": errand.price_if_any(settlement.charged),
        "due": errand.price_if_any(settlement.due),
        "minutes": minutes,
        "waits": settlement.waits,
    }))
}

//! Finding out how the shopper wants to pay for an order, or to settle a change to it.

use protocol::bus::{Command, Outcome};
use resolver::payments::{self, Way};
use serde_json::json;
use service::Outcomes;
use shop::{ItemChange, Order, OrderChange, PayWith, PaymentKind, PaymentMethod, Refusal};
use tools::{
    slots,
    trade::{HowToPay, ViewCustomer},
    wording,
};

use crate::{
    errand::{Errand, Step, Stop},
    orders, settling,
};

/// Proposes another way to pay for the whole order.
pub async fn change(errand: &Errand<'_>, order: &Order) -> Step {
    errand.only_built_in()?;
    let methods = errand.call::<ViewCustomer>(()).await?.payment_methods;
    let kinds = errand.call::<HowToPay>(order.id.clone()).await?.kinds;
    let words = errand.marked_or_answered(slots::PAYMENT);
    let used = order.sale.pays_with();
    let ask = |why, mut methods: Vec<&PaymentMethod>, mut kinds: Vec<PaymentKind>| {
        methods.retain(|method| used != Some((*method).into()));
        kinds.retain(|kind| used.as_ref().is_none_or(|used| used.kind != *kind));
        ask(errand, "change.ask_payment", why, &methods, &kinds)
    };
    let pay_with = match words.map(|words| payments::way(words, &methods, order)) {
        Some(Way::Saved(method)) => method.into(),
        Some(Way::Unsaved(kind)) if kinds.contains(&kind) => PayWith {
            kind,
            method_id: None,
        },
        Some(Way::Original) => return Err(Stop::Refused(Refusal::NothingToChange)),
        Some(Way::Several(mut several)) => {
            several.retain(|method| used != Some((*method).into()));
            match several[..] {
                [only] => only.into(),
                _ => return ask("", several, Vec::new()),
            }
        }
        Some(_) => return ask("refused", methods.iter().collect(), kinds),
        None => return ask("", methods.iter().collect(), kinds),
    };
    let settled = pay_with
        .method_id
        .clone()
        .unwrap_or(wording::code(pay_with.kind));
    match settling::propose(errand, order, OrderChange::Payment { pay_with }).await {
        Err(Stop::Refused(Refusal::BalanceTooLow)) => ask(
            "too_low",
            methods.iter().filter(|it| it.id != settled).collect(),
            kinds,
        ),
        step => Ok(step?.keep(slots::PAYMENT, settled)),
    }
}

/// Proposes the changes, with the difference settled by the saved method that the shopper names, if any.
pub async fn change_items(errand: &Errand<'_>, order: &Order, changes: Vec<ItemChange>) -> Step {
    let propose = |settle_with| {
        settling::propose(
            errand,
            order,
            OrderChange::Items {
                changes,
                settle_with,
            },
        )
    };
    let Some(words) = errand.marked_or_answered(slots::PAYMENT) else {
        return propose(None).await;
    };
    let methods = errand.call::<ViewCustomer>(()).await?.payment_methods;
    let ask = |why, methods: Vec<_>| {
        let original = errand.offer(
            "original",
            Command::fill(slots::PAYMENT, payments::ORIGINAL),
        )?;
        Ok(ask(errand, "change.ask_settlement", why, &methods, &[])?.offer(vec![original]))
    };
    let id = match payments::way(words, &methods, order) {
        Way::Saved(method) => Some(method.id.clone()),
        Way::Original => {
            let used = order.sale.pays_with().and_then(|used| used.method_id);
            used.filter(|id| methods.iter().any(|method| method.id == *id))
        }
        Way::Several(several) => return ask("", several),
        Way::Unsaved(_) | Way::Unknown => return ask("refused", methods.iter().collect()),
    };
    match propose(id.clone()).await {
        Err(Stop::Refused(Refusal::BalanceTooLow)) => ask(
            "too_low",
            methods
                .iter()
                .filter(|it| Some(&it.id) != id.as_ref())
                .collect(),
        ),
        step => Ok(step?.keep(slots::PAYMENT, id.unwrap_or(payments::ORIGINAL.into()))),
    }
}

fn ask(
    errand: &Errand<'_>,
    key: &str,
    why: &str,
    methods: &[&PaymentMethod],
    kinds: &[PaymentKind],
) -> Step<Outcome> {
    let mut offers = Vec::new();
    for method in methods {
        offers.push(Command::fill(slots::PAYMENT, &method.id).offered_as(name(errand, method)?));
    }
    for kind in kinds
        .iter()
        .filter(|kind| methods.iter().all(|method| method.kind != **kind))
    {
        let label = orders::payment_kind(errand, *kind)?;
        offers.push(Command::fill(slots::PAYMENT, wording::code(kind)).offered_as(label));
    }
    let question = errand.ask(key, json!({"why": why}), slots::PAYMENT, offers)?;
    Ok(question.keep(slots::PAYMENT, ""))
}

pub fn name(errand: &Errand<'_>, method: &PaymentMethod) -> Step<String> {
    let kind = orders::payment_kind(errand, method.kind)?;
    Ok(format!("{kind} {}", method.label).trim().into())
}

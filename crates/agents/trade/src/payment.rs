//! Asking for what an order still owes.

use protocol::{bus::Outcome, v1::Link};
use serde_json::json;
use service::{AgentError, Outcomes};
use shop::{Order, SaleState};
use tools::trade::HowToPay;

use crate::{
    errand::{Errand, Step},
    orders,
};

/// Follows `lead` with the payment link, when anything is due.
pub async fn request_payment(errand: &Errand<'_>, order: &Order, lead: String) -> Step {
    let SaleState::Unpaid { due_by } = order.sale.state else {
        return Ok(Outcome::done(lead));
    };
    let options = errand.call::<HowToPay>(order.id.clone()).await?;
    let kinds = order
        .sale
        .pay_with
        .as_ref()
        .map_or(options.kinds, |chosen| vec![chosen.kind]);
    let kinds = kinds
        .into_iter()
        .map(|kind| orders::payment_kind(errand, kind));
    let values = json!({
        "lead": lead,
        "id": order.id,
        "due": errand.price(order.sale.due().map_err(AgentError::failed)?),
        "minutes": (errand.now() < due_by && due_by != SaleState::NO_DEADLINE).then(|| minutes_until(errand, due_by)),
        "kinds": kinds.collect::<Step<Vec<_>>>()?,
        "link": options.link,
    });
    let outcome = errand.done("pay.due", values)?;
    let label = errand.phrase("offer.pay")?;
    Ok(outcome.show(|reply| {
        reply
            .links
            .extend(options.link.map(|url| Link { label, url }))
    }))
}

pub fn minutes_until(errand: &Errand<'_>, moment: jiff::Timestamp) -> i64 {
    ((moment.duration_since(errand.now()).as_secs() + 30) / 60).max(1)
}

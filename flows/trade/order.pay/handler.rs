//! Paying for an order, or saying why nothing is due.

use protocol::bus::{Command, Outcome};
use serde_json::json;
use service::Outcomes;
use shop::{Order, OrderStatus};
use tools::{slots, trade::ViewCart};

use crate::{
    errand::{Errand, Step},
    orders,
    payment::request_payment,
};

pub async fn act(errand: &Errand<'_>) -> Step {
    let orders = orders::list(errand).await?;
    let typed_a_card = errand.text.contains("[card]");
    let lead = if typed_a_card {
        errand.phrase("pay.no_cards")?
    } else {
        String::new()
    };
    let unpaid = |order: &Order| order.status() == OrderStatus::Unpaid;
    let order = match orders::meant(errand, &orders, "pay", unpaid)? {
        Some(order) if unpaid(order) => {
            return orders::about(errand, order, request_payment(errand, order, lead).await);
        }
        Some(order) => order,
        None if errand.slot(slots::DETAIL).is_none()
            && !errand.call::<ViewCart>(()).await?.bill.lines.is_empty() =>
        {
            return Ok(Outcome::done(lead).then(Command::start("order.place")));
        }
        None => match orders.first() {
            Some(newest) => newest,
            None => return errand.done("pay.nothing", json!({"lead": lead})),
        },
    };
    let payment = order.sale.payments.last();
    let values = json!({
        "lead": lead,
        "order": orders::describe(errand, order)?,
        "paid_with": payment.map(|payment| orders::payment_kind(errand, payment.kind)).transpose()?,
        "payments": order.sale.payments.len(),
    });
    let mut outcome = errand.done("pay.settled", values)?;
    // Only the payment provider's own records can show a charge that never reached the shop.
    if errand.slot(slots::DETAIL) == Some("twice") {
        let remark = errand.phrase("pay.disputed")?;
        outcome = outcome
            .show(|reply| reply.text = format!("{}\n{remark}", reply.text))
            .offer(vec![
                errand.offer("person", Command::hand_off("requested"))?,
            ]);
    }
    orders::about(errand, order, Ok(outcome))
}

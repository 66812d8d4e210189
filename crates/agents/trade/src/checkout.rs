//! Placing an order, and paying for it.

use protocol::{
    bus::{Command, Outcome},
    v1::Link,
};
use serde_json::json;
use service::{AgentError, Outcomes};
use shop::{Checkout, CheckoutTerms, Order, OrderStatus, SaleState};
use text::pattern;
use tools::{
    slots,
    trade::{HowToPay, PlaceOrder, QuoteCheckout, ViewCart, ViewCustomer},
};

use crate::{
    addressing::{Draft, asks_for_another},
    cart,
    details::{AddressWords, part_spoken_of},
    errand::{Errand, Step},
    orders,
};

pub async fn propose(errand: &Errand<'_>) -> Step {
    let saved = errand.call::<ViewCustomer>(()).await?.address;
    let draft = Draft::of(errand, &saved.clone().unwrap_or_default());
    let address = draft.address.clone();
    let contact = [("recipient", &address.recipient), ("phone", &address.phone)];
    let missing = contact
        .into_iter()
        .find(|(_, part)| saved.is_none() && part.is_empty());
    let deliverable = draft.check(errand);
    let whole = (deliverable.is_ok() && missing.is_none()).then(|| address.clone());
    let Checkout { cart, link } = errand.call::<QuoteCheckout>(whole).await?;
    if cart.bill.lines.is_empty() {
        return without_a_cart(errand, &cart).await;
    }
    let mut bill = cart::describe(errand, &cart);
    if let Some(url) = link {
        let label = errand.phrase("offer.check_out")?;
        let outcome = errand.done("checkout.link", json!({"bill": bill, "link": url}))?;
        return Ok(outcome.show(|reply| {
            reply.cart = Some(cart::card(errand, &cart.bill));
            reply.links.push(Link { label, url });
        }));
    }
    deliverable?;
    if let Some((part, _)) = missing {
        return draft.ask(errand, part);
    }
    if asks_for_another(&errand.text)
        && !AddressWords::read(&errand.text).shows_an_address()
        && let Some(part) = part_spoken_of(&errand.text)
    {
        return draft.ask(errand, part);
    }
    bill["goods_only"] = false.into();
    let values = json!({"bill": bill, "address": orders::address(errand, &address)?});
    let text = errand.tell("checkout.propose", values)?;
    let proposed = errand
        .propose::<PlaceOrder>(CheckoutTerms::new(&cart.bill, address), text)
        .await?;
    let proposed = proposed.show(|reply| reply.cart = Some(cart::card(errand, &cart.bill)));
    draft.kept_with(errand, proposed)
}

/// "Order this one" starts with the cart, and "check out" after ordering means paying.
async fn without_a_cart(errand: &Errand<'_>, cart: &shop::Cart) -> Step {
    let pointers = [slots::PRODUCT, slots::THING, slots::POSITION, slots::POINTS];
    let points = pointers.iter().any(|slot| errand.slot(slot).is_some());
    let orders = orders::list(errand).await?;
    match orders
        .iter()
        .find(|order| order.status() == OrderStatus::Unpaid)
    {
        Some(order) if !points => orders::about(
            errand,
            order,
            request_payment(errand, order, String::new()).await,
        ),
        _ if points => {
            let add = Command {
                slots: errand.slots.clone(),
                ..Command::start("cart.add")
            };
            Ok(Outcome::done("").then(add.with_text(&errand.text)))
        }
        _ => cart::report(errand, String::new(), cart, false),
    }
}

pub async fn place(errand: &Errand<'_>) -> Step {
    let order = errand.apply::<PlaceOrder>().await?;
    let lead = errand.tell(
        "checkout.placed",
        json!({"order": orders::describe(errand, &order)?}),
    )?;
    orders::about(errand, &order, request_payment(errand, &order, lead).await)
}

pub async fn pay(errand: &Errand<'_>) -> Step {
    let orders = orders::list(errand).await?;
    let typed_a_card = errand.text.contains("[card]");
    let lead = if typed_a_card {
        errand.phrase("pay.no_cards")?
    } else {
        String::new()
    };
    let unpaid = |order: &Order| order.status() == OrderStatus::Unpaid;
    let asks_how =
        pattern!(r"(?i)(怎么|如何|怎样)(支付|付)|how (do|can|to)\b").is_match(&errand.text);
    if asks_how && !orders.iter().any(unpaid) {
        return Ok(Outcome::done(lead).then(Command::start("policy.ask").with_text(&errand.text)));
    }
    let order = match orders::meant(errand, &orders, "pay", unpaid)? {
        Some(order) if unpaid(order) => {
            return orders::about(errand, order, request_payment(errand, order, lead).await);
        }
        Some(order) => order,
        None if !errand.call::<ViewCart>(()).await?.bill.lines.is_empty() => {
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
    if pattern!(r"(?i)[扣付]了?[两二2][次遍笔]|重复[扣付支]|多[扣付收]|twice|double|overcharg")
        .is_match(&errand.text)
    {
        let remark = errand.phrase("pay.disputed")?;
        outcome = outcome
            .show(|reply| reply.text = format!("{}\n{remark}", reply.text))
            .offer(vec![
                errand.offer("person", Command::hand_off("requested"))?,
            ]);
    }
    orders::about(errand, order, Ok(outcome))
}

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

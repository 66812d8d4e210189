//! Placing an order.

use protocol::{
    bus::{Command, Outcome},
    v1::Link,
};
use serde_json::json;
use service::Outcomes;
use shop::{Checkout, CheckoutTerms, OrderStatus};
use tools::{
    order_place::{PlaceOrder, QuoteCheckout},
    slots,
    trade::ViewCustomer,
};

use crate::{
    addressing::{DRAFT, Draft},
    cart,
    details::part_spoken_of,
    errand::{Errand, Step},
    orders,
    payment::request_payment,
};

pub async fn act(errand: &Errand<'_>) -> Step {
    match errand.action.as_str() {
        "apply" => place(errand).await,
        _ => propose(errand).await,
    }
}

async fn propose(errand: &Errand<'_>) -> Step {
    let saved = errand.call::<ViewCustomer>(()).await?.address;
    let mut draft = Draft::of(errand, &saved.clone().unwrap_or_default());
    if errand.slot(slots::ADDRESS_OF).is_some() {
        draft
            .copy_from_record(errand, "", &orders::list(errand).await?)
            .await?;
    }
    if let Some(outcome) = mend_cart_first(errand, &draft) {
        return Ok(outcome);
    }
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
    if errand.slot(DRAFT).is_some()
        && !draft.is_given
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

/// A coupon's code, or a correction of the goods, is for the cart's own flows. The checkout then starts again.
fn mend_cart_first(errand: &Errand<'_>, draft: &Draft) -> Option<Outcome> {
    let has = |slot| errand.slot(slot).is_some();
    let start = |flow, marks: &[&str]| {
        let mut command = Command::start(flow).with_text(&errand.text);
        command.slots = errand.slots.clone();
        command
            .slots
            .retain(|slot, _| marks.contains(&slot.as_str()));
        command
    };
    let goods = [slots::ITEMS, slots::WANTED, slots::HOW_MANY];
    let is_correction = has(DRAFT) && !draft.is_given;
    let edit = match errand.slot(slots::NOT_ITEMS) {
        _ if !is_correction => None,
        _ if has(slots::ITEMS) && has(slots::ADDS) => Some(start("cart.add", &goods)),
        _ if has(slots::WANTED) => {
            Some(start("cart.change", &goods).with(slots::DETAIL, "variant"))
        }
        _ if has(slots::HOW_MANY) => {
            Some(start("cart.change", &goods).with(slots::DETAIL, "quantity"))
        }
        spared => spared.map(|it| {
            start("cart.change", &[])
                .with(slots::DETAIL, "remove")
                .with(slots::ITEMS, it)
        }),
    };
    let code = has(slots::CODE).then(|| start("coupon.ask", &[slots::CODE]));
    let again = Command::start("order.place").with(DRAFT, json!(draft).to_string());
    let first: Vec<_> = edit.into_iter().chain(code).collect();
    let outcome = Outcome::done("").keep(slots::CODE, "");
    (!first.is_empty()).then(|| {
        first
            .into_iter()
            .chain([again])
            .fold(outcome, Outcome::then)
    })
}

/// "Order this one" starts with the cart, and "check out" after ordering means paying.
async fn without_a_cart(errand: &Errand<'_>, cart: &shop::Cart) -> Step {
    let pointers = [slots::PRODUCT, slots::ITEMS];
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

async fn place(errand: &Errand<'_>) -> Step {
    let order = errand.apply::<PlaceOrder>().await?;
    let lead = errand.tell(
        "checkout.placed",
        json!({"order": orders::describe(errand, &order)?}),
    )?;
    orders::about(errand, &order, request_payment(errand, &order, lead).await)
}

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
    addressing::{Draft, asks_for_another},
    cart,
    details::{AddressWords, part_spoken_of},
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

async fn place(errand: &Errand<'_>) -> Step {
    let order = errand.apply::<PlaceOrder>().await?;
    let lead = errand.tell(
        "checkout.placed",
        json!({"order": orders::describe(errand, &order)?}),
    )?;
    orders::about(errand, &order, request_payment(errand, &order, lead).await)
}

//! Listing coupons and gift cards, and entering a code.

use protocol::bus::Outcome;
use serde_json::{Value, json};
use service::Outcomes;
use shop::{Cart, CartEdit, PaymentKind};
use tools::{
    slots,
    trade::{EditCart, ViewCart, ViewCustomer},
};

use crate::{
    basket::finish,
    cart::report,
    errand::{Errand, Step},
};

pub async fn act(errand: &Errand<'_>) -> Step {
    errand.only_built_in()?;
    let outcome = errand.conclude(enter_or_list(errand).await)?;
    let remark = match errand.slot(slots::DETAIL) {
        Some("forgot") => Some(errand.phrase("coupon.too_late")),
        Some("haggle") => Some(errand.phrase("coupon.fixed_price")),
        _ => None,
    };
    Ok(finish(remark.transpose()?.as_slice(), outcome))
}

async fn enter_or_list(errand: &Errand<'_>) -> Step {
    let (lead, cart) = match errand.slot(slots::CODE) {
        Some(code) => enter(errand, code).await?,
        None => {
            let cart = errand.call::<ViewCart>(()).await?;
            let values = json!({"coupons": coupons(errand, &cart, None), "cards": gift_cards(errand).await?, "asks_for_cards": errand.slot(slots::PAYMENT).is_some()});
            (errand.tell("coupon.list", values)?, cart)
        }
    };
    match cart.bill.lines[..] {
        [] => Ok(Outcome::done(lead)),
        _ => report(errand, lead, &cart, false),
    }
}

/// What to say of a code that was entered, and the cart with it.
async fn enter(errand: &Errand<'_>, marked: &str) -> Step<(String, Cart)> {
    let code = text::normalize(marked.lines().last().unwrap_or_default());
    let code = code
        .trim_matches(|c: char| !c.is_ascii_alphanumeric())
        .to_ascii_uppercase();
    let cart = errand
        .call::<EditCart>(vec![CartEdit::EnterCode { code: code.clone() }])
        .await?;
    let values = json!({"coupons": coupons(errand, &cart, Some(&code)), "has_cart": !cart.bill.lines.is_empty()});
    Ok((errand.tell("coupon.entered", values)?, cart))
}

fn coupons(errand: &Errand<'_>, cart: &Cart, code: Option<&str>) -> Vec<Value> {
    let asked_about = cart
        .coupons
        .iter()
        .filter(|coupon| code.is_none_or(|code| coupon.code == code));
    let coupons = asked_about.map(|coupon| {
        let last_moment = coupon
            .valid_until
            .map(|until| until - jiff::SignedDuration::from_secs(1));
        json!({
            "title": coupon.title.get(errand.language()),
            "until": last_moment.map(|moment| errand.day(moment)),
            "applied": cart.bill.discounts.iter().any(|discount| discount.code == coupon.code),
        })
    });
    coupons.collect()
}

async fn gift_cards(errand: &Errand<'_>) -> Step<Vec<Value>> {
    if errand.guest {
        return Ok(Vec::new());
    }
    let methods = errand.call::<ViewCustomer>(()).await?.payment_methods;
    let cards = methods
        .iter()
        .filter(|method| method.kind == PaymentKind::GiftCard);
    let cards = cards.filter_map(|card| {
        Some(json!({"label": card.label, "balance": errand.price(card.balance?)}))
    });
    Ok(cards.collect())
}

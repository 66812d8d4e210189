//! Listing coupons and gift cards, and entering a code.

use protocol::bus::Outcome;
use serde_json::json;
use service::Outcomes;
use shop::{CartEdit, PaymentKind};
use text::pattern;
use tools::trade::{EditCart, ViewCart, ViewCustomer};

use crate::{
    cart::report,
    details,
    errand::{Errand, Step},
};

pub async fn act(errand: &Errand<'_>) -> Step {
    errand.only_built_in()?;
    if details::payment_kind(&errand.text) == Some(PaymentKind::GiftCard) {
        return gift_cards(errand).await;
    }
    let forgot = pattern!(
        r"(?i)忘[了记]?了?.{0,4}用|forgot to (use|apply|add|enter)|already (ordered|paid|placed)"
    );
    let remark = forgot
        .is_match(&errand.text)
        .then(|| errand.phrase("coupon.too_late"));
    errand.remark(remark.transpose()?, enter_or_list(errand).await)
}

async fn gift_cards(errand: &Errand<'_>) -> Step {
    let methods = errand.call::<ViewCustomer>(()).await?.payment_methods;
    let cards = methods
        .iter()
        .filter(|method| method.kind == PaymentKind::GiftCard)
        .filter_map(|card| {
            Some(json!({"label": card.label, "balance": errand.price(card.balance?)}))
        });
    errand.done(
        "coupon.gift_cards",
        json!({"cards": cards.collect::<Vec<_>>()}),
    )
}

async fn enter_or_list(errand: &Errand<'_>) -> Step {
    let code = details::coupon_code(&errand.text);
    let cart = match code.clone() {
        Some(code) => {
            errand
                .call::<EditCart>(vec![CartEdit::EnterCode { code }])
                .await?
        }
        None => errand.call::<ViewCart>(()).await?,
    };
    let asked_about = cart
        .coupons
        .iter()
        .filter(|coupon| code.as_ref().is_none_or(|code| coupon.code == *code));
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
    let values =
        json!({"coupons": coupons.collect::<Vec<_>>(), "has_cart": !cart.bill.lines.is_empty()});
    let lead = errand.tell(
        if code.is_some() {
            "coupon.entered"
        } else {
            "coupon.list"
        },
        values,
    )?;
    match cart.bill.lines[..] {
        [] => Ok(Outcome::done(lead)),
        _ => report(errand, lead, &cart, false),
    }
}

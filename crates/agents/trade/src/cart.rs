//! Showing the cart, and its coupons.

use protocol::{
    bus::{Command, Outcome},
    v1,
};
use serde_json::{Value, json};
use service::Outcomes;
use shop::{Bill, Cart, CartEdit, Hint, Money, PaymentKind};
use text::pattern;
use tools::{
    cards,
    trade::{EditCart, ViewCart, ViewCustomer},
};

use crate::{
    details,
    errand::{Errand, Step},
};

pub async fn view(errand: &Errand<'_>) -> Step {
    report(
        errand,
        String::new(),
        &errand.call::<ViewCart>(()).await?,
        true,
    )
}

/// Follows `lead` with the cart's total, or with all of it.
pub fn report(errand: &Errand<'_>, lead: String, cart: &Cart, in_full: bool) -> Step {
    let hint = match &cart.hint {
        Some(Hint::FreeShipping { more }) => {
            errand.tell("cart.hint_shipping", json!({"more": errand.price(*more)}))?
        }
        Some(Hint::Coupon { more, title }) => {
            let values =
                json!({"more": errand.price(*more), "title": title.get(errand.language())});
            errand.tell("cart.hint_coupon", values)?
        }
        None => String::new(),
    };
    let key = match &cart.bill.lines[..] {
        [] => "cart.empty",
        _ if in_full => "cart.full",
        _ => "cart.brief",
    };
    let values = json!({"lead": lead, "bill": describe(errand, cart), "hint": hint});
    let outcome = errand
        .done(key, values)?
        .show(|reply| reply.cart = Some(card(errand, &cart.bill)));
    Ok(match &cart.bill.lines[..] {
        [] => outcome,
        _ => outcome.offer(vec![
            errand.offer("check_out", Command::start("order.place"))?,
        ]),
    })
}

pub fn describe(errand: &Errand<'_>, Cart { bill, short, .. }: &Cart) -> Value {
    let discounts = bill.discounts.iter().map(|discount| {
        json!({"title": discount.title.get(errand.language()), "amount": errand.price(discount.amount)})
    });
    json!({
        "lines": errand.lines(&bill.lines),
        "units": bill.lines.iter().map(|line| line.quantity).sum::<u32>(),
        "short": short.iter().map(|item| errand.name(item)).collect::<Vec<_>>(),
        "discounts": discounts.collect::<Vec<_>>(),
        "saved": errand.price_if_any(saved(bill)),
        "shipping": errand.price_if_any(bill.shipping_tax.before(bill.shipping_fee)),
    "tax": errand.price_if_any(tax(bill)),
        "total": errand.price(bill.total),
        "goods_only": errand.agent.outside,
    })
}

fn tax(bill: &Bill) -> Money {
    Money::new(bill.tax, bill.total.currency)
}

fn saved(bill: &Bill) -> Money {
    Money::new(
        bill.discounts
            .iter()
            .map(|discount| discount.amount.minor)
            .sum(),
        bill.total.currency,
    )
}

pub fn card(errand: &Errand<'_>, bill: &Bill) -> v1::Cart {
    v1::Cart {
        lines: bill
            .lines
            .iter()
            .map(|line| cards::line(line, errand.language()))
            .collect(),
        subtotal: Some(cards::money(bill.subtotal)),
        discount: Some(cards::money(saved(bill))),
        shipping: Some(cards::money(bill.shipping_tax.before(bill.shipping_fee))),
        tax: (bill.tax > 0).then(|| cards::money(tax(bill))),
        total: Some(cards::money(bill.total)),
    }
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

pub async fn coupons(errand: &Errand<'_>) -> Step {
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

//! The cart in words and as a card.

use protocol::{bus::Command, v1};
use serde_json::{Value, json};
use service::Outcomes;
use shop::{Bill, Cart, Hint, Money};
use tools::cards;

use crate::errand::{Errand, Step};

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

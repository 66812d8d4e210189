//! Finding out which item of an order should change, and into what.

use resolver::wanted::{self, Wanted};
use protocol::bus::{Command, Outcome};
use serde_json::json;
use service::Outcomes;
use shop::{ItemChange, Line, Order, OrderChange};
use text::pattern;
use tools::slots;

use super::paying::saved_method;
use crate::{
    errand::{Errand, Step},
    orders,
    shelf::Shelf,
};

pub async fn change(errand: &Errand<'_>, order: &Order) -> Step<OrderChange> {
    let line = line_meant(errand, order)?;
    let products = errand.products(vec![line.item.product_id.clone()]).await?;
    let Some(product) = products.first() else {
        return Err(errand.done("refused.no_such_product", json!({}))?.into());
    };
    let words = errand.words();
    let count = errand
        .messages()
        .rev()
        .find_map(|text| wanted::count(text, product));
    let quantity = count.map_or(line.quantity, |count| count.applied_to(line.quantity));
    let names_a_variant = product.variants.len() > 1
        && !matches!(
            wanted::variant(product, &words, Some(&line.item.options)),
            Wanted::Open(_)
        );
    let about_quantity =
        pattern!(r"(?i)数量|件数|[多少]买|买[多少]|quantity|how many").is_match(&words);
    let variant_id = match count {
        _ if names_a_variant
            || errand.slot(slots::VARIANT).is_some()
            || quantity == line.quantity && !about_quantity =>
        {
            let shelf = Shelf {
                errand,
                product,
                currency: line.unit_price.currency,
            };
            let kept = |outcome: Outcome| outcome.keep(slots::LINE, line.number.to_string());
            shelf
                .replace(&line.item)
                .map_err(|stop| stop.map_answer(kept))?
                .id
                .clone()
        }
        Some(_) => line.item.variant_id.clone(),
        None => {
            let question = errand.ask(
                "how_many",
                json!({"name": errand.name(&line.item)}),
                slots::QUANTITY,
                Vec::new(),
            )?;
            return Err(question.keep(slots::LINE, line.number.to_string()).into());
        }
    };
    // "Swap it for one in blue" does not ask for fewer.
    let swaps_one =
        variant_id != line.item.variant_id && count.is_some_and(|count| count.number() == 1);
    let quantity = if swaps_one { line.quantity } else { quantity };
    let changes = vec![ItemChange {
        line: line.number,
        variant_id,
        quantity,
    }];
    Ok(OrderChange::Items {
        changes,
        settle_with: saved_method(errand).await?.and_then(|way| way.method_id),
    })
}

fn line_meant<'a>(errand: &Errand<'_>, order: &'a Order) -> Step<&'a Line> {
    let chosen = errand
        .slot(slots::LINE)
        .and_then(|number| order.line(number.parse().ok()?));
    if let Some(line) = chosen.or_else(|| orders::line_named(errand, order)) {
        return Ok(line);
    }
    let offer = |line: &Line| {
        Command::fill(slots::LINE, line.number.to_string()).offered_as(errand.name(&line.item))
    };
    let offers = order.sale.lines.iter().map(offer).collect();
    errand.ask_first("change.which_line", json!({}), slots::LINE, offers)
}

//! What each chosen item of an order should become.

use protocol::bus::{Command, Outcome};
use resolver::{
    Count,
    variants::{self, Choice},
};
use serde_json::json;
use service::Outcomes;
use shop::{ItemChange, Line, Refusal};
use tools::{
    selection::{Chosen, Replacement, Selection},
    slots,
};

use crate::{
    errand::{Errand, Step, Stop},
    orders, paying,
};

/// As a count, it is one that has yet to be given.
const SOME_NUMBER: &str = "?";

pub async fn change(
    errand: &Errand<'_>,
    mut selection: Selection<'_>,
    chosen: &[Chosen<'_>],
) -> Step {
    let mut changes: Vec<ItemChange> = Vec::new();
    for one in chosen.chunks(1) {
        match change_line(errand, &mut selection, &one[0]) {
            // A line cannot be split between two variants.
            Ok(change) if changes.iter().any(|other| other.line == change.line) => {
                return orders::finish(
                    errand,
                    selection,
                    chosen,
                    Err(Stop::Refused(Refusal::Unsupported)),
                );
            }
            Ok(change) => changes.push(change),
            Err(stop) => return orders::finish(errand, selection, one, Err(stop)),
        }
    }
    let step = paying::change_items(errand, chosen[0].found.order, changes).await;
    orders::finish(errand, selection, chosen, step)
}

/// Those that the shopper, while changing something else, has asked to have in other options.
pub async fn also_wanted<'a>(errand: &Errand<'_>, chosen: &[Chosen<'a>]) -> Step<Vec<Chosen<'a>>> {
    let mut chosen = chosen.to_vec();
    chosen.retain(|it| !it.wanted.is_empty());
    let Some(order) = chosen.first().map(|it| it.found.order) else {
        return Ok(chosen);
    };
    let ids = order
        .sale
        .lines
        .iter()
        .map(|line| line.item.product_id.clone());
    let products = errand.products(ids.collect()).await?;
    let is_new = |line: &Line, wanted: &[String]| {
        let mut own = products.iter().filter(|it| it.id == line.item.product_id);
        own.any(|it| {
            !matches!(
                variants::choose(it, wanted, Some(&line.item.options)),
                Choice::Unsaid | Choice::Same
            )
        })
    };
    chosen.retain(|it| order.sale.lines.iter().any(|line| is_new(line, &it.wanted)));
    Ok(chosen)
}

fn change_line(
    errand: &Errand<'_>,
    selection: &mut Selection<'_>,
    chosen: &Chosen<'_>,
) -> Step<ItemChange> {
    let line = chosen.found.line;
    let product = selection
        .product(&chosen.found)
        .ok_or(Stop::Refused(Refusal::NoSuchProduct))?;
    let count = chosen.count(line.quantity).filter(|_| chosen.is_counted());
    let change = |variant_id: &str, count: Option<Count>| ItemChange {
        line: line.number,
        variant_id: variant_id.into(),
        quantity: count.map_or(line.quantity, |count| count.applied_to(line.quantity)),
    };
    let name = json!({"name": errand.name(&line.item)});
    let replacement = selection.replacement(chosen);
    let key = match replacement {
        // "Swap it for one in blue" does not ask for fewer.
        Replacement::One(variant) => {
            return Ok(change(
                &variant.id,
                count.filter(|it| *it != Count::Exactly(1)),
            ));
        }
        Replacement::Same | Replacement::Unsaid if count.is_some() => {
            return Ok(change(&line.item.variant_id, count));
        }
        Replacement::Same => return Err(Stop::Refused(Refusal::NothingToChange)),
        Replacement::Unsaid if chosen.is_counted() || product.variants.len() == 1 => {
            return errand.ask_first("how_many", name, slots::HOW_MANY, Vec::new());
        }
        Replacement::Unsaid | Replacement::Several(_) => "variant.which_instead",
        Replacement::SoldOut => "variant.sold_out",
        Replacement::NotSold => "variant.not_sold",
    };
    let is_unsaid = matches!(replacement, Replacement::Unsaid);
    let mut offers = selection.offer_variants(chosen, replacement, line.quantity);
    if offers.is_empty() {
        return Err(errand.done("variant.no_other", name)?.into());
    } else if is_unsaid {
        offers.push(errand.offer("quantity", Command::fill(slots::HOW_MANY, SOME_NUMBER))?);
    }
    let title = json!({"title": line.item.title.get(errand.language())});
    Err(Outcome::ask(errand.tell(key, title)?, slots::VARIANT, offers).into())
}

//! Changing what is in the cart.

use protocol::bus::{Command, Outcome};
use resolver::Candidate;
use service::Outcomes;
use shop::{CartEdit, Line};
use tools::{memory, products, slots, trade::EditCart};

use crate::{
    basket::{self, Basket, finish, is_removal},
    cart::report,
    errand::{Errand, Step},
    orders,
};

pub async fn act(errand: &Errand<'_>) -> Step {
    let basket = Basket::read(errand).await?;
    let detail = errand.slot(slots::DETAIL).unwrap_or_default();
    let is_new = basket::following(errand).is_empty();
    let items = products::requested(errand);
    let is_absent = |item| basket.meant(errand, item, is_removal(detail)).is_empty();
    if is_new && detail != "clear" && items.iter().all(is_absent) {
        pass_to_the_order(errand, detail).await?;
    }
    if basket.cart.bill.lines.is_empty() {
        return Ok(finish(
            &[],
            report(errand, String::new(), &basket.cart, false)?,
        ));
    }
    let is_unnamed = items[0].words.is_empty() && items[0].id.is_empty();
    let is_sweeping = detail == "clear"
        || [slots::ALL, slots::NOT_ITEMS]
            .iter()
            .any(|slot| errand.slot(slot).is_some());
    if is_new && is_removal(detail) && is_unnamed && is_sweeping {
        return Ok(finish(&[], clear(errand, &basket).await?).keep(slots::DETAIL, ""));
    }
    let changed = basket.change(errand, detail).await?;
    let outcome = finish(
        &changed.told,
        report(errand, String::new(), &changed.cart, false)?,
    );
    Ok(match changed.focus {
        Some(product) => outcome.remember(memory::FOCUS, product),
        None => outcome,
    })
}

/// Removes all but what is spared.
async fn clear(errand: &Errand<'_>, basket: &Basket) -> Step {
    let spared = slots::mentions(errand, slots::NOT_ITEMS);
    let spared: Vec<Vec<&Line>> = spared.iter().map(|item| basket.named(item)).collect();
    if spared.is_empty() {
        let cart = errand.call::<EditCart>(vec![CartEdit::Clear]).await?;
        return report(errand, errand.phrase("cart.cleared")?, &cart, false);
    }
    // "Not the jeans", after a removal, does not ask for all the rest to go.
    let is_afterthought = !errand.earlier.is_empty() && errand.slot(slots::ALL).is_none();
    if is_afterthought || spared.iter().any(Vec::is_empty) {
        let lead = errand.phrase("cart.unchanged")?;
        return Ok(finish(
            &[lead],
            report(errand, String::new(), &basket.cart, true)?,
        ));
    }
    let spared = spared.concat();
    let others = basket
        .cart
        .bill
        .lines
        .iter()
        .filter(|line| !spared.contains(line));
    let edits = others.map(|line| basket::set(line, 0)).collect();
    report(
        errand,
        String::new(),
        &errand.call::<EditCart>(edits).await?,
        true,
    )
}

/// A change to something that has just left the cart for an order is a change to that order.
async fn pass_to_the_order(errand: &Errand<'_>, detail: &str) -> Step<()> {
    let (item, last) = (
        products::requested(errand).swap_remove(0),
        errand.recall(memory::LAST_ORDER),
    );
    if errand.guest || item.words.is_empty() && last.is_none() {
        return Ok(());
    }
    let mut orders = orders::list(errand).await?;
    orders.retain(|order| order.is_open() && (!item.words.is_empty() || Some(&*order.id) == last));
    let candidate = |line: &Line| Candidate {
        names: line.item.title.versions().map(String::from).collect(),
        ..Candidate::default()
    };
    orders.retain(|order| {
        let lines: Vec<_> = order.sale.lines.iter().map(candidate).collect();
        !resolver::resolve(&item.words, &lines).found().is_empty()
    });
    let order = match &orders[..] {
        [only] => Some(only),
        several => several.iter().find(|order| Some(&*order.id) == last),
    };
    let Some(order) = order else { return Ok(()) };
    let (flow, detail) = match detail {
        "remove" => ("order.cancel", ""),
        _ => ("order.change", "items"),
    };
    let command = Command {
        slots: errand.slots.clone(),
        ..Command::start(flow)
    };
    let command = command
        .with(slots::ORDER, &order.id)
        .with(slots::DETAIL, detail);
    Err(Outcome::done("")
        .then(command.with_text(&errand.text))
        .into())
}

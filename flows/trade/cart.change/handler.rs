//! Changing what is in the cart.

use resolver::{
    pick::Pick,
    wanted::{self, Count, Wanted},
};
use protocol::bus::{Command, Outcome};
use serde_json::json;
use service::Outcomes;
use shop::{CartEdit, CartLine, Item, Line, Order, Product};
use text::pattern;
use tools::{memory, slots, trade::EditCart, which};

use crate::{
    basket::Basket,
    cart::report,
    errand::{Errand, Step},
    orders,
    shelf::Shelf,
};

/// The reverse: a change to something that has left the cart for an order.
async fn pass_to_an_order(errand: &Errand<'_>, detail: &str) -> Step<()> {
    let points = errand
        .thing()
        .or(errand.recall(memory::LAST_ORDER))
        .is_some();
    if errand.guest || !points || pattern!(r"(?i)购物车|cart|basket").is_match(&errand.text) {
        return Ok(());
    }
    let orders = orders::list(errand).await?;
    let Pick::One(found) = which::order(errand, &errand.agent.policy, &orders, Order::is_open)
    else {
        return Ok(());
    };
    let flow = if detail == "remove" {
        "order.cancel"
    } else {
        "order.change"
    };
    let command = orders::start(flow, found.order).with(slots::DETAIL, "items");
    let command = command.with(slots::THING, errand.thing().unwrap_or_default());
    Err(Outcome::done("")
        .then(command.with_text(&errand.text))
        .into())
}

pub async fn act(errand: &Errand<'_>) -> Step {
    let basket = Basket::read(errand).await?;
    let lines = &basket.cart.bill.lines;
    let detail = errand.slot(slots::DETAIL).unwrap_or_default();
    let named = basket.named(&errand.text);
    let all_but = pattern!(r"(?i)除了|只留|except|\bbut\b|apart from").is_match(&errand.text);
    if detail == "clear" && named.is_empty() && !lines.is_empty() {
        let cart = errand.call::<EditCart>(vec![CartEdit::Clear]).await?;
        return report(errand, errand.phrase("cart.cleared")?, &cart, false);
    } else if all_but && !named.is_empty() && matches!(detail, "clear" | "remove") {
        let others = lines
            .iter()
            .filter(|line| !named.contains(line))
            .map(|line| set(line, 0));
        return report(
            errand,
            String::new(),
            &errand.call::<EditCart>(others.collect()).await?,
            true,
        );
    }
    let absent =
        lines.is_empty() || named.is_empty() && errand.thing().is_some() && errand.asked.is_empty();
    if absent && detail != "clear" {
        pass_to_an_order(errand, detail).await?;
    }
    if lines.is_empty() {
        return report(errand, String::new(), &basket.cart, false);
    }
    let (line, product) = line_meant(errand, &basket, named, absent)?;
    let kept = |outcome: Outcome| outcome.remember(memory::FOCUS, &product.id);
    let asked = |outcome: Outcome| kept(outcome.keep(slots::LINE, &line.item.variant_id));
    let edited = edit(errand, line, product, detail)
        .await
        .map_err(|stop| stop.map_answer(asked))?;
    Ok(kept(edited).keep(slots::LINE, "").keep(slots::VARIANT, ""))
}

fn line_meant<'a>(
    errand: &Errand<'_>,
    basket: &'a Basket,
    named: Vec<&'a Line>,
    absent: bool,
) -> Step<(&'a Line, &'a Product)> {
    let all = basket.lines_of(|_| true);
    let mut chosen = all.clone();
    chosen.retain(|line| Some(line.item.variant_id.as_str()) == errand.slot(slots::LINE));
    let in_focus = if absent {
        Vec::new()
    } else {
        basket.in_focus(errand)
    };
    let mut left = [chosen, named, in_focus]
        .into_iter()
        .find(|lines| !lines.is_empty())
        .unwrap_or(all);
    let described = |line: &&Line| wanted::names_any(&errand.text, &line.item.options);
    if left.iter().any(described) {
        left.retain(described);
    }
    if let ([line], false) = (&left[..], absent)
        && let Some(product) = basket
            .products
            .iter()
            .find(|product| product.id == line.item.product_id)
    {
        return Ok((line, product));
    }
    let offer = |line: &&Line| {
        Command::fill(slots::LINE, &line.item.variant_id).offered_as(errand.name(&line.item))
    };
    let offers = left.iter().map(offer).collect();
    errand.ask_first(
        "cart.which_line",
        json!({"absent": absent}),
        slots::LINE,
        offers,
    )
}

fn set(line: &Line, quantity: u32) -> CartEdit {
    CartEdit::Set(CartLine {
        variant_id: line.item.variant_id.clone(),
        quantity,
    })
}

async fn edit(errand: &Errand<'_>, line: &Line, product: &Product, detail: &str) -> Step {
    let count = errand
        .messages()
        .rev()
        .find_map(|text| wanted::count(text, product));
    let names_another = matches!(
        wanted::variant(product, &errand.words(), Some(&line.item.options)),
        Wanted::One(_)
    );
    // "Swap it for one in blue" is no quantity.
    let swaps = pattern!(r"(?i)换|swap|switch|different").is_match(&errand.text);
    let count = count.filter(|count| !((swaps || names_another) && count.number() == 1));
    let keeps_some = pattern!(r"(?i)留|只[要买]|\b(?:keep|only)\b").is_match(&errand.text);
    let name = errand.name(&line.item);
    let quantity = match (detail, count) {
        _ if names_another || errand.tapped(product).is_some() => {
            return swap(errand, line, product, count).await;
        }
        ("remove" | "clear", Some(count @ Count::Fewer(_))) => count.applied_to(line.quantity),
        ("remove" | "clear", Some(Count::Exactly(kept))) if keeps_some => kept,
        ("remove" | "clear", _) => 0,
        (_, Some(count)) => count.applied_to(line.quantity),
        ("quantity", None) => {
            return errand.ask_first(
                "how_many",
                json!({"name": name}),
                slots::QUANTITY,
                Vec::new(),
            );
        }
        (_, None) => return swap(errand, line, product, None).await,
    };
    let cart = errand.call::<EditCart>(vec![set(line, quantity)]).await?;
    report(
        errand,
        errand.tell("cart.set", json!({"name": name, "quantity": quantity}))?,
        &cart,
        false,
    )
}

async fn swap(errand: &Errand<'_>, line: &Line, product: &Product, count: Option<Count>) -> Step {
    let variant = Shelf {
        errand,
        product,
        currency: line.unit_price.currency,
    }
    .replace(&line.item)?;
    let quantity = count.map_or(line.quantity, Count::number);
    let add = CartEdit::Add(CartLine {
        variant_id: variant.id.clone(),
        quantity,
    });
    let cart = errand.call::<EditCart>(vec![set(line, 0), add]).await?;
    let name = errand.name(&Item::new(product, variant));
    report(
        errand,
        errand.tell("cart.swapped", json!({"name": name}))?,
        &cart,
        false,
    )
}

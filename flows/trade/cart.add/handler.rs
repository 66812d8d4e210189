//! Putting things in the cart.

use protocol::bus::{Command, Outcome};
use resolver::{
    Count,
    orders::Pick,
    products::{Meant, Seen},
    variants,
};
use serde_json::json;
use service::Outcomes;
use shop::{Attribute, Cart, CartEdit, CartLine, Currency, Item, Money, Product};
use tools::{
    memory, products,
    slots::{self, Mention},
    trade::{EditCart, FindGoods, GoodsQuery, ViewCart},
    which,
};

use crate::{
    basket::{self, finish},
    cart,
    errand::{Errand, Step},
    orders,
    shelf::Shelf,
};

pub async fn act(errand: &Errand<'_>) -> Step {
    let held = basket::following(errand);
    let is_answer = !held.is_empty();
    let mut items = if is_answer {
        held
    } else {
        products::requested(errand)
    };
    let bought = bought_before(errand, &mut items, is_answer).await?;
    let (shown, focus): (Vec<String>, _) = (
        errand.recall_json(memory::SHOWN),
        errand.recall(memory::FOCUS),
    );
    let given = items
        .iter()
        .map(|item| &*item.id)
        .chain(focus)
        .chain(errand.slot(slots::PRODUCT));
    let query = GoodsQuery {
        ids: shown
            .iter()
            .map(String::as_str)
            .chain(given)
            .filter(|id| !id.is_empty())
            .map(String::from)
            .collect(),
        clause: format!(
            "{} {}",
            products::clause(errand, &items),
            basket::answer(errand)
        ),
    };
    let goods = errand.call::<FindGoods>(query).await?;
    let Some(currency) = goods.currency else {
        return errand.done("refused.no_such_product", json!({}));
    };
    let by_id = |id: &str| goods.by_id.iter().find(|product| product.id == id);
    let seen = Seen {
        focus: focus.and_then(by_id),
        shown: &shown
            .iter()
            .filter_map(|id| by_id(id).cloned())
            .collect::<Vec<_>>(),
        named: &[&goods.by_id[..], &goods.named].concat(),
        bought: &[],
    };
    if is_answer && errand.asked == slots::PRODUCT {
        take_the_answer(errand, &seen, &mut items[0]);
    }
    let (mut items, meant) = settle(errand, items, &seen);

    let mut cart = errand.call::<ViewCart>(()).await?;
    let (mut told, mut added, mut last) = (Vec::new(), None, Outcome::done(""));
    for meant in meant {
        let adding = Adding {
            errand,
            currency,
            item: &items[0],
            bought: &bought,
        };
        match adding.add(&meant, &cart).await {
            Ok((text, after)) => {
                told.push(text);
                (cart, added) = (after, meant.one());
            }
            Err(stop) => {
                let outcome = errand.conclude(Err(stop))?;
                if basket::is_question(&outcome) {
                    let asked = basket::hold(outcome, &items);
                    let asked = asked
                        .remember(memory::FOCUS, meant.one().map_or("", |product| &product.id));
                    return Ok(finish(&told, asked));
                }
                told.extend(outcome.reply.clone().map(|reply| reply.text));
                last = Outcome {
                    reply: None,
                    ..outcome
                };
            }
        }
        items.remove(0);
    }
    if let Some(product) = added {
        let report = cart::report(errand, String::new(), &cart, false)?;
        last = Outcome {
            commands: last.commands,
            ..report
        }
        .remember(memory::FOCUS, &product.id);
    }
    Ok(finish(&told, last)
        .keep(slots::ORDER, "")
        .keep(slots::WHICH_ORDER, "")
        .keep(slots::DETAIL, ""))
}

fn take_the_answer(errand: &Errand<'_>, seen: &Seen<'_>, item: &mut Mention) {
    let given = products::requested(errand).swap_remove(0).id;
    let words = basket::answer(errand);
    let product = seen
        .by_id(&given)
        .or_else(|| seen.find_loosely(&words).one());
    match product {
        Some(product) => {
            item.id = product.id.clone();
            item.wanted.extend(variants::within(product, &words));
        }
        None if item.words.is_empty() || errand.slot(slots::ITEMS).is_some() => item.words = words,
        None => {}
    }
}

/// Gives each item its product's id where that is clear, since a question about another changes the list in view.
fn settle<'a>(
    errand: &Errand<'_>,
    items: Vec<Mention>,
    seen: &Seen<'a>,
) -> (Vec<Mention>, Vec<Meant<'a>>) {
    let mut settled = Vec::new();
    for (mut item, mut meant) in products::meant(errand, items, seen) {
        if let Meant::Several(few) = &meant {
            let is_listed =
                |product: &&Product| seen.shown.iter().any(|shown| shown.id == product.id);
            if errand.slot(slots::ALL).is_some() && few.iter().all(is_listed) {
                let each = few.iter().map(|&product| {
                    (
                        Mention {
                            id: product.id.clone(),
                            ..item.clone()
                        },
                        Meant::One(product),
                    )
                });
                settled.extend(each);
                continue;
            }
            // An option may tell the products apart: "the memory foam".
            let few: Vec<Product> = few.iter().map(|&product| product.clone()).collect();
            let told_apart = Seen {
                shown: &few,
                ..Seen::default()
            }
            .find(&item.wanted.join(" "))
            .one();
            meant = told_apart
                .and_then(|product| seen.by_id(&product.id))
                .map_or(meant, Meant::One);
        }
        if let Some(product) = meant.one() {
            item.id = product.id.clone();
        }
        settled.push((item, meant));
    }
    settled.into_iter().unzip()
}

/// The earlier purchases to repeat, when that is what the shopper asks for. Their items get the products' ids.
async fn bought_before(
    errand: &Errand<'_>,
    items: &mut [Mention],
    is_answer: bool,
) -> Step<Vec<Item>> {
    let names_an_order = [slots::ORDER, slots::WHICH_ORDER]
        .iter()
        .any(|slot| errand.slot(slot).is_some());
    // A bare "one more" is about the product under discussion.
    let means_focus =
        errand.recall(memory::FOCUS).is_some() && items[0].words.is_empty() && !names_an_order;
    if errand.guest || errand.slot(slots::DETAIL) != Some("again") || means_focus {
        return Ok(Vec::new());
    }
    let orders = orders::list(errand).await?;
    if is_answer || items.len() > 1 {
        let lines = orders.iter().flat_map(|order| &order.sale.lines);
        return Ok(lines.map(|line| line.item.clone()).collect());
    }
    let found = match which::line(errand, &orders::purchases(errand, &orders), |_, _| true) {
        Pick::One(found) => found,
        Pick::Unclear(unclear) if unclear.missing.is_none() => {
            let offers = unclear.found.iter().take(which::MAX_OFFERS).map(|found| {
                which::about(Command::fill(slots::ORDER, &found.order.id), found)
                    .offered_as(which::label(found, errand))
            });
            let offers = offers.collect();
            return errand.ask_first("cart.which_again", json!({}), slots::ORDER, offers);
        }
        _ => return Ok(Vec::new()),
    };
    items[0].id = found.line.item.product_id.clone();
    Ok(vec![found.line.item.clone()])
}

/// One item of the request.
struct Adding<'a> {
    errand: &'a Errand<'a>,
    currency: Currency,
    item: &'a Mention,
    bought: &'a [Item],
}

impl Adding<'_> {
    async fn add(&self, meant: &Meant<'_>, cart: &Cart) -> Step<(String, Cart)> {
        let Self {
            errand,
            currency,
            item,
            ..
        } = *self;
        let (product, by) = match meant {
            Meant::One(product) => (*product, None),
            Meant::Best(product, by) => (*product, Some(*by)),
            Meant::Several(products) => return Err(self.which_product(products)?.into()),
            Meant::Unknown => return Err(self.look_for_it()?.into()),
        };
        let language = errand.language();
        let count = basket::count(errand, item, product.title.get(language))?;
        let in_cart = cart.bill.lines.iter().rev().map(|line| &line.item);
        let is_it = |known: &&Item| known.product_id == product.id;
        // More of what was bought, or is in the cart already, needs no question.
        let before = self.bought.iter().chain(in_cart.clone()).find(is_it);
        let wanted = [variants::within(product, &item.words), item.wanted.clone()].concat();
        let (variant, others) = Shelf {
            errand,
            product,
            currency,
        }
        .choose(&wanted, before)?;

        let quantity = count.map_or(1, Count::number).max(1);
        let line = CartLine {
            variant_id: variant.id.clone(),
            quantity,
        };
        // "I'll take two" of what was just added is two in all.
        let in_all = matches!(count, Some(Count::Exactly(2..)))
            && item.words.is_empty()
            && in_cart
                .into_iter()
                .any(|known| known.variant_id == variant.id);
        let edit = if in_all {
            CartEdit::Set(line)
        } else {
            CartEdit::Add(line)
        };
        let cart = errand.call::<EditCart>(vec![edit]).await?;
        let by = by.map(|Attribute { name, value }| json!({"name": name.get(language), "value": value.get(language)}));
        let name = errand.name(&Item::new(product, variant));
        let values = json!({"name": name, "quantity": quantity, "others": others, "by": by});
        Ok((
            errand.tell(if in_all { "cart.set" } else { "cart.added" }, values)?,
            cart,
        ))
    }

    /// No title has these words, but a search by meaning may find it, or say that it is not sold.
    fn look_for_it(&self) -> Step {
        let Mention { words, id, .. } = self.item;
        if words.is_empty() && id.is_empty() {
            return self
                .errand
                .ask("cart.what", json!({}), slots::PRODUCT, Vec::new());
        } else if words.is_empty() {
            let refusal = self.errand.done("refused.no_such_product", json!({}))?;
            return Ok(Outcome {
                unhelpful: true,
                ..refusal
            });
        }
        let search =
            Command::start("product.find").with(slots::ITEMS, json!([self.item]).to_string());
        let not_added = self
            .errand
            .done("cart.not_added", json!({"words": words}))?;
        Ok(not_added.then(search.with_text(words)))
    }

    fn which_product(&self, products: &[&Product]) -> Step {
        let errand = self.errand;
        let products = &products[..products.len().min(which::MAX_OFFERS)];
        let offer = |product: &&Product| {
            let price = errand.price(Money::new(product.cheapest()?.price, self.currency));
            let label = format!("{} {price}", product.title.get(errand.language()));
            Some(Command::fill(slots::PRODUCT, &product.id).offered_as(label))
        };
        let offers = products.iter().filter_map(offer).collect();
        let ids: Vec<&str> = products.iter().map(|product| &*product.id).collect();
        let question = errand.ask("cart.which_product", json!({}), slots::PRODUCT, offers)?;
        Ok(question.remember(memory::SHOWN, json!(ids).to_string()))
    }
}

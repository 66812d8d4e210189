//! Putting things in the cart.

use resolver::{
    mention::{self, Meant, Seen},
    pick::Pick,
    wanted::{self, Count},
};
use protocol::bus::{Command, Outcome};
use serde_json::json;
use service::Outcomes;
use shop::{CartEdit, CartLine, Currency, Item, Money, Product};
use text::pattern;
use tools::{
    memory, slots,
    trade::{EditCart, FindGoods, GoodsQuery, ViewCart},
    which,
};

use crate::{
    cart,
    errand::{Errand, Step},
    orders,
    shelf::{OPTIONS, Shelf},
};

/// Other products named in the same breath. Each line has an id, a tab, and the words about that product.
const FOLLOWING: &str = "following";
/// The quantity asked for, kept while the variant is settled.
const COUNT: &str = "count";

pub async fn act(errand: &Errand<'_>) -> Step {
    let bought = bought_before(errand).await?;
    let (currency, mut products) = products_meant(errand, bought.as_ref()).await?;
    if products.len() > 1 {
        return Ok(then_add(
            Outcome::done(""),
            &each_with_its_words(&errand.text, &products),
        ));
    }
    let product = products.remove(0);
    let following = errand.slot(FOLLOWING).unwrap_or_default();
    // An answer such as "42" is a size or a place in a list, so only the request gives a quantity.
    let request = errand
        .messages()
        .rev()
        .nth(usize::from(!errand.asked.is_empty()));
    let core = slots::core(errand).filter(|_| errand.asked.is_empty());
    let counted = core
        .as_deref()
        .or(request)
        .and_then(|request| wanted::count(request, &product));
    let kept = errand.slot(COUNT).filter(|_| !errand.asked.is_empty());
    let kept = kept.and_then(|count| count.parse().ok());
    let quantity = kept.or(counted.map(Count::number)).unwrap_or(1).max(1);

    let shelf = Shelf {
        errand,
        product: &product,
        currency,
    };
    // More of what is in the cart already needs no question.
    let in_cart = errand
        .call::<ViewCart>(())
        .await?
        .bill
        .lines
        .into_iter()
        .map(|line| line.item);
    let in_cart = in_cart.rev().find(|item| item.product_id == product.id);
    let (variant, other_colours) = match shelf.choose(bought.as_ref().or(in_cart.as_ref()))? {
        Ok(chosen) => chosen,
        Err(question) => {
            let asked = question
                .keep(slots::PRODUCT, &product.id)
                .keep(COUNT, quantity.to_string())
                .keep(FOLLOWING, following);
            return Ok(asked.remember(memory::FOCUS, &product.id));
        }
    };
    let line = CartLine {
        variant_id: variant.id.clone(),
        quantity,
    };
    // "I'll take two" of what was just added is two in all.
    let in_all = matches!(counted, Some(Count::Exactly(2..)))
        && in_cart.is_some_and(|item| item.variant_id == variant.id);
    let edit = if in_all {
        CartEdit::Set(line)
    } else {
        CartEdit::Add(line)
    };
    let cart = errand.call::<EditCart>(vec![edit]).await?;
    let name = errand.name(&Item::new(&product, variant));
    let values = json!({"name": name, "quantity": quantity, "others": other_colours});
    let text = errand.tell(if in_all { "cart.set" } else { "cart.added" }, values)?;
    let outcome = if following.is_empty() {
        cart::report(errand, text, &cart, false)?
    } else {
        let added =
            Outcome::done(text).show(|reply| reply.cart = Some(cart::card(errand, &cart.bill)));
        then_add(added, following)
    };
    Ok(outcome
        .keep(FOLLOWING, "")
        .keep(slots::VARIANT, "")
        .keep(OPTIONS, "")
        .remember(memory::FOCUS, &product.id))
}

/// The value of [`FOLLOWING`]. In "two blue mats and a grey bottle", each count and colour has its own product.
fn each_with_its_words(text: &str, products: &[Product]) -> String {
    let text = text.replace('\n', " ");
    let mut pieces = pieces(&text);
    if pieces.len() != products.len() || pattern!(r"(?i)[都各]|\b(both|each)\b").is_match(&text) {
        let shared = pattern!(r"(?i)(?:都|各|\b(?:both|each)\b).*").find(&text);
        pieces = vec![shared.map_or("", |shared| shared.as_str()); products.len()];
    }
    let lines = products.iter().zip(pieces);
    let lines = lines.map(|(product, words)| format!("{}\t{words}\n", product.id));
    lines.collect()
}

fn then_add(outcome: Outcome, following: &str) -> Outcome {
    let (next, rest) = following.split_once('\n').unwrap_or((following, ""));
    let (id, words) = next.split_once('\t').unwrap_or((next, ""));
    let add = Command::start("cart.add").with(slots::PRODUCT, id);
    outcome.then(add.with(FOLLOWING, rest).with_text(words))
}

/// The earlier purchase to repeat, when that is what the shopper asks for.
async fn bought_before(errand: &Errand<'_>) -> Step<Option<Item>> {
    let past = pattern!(
        r"(?i)上次|上回|之前|以前|买过|回购|last (time|order)|before|bought|ordered|re-?order|previous"
    );
    let last_time = pattern!(r"(?i)上次|上回|last (time|order)");
    let words = errand.words();
    let again = errand.slot(slots::DETAIL) == Some("again")
        || pattern!(r"(?:上次|上回|之前|以前)买[的过].*再").is_match(&words);
    let named = errand
        .slot(slots::THING)
        .or(errand.slot(slots::ORDER))
        .is_some();
    // A bare "one more" is about the product under discussion.
    let means_focus = errand.recall(memory::FOCUS).is_some() && !named && !past.is_match(&words);
    if errand.guest || !again || means_focus || errand.slot(slots::PRODUCT).is_some() {
        return Ok(None);
    }
    let orders = orders::list(errand).await?;
    match which::line(errand, &errand.agent.policy, &orders, |_, _| true) {
        Pick::One(found) => Ok(Some(found.line.item.clone())),
        Pick::Several(found)
            if last_time.is_match(&words) && found[0].order.sale.lines.len() == 1 =>
        {
            Ok(Some(found[0].line.item.clone()))
        }
        Pick::Several(found) => {
            let offers = which::offers(&found, errand);
            errand.ask_first("cart.which_again", json!({}), slots::ORDER, offers)
        }
        _ => Ok(None),
    }
}

/// At least one product, or else a question or a search.
async fn products_meant(
    errand: &Errand<'_>,
    bought: Option<&Item>,
) -> Step<(Currency, Vec<Product>)> {
    let given = errand
        .slot(slots::PRODUCT)
        .or(bought.map(|item| item.product_id.as_str()));
    let (shown, focus): (Vec<String>, _) = (
        errand.recall_json(memory::SHOWN),
        errand.recall(memory::FOCUS),
    );
    let query = match given {
        Some(id) => GoodsQuery {
            ids: vec![id.into()],
            clause: String::new(),
        },
        None => {
            let ids = shown
                .iter()
                .cloned()
                .chain(focus.map(String::from))
                .collect();
            GoodsQuery {
                ids,
                clause: errand.words(),
            }
        }
    };
    let goods = errand.call::<FindGoods>(query).await?;
    let Some(currency) = goods
        .currency
        .filter(|_| given.is_none() || !goods.by_id.is_empty())
    else {
        return Err(errand.done("refused.no_such_product", json!({}))?.into());
    };
    if given.is_some() {
        return Ok((currency, goods.by_id));
    }
    let listed = goods
        .by_id
        .iter()
        .take_while(|product| shown.contains(&product.id))
        .count();
    let seen = Seen {
        focus: goods
            .by_id
            .iter()
            .find(|product| Some(product.id.as_str()) == focus),
        shown: &goods.by_id[..listed],
        named: &goods.named,
        bought: &[],
    };
    if let Some(all) = each_named(&errand.text, &seen) {
        return Ok((currency, all));
    }
    // An answer that names no product leaves the request to name it.
    let clause = if is_named(&errand.text, &seen) {
        errand.text.clone()
    } else {
        errand.words()
    };
    let names_a_thing = errand.thing().is_some() && errand.slot(slots::POINTS).is_none();
    let meant = match (
        mention::resolve(&clause, &seen).0,
        mention::resolve_all(&clause, &seen).0.pop(),
    ) {
        (Meant::Named(product), _) => Meant::Named(product),
        (_, Some(named)) if names_a_thing => named,
        (meant, _) => meant,
    };
    let question = match meant {
        Meant::Named(product) => return Ok((currency, vec![product.clone()])),
        Meant::Implied(product) if !names_a_thing => return Ok((currency, vec![product.clone()])),
        Meant::Several(products) if !names_a_thing || is_named(&clause, &seen) => {
            let mut closest = mention::closest(&errand.text, &products);
            let has_the_options = |product: &&Product| {
                let mut variants = product.variants.iter();
                variants.any(|variant| wanted::names_any(&errand.text, &variant.options))
            };
            if closest.iter().any(has_the_options) {
                closest.retain(has_the_options);
            }
            match closest[..] {
                [only] => return Ok((currency, vec![only.clone()])),
                ref several => which_product(errand, several, currency)?,
            }
        }
        Meant::Unknown if !names_a_thing => {
            errand.ask("cart.what", json!({}), slots::PRODUCT, Vec::new())?
        }
        _ => {
            let thing = errand.thing().unwrap_or_default();
            let search = Command::start("product.find").with(slots::THING, thing);
            Outcome::done("").then(search.with_text(&errand.text))
        }
    };
    Err(question.into())
}

fn is_named(text: &str, seen: &Seen<'_>) -> bool {
    !mention::resolve_all(text, seen).0.is_empty()
}

/// The products of "the first and the third".
fn each_named(text: &str, seen: &Seen<'_>) -> Option<Vec<Product>> {
    let all_named = |meant: Vec<Meant>| {
        let named = meant.into_iter().map(|meant| match meant {
            Meant::Named(product) => Some(product.clone()),
            _ => None,
        });
        let mut products: Vec<Product> = named.collect::<Option<_>>()?;
        products.dedup_by(|one, other| one.id == other.id);
        (products.len() > 1).then_some(products)
    };
    let pieces = pieces(text);
    if pieces.len() < 2 && !text.contains('都') {
        return None;
    }
    let by_piece = pieces.iter().map(|piece| mention::resolve(piece, seen).0);
    all_named(mention::resolve_all(text, seen).0).or_else(|| all_named(by_piece.collect()))
}

fn pieces(text: &str) -> Vec<&str> {
    pattern!(r"(?i)[和跟、&]|还有|\band\b")
        .split(text)
        .collect()
}

fn which_product(errand: &Errand<'_>, products: &[&Product], currency: Currency) -> Step {
    let offer = |product: &&Product| {
        let price = errand.price(Money::new(product.cheapest()?.price, currency));
        let label = format!("{} {price}", product.title.get(errand.language()));
        Some(Command::fill(slots::PRODUCT, &product.id).offered_as(label))
    };
    let offers = products
        .iter()
        .filter_map(offer)
        .take(which::MAX_OFFERS)
        .collect();
    errand.ask("cart.which_product", json!({}), slots::PRODUCT, offers)
}

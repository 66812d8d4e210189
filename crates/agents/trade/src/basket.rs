//! Going through the items of a request to the cart, and changing the cart's lines.

use protocol::bus::{Command, Outcome};
use resolver::{Candidate, Count, Resolved, names_something, products, variants};
use serde_json::json;
use service::Outcomes;
use shop::{Cart, CartEdit, CartLine, Item, Line, Product};
use tools::{
    memory,
    slots::{self, Mention},
    trade::{EditCart, ViewCart},
};

use crate::{
    errand::{Errand, Step, Stop},
    orders,
    shelf::{OPTIONS, Shelf},
};

/// While a question waits, the items still to do, as JSON. The question is about the first.
const FOLLOWING: &str = "following";
/// A cart is changed at once, so a later message must not find these and do it again.
const SPENT: [&str; 12] = [
    slots::ITEMS,
    slots::NOT_ITEMS,
    slots::WANTED,
    slots::HOW_MANY,
    slots::ALL,
    slots::OTHER,
    slots::PRODUCT,
    slots::VARIANT,
    slots::LINE,
    slots::CODE,
    OPTIONS,
    FOLLOWING,
];

/// The items that a question held up, with any count that the answer gives. Empty for a new request.
pub fn following(errand: &Errand<'_>) -> Vec<Mention> {
    let mut items = slots::mentions(errand, FOLLOWING);
    if let Some(first) = items.first_mut() {
        let answer = (errand.asked == slots::HOW_MANY).then_some(errand.text.as_str());
        if let Some(count) = errand.slot(slots::HOW_MANY).or(answer) {
            first.how_many = count.into();
        }
        first.wanted.extend(tools::products::wanted(errand));
    }
    items
}

/// The words of an answer to "which one?".
pub fn answer(errand: &Errand<'_>) -> String {
    let item = slots::mentions(errand, slots::ITEMS).into_iter().next();
    item.map_or_else(|| errand.text.clone(), |item| item.words)
}

/// Tells what was done before `outcome`, and empties the request's slots, other than those that `outcome` keeps.
pub fn finish(told: &[String], mut outcome: Outcome) -> Outcome {
    for slot in SPENT {
        outcome.slots.entry(slot.into()).or_default();
    }
    outcome.show(|reply| {
        let parts = told
            .iter()
            .chain([&reply.text])
            .filter(|part| !part.is_empty());
        reply.text = parts.map(String::as_str).collect::<Vec<_>>().join("\n");
    })
}

pub fn is_question(outcome: &Outcome) -> bool {
    outcome
        .question
        .as_ref()
        .is_some_and(|question| !question.slot.is_empty())
}

/// Holds `items` until `question` is answered.
pub fn hold(question: Outcome, items: &[Mention]) -> Outcome {
    question.keep(FOLLOWING, json!(items).to_string())
}

/// The count of an item, or a question if its words are no count.
pub fn count(errand: &Errand<'_>, item: &Mention, name: &str) -> Step<Option<Count>> {
    match Count::read(&item.how_many) {
        None if !item.how_many.is_empty() => ask_how_many(errand, name),
        count => Ok(count),
    }
}

fn ask_how_many<T>(errand: &Errand<'_>, name: &str) -> Step<T> {
    errand.ask_first(
        "how_many",
        json!({"name": name}),
        slots::HOW_MANY,
        Vec::new(),
    )
}

pub fn set(line: &Line, quantity: u32) -> CartEdit {
    CartEdit::Set(CartLine {
        variant_id: line.item.variant_id.clone(),
        quantity,
    })
}

/// The cart, with its lines' products.
pub struct Basket {
    pub cart: Cart,
    products: Vec<Product>,
}

/// What a request did to the cart.
pub struct Changed {
    pub told: Vec<String>,
    pub cart: Cart,
    pub focus: Option<String>,
}

impl Basket {
    pub async fn read(errand: &Errand<'_>) -> Step<Self> {
        let cart = errand.call::<ViewCart>(()).await?;
        let ids = cart
            .bill
            .lines
            .iter()
            .map(|line| line.item.product_id.clone());
        let products = errand.products(ids.collect()).await?;
        Ok(Self { cart, products })
    }

    fn product(&self, line: &Line) -> Option<&Product> {
        let mut products = self.products.iter();
        products.find(|product| product.id == line.item.product_id)
    }

    fn resolve<'l>(&self, words: &str, lines: &[&'l Line], loosely: bool) -> Vec<&'l Line> {
        let candidate = |(line, place): (&&Line, usize)| {
            let mut candidate = self
                .product(line)
                .map(products::candidate)
                .unwrap_or_default();
            let own = line.item.options.iter().map(|option| &option.value);
            let own = own.chain(self.product(line).map(|product| &product.brand));
            candidate.traits = own
                .flat_map(|text| text.versions())
                .map(String::from)
                .collect();
            Candidate {
                place: Some(place),
                price: Some(line.unit_price.minor),
                ..candidate
            }
        };
        let candidates: Vec<_> = lines.iter().zip(1..).map(candidate).collect();
        let resolved: Resolved = resolver::resolve(words, &candidates);
        let resolved = if loosely {
            resolved.loosely()
        } else {
            resolved
        };
        resolved.found().iter().map(|&at| lines[at]).collect()
    }

    /// The lines that an item's id or words name. With neither, all.
    pub fn named(&self, item: &Mention) -> Vec<&Line> {
        let all: Vec<&Line> = self.cart.bill.lines.iter().collect();
        let having = |id: fn(&Item) -> &String| -> Vec<&Line> {
            all.iter()
                .copied()
                .filter(|line| *id(&line.item) == item.id)
                .collect()
        };
        let by_id = [
            having(|item| &item.variant_id),
            having(|item| &item.product_id),
        ];
        let by_words = self.resolve(&item.words, &all, false);
        match by_id.into_iter().find(|lines| !lines.is_empty()) {
            Some(lines) => narrowed(lines, |line| by_words.contains(&line)),
            None if item.words.is_empty() && !item.id.is_empty() => Vec::new(),
            None => by_words,
        }
    }

    /// The lines that `item` may be about. In a change, an option that its words hold may be the new one: "the white one instead".
    pub fn meant(&self, errand: &Errand<'_>, item: &Mention, removing: bool) -> Vec<&Line> {
        let mut lines = self.named(item);
        if lines.is_empty() && !removing && !item.words.is_empty() {
            let words = variants::without_values(&item.words);
            lines = self.named(&Mention {
                words,
                ..Mention::default()
            });
        }
        let has_options = |line: &Line| {
            item.wanted
                .iter()
                .all(|words| variants::names_any(words, &line.item.options))
        };
        if removing {
            lines.retain(|line| has_options(line));
        } else if item.how_many.is_empty() {
            lines = narrowed(lines, |line| !has_options(line));
        } else {
            lines = narrowed(lines, has_options);
        }
        let focus = errand.recall(memory::FOCUS);
        let is_turned = errand.slot(slots::OTHER).is_some();
        if names_something(&variants::without_values(&item.words)) && removing {
            return lines;
        }
        narrowed(lines, |line| {
            (Some(&*line.item.product_id) == focus) != is_turned
        })
    }

    /// Changes each item of the request in turn, and stops at the first that needs a question.
    pub async fn change(mut self, errand: &Errand<'_>, detail: &str) -> Step<Changed> {
        let mut items = self.items(errand, detail);
        let (mut told, mut focus) = (Vec::new(), None);
        while !items.is_empty() {
            let edited = async {
                let line = self.line(errand, &items[0], detail)?;
                focus = Some(line.item.product_id.clone());
                let (edits, text) = self.edits(errand, line, &items[0], detail)?;
                Ok((errand.call::<EditCart>(edits).await?, text))
            };
            let edited: Step<(Cart, String)> = edited.await;
            match edited {
                Ok((cart, text)) => {
                    self.cart = cart;
                    told.push(text);
                }
                Err(stop) => {
                    let outcome = errand.conclude(Err(stop))?;
                    if is_question(&outcome) {
                        return Err(finish(&told, hold(outcome, &items)).into());
                    }
                    told.extend(outcome.reply.map(|reply| reply.text));
                }
            }
            items.remove(0);
        }
        Ok(Changed {
            told,
            cart: self.cart,
            focus,
        })
    }

    /// Settles every item on its line that can be, since places in the cart move as lines go.
    fn items(&self, errand: &Errand<'_>, detail: &str) -> Vec<Mention> {
        let mut items = following(errand);
        if let Some(first) = items.first_mut() {
            if let Some(tapped) = errand.slot(slots::LINE) {
                first.id = tapped.into();
            } else if errand.asked == slots::LINE {
                let offered = self.offered(errand, first, detail);
                if let [line] = self.resolve(&answer(errand), &offered, true)[..] {
                    first.id = line.item.variant_id.clone();
                }
                // Options in the answer told the lines apart.
                first.wanted = slots::mentions(errand, FOLLOWING).swap_remove(0).wanted;
            }
            return items;
        }
        let mut settled = Vec::new();
        for mut item in tools::products::requested(errand) {
            let is_all = errand.slot(slots::ALL).is_some();
            let lines = match is_all {
                true => self.named(&item),
                false => self.meant(errand, &item, is_removal(detail)),
            };
            if lines.is_empty() || lines.len() > 1 && !is_all {
                settled.push(item);
                continue;
            }
            if let Some(product) = self.product(lines[0]).filter(|_| item.wanted.is_empty()) {
                item.wanted = variants::within(product, &item.words);
                item.wanted
                    .retain(|words| !variants::names_any(words, &lines[0].item.options));
            }
            let on = |line: &&Line| Mention {
                id: line.item.variant_id.clone(),
                ..item.clone()
            };
            settled.extend(lines.iter().map(on));
        }
        settled
    }

    fn offered(&self, errand: &Errand<'_>, item: &Mention, detail: &str) -> Vec<&Line> {
        let lines = self.meant(errand, item, is_removal(detail));
        if lines.is_empty() {
            self.cart.bill.lines.iter().collect()
        } else {
            lines
        }
    }

    fn line(&self, errand: &Errand<'_>, item: &Mention, detail: &str) -> Step<&Line> {
        let mut lines = self.cart.bill.lines.iter();
        if let Some(line) = lines.find(|line| line.item.variant_id == item.id) {
            return Ok(line);
        }
        let absent = self.meant(errand, item, is_removal(detail)).is_empty();
        let offer = |line: &Line| {
            Command::fill(slots::LINE, &line.item.variant_id).offered_as(errand.name(&line.item))
        };
        let offers = self
            .offered(errand, item, detail)
            .into_iter()
            .map(offer)
            .collect();
        let question = errand.ask(
            "cart.which_line",
            json!({"absent": absent}),
            slots::LINE,
            offers,
        )?;
        Err(Outcome {
            unhelpful: absent,
            ..question
        }
        .into())
    }

    /// The edits that `item` asks for, and how to tell of them.
    fn edits(
        &self,
        errand: &Errand<'_>,
        line: &Line,
        item: &Mention,
        detail: &str,
    ) -> Step<(Vec<CartEdit>, String)> {
        let name = errand.name(&line.item);
        let count = count(errand, item, &name)?;
        let is_new = |words: &String| !variants::names_any(words, &line.item.options);
        let keeps_variant = !item.wanted.iter().any(is_new) && errand.asked != slots::VARIANT;
        let quantity = match count {
            Some(count) if is_removal(detail) => line.quantity.saturating_sub(count.number()),
            None if is_removal(detail) => 0,
            Some(count) if keeps_variant => count.applied_to(line.quantity),
            None if keeps_variant && detail == "quantity" => return ask_how_many(errand, &name),
            _ => return self.swap(errand, line, item, count),
        };
        let told = errand.tell("cart.set", json!({"name": name, "quantity": quantity}))?;
        Ok((vec![set(line, quantity)], told))
    }

    fn swap(
        &self,
        errand: &Errand<'_>,
        line: &Line,
        item: &Mention,
        count: Option<Count>,
    ) -> Step<(Vec<CartEdit>, String)> {
        let product = self
            .product(line)
            .ok_or(Stop::Refused(shop::Refusal::NothingToChange))?;
        let currency = line.unit_price.currency;
        let variant = Shelf {
            errand,
            product,
            currency,
        }
        .replace(&line.item, &item.wanted)?;
        // "One of them in blue" leaves the others, and "one more in blue" leaves all.
        let (kept, quantity) = match count {
            Some(Count::More(more)) => (line.quantity, more),
            Some(Count::Exactly(some)) => (line.quantity.saturating_sub(some), some),
            Some(fewer) => (0, fewer.applied_to(line.quantity)),
            None => (0, line.quantity),
        };
        let variant_id = variant.id.clone();
        let edits = vec![
            set(line, kept),
            CartEdit::Add(CartLine {
                variant_id,
                quantity,
            }),
        ];
        let name = errand.name(&Item::new(product, variant));
        let values = json!({"name": name, "quantity": quantity, "kept": kept, "old": errand.name(&line.item)});
        Ok((edits, errand.tell("cart.swapped", values)?))
    }
}

pub fn is_removal(detail: &str) -> bool {
    matches!(detail, "remove" | "clear")
}

/// Those that pass, if any does.
fn narrowed(mut lines: Vec<&Line>, passes: impl Fn(&Line) -> bool) -> Vec<&Line> {
    if lines.iter().any(|line| passes(line)) {
        lines.retain(|line| passes(line));
    }
    lines
}

/// "I don't want the shirt" reads alike for a cart and an order. It is the cart's if the shirt is there, and in no open order.
pub async fn claim(errand: &Errand<'_>, detail: &str) -> Step<()> {
    let items = slots::mentions(errand, slots::ITEMS);
    let of_an_order = [slots::ORDER, slots::WHICH_ORDER]
        .iter()
        .any(|slot| errand.slot(slot).is_some());
    let is_busy = errand.recall(memory::FOCUS).is_some() && errand.asked.is_empty();
    let is_unnamed = items.is_empty() && errand.slot(slots::WANTED).is_none();
    if of_an_order
        || !is_busy
        || is_unnamed
        || items.iter().any(|item| !names_something(&item.words))
    {
        return Ok(());
    }
    let basket = Basket::read(errand).await?;
    let requested = tools::products::requested(errand);
    let lines: Vec<&Line> = requested
        .iter()
        .flat_map(|item| basket.named(item))
        .collect();
    let has_focus = lines
        .iter()
        .any(|line| Some(&*line.item.product_id) == errand.recall(memory::FOCUS));
    if !has_focus {
        return Ok(());
    }
    let orders = orders::list(errand).await?;
    let mut ordered = orders
        .iter()
        .filter(|order| order.is_open())
        .flat_map(|order| &order.sale.lines);
    if ordered.any(|ordered| {
        lines
            .iter()
            .any(|line| line.item.product_id == ordered.item.product_id)
    }) {
        return Ok(());
    }
    let change = Command {
        slots: errand.slots.clone(),
        ..Command::start("cart.change")
    };
    let change = change.with(slots::DETAIL, detail).with_text(&errand.text);
    Err(Outcome::done("").then(change).into())
}

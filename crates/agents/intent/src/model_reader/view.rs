//! The scene as a language model sees it: short handles for things, and stand-ins for personal details.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use service::{Task, tools::Gate};
use shop::{Currency, Line, Money, Order, Product, ticket::Ticket};
use text::{Language, numbers::in_digits};
use tools::{
    Store, memory,
    orders::{ListOrders, Listing},
    tickets::ListTickets,
    trade::{FindGoods, GoodsQuery},
    wording,
};

use crate::{labels::mark, scene::Scene};

const MAX_ORDERS: usize = 10;
const MAX_TICKETS: usize = 5;
/// Variants are listed for this many purchases, and only up to this many each.
const MAX_WITH_VARIANTS: usize = 5;
const MAX_VARIANTS: usize = 20;
const MAX_MESSAGE_BYTES: usize = 2000;

/// What the shop holds on the shopper. Whatever cannot be had in time is left out.
#[derive(Default)]
pub struct Records {
    orders: Vec<Order>,
    tickets: Vec<Ticket>,
    shown: Vec<String>,
    products: Vec<Product>,
    currency: Option<Currency>,
}

impl Records {
    /// `things` are the words that the local reader took for goods. A guest's records are never read.
    pub async fn gather(gate: &Gate<Store>, task: &Task, things: &[&str]) -> Self {
        let mut records = Self {
            shown: task.recall_json(memory::SHOWN),
            ..Self::default()
        };
        let focus = task.recall(memory::FOCUS).map(String::from);
        records
            .shown
            .extend(focus.filter(|id| !records.shown.contains(id)));
        if !task.guest {
            let (orders, tickets) = tokio::join!(
                gate.call::<ListOrders>(task, Listing::default()),
                gate.call::<ListTickets>(task, ()),
            );
            (records.orders, records.tickets) =
                (orders.unwrap_or_default(), tickets.unwrap_or_default());
            records.orders.truncate(MAX_ORDERS);
            records.tickets.truncate(MAX_TICKETS);
        }
        let mut ids = records.shown.clone();
        ids.extend(records.spoken_of(task, things));
        let query = GoodsQuery {
            ids,
            clause: String::new(),
        };
        if !query.ids.is_empty()
            && let Ok(goods) = gate.call::<FindGoods>(task, query).await
        {
            (records.products, records.currency) = (goods.by_id, goods.currency);
        }
        records
    }

    /// The products of the purchases that the message names, and then of the order in hand.
    fn spoken_of(&self, task: &Task, things: &[&str]) -> Vec<String> {
        let said = text::normalize(&things.join(" "));
        let said: Vec<_> = text::words(&said).map(text::stem).collect();
        let is_named = |line: &&Line| {
            let title = text::normalize(&Vec::from_iter(line.item.title.versions()).join(" "));
            text::words(&title).any(|word| said.contains(&text::stem(word)))
        };
        let in_hand = self
            .orders
            .iter()
            .filter(|it| Some(&*it.id) == task.recall(memory::LAST_ORDER));
        let named = self
            .orders
            .iter()
            .flat_map(|it| &it.sale.lines)
            .filter(is_named);
        let mut ids = Vec::new();
        for line in named.chain(in_hand.flat_map(|it| &it.sale.lines)) {
            if !ids.contains(&line.item.product_id) && ids.len() < MAX_WITH_VARIANTS {
                ids.push(line.item.product_id.clone());
            }
        }
        ids
    }
}

pub struct View<'a> {
    pub task: &'a Task,
    pub message: &'a str,
    pub scene: &'a Scene<'a>,
    pub records: Records,
    /// What the local reader took for addresses, names and phones, in this message and the earlier ones.
    pub private: Vec<String>,
    /// The merchant's flows, and what each is for.
    pub own_flows: &'a BTreeMap<String, String>,
}

impl View<'_> {
    pub fn input(&self) -> Value {
        let (task, records, language) = (self.task, &self.records, self.task.language());
        let hide = |texts: Vec<String>| Vec::from_iter(texts.iter().map(|it| self.hidden(it)));
        let shown = records.shown.iter().zip(1..).filter_map(|(id, number)| {
            let product = records.products.iter().find(|it| it.id == *id)?;
            Some(format!("p{number} {}", product.title.get(language)))
        });
        let tickets = records.tickets.iter().map(|it| {
            let (kind, state) = (wording::code(it.kind()), wording::code(it.state));
            format!(
                "{} {kind} {state} of {}",
                it.id,
                it.order_id().unwrap_or_default()
            )
        });
        let choices = self.scene.offers().iter().map(|it| it.label.clone());
        let message = &self.message[..self.message.floor_char_boundary(MAX_MESSAGE_BYTES)];
        let fields = [
            ("own_flows", json!(self.own_flows)),
            (
                "orders",
                records
                    .orders
                    .iter()
                    .zip(1..)
                    .map(|(order, number)| self.order(order, number))
                    .collect(),
            ),
            ("variants", self.variants(language)),
            ("tickets", tickets.collect()),
            ("shown", shown.collect()),
            ("said_before", json!(hide(self.scene.earlier_messages()))),
            (
                "replied_before",
                json!(hide(task.recall_json(memory::REPLIES))),
            ),
            ("waits", json!(self.waits())),
            ("choices", json!(hide(choices.collect()))),
            ("message", json!(self.hidden(message))),
        ];
        let is_empty = |it: &Value| [json!([]), json!({}), Value::Null].contains(it);
        let fields = fields.into_iter().filter(|(_, value)| !is_empty(value));
        Value::Object(fields.map(|(name, value)| (name.into(), value)).collect())
    }

    fn waits(&self) -> Option<String> {
        let flow = self.scene.topic()?;
        Some(match (self.scene.proposing(), self.scene.question()) {
            (Some(_), _) => format!(
                "consent to {flow}: {}",
                self.hidden(&self.scene.situation.proposal)
            ),
            (_, Some(question)) => format!("an answer for {flow}: {}", question.slot),
            _ => format!("nothing; it last did {flow}"),
        })
    }

    fn order(&self, order: &Order, number: usize) -> Value {
        let language = self.task.language();
        let lines = order.sale.lines.iter().map(|line| {
            let (name, price) = (line.item.name(language), line.unit_price.format(language));
            format!(
                "o{number}.{} {}× {name} {price}",
                line.number, line.quantity
            )
        });
        // Orders that go to the same place show the same letter.
        let orders = &self.records.orders;
        let first = orders
            .iter()
            .position(|it| it.sale.address == order.sale.address);
        let place = char::from(b'A' + first.unwrap_or_default() as u8);
        let in_hand = Some(&*order.id) == self.task.recall(memory::LAST_ORDER);
        let head = format!(
            "o{number} {} {} placed {} to address {place}{}",
            order.id,
            order.status().code(),
            order.placed_at.strftime("%Y-%m-%d"),
            if in_hand { " (in hand)" } else { "" }
        );
        std::iter::once(head).chain(lines).collect()
    }

    /// Those in stock, for each product that has a choice.
    fn variants(&self, language: Language) -> Value {
        let mut listed = Map::new();
        let with_a_choice = self
            .records
            .products
            .iter()
            .filter(|it| (2..=MAX_VARIANTS).contains(&it.variants.len()));
        for (product, currency) in with_a_choice
            .rev()
            .take(MAX_WITH_VARIANTS)
            .zip(self.records.currency.iter().cycle())
        {
            let names: Vec<_> = product.variants[0]
                .options
                .iter()
                .map(|it| it.name.get(language))
                .collect();
            let variants = product
                .variants
                .iter()
                .filter(|it| it.in_stock())
                .map(|variant| {
                    let values: Vec<_> = variant
                        .options
                        .iter()
                        .map(|it| it.value.get(language))
                        .collect();
                    format!(
                        "{} {}",
                        values.join("/"),
                        Money::new(variant.price, *currency).format(language)
                    )
                });
            let name = format!("{} ({})", product.title.get(language), names.join("/"));
            listed.insert(name, Vec::from_iter(variants).join("; ").into());
        }
        listed.into()
    }

    /// The client hides phones, e-mail addresses and streets by their shapes as well.
    fn hidden(&self, text: &str) -> String {
        let addresses = self.records.orders.iter().map(|order| &order.sale.address);
        let known = addresses.flat_map(|it| {
            [
                (&it.recipient, "[name]"),
                (&it.phone, "[phone]"),
                (&it.line1, "[address]"),
                (&it.line2, "[address]"),
            ]
        });
        let typed = self.private.iter().map(|words| (words, "[address]"));
        // A proposal words an address afresh, so its parts are hidden one by one too.
        let parts = self
            .private
            .iter()
            .flat_map(|it| it.split([',', '，']))
            .map(|part| (part.trim(), "[address]"));
        let secrets = typed
            .chain(known)
            .map(|(words, stand_in)| (words.as_str(), stand_in))
            .chain(parts);
        let secrets = secrets.filter(|(words, _)| words.len() > 3);
        secrets.fold(text.into(), |text, (words, stand_in)| {
            text.replace(words, stand_in)
        })
    }

    /// The id behind a handle, if a mark of this kind can have it.
    pub fn id_of(&self, kind: &str, handle: &str) -> Option<String> {
        let place = |number: &str| number.parse::<usize>().ok()?.checked_sub(1);
        let is_goods = matches!(kind, mark::ITEM | mark::NOT);
        if let Some(number) = handle.strip_prefix('p').filter(|_| is_goods) {
            return self.records.shown.get(place(number)?).cloned();
        }
        let handle = handle.strip_prefix('o')?;
        let (number, line) = handle.split_once('.').unwrap_or((handle, ""));
        let order = self.records.orders.get(place(number)?)?;
        match kind {
            mark::ORDER | mark::SOURCE => Some(order.id.clone()),
            _ if is_goods => Some(format!(
                "{}/{}",
                order.id,
                order.line(line.parse().ok()?)?.number
            )),
            _ => None,
        }
    }

    fn all_said(&self) -> String {
        text::normalize(&format!(
            "{}\n{}",
            self.scene.earlier_messages().join("\n"),
            self.message
        ))
    }

    pub fn was_said(&self, words: &str) -> bool {
        self.all_said().contains(&text::normalize(words))
    }

    /// Whether the shopper gave this number in any spelling. "A mug" gives 1.
    pub fn was_counted(&self, number: &str) -> bool {
        number == "1"
            || in_digits(&self.all_said())
                .split(|c: char| !c.is_ascii_digit())
                .any(|it| it == number)
    }

    pub fn has_option(&self, words: &str) -> bool {
        let variants = self.records.products.iter().flat_map(|it| &it.variants);
        let offered = self
            .scene
            .offers()
            .iter()
            .flat_map(|it| it.label.split(['/', '·']));
        let mut values = variants
            .flat_map(|it| &it.options)
            .flat_map(|it| it.value.versions())
            .chain(offered.filter(|value| !value.trim().is_empty()));
        let words = text::normalize(words);
        values.any(|value| {
            text::words(&text::normalize(value))
                .all(|word| text::words(&words).any(|own| own == word))
        })
    }
}

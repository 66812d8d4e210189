//! Which products to compare, and their table.

mod comparison;

use protocol::{
    bus::Outcome,
    v1::{Table, table},
};
use resolver::{
    measures::Degree,
    products::{Meant, Seen, best},
};
use service::{AgentError, Outcomes, Task};
use shop::Product;
use text::{Serde, context};
use tools::{
    cards, memory, products,
    slots::{self, Mention},
};

use self::comparison::MAX_PRODUCTS;
use crate::{
    agent::{Consult, ids_as_json, without_items},
    topics::Topics,
};

/// The ids of the products last compared, or named so far, as a JSON list.
const COMPARED: &str = "compared";

pub async fn act(agent: &Consult, task: &Task) -> Result<Outcome, AgentError> {
    agent.compare(task).await.map(without_items)
}

impl Consult {
    async fn compare(&self, task: &Task) -> Result<Outcome, AgentError> {
        let mut items = products::requested(task);
        if !task.asked.is_empty() && items[0].words.is_empty() {
            items[0].words = task.text.clone();
        }
        // "What about the Lite?" joins those that are being compared.
        let earlier: Vec<String> =
            serde_json::from_str(task.slot(COMPARED).unwrap_or_default()).unwrap_or_default();
        if items.len() == 1 && !items[0].words.is_empty() {
            let earlier = earlier.into_iter().take(MAX_PRODUCTS - 1);
            items.splice(
                ..0,
                earlier.map(|id| Mention {
                    id,
                    ..Mention::default()
                }),
            );
        }
        let gathered = self.gather(task, &items).await?;
        let seen = gathered.seen();
        let named = products::meant(
            task,
            items,
            &Seen {
                focus: None,
                ..seen
            },
        );
        let mut remarks = Vec::new();
        for (item, meant) in named.iter().filter(|(_, meant)| *meant == Meant::Unknown) {
            remarks.extend(self.remark(task, item, meant)?);
        }
        let question = products::rest(task, named.iter().map(|(item, _)| item));
        let mentions: Vec<_> = named.into_iter().map(|(_, meant)| meant).collect();
        // Nothing stands in for a product that was not found.
        let mut products = choose(
            &mentions,
            &if remarks.is_empty() {
                seen
            } else {
                Seen::default()
            },
        );
        for item in slots::mentions(task, slots::NOT_ITEMS) {
            products.retain(|product| seen.find(&item.words).one() != Some(product));
        }
        let language = task.language();
        let titles: Vec<_> = products
            .iter()
            .map(|product| product.title.get(language))
            .collect();
        let Some(currency) = gathered.currency.filter(|_| products.len() > 1) else {
            let text = task.say(
                &self.texts,
                "compare.which",
                context!(titles => Serde(&titles)),
            )?;
            let unhelpful = !remarks.is_empty();
            remarks.push(text);
            let question = Outcome::ask(remarks.join("\n"), slots::PRODUCT, Vec::new());
            return Ok(Outcome {
                unhelpful,
                ..question
            }
            .keep(COMPARED, ids_as_json(&products)));
        };

        let rows = comparison::rows(&products, &question, currency, language);
        let topics = Topics::of(&question);
        let winner = Degree::read(&question).and_then(|degree| best(&degree, &products));
        if let Some(winner) = &winner {
            remarks.extend(self.remark(task, &Mention::default(), winner)?);
        }
        let unstated =
            winner.is_none() && !asks_for_no_row(&topics) && !rows.iter().any(|row| row.asked);
        let sold_out: Vec<_> = products
            .iter()
            .filter(|p| !p.in_stock())
            .map(|p| p.title.get(language))
            .collect();
        let values = context!(titles => Serde(&titles), rows => Serde(&rows), unstated, sold_out => Serde(&sold_out));
        remarks.push(task.say(&self.texts, "compare.table", values)?);
        let rows = rows.into_iter().map(|row| table::Row {
            label: row.label,
            cells: row
                .cells
                .into_iter()
                .map(|cell| cell.unwrap_or_else(|| "—".into()))
                .collect(),
        });
        let table = Table {
            columns: titles.into_iter().map(str::to_owned).collect(),
            rows: rows.collect(),
        };
        let outcome = Outcome::done(remarks.join("\n")).show(|reply| {
            reply.products.extend(
                products
                    .iter()
                    .map(|product| cards::product(product, currency, language)),
            );
            reply.comparison = Some(table);
        });
        Ok(outcome
            .remember(memory::SHOWN, ids_as_json(&products))
            .keep(COMPARED, ids_as_json(&products))
            .remember(
                memory::FOCUS,
                winner.and_then(|it| it.one()).map_or("", |it| &it.id),
            ))
    }
}

/// Whether the question names nothing that a row could be about.
fn asks_for_no_row(topics: &Topics) -> bool {
    topics.leading().is_empty() || topics.has("overview") || topics.has("reviews")
}

/// Those named. One alone is set against the focus or its like in the last list, and none means that list.
fn choose<'a>(mentions: &[Meant<'a>], seen: &Seen<'a>) -> Vec<&'a Product> {
    let mut chosen: Vec<&Product> = Vec::new();
    let add = |chosen: &mut Vec<&'a Product>, candidates: &[&'a Product], count: usize| {
        let is_new = |product: &&&Product| chosen.iter().all(|had| had.id != product.id);
        let mut new: Vec<_> = candidates.iter().filter(is_new).collect();
        new.sort_by_key(|product| chosen.iter().all(|had| had.category != product.category));
        chosen.extend(new.into_iter().take(count));
    };
    let named: Vec<_> = mentions
        .iter()
        .filter(|meant| meant.one().is_some())
        .collect();
    // In "the A and B earbuds", the noun only says what they are.
    let says_what_they_are = |meant: &Meant| {
        named.len() > 1
            && named
                .iter()
                .all(|one| meant.candidates().contains(&one.candidates()[0]))
    };
    for meant in mentions.iter().filter(|meant| !says_what_they_are(meant)) {
        add(
            &mut chosen,
            meant.candidates(),
            if mentions.len() == 1 { MAX_PRODUCTS } else { 1 },
        );
    }
    if let [only] = chosen[..] {
        let alike = seen
            .shown
            .iter()
            .filter(|product| product.category == only.category);
        match seen.focus.filter(|focus| focus.id != only.id) {
            Some(focus) => chosen.insert(0, focus),
            None => add(&mut chosen, &alike.collect::<Vec<_>>(), MAX_PRODUCTS),
        }
    } else if chosen.is_empty() {
        chosen.extend(if seen.shown.len() > 1 {
            seen.shown
        } else {
            seen.focus.map_or(seen.shown, std::slice::from_ref)
        });
    }
    chosen.truncate(MAX_PRODUCTS);
    chosen
}

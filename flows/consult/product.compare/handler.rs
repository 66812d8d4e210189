//! Which products to compare, and their table.

mod comparison;

use resolver::mention::{self, Meant, Seen};
use protocol::{
    bus::Outcome,
    v1::{Table, table},
};
use service::{AgentError, Outcomes, Task};
use shop::Product;
use text::{Serde, context};
use tools::{cards, memory, slots};

use self::comparison::MAX_PRODUCTS;
use crate::{
    agent::{Consult, ids_as_json},
    topics::Topics,
};

pub async fn act(agent: &Consult, task: &Task) -> Result<Outcome, AgentError> {
    agent.compare(task).await
}

impl Consult {
    async fn compare(&self, task: &Task) -> Result<Outcome, AgentError> {
        let earlier = task.earlier.iter().filter(|_| !task.asked.is_empty());
        let words: Vec<&str> = earlier.chain([&task.text]).map(String::as_str).collect();
        let words = words.join(", ");
        let gathered = self.gather(task, &words).await?;
        let (mentions, question) = mention::resolve_all(&words, &gathered.seen());
        let products = choose(&mentions, &gathered.seen());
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
            return Ok(Outcome::ask(text, slots::PRODUCT, Vec::new()));
        };

        let rows = comparison::rows(&products, &question, currency, language);
        let topics = Topics::of(&question);
        let unstated = !asks_for_no_row(&topics) && !rows.iter().any(|row| row.asked);
        let sold_out: Vec<_> = products
            .iter()
            .filter(|p| !p.in_stock())
            .map(|p| p.title.get(language))
            .collect();
        let values = context!(titles => Serde(&titles), rows => Serde(&rows), unstated, sold_out => Serde(&sold_out));
        let text = task.say(&self.texts, "compare.table", values)?;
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
        let outcome = Outcome::done(text).show(|reply| {
            reply.products.extend(
                products
                    .iter()
                    .map(|product| cards::product(product, currency, language)),
            );
            reply.comparison = Some(table);
        });
        Ok(outcome
            .remember(memory::SHOWN, ids_as_json(&products))
            .remember(memory::FOCUS, ""))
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
        let new: Vec<_> = candidates.iter().filter(is_new).take(count).collect();
        chosen.extend(new);
    };
    let named: Vec<_> = mentions
        .iter()
        .filter(|meant| matches!(meant, Meant::Named(_)))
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

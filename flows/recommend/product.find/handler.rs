//! One turn: from the message and the memory to a wish, and from the wish to an answer.

use std::sync::Arc;

use finder::{Ask, Finding, Heard, Limit, Listing, Wish};
use protocol::bus::{Command, Outcome};
use resolver::{measures::Degree, products::Seen};
use retrieval::Query;
use service::{AgentError, Outcomes, Task};
use shop::{Currency, Money, Product};
use tools::{
    memory, products,
    slots::{self, Mention},
};

use crate::{
    Recommend,
    reply::{DROP, KIND, Replier},
    tools::{FindProducts, ProductSearch, ShopCurrency},
};

const PROMPT: &str = include_str!("prompt.md");
const NAMED_CANDIDATES: usize = 12;

pub async fn act(agent: &Recommend, task: &Task) -> Result<Outcome, AgentError> {
    agent.find(task).await
}

impl Recommend {
    async fn find(&self, task: &Task) -> Result<Outcome, AgentError> {
        let Some(currency) = self.gate.call::<ShopCurrency>(task, ()).await? else {
            return Ok(Outcome::done(task.say(&self.texts, "no_catalogue", ())?));
        };
        let shown = self.listings(&task.recall_json::<Vec<String>>(memory::SHOWN));
        let mut avoid: Vec<String> = task.recall_json(memory::AVOID);
        let avoided = self.listings(&avoid);
        let mut refused = Vec::new();
        for item in slots::mentions(task, slots::NOT_ITEMS) {
            // "Not the second" rules out a product, and "no leather" a quality.
            match self.pointed_at(&item, &shown, &[]) {
                Some(listing) if self.shelves.hear(&item.words).limits.is_empty() => {
                    avoid.push(listing.product.id.clone())
                }
                _ => refused.push(self.shelves.hear(&format!("without {}", item.words))),
            }
        }
        let wish = self.wish(task, currency, &shown, refused);
        let search = ProductSearch {
            wish: wish.clone(),
            avoid,
        };
        let found = self.gate.call::<FindProducts>(task, search).await?;
        let detail = task.slot(slots::DETAIL);
        if matches!(found.finding, Finding::NotSold) && detail == Some("search") {
            let ask = Command {
                slots: task.slots.clone(),
                ..Command::start("policy.ask")
            };
            return Ok(Outcome::done("").then(
                ask.with(slots::DETAIL, slots::UNSOLD)
                    .with(slots::LAST_RESORT, "product.find")
                    .with_text(&task.text),
            ));
        }
        let replier = Replier {
            task,
            texts: &self.texts,
            shelves: &self.shelves,
            wish: &wish,
            currency,
        };
        let outcome = replier.answer(&found, &avoided)?;
        remember(self.advisor.lead(task, PROMPT, outcome).await, wish)
    }

    fn wish(
        &self,
        task: &Task,
        currency: Currency,
        shown: &[Arc<Listing>],
        refused: Vec<Heard>,
    ) -> Wish {
        let mut earlier: Wish = task.recall_json(memory::SEARCH);
        if let Some(dropped) = task.slot(DROP).and_then(|at| at.parse::<usize>().ok()) {
            if dropped < earlier.limits.len() {
                earlier.limits.remove(dropped);
            }
            earlier.unseen_only = false;
            return earlier;
        }
        let ask = match task.slot(slots::DETAIL) {
            Some("refine") => Ask::Refine,
            Some("similar") => Ask::Similar,
            _ => Ask::Search,
        };
        let mut items = slots::mentions(task, slots::ITEMS);
        let model = items
            .iter()
            .enumerate()
            .find_map(|(at, item)| Some((at, self.model(task, ask, item, shown)?)));
        let mut heard = match (task.slot(KIND), &model) {
            (Some(kind), _) => self.shelves.hear(kind),
            (_, Some((at, _))) => self
                .shelves
                .hear(&products::rest(task, [&items.remove(*at)])),
            _ => match slots::core(task) {
                Some(core) => self
                    .shelves
                    .hear(&core)
                    .against(self.shelves.hear(&task.text)),
                None => self.shelves.hear(&task.text),
            },
        };
        heard.seek(items.iter().map(|item| self.shelves.hear(&item.words)));
        heard.refuse(refused);
        let amount = |slot| Some(Money::parse(task.slot(slot)?, currency).ok()?.minor);
        let (min, max) = (amount(slots::BUDGET_MIN), amount(slots::BUDGET_MAX));
        if min.is_some() || max.is_some() {
            heard.limits.push(Limit::Budget { min, max });
        }
        let focus = task.slot(slots::PRODUCT).or(task.recall(memory::FOCUS));
        let meant = model
            .map(|(_, listing)| listing)
            .or_else(|| self.shelves.index.get(focus?));
        earlier.after(heard, ask, shown, meant.as_ref())
    }

    /// The product that `item` names, if the results are to be like it or to beat it: "lighter than the second".
    fn model(
        &self,
        task: &Task,
        ask: Ask,
        item: &Mention,
        shown: &[Arc<Listing>],
    ) -> Option<Arc<Listing>> {
        match ask {
            Ask::Similar => {
                let named = self.shelves.index.search(
                    &Query::new(&item.words, None),
                    NAMED_CANDIDATES,
                    |_| true,
                );
                let named: Vec<_> = named.into_iter().map(|hit| hit.document).collect();
                self.pointed_at(item, shown, &named)
            }
            Ask::Refine if Degree::read(&products::rest(task, [item])).is_some() => {
                self.pointed_at(item, shown, &[])
            }
            _ => None,
        }
    }

    fn pointed_at(
        &self,
        item: &Mention,
        shown: &[Arc<Listing>],
        named: &[Arc<Listing>],
    ) -> Option<Arc<Listing>> {
        let products = |listings: &[Arc<Listing>]| -> Vec<Product> {
            listings
                .iter()
                .map(|listing| listing.product.clone())
                .collect()
        };
        let seen = Seen {
            shown: &products(shown),
            named: &products(named),
            ..Seen::default()
        };
        let index = &self.shelves.index;
        index
            .get(&item.id)
            .or_else(|| index.get(&seen.find(&item.words).one()?.id))
    }

    fn listings(&self, ids: &[String]) -> Vec<Arc<Listing>> {
        ids.iter()
            .filter_map(|id| self.shelves.index.get(id))
            .collect()
    }
}

fn remember(mut outcome: Outcome, mut wish: Wish) -> Result<Outcome, AgentError> {
    let cards = outcome.reply.iter().flat_map(|reply| &reply.products);
    let ids: Vec<String> = cards.map(|card| card.id.clone()).collect();
    if let [first, others @ ..] = &ids[..] {
        wish.note_shown(&ids);
        outcome = outcome
            .remember(
                memory::SHOWN,
                serde_json::to_string(&ids).map_err(AgentError::failed)?,
            )
            .remember(memory::FOCUS, if others.is_empty() { first } else { "" });
    }
    // The wish holds these now, and a follow-up must not inherit them as if newly said.
    for slot in [
        KIND,
        DROP,
        slots::ITEMS,
        slots::NOT_ITEMS,
        slots::BACKGROUND,
        slots::PRODUCT,
        slots::BUDGET_MIN,
        slots::BUDGET_MAX,
    ] {
        outcome = outcome.keep(slot, "");
    }
    Ok(outcome.remember(
        memory::SEARCH,
        serde_json::to_string(&wish).map_err(AgentError::failed)?,
    ))
}

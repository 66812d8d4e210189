//! One turn: from the message and the memory to a wish, and from the wish to an answer.

use std::sync::Arc;

use finder::{Ask, Limit, Listing, Wish};
use resolver::mention::{self, Meant, Seen};
use protocol::bus::Outcome;
use retrieval::Query;
use service::{AgentError, Outcomes, Task};
use shop::{Currency, Money, Product};
use tools::{memory, slots};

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
        let (wish, avoid) = (
            self.wish(task, currency),
            task.recall_json::<Vec<String>>(memory::AVOID),
        );
        let avoided = self.listings(&avoid);
        let found = self
            .gate
            .call::<FindProducts>(
                task,
                ProductSearch {
                    wish: wish.clone(),
                    avoid,
                    // A wish that has shown nothing yet is this message alone.
                    vector: (wish.seen.is_empty() && !task.vector.is_empty())
                        .then(|| task.vector.clone()),
                },
            )
            .await?;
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

    fn wish(&self, task: &Task, currency: Currency) -> Wish {
        let mut earlier: Wish = task.recall_json(memory::SEARCH);
        if let Some(dropped) = task.slot(DROP).and_then(|at| at.parse::<usize>().ok()) {
            if dropped < earlier.limits.len() {
                earlier.limits.remove(dropped);
            }
            earlier.unseen_only = false;
            return earlier;
        }
        let plain = text::normalize(&task.text);
        let says_similar = ["similar", "类似", "相似"]
            .iter()
            .any(|word| plain.contains(word));
        let ask = match task.slot(slots::DETAIL) {
            Some("refine") => Ask::Refine,
            Some("similar") => Ask::Similar,
            _ if says_similar => Ask::Similar,
            _ => Ask::Search,
        };
        // Another agent that passes on a thing it could not find gives no detail.
        let passed_on = task
            .slot(slots::THING)
            .filter(|_| task.slot(slots::DETAIL).is_none());
        let text = task.slot(KIND).or(passed_on).unwrap_or(&task.text);
        let shown = self.listings(&task.recall_json::<Vec<String>>(memory::SHOWN));
        let (meant, text) = self.meant(task, ask, text, &shown);
        let mut heard = self.shelves.hear(&text);
        if let Some(core) = slots::core(task).filter(|_| text == task.text) {
            heard = self.shelves.hear(&core).against(heard);
        }
        let unwanted = self
            .shelves
            .hear(task.slot(slots::UNWANTED).unwrap_or_default());
        heard
            .limits
            .extend(unwanted.limits.into_iter().filter(Limit::is_refusal));
        let amount = |slot| Some(Money::parse(task.slot(slot)?, currency).ok()?.minor);
        let (min, max) = (amount(slots::BUDGET_MIN), amount(slots::BUDGET_MAX));
        let has_budget = earlier
            .limits
            .iter()
            .any(|limit| matches!(limit, Limit::Budget { .. }));
        let another = heard
            .number
            .as_ref()
            .filter(|_| has_budget && min.is_none() && heard.is_bare());
        let max = max.or_else(|| Some(Money::parse(another?, currency).ok()?.minor));
        if min.is_some() || max.is_some() {
            heard.limits.push(Limit::Budget { min, max });
        }
        earlier.after(heard, ask, &shown, meant.as_ref())
    }

    /// The product that the message compares with, and the message without the words that named it.
    fn meant(
        &self,
        task: &Task,
        ask: Ask,
        text: &str,
        shown: &[Arc<Listing>],
    ) -> (Option<Arc<Listing>>, String) {
        let index = &self.shelves.index;
        let products = |listings: &[Arc<Listing>]| -> Vec<Product> {
            listings
                .iter()
                .map(|listing| listing.product.clone())
                .collect()
        };
        let focus = task
            .slot(slots::PRODUCT)
            .or(task.recall(memory::FOCUS))
            .and_then(|id| index.get(id));
        let plain = text::normalize(text).replace("比较", "");
        let compares = text::words(&plain).any(|word| matches!(word, "than" | "比"));
        if ask != Ask::Similar && !(ask == Ask::Refine && compares) {
            return (focus, text.into());
        }
        let named = index.search(&Query::new(text, None), NAMED_CANDIDATES, |_| true);
        let named: Vec<Product> = named
            .iter()
            .map(|hit| hit.document.product.clone())
            .collect();
        let seen = Seen {
            focus: focus.as_ref().map(|focus| &focus.product),
            shown: &products(shown),
            bought: &[],
            named: &named,
        };
        match mention::resolve(text, &seen) {
            (Meant::Named(product), rest) => (index.get(&product.id), rest),
            _ => (focus.clone(), text.into()),
        }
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
        slots::THING,
        slots::PRODUCT,
        slots::UNWANTED,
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

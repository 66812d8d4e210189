//! The agent's state, and what its flows share.

use std::sync::Arc;

use encoder::Encoder;
use protocol::bus::Outcome;
use service::tools::Gate;
use service::{Agent, AgentError, Context, Task};
use shop::Product;
use text::Texts;
use tools::advisor::Advisor;
use tools::{
    Store, memory, products,
    slots::{self, Mention},
};

use crate::desk::{self, Desk, GatherProducts, Gathered, Hints};
use crate::listing::Listings;
use crate::{Handbook, usage::Usage};

const ANSWER_PROMPT: &str = include_str!("../prompts/answer.md");

pub(crate) struct Consult {
    advisor: Advisor,
    pub(crate) gate: Gate<Desk>,
    pub(crate) texts: Texts,
    pub(crate) encoder: Encoder,
    pub(crate) listings: Listings,
    pub(crate) usage: Usage,
}

impl Agent for Consult {
    async fn act(&self, task: &Task) -> Result<Outcome, AgentError> {
        let answer = flows::dispatch!("consult", task, act(self, task));
        let outcome = answer.ok_or_else(|| AgentError::unknown_action(task))??;
        Ok(self.advisor.lead(task, ANSWER_PROMPT, outcome).await)
    }
}

impl Consult {
    pub(crate) fn new(
        context: &Context,
        handbook: Arc<Handbook>,
        encoder: Encoder,
        usage: Usage,
    ) -> anyhow::Result<Self> {
        let store = Store::open(context)?;
        Ok(Self {
            advisor: Advisor::new(context, store.clone())?,
            gate: Gate::new(
                context,
                Desk {
                    shop: store.shop,
                    outside_timeout: store.outside_timeout,
                    purchases: desk::purchases(context.database.clone()),
                    handbook,
                    encoder: encoder.clone(),
                },
            ),
            texts: text::texts!(
                "../../../texts",
                "consult",
                context.settings.texts_dir.as_deref(),
                flows::texts!("consult")
            )?,
            encoder,
            listings: Listings::default(),
            usage,
        })
    }

    /// The candidates for these items. An order that was named displaces the focus.
    pub(crate) async fn gather(
        &self,
        task: &Task,
        items: &[Mention],
    ) -> Result<Gathered, AgentError> {
        let ids = items.iter().map(|item| item.id.clone());
        let hints = Hints {
            words: products::clause(task, items),
            ids: ids.filter(|id| !id.is_empty()).collect(),
            shown: task.recall_json(memory::SHOWN),
            focus: task
                .recall(memory::FOCUS)
                .filter(|_| task.slot(slots::ORDER).is_none())
                .map(str::to_owned),
            order: task
                .slot(slots::ORDER)
                .or(task.recall(memory::LAST_ORDER))
                .map(str::to_owned),
        };
        Ok(self.gate.call::<GatherProducts>(task, hints).await?)
    }
}

/// Once they are resolved, the focus and the list stand for them, and a follow-up brings its own.
pub(crate) fn without_items(mut outcome: Outcome) -> Outcome {
    for slot in [
        slots::ITEMS,
        slots::NOT_ITEMS,
        slots::PRODUCT,
        slots::OTHER,
        slots::ALL,
        slots::BACKGROUND,
    ] {
        outcome.slots.entry(slot.into()).or_default();
    }
    outcome
}

pub(crate) fn ids_as_json(products: &[&Product]) -> String {
    serde_json::Value::from_iter(products.iter().map(|product| product.id.as_str())).to_string()
}

//! The after-sales agent: returns, exchanges, repairs, price protection, refunds and complaints.
//!
//! It opens tickets with the shopper's consent. It cannot approve one or move money.

mod claims;
mod errand;
mod progress;
mod proposals;
mod refusals;
mod remedies;

flows::handlers!("after-sales");

use std::sync::Arc;

use protocol::bus::Outcome;
use service::{Agent, AgentError, Context, Task, tools::Gate};
use shop::policy::Policy;
use text::Texts;
use tools::{Store, guests::Doorman, selection};

use crate::errand::Errand;

type Answer<T = Outcome> = Result<T, AgentError>;

struct AfterSales {
    gate: Gate<Store>,
    policy: Arc<Policy>,
    texts: Texts,
}

pub fn run(context: Context) -> service::Serving {
    Box::pin(serve(context))
}

async fn serve(context: Context) -> anyhow::Result<()> {
    let store = Store::open(&context)?;
    let agent = AfterSales {
        policy: store.policy.clone(),
        gate: Gate::new(&context, store.clone()),
        texts: text::texts!(
            "../../../texts",
            "after-sales",
            context.settings.texts_dir.as_deref(),
            flows::texts!("after-sales")
        )?,
    };
    service::serve(&context, Doorman::new(&context, store, agent)?).await
}

impl Agent for AfterSales {
    async fn act(&self, task: &Task) -> Answer {
        let errand = Errand::begin(self, task).await?;
        let answer = flows::dispatch!("after-sales", task, act(&errand));
        let outcome = answer.ok_or_else(|| AgentError::unknown_action(task))??;
        let outcome = selection::conclude(task, outcome);
        if task.action == "apply" {
            return Ok(outcome);
        }
        Ok(errand.remember_photos(outcome))
    }
}

//! The trade agent: carts, coupons, orders, payment, changes before shipment, and invoices.

mod addressing;
mod basket;
mod cart;
mod details;
mod errand;
mod orders;
mod paying;
mod payment;
mod settling;
mod shelf;
mod warehouse;

flows::handlers!("trade");

use std::sync::Arc;

use protocol::bus::Outcome;
use service::{Agent, AgentError, Context, Task, tools::Gate};
use shop::policy::Policy;
use text::Texts;
use tools::{Store, guests::Doorman, selection};

use self::errand::{Errand, Step};

struct Trade {
    gate: Gate<Store>,
    policy: Arc<Policy>,
    texts: Texts,
    /// The orders are in an outside shop, which has its own coupons, accounts and delivery fees.
    outside: bool,
}

pub fn run(context: Context) -> service::Serving {
    Box::pin(serve(context))
}

async fn serve(context: Context) -> anyhow::Result<()> {
    let store = Store::open(&context)?;
    let texts = text::texts!(
        "../../../texts",
        "trade",
        context.settings.texts_dir.as_deref(),
        flows::texts!("trade")
    )?;
    let gate = Gate::new(&context, store.clone());
    let agent = Trade {
        gate,
        policy: store.policy.clone(),
        texts,
        outside: store.outside_timeout.is_some(),
    };
    service::serve(&context, Doorman::new(&context, store, agent)?).await
}

impl Agent for Trade {
    async fn act(&self, task: &Task) -> Result<Outcome, AgentError> {
        let errand = Errand { agent: self, task };
        let outcome = errand.conclude(Box::pin(dispatch(&errand)).await)?;
        // The cart's flows clear their own marks.
        let is_about_orders = task.flow.starts_with("order.") || task.flow == "invoice.request";
        Ok(match is_about_orders {
            true => selection::conclude(task, outcome),
            false => outcome,
        })
    }
}

async fn dispatch(errand: &Errand<'_>) -> Step {
    let step = flows::dispatch!("trade", errand, act(errand));
    step.unwrap_or_else(|| Err(AgentError::unknown_action(errand).into()))
}

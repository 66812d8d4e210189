//! The trade agent: carts, coupons, orders, payment, changes before shipment, and invoices.

mod adding;
mod addressing;
mod cancelling;
mod cart;
mod cart_edits;
mod changing;
mod checkout;
mod details;
mod errand;
mod invoices;
mod item_changes;
mod orders;
mod settling;
mod shelf;
mod warehouse;

use std::sync::Arc;

use protocol::bus::Outcome;
use service::{Agent, AgentError, Context, Task, tools::Gate};
use shop::policy::Policy;
use text::Texts;
use tools::{Store, guests::Doorman};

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
        context.settings.texts_dir.as_deref()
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
        errand.conclude(Box::pin(dispatch(&errand)).await)
    }
}

async fn dispatch(errand: &Errand<'_>) -> Step {
    match (errand.flow.as_str(), errand.action.as_str()) {
        ("cart.add", "answer") => adding::add(errand).await,
        ("cart.change", "answer") => cart_edits::change(errand).await,
        ("cart.view", "answer") => cart::view(errand).await,
        ("coupon.ask", "answer") => cart::coupons(errand).await,
        ("order.view", "answer") => orders::view(errand).await,
        ("order.pay", "answer") => checkout::pay(errand).await,
        ("order.place", "propose") => checkout::propose(errand).await,
        ("order.place", "apply") => checkout::place(errand).await,
        ("order.cancel", "propose") => cancelling::propose(errand).await,
        ("order.change", "propose") => changing::propose(errand).await,
        ("order.cancel" | "order.change", "apply") => settling::apply(errand).await,
        ("invoice.request", "propose") => invoices::propose(errand).await,
        ("invoice.request", "apply") => invoices::issue(errand).await,
        _ => Err(AgentError::unknown_action(errand).into()),
    }
}

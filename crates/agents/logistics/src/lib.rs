//! The logistics agent: tracking, delivery requests, parcels in trouble and installations.

mod requests;
mod tracking;

flows::handlers!("logistics");

use std::{sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use jiff::Timestamp;
use protocol::bus::{Command, Offer, Outcome};
use resolver::orders::Purchases;
use service::{Agent, AgentError, Context, Outcomes, Task, tools::Gate};
use shop::{Order, forecast::Forecast, policy::Policy};
use text::{Texts, context};
use tools::{
    Store,
    guests::Doorman,
    orders::{ListOrders, Listing},
    selection, which,
};

const RELEARN_EVERY: Duration = Duration::from_secs(3600);
const RETRY_AFTER: Duration = Duration::from_secs(15);

type Answer<T = Outcome> = Result<T, AgentError>;

struct Logistics {
    gate: Gate<Store>,
    policy: Arc<Policy>,
    forecast: Arc<ArcSwap<Forecast>>,
    texts: Texts,
}

pub fn run(context: Context) -> service::Serving {
    Box::pin(serve(context))
}

async fn serve(context: Context) -> anyhow::Result<()> {
    let store = Store::open(&context)?;
    let forecast = Arc::<ArcSwap<Forecast>>::default();
    let agent = Logistics {
        gate: Gate::new(&context, store.clone()),
        policy: store.policy.clone(),
        forecast: forecast.clone(),
        texts: text::texts!(
            "../../../texts",
            "logistics",
            context.settings.texts_dir.as_deref(),
            flows::texts!("logistics")
        )?,
    };
    let agent = Doorman::new(&context, store.clone(), agent)?;
    let learning = tokio::spawn(keep_learning(store, forecast));
    let served = service::serve(&context, agent).await;
    learning.abort();
    served
}

async fn keep_learning(store: Store, forecast: Arc<ArcSwap<Forecast>>) {
    loop {
        let pause = match store.shop.past_trips(Timestamp::now()).await {
            Ok(trips) => {
                let (policy, forecast) = (store.policy.clone(), forecast.clone());
                tokio::task::spawn_blocking(move || {
                    forecast.store(Arc::new(Forecast::learn(&policy, &trips)));
                });
                RELEARN_EVERY
            }
            Err(error) => {
                tracing::warn!(%error, "cannot learn delivery times");
                RETRY_AFTER
            }
        };
        tokio::time::sleep(pause).await;
    }
}

impl Agent for Logistics {
    async fn act(&self, task: &Task) -> Answer {
        let answer = flows::dispatch!("logistics", task, act(self, task));
        let outcome = answer.ok_or_else(|| AgentError::unknown_action(task))??;
        Ok(selection::conclude(task, outcome))
    }
}

impl Logistics {
    async fn orders(&self, task: &Task) -> Answer<Vec<Order>> {
        let listing = Listing::for_task(task);
        Ok(self.gate.call::<ListOrders>(task, listing).await?)
    }

    fn purchases<'a>(&self, task: &Task, orders: &'a [Order]) -> Purchases<'a> {
        which::purchases(task, &self.policy, orders)
    }

    fn no_orders(&self, task: &Task) -> Answer {
        Ok(Outcome::done(self.phrase(task, "no_orders")?))
    }

    fn phrase(&self, task: &Task, key: &str) -> Answer<String> {
        task.say(&self.texts, key, context! {})
    }

    fn offer(&self, task: &Task, key: &str, command: Command) -> Answer<Offer> {
        Ok(command.offered_as(self.phrase(task, key)?))
    }
}

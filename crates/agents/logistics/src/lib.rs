//! The logistics agent: tracking, delivery requests, parcels in trouble and installations.

mod installation;
mod requests;
mod tracking;

use std::{sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use jiff::Timestamp;
use protocol::bus::{Command, Offer, Outcome};
use service::{Agent, AgentError, Context, Outcomes, Task, tools::Gate};
use shop::{forecast::Forecast, policy::Policy};
use text::{Texts, context};
use tools::{
    Store,
    guests::Doorman,
    orders::{GetOrder, ListOrders, Listing},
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
            context.settings.texts_dir.as_deref()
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
        if task.action == "apply" {
            return self.open_ticket(task).await;
        }
        // An exact number needs none of the shopper's other orders.
        if let Some(id) = task
            .slot(tools::slots::ORDER)
            .filter(|_| task.flow == "shipment.track")
            && let Some(order) = self.gate.call::<GetOrder>(task, id.into()).await?
        {
            return self.report(task, &order);
        }
        let orders = self
            .gate
            .call::<ListOrders>(task, Listing::for_task(task))
            .await?;
        if orders.is_empty() {
            return Ok(Outcome::done(self.phrase(task, "no_orders")?));
        }
        match task.flow.as_str() {
            "shipment.track" => self.track(task, &orders),
            "shipment.expedite" if installation::is_wanted(task) => {
                self.book_installation(task, &orders).await
            }
            "shipment.expedite" => self.expedite(task, &orders).await,
            "shipment.problem" => self.investigate(task, &orders).await,
            _ => Err(AgentError::unknown_action(task)),
        }
    }
}

impl Logistics {
    fn phrase(&self, task: &Task, key: &str) -> Answer<String> {
        task.say(&self.texts, key, context! {})
    }

    fn offer(&self, task: &Task, key: &str, command: Command) -> Answer<Offer> {
        Ok(command.offered_as(self.phrase(task, key)?))
    }
}

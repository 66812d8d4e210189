//! The recommend agent: finds products for a wish, refines it over turns, and says why each fits.

mod catalogue;
mod reply;
mod tools;

flows::handlers!("recommend");

use std::sync::Arc;

use ::tools::advisor::Advisor;
use arc_swap::ArcSwap;
use encoder::Encoder;
use finder::Shelves;
use protocol::bus::Outcome;
use service::{Agent, AgentError, Context, Task, tools::Gate};
use store::profile::{Profiles, Trends};
use text::Texts;

use self::catalogue::Feed;
use self::tools::Showroom;
pub use self::tools::descriptions;

struct Recommend {
    advisor: Advisor,
    gate: Gate<Showroom>,
    shelves: Arc<Shelves>,
    texts: Texts,
}

impl Agent for Recommend {
    async fn act(&self, task: &Task) -> Result<Outcome, AgentError> {
        match flows::dispatch!("recommend", task, act(self, task)) {
            Some(answer) => answer,
            // A merchant's own flow may end in a search.
            None => product_find::act(self, task).await,
        }
    }
}

pub fn run(context: Context) -> service::Serving {
    Box::pin(serve(context))
}

async fn serve(context: Context) -> anyhow::Result<()> {
    let texts = text::texts!(
        "../../../texts",
        "recommend",
        context.settings.texts_dir.as_deref(),
        flows::texts!("recommend")
    )?;
    let store = ::tools::Store::open(&context)?;
    let shelves = Arc::new(Shelves::default());
    let encoder = Encoder::shared(&context.settings.encoder);
    let mut feed = Feed::new(store.shop.clone(), shelves.clone());
    tokio::task::spawn_blocking(retrieval::load_dictionary).await?;
    feed.catch_up().await?;
    let trends = Arc::new(ArcSwap::from_pointee(
        Trends::read(&context.database).await?,
    ));
    let showroom = Showroom {
        profiles: Profiles::new(context.database.clone()),
        trends: trends.clone(),
        shop: store.shop.clone(),
        outside_timeout: store.outside_timeout,
        shelves: shelves.clone(),
        encoder: encoder.clone(),
    };
    let agent = Recommend {
        advisor: Advisor::new(&context, store)?,
        gate: Gate::new(&context, showroom),
        shelves: shelves.clone(),
        texts,
    };
    let upkeep = async {
        tokio::join!(
            feed.follow(),
            catalogue::follow_trends(&context.database, &trends),
            retrieval::VectorStore::keep_filled(
                &shelves.index,
                &encoder,
                &context.database,
                &context.nats
            )
        )
    };
    tokio::select! {
        served = service::serve(&context, agent) => served,
        _ = upkeep => Ok(()),
    }
}

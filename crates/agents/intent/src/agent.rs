//! The service around local understanding.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use encoder::Encoder;
use protocol::bus::{Outcome, Situation};
use service::{Agent, AgentError, OwnFlow, Task};
use shop::ShopResult;
use tokio::time::timeout;
use tools::{Store, memory};

use crate::{
    Context, Descriptions, ProductWords, Understanding, examples::examples, learning::Learner,
};

/// A model that takes longer than this is being downloaded, and nobody waits for that.
const MODEL_LOAD_WAIT: Duration = Duration::from_secs(3);
/// The first start encodes every example; later ones find the result in the cache.
const ENCODER_STAGE_WAIT: Duration = Duration::from_secs(45);
const CATALOGUE_PAUSE: Duration = Duration::from_secs(2);
const CATALOGUE_PAGE: u32 = 1000;

#[derive(Clone)]
struct Intent {
    store: Store,
    descriptions: Arc<Descriptions>,
    understanding: Arc<ArcSwap<Understanding>>,
    vocabulary: Arc<ArcSwap<ProductWords>>,
}

pub fn run(context: service::Context) -> service::Serving {
    Box::pin(serve(context))
}

async fn serve(context: service::Context) -> anyhow::Result<()> {
    let own_flows = OwnFlow::all(&context.settings)?;
    let settings: tools::settings::ShopSettings = context.settings.section()?;
    let examples = examples(&own_flows, settings.intent_examples.as_deref())?;
    let (learner, understanding) = Learner::start(&context, examples).await?;
    let agent = Intent {
        store: Store::open(&context)?,
        descriptions: Arc::new(Descriptions::read(&own_flows)?),
        understanding: Arc::new(ArcSwap::from_pointee(understanding)),
        vocabulary: Arc::default(),
    };
    let mut revision = 0;
    agent.learn_products(&mut revision).await?;
    let encoder = Encoder::shared(&context.settings.encoder);
    let is_on_disk = matches!(timeout(MODEL_LOAD_WAIT, encoder.ready()).await, Ok(Ok(_)));
    let mut adding = pin!(agent.add_encoder(encoder));
    let is_added = is_on_disk && timeout(ENCODER_STAGE_WAIT, &mut adding).await.is_ok();
    let upkeep = async {
        let go_on_adding = async {
            if !is_added {
                tracing::info!(
                    "reading messages with n-grams alone until the encoder stage is ready"
                );
                adding.await;
            }
        };
        tokio::join!(go_on_adding, agent.follow_catalogue(revision))
    };
    tokio::select! {
        served = service::serve(&context, agent.clone()) => served,
        _ = upkeep => Ok(()),
        never = learner.run(&agent.understanding, &agent.vocabulary) => match never {},
    }
}

impl Intent {
    async fn add_encoder(&self, encoder: Encoder) {
        match self.understanding.load_full().with_encoder(encoder).await {
            Ok(complete) => {
                self.understanding.store(Arc::new(complete));
                tracing::info!("the encoder stage is ready");
            }
            Err(error) => tracing::warn!(%error, "reading messages with n-grams alone"),
        }
    }

    async fn follow_catalogue(&self, mut revision: i64) {
        loop {
            tokio::time::sleep(CATALOGUE_PAUSE).await;
            if let Err(error) = self.learn_products(&mut revision).await {
                tracing::warn!(%error, "cannot read the catalogue's changes");
            }
        }
    }

    async fn learn_products(&self, revision: &mut i64) -> ShopResult<()> {
        loop {
            let changes = self
                .store
                .shop
                .catalogue_changes(*revision, CATALOGUE_PAGE)
                .await?;
            if changes.products.is_empty() {
                return Ok(());
            }
            let mut vocabulary = ProductWords::clone(&self.vocabulary.load());
            changes
                .products
                .iter()
                .for_each(|product| vocabulary.learn(product));
            self.vocabulary.store(Arc::new(vocabulary));
            *revision = changes.revision;
        }
    }
}

impl Agent for Intent {
    async fn act(&self, task: &Task) -> Result<Outcome, AgentError> {
        let recalls = |fields: [&str; 2]| fields.iter().any(|field| task.recall(field).is_some());
        let idle = Situation::default();
        let context = Context {
            situation: task.situation.as_ref().unwrap_or(&idle),
            has_products: recalls([memory::SHOWN, memory::FOCUS]),
            has_orders: recalls([memory::SHOWN_ORDERS, memory::LAST_ORDER]),
            today: self.store.policy.time_zone.to_datetime(task.now()).date(),
        };
        let (understanding, vocabulary) =
            (self.understanding.load_full(), self.vocabulary.load_full());
        let understood = understanding
            .understand(
                &task.text,
                &context,
                &vocabulary,
                Some((task, &self.descriptions)),
            )
            .await;
        Ok(Outcome {
            name: "done".into(),
            commands: understood.commands,
            language: understood
                .language
                .map(|language| language.code().into())
                .unwrap_or_default(),
            angry: understood.angry,
            ..Outcome::default()
        })
    }
}

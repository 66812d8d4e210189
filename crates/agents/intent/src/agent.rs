//! The service around understanding.

use std::{collections::BTreeMap, pin::pin, sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use dialogue::FlowDefinition;
use llm::Tier;
use protocol::bus::{Outcome, Reading, Situation};
use service::{Agent, AgentError, OwnFlow, Task, tools::Gate};
use shop::ShopResult;
use tokio::time::timeout;
use tools::{Store, memory};

use crate::{
    Lexicon, Scene, Understanding, commands,
    labels::*,
    learning::Learner,
    merchants_examples,
    model_reader::{self, Records, View},
};

/// A model that takes longer than this is being downloaded, and nobody waits for that.
const MODEL_LOAD_WAIT: Duration = Duration::from_secs(3);
/// One that is on disk loads in a second, unless the machine is very busy.
const MODEL_ON_DISK_WAIT: Duration = Duration::from_secs(45);
/// A slow shop must leave the language model its time.
const RECORDS_WAIT: Duration = Duration::from_millis(400);
const CATALOGUE_PAUSE: Duration = Duration::from_secs(2);
const CATALOGUE_PAGE: u32 = 1000;

#[derive(Clone)]
struct Intent {
    store: Store,
    gate: Arc<Gate<Store>>,
    /// What each of the merchant's flows is for.
    own_flows: Arc<BTreeMap<String, String>>,
    understanding: Arc<ArcSwap<Understanding>>,
    lexicon: Arc<ArcSwap<Lexicon>>,
}

pub fn run(context: service::Context) -> service::Serving {
    Box::pin(serve(context))
}

async fn serve(context: service::Context) -> anyhow::Result<()> {
    let (own_flows, models) = (OwnFlow::all(&context.settings)?, &context.settings.encoder);
    let settings: tools::settings::ShopSettings = context.settings.section()?;
    let examples = merchants_examples(&own_flows, settings.intent_examples.as_deref())?;
    let understanding = Understanding::start(&examples, models).await?;
    let store = Store::open(&context)?;
    let agent = Intent {
        gate: Arc::new(Gate::new(&context, store.clone())),
        store,
        own_flows: Arc::new(descriptions(&own_flows)?),
        lexicon: Arc::new(ArcSwap::from_pointee(understanding.lexicon())),
        understanding: Arc::new(ArcSwap::from_pointee(understanding)),
    };
    let mut revision = 0;
    agent.learn_products(&mut revision).await?;
    let mut adding = pin!(agent.add_reader(models));
    let is_on_disk = encoder::is_on_disk(models).unwrap_or_default();
    let wait = if is_on_disk {
        MODEL_ON_DISK_WAIT
    } else {
        MODEL_LOAD_WAIT
    };
    let is_added = timeout(wait, &mut adding).await.is_ok();
    let mut learner = Learner::new(&context, examples);
    learner.follow(&agent.understanding).await?;
    let upkeep = async {
        let go_on_adding = async {
            if !is_added {
                tracing::info!("reading messages with n-grams alone until the reader is ready");
                adding.await;
            }
        };
        tokio::join!(go_on_adding, agent.follow_catalogue(revision))
    };
    tokio::select! {
        served = service::serve(&context, agent.clone()) => served,
        _ = upkeep => Ok(()),
        never = learner.run(&agent.understanding, &agent.lexicon) => match never {},
    }
}

fn descriptions(own_flows: &[OwnFlow]) -> anyhow::Result<BTreeMap<String, String>> {
    let mut described = BTreeMap::new();
    for flow in own_flows {
        let description = FlowDefinition::parse(&flow.name, &flow.definition)?.description;
        described.extend(description.map(|it| (flow.name.clone(), it)));
    }
    Ok(described)
}

impl Intent {
    async fn add_reader(&self, settings: &encoder::Settings) {
        match Understanding::load_reader(settings).await {
            Ok(reader) => {
                self.understanding.rcu(|without| {
                    let mut with = Understanding::clone(without);
                    with.reader = Some(reader.clone());
                    with
                });
                tracing::info!("the reader is ready");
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
            let mut lexicon = Lexicon::clone(&self.lexicon.load());
            changes
                .products
                .iter()
                .for_each(|product| lexicon.learn(product));
            self.lexicon.store(Arc::new(lexicon));
            *revision = changes.revision;
        }
    }

    async fn read_with_a_model(
        &self,
        task: &Task,
        scene: &Scene<'_>,
        local: &Reading,
    ) -> Option<Reading> {
        let (understanding, lexicon) = (self.understanding.load_full(), self.lexicon.load_full());
        let mut private = model_reader::addresses(local);
        for earlier in scene.earlier_messages() {
            let reading = understanding.read(&earlier, scene, &lexicon).await;
            private.extend(model_reader::addresses(&reading));
        }
        let things = local.requests.iter().flat_map(|it| it.marked(mark::ITEM));
        let things = Vec::from_iter(things.map(|it| it.words.as_str()));
        let records = timeout(RECORDS_WAIT, Records::gather(&self.gate, task, &things)).await;
        let view = View {
            task,
            message: &task.text,
            scene,
            records: records.unwrap_or_default(),
            private,
            own_flows: &self.own_flows,
        };
        model_reader::read(task, &view, local).await
    }
}

impl Agent for Intent {
    async fn act(&self, task: &Task) -> Result<Outcome, AgentError> {
        let idle = Situation::default();
        let scene = Scene {
            situation: task.situation.as_ref().unwrap_or(&idle),
            messages: task.recall(memory::MESSAGES).unwrap_or_default(),
            has_products: task
                .recall(memory::SHOWN)
                .or(task.recall(memory::FOCUS))
                .is_some(),
            today: self.store.policy.time_zone.to_datetime(task.now()).date(),
        };
        let (understanding, lexicon) = (self.understanding.load_full(), self.lexicon.load_full());
        let mut reading = understanding.read(&task.text, &scene, &lexicon).await;
        let language = understanding.language(&reading, &scene);
        if task.has_model(Tier::Small)
            && !model_reader::is_sure(&reading, &scene)
            && commands::by_label_or_number(&task.text, &scene).is_none()
            && let Some(better) = Box::pin(self.read_with_a_model(task, &scene, &reading)).await
        {
            reading = better;
        }
        Ok(Outcome {
            name: "done".into(),
            commands: commands::of(&task.text, &reading, &scene),
            language: language.map(|it| it.code().into()).unwrap_or_default(),
            angry: reading.angry,
            reading: Some(reading),
            ..Outcome::default()
        })
    }
}

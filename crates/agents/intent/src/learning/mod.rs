//! Learning from staff's corrections. One replica judges a retrained model, and every replica follows
//! the verdict: training is deterministic, so the same examples give each of them the same model.

mod contest;
mod store;

use std::{convert::Infallible, sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use classifier::Example;
use encoder::Encoder;
use service::Context;
use sqlx::PgPool;

use self::store::Generation;
use crate::{ProductWords, Understanding, examples::overrule};

const PAUSE: Duration = Duration::from_secs(2);

pub struct Learner {
    database: PgPool,
    settings: Arc<service::Settings>,
    /// The examples that ship with the product, and those of the merchant's file.
    base: Vec<Example>,
    /// Of the lessons that the serving model was trained on.
    generation: Generation,
    /// What this last put in service. The encoder stage may arrive later, on top of older lessons.
    installed: Option<Arc<Understanding>>,
}

impl Learner {
    /// Also returns the live model, with n-grams alone.
    pub async fn start(
        context: &Context,
        base: Vec<Example>,
    ) -> anyhow::Result<(Self, Understanding)> {
        let learner = Self {
            generation: store::generation(&context.database).await?,
            database: context.database.clone(),
            settings: context.settings.clone(),
            base,
            installed: None,
        };
        let lessons = store::live_lessons(&learner.database).await?;
        let live = learner.train(lessons, false).await?;
        Ok((learner, live))
    }

    pub async fn run(
        mut self,
        serving: &ArcSwap<Understanding>,
        vocabulary: &ArcSwap<ProductWords>,
    ) -> Infallible {
        loop {
            tokio::time::sleep(PAUSE).await;
            let round = async {
                self.follow(serving).await?;
                self.retrain(&serving.load_full(), &vocabulary.load_full())
                    .await
            };
            if let Err(error) = round.await {
                tracing::warn!("cannot learn from reviews: {error:#}");
            }
        }
    }

    async fn follow(&mut self, serving: &ArcSwap<Understanding>) -> anyhow::Result<()> {
        let (generation, current) = (
            store::generation(&self.database).await?,
            serving.load_full(),
        );
        let is_ours = self
            .installed
            .as_ref()
            .is_none_or(|ours| Arc::ptr_eq(ours, &current));
        if generation == self.generation && is_ours {
            return Ok(());
        }
        let lessons = store::live_lessons(&self.database).await?;
        let next = Arc::new(self.train(lessons, has_encoder(&current)).await?);
        if Arc::ptr_eq(&serving.compare_and_swap(&current, next.clone()), &current) {
            (self.generation, self.installed) = (generation, Some(next));
            tracing::info!("the retrained model is serving");
        }
        Ok(())
    }

    async fn retrain(
        &self,
        serving: &Understanding,
        vocabulary: &ProductWords,
    ) -> anyhow::Result<()> {
        let Some(claim) = store::claim(&self.database).await? else {
            return Ok(());
        };
        let judged = tokio::select! {
            judged = self.judge(serving, vocabulary) => judged,
            never = claim.keep(&self.database) => match never {},
        };
        match judged {
            Ok(verdict) => claim.finish(&self.database, &verdict).await?,
            Err(error) => claim.fail(&self.database, &format!("{error:#}")).await?,
        }
        Ok(())
    }

    async fn train(
        &self,
        lessons: Vec<Example>,
        with_encoder: bool,
    ) -> anyhow::Result<Understanding> {
        let (mut examples, settings) = (self.base.clone(), self.settings.clone());
        overrule(&mut examples, lessons);
        let train = move || Understanding::train(&examples, &settings.encoder);
        let trained = tokio::task::spawn_blocking(train).await??;
        if !with_encoder {
            return Ok(trained);
        }
        Ok(trained
            .with_encoder(Encoder::shared(&self.settings.encoder))
            .await?)
    }
}

fn has_encoder(understanding: &Understanding) -> bool {
    understanding.classifier().model().is_some()
}

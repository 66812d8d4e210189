//! Learning from staff's corrections. One replica works out the lessons, and every replica follows them.

mod contest;
mod store;

use std::{convert::Infallible, sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use classifier::Example;
use encoder::Encoder;
use service::Context;
use sqlx::PgPool;

use self::store::Generation;
use crate::{Lexicon, Understanding, lessons::Lessons};

const PAUSE: Duration = Duration::from_secs(2);

pub struct Learner {
    database: PgPool,
    encoder: Encoder,
    /// The examples in the merchant's files.
    filed: Vec<Example>,
    /// Those as lessons, and whether the encoder was there for them.
    learnt: Option<(Lessons, bool)>,
    /// Of the lessons in service.
    generation: Option<Generation>,
}

impl Learner {
    pub fn new(context: &Context, filed: Vec<Example>) -> Self {
        Self {
            database: context.database.clone(),
            encoder: Encoder::shared(&context.settings.encoder),
            filed,
            learnt: None,
            generation: None,
        }
    }

    pub async fn run(
        mut self,
        serving: &ArcSwap<Understanding>,
        lexicon: &ArcSwap<Lexicon>,
    ) -> Infallible {
        loop {
            tokio::time::sleep(PAUSE).await;
            let round = async {
                self.follow(serving).await?;
                self.retrain(&serving.load_full(), &lexicon.load_full())
                    .await
            };
            if let Err(error) = round.await {
                tracing::warn!("cannot learn from reviews: {error:#}");
            }
        }
    }

    pub async fn follow(&mut self, serving: &ArcSwap<Understanding>) -> anyhow::Result<()> {
        let has_encoder = self.encoder.model().is_ok();
        if self
            .learnt
            .as_ref()
            .is_none_or(|(_, had)| *had != has_encoder)
        {
            let filed = Lessons::learn(&self.filed, self.encoder.clone()).await;
            (self.learnt, self.generation) = (Some((filed, has_encoder)), None);
        }
        let generation = Some(store::generation(&self.database).await?);
        if generation != self.generation {
            let lessons = Arc::new(
                self.lessons(&store::live_lessons(&self.database).await?)
                    .await,
            );
            serving.rcu(|current| current.taught(lessons.clone()));
            if std::mem::replace(&mut self.generation, generation).is_some() {
                tracing::info!("the retrained model is serving");
            }
        }
        Ok(())
    }

    async fn retrain(&self, serving: &Understanding, lexicon: &Lexicon) -> anyhow::Result<()> {
        let Some(claim) = store::claim(&self.database).await? else {
            return Ok(());
        };
        let judged = tokio::select! {
            judged = self.judge(serving, lexicon) => judged,
            never = claim.keep(&self.database) => match never {},
        };
        match judged {
            Ok(verdict) => claim.finish(&self.database, &verdict).await?,
            Err(error) => claim.fail(&self.database, &format!("{error:#}")).await?,
        }
        Ok(())
    }

    /// The files' lessons, and then these.
    async fn lessons(&self, reviewed: &[Example]) -> Lessons {
        let reviewed = Lessons::learn(reviewed, self.encoder.clone()).await;
        match &self.learnt {
            Some((filed, _)) => filed.clone().and(reviewed),
            None => reviewed,
        }
    }
}

//! The consult agent: answers about products from their listings, and about the shop from its
//! documents. It quotes and cites, and says so when nothing answers.

mod agent;
mod answer;
mod asking;
mod desk;
pub mod evaluate;
mod handbook;
mod listing;
mod offer;
mod passage;
mod question;
mod searches;
mod sizing;
mod topics;
mod usage;

flows::handlers!("consult");

use std::sync::Arc;
use std::time::Duration;

use encoder::Encoder;
use jiff::Timestamp;
use knowledge::KnowledgeBase;
use retrieval::VectorStore;
use service::Context;

pub use desk::tools;
pub use handbook::{Found, Handbook};
pub use listing::{Fact, Source};
pub use passage::{Passage, Quote};
pub use question::{Certainty, Question};

/// A promotion or a rollback reaches every replica within this time.
const FOLLOW_EVERY: Duration = Duration::from_millis(250);

pub fn run(context: Context) -> service::Serving {
    Box::pin(serve(context))
}

async fn serve(context: Context) -> anyhow::Result<()> {
    let encoder = Encoder::shared(&context.settings.encoder);
    let base = KnowledgeBase::new(context.database.clone());
    let handbook = Arc::new(Handbook::default());
    tokio::task::spawn_blocking(retrieval::load_dictionary).await?;
    handbook.refresh(&base, Timestamp::now()).await?;

    let (usage, recorder) = usage::channel(base.clone());
    let recorder = tokio::spawn(recorder);
    let agent = agent::Consult::new(&context, handbook.clone(), encoder.clone(), usage)?;
    let (database, nats) = (&context.database, &context.nats);
    let filling = VectorStore::keep_filled(handbook.index(), &encoder, database, nats);
    tokio::select! {
        served = service::serve(&context, agent) => served?,
        _ = async { tokio::join!(follow(&handbook, &base), filling) } => {}
    }
    Ok(recorder.await?)
}

async fn follow(handbook: &Handbook, base: &KnowledgeBase) {
    loop {
        tokio::time::sleep(FOLLOW_EVERY).await;
        if let Err(error) = handbook.refresh(base, Timestamp::now()).await {
            tracing::warn!(%error, "answering from the documents as last read");
            tokio::time::sleep(4 * FOLLOW_EVERY).await;
        }
    }
}

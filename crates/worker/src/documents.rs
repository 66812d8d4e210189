//! The knowledge base's jobs, and the encoding of passages and products.

use encoder::Encoder;
use jiff::Timestamp;
use knowledge::KnowledgeBase;
use retrieval::{EncodingQueue, VectorStore};
use service::Context;

/// Works through the queue until it has been empty for a while.
pub async fn encode(context: &Context) -> anyhow::Result<()> {
    let encoder = Encoder::shared(&context.settings.encoder);
    // The encoder has logged why it is off or cannot start.
    let Ok(model) = encoder.eventually_ready().await else {
        return Ok(());
    };
    let store = VectorStore::new(context.database.clone(), context.nats.clone(), model.id());
    let queue = EncodingQueue::open(store, context.settings.nats_replicas.unwrap_or(1)).await?;
    while queue.work(&encoder).await? {}
    Ok(())
}

pub async fn load_uploads(base: &KnowledgeBase) -> anyhow::Result<()> {
    while base.load_next_upload(Timestamp::now()).await? {}
    Ok(())
}

pub async fn file_precedents(base: &KnowledgeBase) -> anyhow::Result<()> {
    while base.file_precedents().await? > 0 {}
    Ok(())
}

pub async fn forget_old_usage(base: &KnowledgeBase) -> anyhow::Result<()> {
    Ok(base.forget_old_usage(Timestamp::now()).await?)
}

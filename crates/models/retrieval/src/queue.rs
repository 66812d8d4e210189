//! Bulk encoding as a JetStream work queue, shared by any number of workers.
//!
//! A batch is acknowledged after its vectors are stored, and stored texts are skipped. So a worker
//! that dies loses nothing, and a batch that comes twice costs one query.

use std::time::Duration;

use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream::{self, DiscardPolicy, RetentionPolicy};
use encoder::Encoder;
use futures::StreamExt;

use crate::{ContentHash, StoreError, Vector, VectorStore};

const STREAM: &str = "FLOORWALKER_ENCODE";
const SUBJECTS: &str = "floorwalker.encode";
const TEXTS_A_BATCH: usize = 32;
const MAX_BYTES: i64 = 256 << 20;
const LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// After this long without an acknowledgement, a batch goes to another worker.
const ACK_WAIT: Duration = Duration::from_secs(10);
const IDLE_WAIT: Duration = Duration::from_secs(5);

/// Each encoder has its own subject and consumer, so workers with different ones never mix.
fn lane(store: &VectorStore) -> String {
    hex::encode(ContentHash::of(&store.encoder).0)
}

pub(crate) async fn submit(store: &VectorStore, texts: &[&str]) -> Result<(), StoreError> {
    for batch in texts.chunks(TEXTS_A_BATCH) {
        let payload = serde_json::to_vec(batch).map_err(StoreError::queue)?;
        let sent = store
            .jetstream
            .publish(format!("{SUBJECTS}.{}", lane(store)), payload.into());
        sent.await
            .map_err(StoreError::queue)?
            .await
            .map_err(StoreError::queue)?;
    }
    Ok(())
}

/// A worker's end of the queue.
pub struct EncodingQueue {
    store: VectorStore,
    consumer: PullConsumer,
}

impl EncodingQueue {
    /// Creates the stream and the consumer unless they exist.
    pub async fn open(store: VectorStore, replicas: u8) -> Result<Self, StoreError> {
        let stream = store.jetstream.get_or_create_stream(stream::Config {
            name: STREAM.into(),
            subjects: vec![format!("{SUBJECTS}.*")],
            retention: RetentionPolicy::WorkQueue,
            discard: DiscardPolicy::New,
            max_bytes: MAX_BYTES,
            max_age: LIFETIME,
            num_replicas: replicas.into(),
            ..Default::default()
        });
        let stream = stream.await.map_err(StoreError::queue)?;
        let lane = lane(&store);
        let config = pull::Config {
            durable_name: Some(lane.clone()),
            filter_subject: format!("{SUBJECTS}.{lane}"),
            ack_wait: ACK_WAIT,
            max_deliver: 10,
            ..Default::default()
        };
        let consumer = stream.get_or_create_consumer(&lane, config).await;
        Ok(Self {
            consumer: consumer.map_err(StoreError::queue)?,
            store,
        })
    }

    /// Waits up to five seconds for a batch, and returns whether one came.
    pub async fn work(&self, encoder: &Encoder) -> Result<bool, StoreError> {
        let batch = self
            .consumer
            .batch()
            .max_messages(1)
            .expires(IDLE_WAIT)
            .messages()
            .await;
        let Some(message) = batch.map_err(StoreError::queue)?.next().await else {
            return Ok(false);
        };
        let message = message.map_err(StoreError::Queue)?;
        let mut texts: Vec<String> =
            serde_json::from_slice(&message.payload).map_err(StoreError::queue)?;
        texts.sort_unstable();
        texts.dedup();
        let hashes: Vec<_> = texts.iter().map(|text| ContentHash::of(text)).collect();
        let stored = self.store.read(hashes).await?;
        texts.retain(|text| !stored.contains_key(&ContentHash::of(text)));
        let vectors = Vector::encode(encoder, &texts).await?;
        self.store.write(&texts, &vectors).await?;
        message.ack().await.map_err(StoreError::Queue)?;
        Ok(true)
    }
}

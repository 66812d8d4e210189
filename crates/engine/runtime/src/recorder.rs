//! Records every turn to JetStream, a batch to a message, from where the worker takes it to PostgreSQL.

use std::{sync::Arc, time::Duration};

use async_nats::jetstream;
use bytes::Bytes;
use prost::Message;
use protocol::{
    ApiError, ErrorCode,
    bus::{TurnRecord, TurnRecords},
    subjects,
    v1::Reply,
};
use service::{Context, Settings};
use sqlx::PgPool;
use tokio::{
    sync::{mpsc, oneshot},
    time::{sleep, timeout},
};

const MAX_UNRECORDED_TURNS: usize = 20_000;
/// Well under NATS's limit on a message, even with one more turn of the largest size.
const BATCH_BYTES: usize = 256 << 10;
const LINGER: Duration = Duration::from_millis(25);
const RETRY_PAUSE: Duration = Duration::from_millis(500);
const FLUSH_TIMEOUT: Duration = Duration::from_secs(5);

enum Entry {
    /// An encoded `TurnRecords`. Joined end to end, these are one too.
    Turn(Vec<u8>),
    Flush(oneshot::Sender<()>),
}

pub struct Recorder(mpsc::Sender<Entry>);

/// Room for one turn's record.
pub struct Place(mpsc::OwnedPermit<Entry>);

impl Recorder {
    pub async fn start(context: &Context) -> anyhow::Result<Self> {
        let jetstream = jetstream::new(context.nats.clone());
        service::turn_stream(&jetstream, &context.settings).await?;
        let (sender, entries) = mpsc::channel(MAX_UNRECORDED_TURNS);
        tokio::spawn(publish_batches(
            jetstream,
            context.settings.clone(),
            entries,
        ));
        Ok(Self(sender))
    }

    /// Taken before the turn, so that no turn happens which could not be recorded.
    pub fn reserve(&self) -> Result<Place, ApiError> {
        let full = |_| {
            ErrorCode::Unavailable.with(format_args!(
                "{MAX_UNRECORDED_TURNS} turns are in hand; try again shortly"
            ))
        };
        self.0.clone().try_reserve_owned().map(Place).map_err(full)
    }

    pub async fn flush(&self) {
        let (done, flushed) = oneshot::channel();
        let flush =
            async { self.0.send(Entry::Flush(done)).await.is_ok() && flushed.await.is_ok() };
        if timeout(FLUSH_TIMEOUT, flush).await != Ok(true) {
            tracing::error!("the last turns could not be recorded");
        }
    }
}

impl Place {
    /// Queues the record, and gives its reply back.
    pub fn fill(self, record: TurnRecord) -> Reply {
        let mut records = TurnRecords {
            turns: vec![record],
        };
        self.0.send(Entry::Turn(records.encode_to_vec()));
        records
            .turns
            .pop()
            .and_then(|record| record.reply)
            .unwrap_or_default()
    }
}

/// The reply to a message that Redis no longer holds.
pub async fn recorded_reply(
    database: &PgPool,
    customer_id: &str,
    session_id: &str,
    message_id: &str,
) -> Result<Option<Reply>, ApiError> {
    let query = "select record from turn where customer_id = $1 and session_id = $2 and message_id = $3 order by at desc limit 1";
    let query = sqlx::query_scalar(query)
        .bind(customer_id)
        .bind(session_id)
        .bind(message_id);
    let record: Option<Vec<u8>> = query
        .fetch_optional(database)
        .await
        .map_err(|error| service::unavailable("PostgreSQL", error))?;
    Ok(record.and_then(|record| TurnRecord::decode(&record[..]).ok()?.reply))
}

async fn publish_batches(
    jetstream: jetstream::Context,
    settings: Arc<Settings>,
    mut entries: mpsc::Receiver<Entry>,
) {
    while let Some(first) = entries.recv().await {
        if entries.is_empty() {
            sleep(LINGER).await;
        }
        let (mut batch, mut flushes, mut next) = (Vec::new(), Vec::new(), Some(first));
        while let Some(entry) = next {
            match entry {
                Entry::Turn(record) => batch.extend(record),
                Entry::Flush(done) => flushes.push(done),
            }
            next = if batch.len() < BATCH_BYTES {
                entries.try_recv().ok()
            } else {
                None
            };
        }
        if !batch.is_empty() {
            publish(&jetstream, &settings, batch.into()).await;
        }
        for done in flushes {
            let _ = done.send(());
        }
    }
}

/// A batch may arrive twice; the table's key drops the second copy.
async fn publish(jetstream: &jetstream::Context, settings: &Settings, batch: Bytes) {
    use jetstream::context::PublishErrorKind::MaxPayloadExceeded;
    while let Err(error) = async {
        jetstream
            .publish(subjects::TURNS, batch.clone())
            .await?
            .await
    }
    .await
    {
        tracing::warn!("cannot record turns: {error}");
        if error.kind() == MaxPayloadExceeded {
            return;
        }
        sleep(RETRY_PAUSE).await;
        // The stream is gone if NATS lost its disk.
        let _ = service::turn_stream(jetstream, settings).await;
    }
}

//! Vectors in PostgreSQL, by encoder and content hash, so that no text is encoded twice.

use std::time::Duration;

use async_nats::jetstream;
use foldhash::{HashMap, HashSet};
use sqlx::PgPool;
use tokio::time::Instant;

use crate::{ContentHash, Document, Index, Vector, queue};

const DOCUMENTS_A_QUERY: usize = 500;
const PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A text that is still missing after this long is queued again, in case the queue was lost.
const PATIENCE: Duration = Duration::from_secs(600);
const MARKING_PAUSE: Duration = Duration::from_secs(3600);
const HASHES_A_MARKING: usize = 5000;
const UNUSED_DAYS: i32 = 14;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the vector table: {0}")]
    Database(#[from] sqlx::Error),
    #[error(transparent)]
    Encoder(#[from] encoder::Error),
    #[error("the encoding queue: {0}")]
    Queue(async_nats::Error),
}

impl StoreError {
    pub(crate) fn queue(error: impl Into<async_nats::Error>) -> Self {
        Self::Queue(error.into())
    }
}

/// The vectors of one encoder. Those of any other are out of its sight.
#[derive(Clone)]
pub struct VectorStore {
    database: PgPool,
    pub(crate) jetstream: jetstream::Context,
    pub(crate) encoder: String,
}

impl VectorStore {
    pub fn new(database: PgPool, nats: async_nats::Client, encoder: impl Into<String>) -> Self {
        Self {
            database,
            jetstream: jetstream::new(nats),
            encoder: encoder.into(),
        }
    }

    /// Gives `index` the stored vectors that it lacks, and queues the other texts. It runs for ever, unless the
    /// encoder is off.
    pub async fn keep_filled<D: Document>(
        index: &Index<D>,
        encoder: &encoder::Encoder,
        database: &PgPool,
        nats: &async_nats::Client,
    ) {
        if let Ok(model) = encoder.eventually_ready().await {
            let store = Self::new(database.clone(), nats.clone(), model.id());
            tokio::join!(store.keep_filling(index), store.keep_marking(index));
        }
    }

    /// Tells [`delete_unused`] which vectors to spare.
    async fn keep_marking<D: Document>(&self, index: &Index<D>) {
        while index.is_empty() {
            tokio::time::sleep(PAUSE).await;
        }
        loop {
            for hashes in index.hashes().chunks(HASHES_A_MARKING) {
                let mark = sqlx::query(
                    "update vector set used_on = current_date where (encoder, hash) in (
                         select encoder, hash from vector
                         where encoder = $1 and hash = any($2) and used_on < current_date
                         for update skip locked)",
                );
                let hashes: Vec<_> = hashes.iter().map(|hash| hash.0).collect();
                let mark = mark.bind(&self.encoder).bind(hashes);
                if let Err(error) = mark.execute(&self.database).await {
                    tracing::warn!(%error, "cannot mark the vectors in use");
                    break;
                }
            }
            tokio::time::sleep(MARKING_PAUSE).await;
        }
    }

    async fn keep_filling<D: Document>(&self, index: &Index<D>) {
        let mut queued = HashSet::default();
        let (mut queued_since, mut pause) = (Instant::now(), PAUSE);
        loop {
            if index.waiting() == 0 || queued_since.elapsed() > PATIENCE {
                (queued, queued_since) = (HashSet::default(), Instant::now());
            }
            let started = Instant::now();
            pause = match self.fill(index, &mut queued).await {
                Ok(()) => PAUSE,
                Err(error) => {
                    // The first failures are usually a worker that is still starting.
                    if pause > 4 * PAUSE {
                        tracing::warn!(%error, "some documents are searched by their words alone");
                    }
                    LONGEST_PAUSE.min(2 * pause)
                }
            };
            // During a large import, looking for new vectors takes a tenth of the time at most.
            tokio::time::sleep(pause.max(started.elapsed() * 9)).await;
        }
    }

    async fn fill<D: Document>(
        &self,
        index: &Index<D>,
        queued: &mut HashSet<ContentHash>,
    ) -> Result<(), StoreError> {
        let mut from = 0;
        let mut queueing = Ok(());
        loop {
            let wanted = index.wanted(from, DOCUMENTS_A_QUERY);
            let Some(last) = wanted.last() else {
                return queueing;
            };
            from = last.slot + 1;
            let stored = self.read(wanted.iter().map(|piece| piece.hash)).await?;
            index.attach(
                wanted
                    .iter()
                    .filter_map(|p| Some((p, stored.get(&p.hash)?.clone()))),
            );
            let missing = || {
                wanted
                    .iter()
                    .filter(|piece| !stored.contains_key(&piece.hash))
            };
            // A queue that is full or down must not keep stored vectors from loading.
            if queueing.is_ok() {
                let new = missing().filter(|piece| !queued.contains(&piece.hash));
                let texts: Vec<&str> = new.map(|piece| piece.text.as_str()).collect();
                queueing = queue::submit(self, &texts).await;
            }
            if queueing.is_ok() {
                queued.extend(missing().map(|piece| piece.hash));
            }
        }
    }

    pub(crate) async fn read(
        &self,
        hashes: impl IntoIterator<Item = ContentHash>,
    ) -> Result<HashMap<ContentHash, Vector>, StoreError> {
        stored(&self.database, &self.encoder, hashes).await
    }

    pub(crate) async fn write(
        &self,
        texts: &[String],
        vectors: &[Vector],
    ) -> Result<(), StoreError> {
        sqlx::query(
            "insert into vector (encoder, hash, codes)
             select $1, * from unnest($2::bytea[], $3::bytea[]) order by 2
             on conflict do nothing",
        )
        .bind(&self.encoder)
        .bind(
            texts
                .iter()
                .map(|text| ContentHash::of(text).0)
                .collect::<Vec<_>>(),
        )
        .bind(vectors.iter().map(Vector::to_bytes).collect::<Vec<_>>())
        .execute(&self.database)
        .await?;
        Ok(())
    }
}

/// Deletes the vectors, of any encoder, that no index has held for 14 days. The days count back from
/// the latest use of any vector, so a shop that was shut down loses none.
pub async fn delete_unused(database: &PgPool) -> Result<(), StoreError> {
    let unused = "delete from vector where used_on < (select max(used_on) from vector) - $1";
    sqlx::query(unused)
        .bind(UNUSED_DAYS)
        .execute(database)
        .await?;
    Ok(())
}

/// Those of an encoder's vectors for `hashes` that are stored.
pub async fn stored(
    database: &PgPool,
    encoder: &str,
    hashes: impl IntoIterator<Item = ContentHash>,
) -> Result<HashMap<ContentHash, Vector>, StoreError> {
    let hashes: Vec<_> = hashes.into_iter().map(|hash| hash.0).collect();
    let read =
        sqlx::query_as("select hash, codes from vector where encoder = $1 and hash = any($2)");
    let rows: Vec<([u8; 16], Vec<u8>)> =
        read.bind(encoder).bind(hashes).fetch_all(database).await?;
    Ok(rows
        .iter()
        .map(|(hash, codes)| (ContentHash(*hash), Vector::from_bytes(codes)))
        .collect())
}

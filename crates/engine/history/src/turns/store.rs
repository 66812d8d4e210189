//! Stores a few JetStream messages of turns, each once.

use bytes::Bytes;
use sha2::{Digest, Sha256};
use sqlx::PgConnection;

use super::{copy::Rows, lines, recorded::Turn};

/// Whether long-term memory should read a turn, given its lead intent and its words.
pub type MayHoldAFact = fn(&str, &str) -> bool;

struct Batch {
    /// Of its first turn, which no other batch holds.
    digest: Vec<u8>,
    turns: Vec<Turn>,
}

/// Returns the turns that are new: a message that has been stored before changes nothing, whoever stores it and whenever.
/// An application with no long-term memory gives no `may_hold_a_fact`.
pub async fn store(
    db: &mut PgConnection,
    messages: &[Bytes],
    may_hold_a_fact: Option<MayHoldAFact>,
) -> sqlx::Result<Vec<Turn>> {
    let batches = messages.iter().map(Turn::all_in).filter_map(|turns| {
        let digest = Sha256::digest(&turns.first()?.encoded)[..16].to_vec();
        Some(Batch { digest, turns })
    });
    let fresh = claim(db, batches.collect()).await?;
    let turns = fresh.iter().flat_map(|(_, batch)| &batch.turns);
    let mut rows = Rows::with_room_for(turns, may_hold_a_fact);
    for (batch_id, batch) in &fresh {
        for (line, turn) in (1..).zip(&batch.turns) {
            rows.push((batch_id << lines::LINE_BITS) + line, turn);
        }
    }
    rows.send(db).await?;
    Ok(fresh
        .into_iter()
        .flat_map(|(_, batch)| batch.turns)
        .collect())
}

/// Adds the batches that are new, and returns those with their ids.
async fn claim(db: &mut PgConnection, mut batches: Vec<Batch>) -> sqlx::Result<Vec<(i64, Batch)>> {
    fn times(batch: &Batch) -> impl Iterator<Item = i64> {
        batch.turns.iter().map(|turn| turn.at.as_millisecond())
    }
    let insert = sqlx::query_as(
        "insert into turn_batch (digest, first_at, last_at, lines)
         select digest, 'epoch'::timestamptz + first * interval '1 ms', 'epoch'::timestamptz + last * interval '1 ms', lines
         from unnest($1::bytea[], $2::bigint[], $3::bigint[], $4::text[]) given (digest, first, last, lines)
         on conflict do nothing returning id, digest",
    );
    let claimed: Vec<(i64, Vec<u8>)> = insert
        .bind(Vec::from_iter(
            batches.iter().map(|batch| &batch.digest[..]),
        ))
        .bind(Vec::from_iter(
            batches.iter().map(|batch| times(batch).min()),
        ))
        .bind(Vec::from_iter(
            batches.iter().map(|batch| times(batch).max()),
        ))
        .bind(Vec::from_iter(
            batches.iter().map(|batch| lines::of(&batch.turns)),
        ))
        .fetch_all(db)
        .await?;
    let with_batch = |(id, digest): (i64, Vec<u8>)| {
        let index = batches.iter().position(|batch| batch.digest == digest)?;
        Some((id, batches.swap_remove(index)))
    };
    Ok(claimed.into_iter().filter_map(with_batch).collect())
}

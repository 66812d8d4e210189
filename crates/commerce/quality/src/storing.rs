//! Stores, counts and inspects a few JetStream messages of turns, in one transaction.

use bytes::Bytes;
use sha2::{Digest, Sha256};
use sqlx::PgConnection;

use crate::turns::{copy::Rows, lines, recorded::Turn};
use crate::{Quality, Result, reviews};
use crate::{counts::Counts, dashboard::Mark};

/// Whether long-term memory should read a turn, given its lead intent and its words.
pub type MayHoldAFact = fn(&str, &str) -> bool;

struct Batch {
    /// Of its first turn, which no other batch holds.
    digest: Vec<u8>,
    turns: Vec<Turn>,
}

impl Quality {
    /// A message that has been stored before changes nothing, whoever stores it and whenever.
    pub async fn store_turns(
        &self,
        messages: &[Bytes],
        may_hold_a_fact: MayHoldAFact,
    ) -> Result<()> {
        let batches = messages.iter().map(Turn::all_in).filter_map(|turns| {
            let digest = Sha256::digest(&turns.first()?.encoded)[..16].to_vec();
            Some(Batch { digest, turns })
        });
        let batches: Vec<Batch> = batches.collect();
        let mut db = self.database.begin().await?;
        let fresh = claim(&mut db, &batches).await?;
        let turns = || fresh.iter().flat_map(|(_, batch)| &batch.turns);

        let mut rows = Rows::with_room_for(turns());
        for (batch_id, batch) in &fresh {
            for (line, turn) in (1..).zip(&batch.turns) {
                let digested = !may_hold_a_fact(&turn.intent, &turn.request.text);
                rows.push((batch_id << lines::LINE_BITS) + line, turn, digested);
            }
        }
        rows.send(&mut db).await?;
        reviews::inspect(&mut db, turns()).await?;

        let mut counts = Counts::default();
        turns().for_each(|turn| counts.count_turn(self.day(turn.at), turn));
        let marks: Vec<Mark> = turns().filter_map(Mark::of).collect();
        self.tally(&mut db, counts, &marks).await?;
        Ok(db.commit().await?)
    }
}

/// Adds the batches that are new, and returns those with their ids.
async fn claim<'a>(db: &mut PgConnection, batches: &'a [Batch]) -> Result<Vec<(i64, &'a Batch)>> {
    let times = |batch: &'a Batch| batch.turns.iter().map(|turn| turn.at.as_millisecond());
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
        Some((id, batches.iter().find(|batch| batch.digest == digest)?))
    };
    Ok(claimed.into_iter().filter_map(with_batch).collect())
}

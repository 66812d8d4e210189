//! Stores, counts and inspects a few JetStream messages of turns, in one transaction.

use bytes::Bytes;
use history::turns::{self, MayHoldAFact};

use crate::{Quality, Result, reviews};
use crate::{counts::Counts, dashboard::Mark};

impl Quality {
    /// A message that has been stored before changes nothing.
    pub async fn store_turns(
        &self,
        messages: &[Bytes],
        may_hold_a_fact: MayHoldAFact,
    ) -> Result<()> {
        let mut db = self.database.begin().await?;
        let turns = turns::store(&mut db, messages, Some(may_hold_a_fact)).await?;
        reviews::inspect(&mut db, turns.iter()).await?;

        let mut counts = Counts::default();
        turns
            .iter()
            .for_each(|turn| counts.count_turn(self.day(turn.at), turn));
        let marks: Vec<Mark> = turns.iter().filter_map(Mark::of).collect();
        self.tally(&mut db, counts, &marks).await?;
        Ok(db.commit().await?)
    }
}

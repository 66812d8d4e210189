//! One write at a time for each order, across all workers.
//!
//! A shop without idempotency keys is asked whether a write was made before it is repeated. The
//! answer is only good once the earlier attempt has ended, so an attempt whose outcome is unknown
//! keeps its lease for as long again as it could have run.

use std::time::Duration;

use shop::{ShopError, ShopResult};
use tokio::time::{Instant, sleep, timeout_at};

use super::Bridge;

const ATTEMPT: Duration = Duration::from_secs(30);
const LEASE: Duration = Duration::from_secs(60);
const TRIES: u32 = 12;
const PAUSE: Duration = Duration::from_millis(250);

impl Bridge {
    pub(super) async fn alone<T>(
        &self,
        name: &str,
        write: impl Future<Output = ShopResult<T>>,
    ) -> ShopResult<T> {
        let (taken_at, until) = self.take_lease(name).await?;
        let late = || ShopError::OutcomeUnknown("the shop did not answer in time".into());
        let result = timeout_at(taken_at + ATTEMPT, write).await;
        let result = result.unwrap_or_else(|_| Err(late()));
        if !matches!(result, Err(ShopError::OutcomeUnknown(_))) {
            let release = "delete from outside_leases where name = $1 and until = $2::timestamptz";
            let release = sqlx::query(release).bind(name).bind(until);
            if let Err(error) = release.execute(self.records.pool()).await {
                tracing::warn!(%error, "a lease is left to run out");
            }
        }
        result
    }

    async fn take_lease(&self, name: &str) -> ShopResult<(Instant, String)> {
        for _ in 0..TRIES {
            let asked_at = Instant::now();
            let take = sqlx::query_scalar(
                "insert into outside_leases values ($1, now() + $2)
                 on conflict (name) do update set until = excluded.until
                 where outside_leases.until < now() returning until::text",
            );
            let take = take.bind(name).bind(LEASE);
            if let Some(until) = take.fetch_optional(self.records.pool()).await? {
                return Ok((asked_at, until));
            }
            sleep(PAUSE).await;
        }
        Err(ShopError::Unavailable(
            "an earlier write may still be under way".into(),
        ))
    }
}

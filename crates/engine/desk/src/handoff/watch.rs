//! Follows what other replicas do with cases, and ends the claims that have run out.

use std::{sync::Arc, time::Duration};

use service::Secret;
use sqlx::postgres::PgListener;
use tokio::time::sleep;

use super::Cases;

/// Every change to a claim posts an event, and every event is announced here.
const CHANNEL: &str = "session_event";
/// Covers announcements that were missed, or that a connection pooler does not pass on.
const RELOAD: Duration = Duration::from_secs(2);

impl Cases {
    /// Keeps the mirror, the subscribers and the claims current until the service stops.
    pub async fn watch(self: &Arc<Self>) -> anyhow::Result<()> {
        let url = Secret::required(&self.runtime.context.settings.database_url, "database_url")?;
        let mut listener = PgListener::connect(url).await?;
        listener.listen(CHANNEL).await?;
        let cases = self.clone();
        tokio::spawn(async move {
            let listen = async {
                loop {
                    // It connects again by itself.
                    if listener.try_recv().await.is_err() {
                        sleep(RELOAD).await;
                    }
                    cases.catch_up().await;
                }
            };
            let tend = async {
                loop {
                    sleep(RELOAD).await;
                    // A failure is logged, and the next round tries again.
                    let _ = cases.release_abandoned_claims().await;
                    cases.catch_up().await;
                    cases.events.subscribers.forget_those_gone();
                }
            };
            tokio::select! {
                () = listen => {}
                () = tend => {}
                () = cases.runtime.context.signals.stopping() => {}
            }
        });
        Ok(())
    }

    pub(super) async fn catch_up(&self) {
        let wake = |customer_id: &str| self.events.subscribers.wake(customer_id);
        let database = &self.runtime.context.database;
        if let Err(error) = self.queue.mirror.reload(database, wake).await {
            tracing::warn!("cannot read the claims and events: {error}");
        }
    }
}

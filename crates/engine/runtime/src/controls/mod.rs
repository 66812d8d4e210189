//! Holds on breakers, and trials. PostgreSQL keeps them and every replica follows it, so a late starter obeys too.

pub(crate) mod alerts;
mod changes;
pub mod holds;
mod trials;

use std::{
    sync::{Arc, Weak, atomic::Ordering::Relaxed},
    time::Duration,
};

use crate::{
    Runtime,
    bus::{Trial, lock},
};

const FOLLOW_EVERY: Duration = Duration::from_secs(1);

impl Runtime {
    /// Stores what the trials have seen, and takes up the holds and trials as they now stand.
    pub(crate) async fn sync_controls(&self) -> sqlx::Result<()> {
        // Or an older reading could be applied after a newer one.
        let _alone = self.syncing_controls.lock().await;
        let database = &self.context.database;
        let (holds, trials) = (holds::list(database).await?, trials::list(database).await?);
        for (agent, link) in self.bus.links() {
            link.hold(holds.iter().any(|(held, _)| held == agent));
            let running = lock(&link.trial).clone();
            if let Some(running) = &running {
                let tally = std::mem::take(&mut *lock(&running.tally));
                trials::add(database, agent, &running.route.name, tally).await?;
            }
            let wanted = trials.iter().find(|(tried, _)| tried == agent);
            *lock(&link.trial) = wanted.map(|(_, wanted)| {
                let trial = running
                    .filter(|running| running.route.name == wanted.candidate)
                    .unwrap_or_else(|| Arc::new(Trial::new(&wanted.candidate, &self.context)));
                trial.live_percent.store(wanted.live_percent, Relaxed);
                trial
            });
        }
        Ok(())
    }
}

/// While PostgreSQL is out of reach, the controls stay as they were.
pub(crate) async fn follow(runtime: Weak<Runtime>) {
    let mut failing = false;
    loop {
        tokio::time::sleep(FOLLOW_EVERY).await;
        let Some(runtime) = runtime.upgrade() else {
            return;
        };
        let synced = runtime.sync_controls().await;
        if let Some(error) = synced.as_ref().err().filter(|_| !failing) {
            tracing::warn!("cannot read the breakers' holds and the trials: {error}");
        }
        failing = synced.is_err();
    }
}

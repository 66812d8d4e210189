//! Holds on breakers, and trials. PostgreSQL keeps them and every replica follows it, so a late starter obeys too.

mod changes;
pub mod holds;
mod trials;

use std::{
    sync::{Arc, Weak, atomic::Ordering::Relaxed},
    time::Duration,
};

use futures::future::BoxFuture;
use runtime::{Runtime, Trial};
use service::lock;

const FOLLOW_EVERY: Duration = Duration::from_secs(1);

pub struct Controls {
    runtime: Arc<Runtime>,
    syncing: tokio::sync::Mutex<()>,
}

impl Controls {
    pub async fn start(runtime: Arc<Runtime>) -> sqlx::Result<Arc<Self>> {
        let controls = Arc::new(Self {
            runtime,
            syncing: Default::default(),
        });
        controls.sync().await?;
        tokio::spawn(follow(Arc::downgrade(&controls)));
        Ok(controls)
    }

    /// Stores what the trials have seen, and takes up the holds and trials as they now stand.
    pub fn sync(&self) -> BoxFuture<'_, sqlx::Result<()>> {
        Box::pin(async move {
            // Or an older reading could be applied after a newer one.
            let _alone = self.syncing.lock().await;
            let database = &self.runtime.context.database;
            let (holds, trials) = (holds::list(database).await?, trials::list(database).await?);
            for (agent, link) in self.runtime.links() {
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
                        .unwrap_or_else(|| {
                            Arc::new(Trial::new(&wanted.candidate, &self.runtime.context))
                        });
                    trial.live_percent.store(wanted.live_percent, Relaxed);
                    trial
                });
            }
            Ok(())
        })
    }
}

/// While PostgreSQL is out of reach, the controls stay as they were.
async fn follow(controls: Weak<Controls>) {
    let mut failing = false;
    loop {
        tokio::time::sleep(FOLLOW_EVERY).await;
        let Some(controls) = controls.upgrade() else {
            return;
        };
        let synced = controls.sync().await;
        if let Some(error) = synced.as_ref().err().filter(|_| !failing) {
            tracing::warn!("cannot read the breakers' holds and the trials: {error}");
        }
        failing = synced.is_err();
    }
}

//! Runs jobs side by side, each round after round. A failed round is logged, and the next one tries again.

use std::time::Duration;

use futures::future::{LocalBoxFuture, join_all};
use service::Signals;
use tokio::time::{sleep, timeout};

/// How long the rounds in hand get once the worker is told to stop.
const GRACE: Duration = Duration::from_secs(5);
/// An hourly job that fails does not wait an hour.
const LONGEST_RETRY_PAUSE: Duration = Duration::from_secs(15);
const RESTART_PAUSE: Duration = Duration::from_secs(1);

pub struct Jobs<'a> {
    signals: &'a Signals,
    loops: Vec<LocalBoxFuture<'a, ()>>,
}

impl<'a> Jobs<'a> {
    pub fn new(signals: &'a Signals) -> Self {
        Self {
            signals,
            loops: Vec::new(),
        }
    }

    /// Pauses for `pause` between rounds.
    pub fn every<F: Future<Output = anyhow::Result<()>>>(
        &mut self,
        pause: Duration,
        job: &'static str,
        round: impl Fn() -> F + 'a,
    ) {
        let signals = self.signals;
        self.loops.push(Box::pin(async move {
            while signals.is_serving() {
                let mut pause = pause;
                if let Err(error) = round().await {
                    tracing::warn!(job, "{error:#}");
                    pause = pause.min(LONGEST_RETRY_PAUSE);
                }
                let _ = timeout(pause, signals.stopping()).await;
            }
        }));
    }

    /// For a job that waits for work, and so has no round to finish. Its queue hands out again what it held.
    pub fn always<F: Future<Output = anyhow::Result<()>> + 'a>(
        &mut self,
        job: &'static str,
        work: impl Fn() -> F + 'a,
    ) {
        let signals = self.signals;
        self.every(RESTART_PAUSE, job, move || {
            let work = work();
            async move {
                tokio::select! {
                    ended = work => ended,
                    () = signals.stopping() => Ok(()),
                }
            }
        });
    }

    /// Runs until the service is told to stop. A round that outlasts the grace is cut short, as it may be by a crash.
    pub async fn run(self) {
        self.signals.set_ready();
        tokio::select! {
            _ = join_all(self.loops) => {}
            () = async { self.signals.stopping().await; sleep(GRACE).await } => {}
        }
    }
}

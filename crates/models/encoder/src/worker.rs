//! The encoder's own thread: it loads the model, then serves the two queues.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot, watch};

use crate::bert::Bert;
use crate::{Encoding, LoadError, Model, Settings, hub};

/// A batch closes at this size, which also bounds how long a live query waits behind bulk work.
pub const BATCH_TOKENS: usize = 192;
const DOWNLOAD_RETRY: Duration = Duration::from_secs(60);

pub enum State {
    Loading,
    Ready(Arc<Model>),
    Unavailable(String),
}

pub struct Job {
    pub ids: Vec<u32>,
    pub reply: oneshot::Sender<Encoding>,
}

pub struct Worker {
    pub state: watch::Sender<State>,
    pub live: mpsc::Receiver<Job>,
    pub bulk: mpsc::Receiver<Job>,
}

impl Worker {
    /// Returns when the last handle is dropped, or when the model proves unusable.
    pub fn run(mut self, settings: &Settings) {
        let Some(mut bert) = self.load(settings) else {
            return;
        };
        tracing::info!(
            model = settings.encoder,
            id = bert.model.id(),
            "the encoder is ready"
        );
        self.state.send_replace(State::Ready(bert.model.clone()));
        while let Some(jobs) = pollster::block_on(self.next_batch()) {
            let texts: Vec<&[u32]> = jobs.iter().map(|job| &job.ids[..]).collect();
            for (encoding, job) in bert.encode(&texts).into_iter().zip(jobs) {
                // The caller may have stopped waiting.
                let _ = job.reply.send(encoding);
            }
        }
    }

    fn load(&self, settings: &Settings) -> Option<Bert> {
        while !self.state.is_closed() {
            let model = hub::locate(settings).and_then(|folder| Model::open(&folder, settings));
            let error = match model.and_then(|model| Bert::load(Arc::new(model), None)) {
                Ok(bert) => return Some(bert),
                Err(error) => error,
            };
            let earlier = self
                .state
                .send_replace(State::Unavailable(error.to_string()));
            if matches!(earlier, State::Loading) {
                tracing::warn!(%error, "no encoder: serving on n-grams and keyword search");
            }
            if !matches!(error, LoadError::Download { .. }) {
                break;
            }
            std::thread::sleep(DOWNLOAD_RETRY);
        }
        None
    }

    /// Everything that waits in one queue, up to the batch size, with live queries first.
    async fn next_batch(&mut self) -> Option<Vec<Job>> {
        let mut batch = Vec::new();
        while batch.is_empty() {
            let (first, queue) = tokio::select! {
                biased;
                job = self.live.recv() => (job?, &mut self.live),
                job = self.bulk.recv() => (job?, &mut self.bulk),
            };
            let waiting =
                std::iter::once(first).chain(std::iter::from_fn(|| queue.try_recv().ok()));
            let mut tokens = 0;
            for job in waiting.filter(|job| !job.reply.is_closed()) {
                tokens += job.ids.len();
                batch.push(job);
                if tokens >= BATCH_TOKENS {
                    break;
                }
            }
        }
        Some(batch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_merge_live_queries_first_and_skip_abandoned_ones() {
        let ((to_live, live), (to_bulk, bulk)) = (mpsc::channel(8), mpsc::channel(8));
        let mut worker = Worker {
            state: watch::channel(State::Loading).0,
            live,
            bulk,
        };
        let send = |queue: &mpsc::Sender<Job>, tokens| {
            let (reply, answer) = oneshot::channel();
            assert!(
                queue
                    .try_send(Job {
                        ids: vec![0; tokens],
                        reply
                    })
                    .is_ok()
            );
            answer
        };
        drop(send(&to_live, 9));
        let _waiting = [
            (&to_bulk, 100),
            (&to_bulk, 101),
            (&to_bulk, 102),
            (&to_live, 3),
            (&to_live, 4),
        ]
        .map(|(queue, tokens)| send(queue, tokens));
        for expected in [&[3, 4][..], &[100, 101], &[102]] {
            let batch = pollster::block_on(worker.next_batch()).unwrap();
            assert_eq!(
                batch.iter().map(|job| job.ids.len()).collect::<Vec<_>>(),
                expected
            );
        }
    }
}

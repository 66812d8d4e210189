//! The default model with its upper layers tuned for a task. It gives each token's state, on a thread of its own.

use std::{num::NonZeroUsize, sync::Arc};

use tokio::sync::{mpsc, oneshot};

use crate::{
    Error, LoadError, Model, Token,
    bert::Bert,
    handle::{LIVE_QUEUE, stopped},
    weights::Weights,
    worker::BATCH_TOKENS,
};

/// Tuned weights keep this tensor as it was, to show which model they belong on.
const BASE_MARK: &str = "embeddings.LayerNorm.bias";

/// A safetensors file with the tuned layers, and the task's own tensors and notes.
#[derive(Clone)]
pub struct Tuning(Arc<Weights>);

impl Tuning {
    pub fn of(file: &'static [u8]) -> Result<Self, LoadError> {
        Ok(Self(Arc::new(
            Weights::of(file).map_err(LoadError::Unsupported)?,
        )))
    }

    pub fn note(&self, name: &str) -> &str {
        self.0.notes.get(name).map_or("", String::as_str)
    }

    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, LoadError> {
        self.0.read(name, shape)
    }

    pub fn fits(&self, model: &Model) -> bool {
        let mark = |weights: &Weights| weights.read(BASE_MARK, &[model.dimensions()]).ok();
        mark(&self.0).is_some_and(|ours| Some(ours) == mark(&model.weights))
    }

    fn frozen_layers(&self, model: &Model) -> usize {
        let is_tuned = |layer| {
            self.0
                .has(&format!("encoder.layer.{layer}.output.dense.bias"))
        };
        let layers = 0..model.config.num_hidden_layers;
        layers.take_while(|layer| !is_tuned(*layer)).count()
    }
}

struct Job {
    ids: Vec<u32>,
    added: Vec<f32>,
    reply: oneshot::Sender<Vec<f32>>,
}

#[derive(Clone)]
pub struct Tuned {
    model: Arc<Model>,
    jobs: mpsc::Sender<Job>,
}

impl Tuned {
    pub async fn start(
        model: Arc<Model>,
        tuning: Tuning,
        threads: NonZeroUsize,
    ) -> Result<Self, LoadError> {
        let unsupported = |fault: &str| LoadError::Unsupported(fault.into());
        if !tuning.fits(&model) {
            return Err(unsupported("the tuned layers belong on another model"));
        }
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.get())
            .thread_name(|_| "tuned encoder".into());
        let pool = pool.build().map_err(|it| unsupported(&it.to_string()))?;
        let ((jobs, queue), (report, loaded)) = (mpsc::channel(LIVE_QUEUE), oneshot::channel());
        let base = model.clone();
        pool.spawn(move || {
            let frozen_layers = tuning.frozen_layers(&base);
            match Bert::load(base, Some(&tuning.0)) {
                Ok(bert) => {
                    let _ = report.send(Ok(()));
                    serve(bert, frozen_layers, queue);
                }
                Err(error) => drop(report.send(Err(error))),
            }
        });
        let loaded = loaded.await;
        loaded.map_err(|_| unsupported("its thread has stopped"))??;
        Ok(Self { model, jobs })
    }

    /// The tokens of a text in NFKC.
    pub fn tokens(&self, text: &str) -> Vec<Token> {
        self.model.tokenizer.tokens(text)
    }

    /// A row for each token. `added` is added to every row on its way into the tuned layers.
    pub async fn states(&self, tokens: &[Token], added: Vec<f32>) -> Result<Vec<f32>, Error> {
        let (ids, (reply, answer)) = (self.model.tokenizer.enclose(tokens), oneshot::channel());
        let job = Job { ids, added, reply };
        self.jobs.try_send(job).map_err(|_| Error::Busy)?;
        answer.await.map_err(stopped)
    }
}

fn serve(mut bert: Bert, frozen_layers: usize, mut queue: mpsc::Receiver<Job>) {
    let width = bert.model.dimensions();
    while let Some(first) = queue.blocking_recv() {
        let (mut tokens, mut jobs) = (first.ids.len(), vec![first]);
        while tokens < BATCH_TOKENS
            && let Ok(job) = queue.try_recv()
        {
            tokens += job.ids.len();
            jobs.push(job);
        }
        jobs.retain(|job| !job.reply.is_closed());
        if jobs.is_empty() {
            continue;
        }
        let texts: Vec<&[u32]> = jobs.iter().map(|job| &job.ids[..]).collect();
        let (states, spans) = bert.run(&texts, |layer, states, spans| {
            for (job, span) in jobs
                .iter()
                .zip(spans)
                .filter(|_| layer + 1 == frozen_layers)
            {
                let values = states[span.clone()]
                    .iter_mut()
                    .zip(job.added.iter().cycle());
                values.for_each(|(value, added)| *value += added);
            }
        });
        for (job, span) in jobs.into_iter().zip(spans) {
            // The caller may have stopped waiting.
            let _ = job
                .reply
                .send(states[span.start + width..span.end - width].to_vec());
        }
    }
}

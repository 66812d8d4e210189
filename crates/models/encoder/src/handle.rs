use std::sync::{Arc, OnceLock};

use tokio::sync::{mpsc, oneshot, watch};

use crate::worker::{Job, State, Worker};
use crate::{Encoding, Error, Model, Role, Settings};

/// About half a second of work. Beyond it, answering without the encoder is the better service.
pub const LIVE_QUEUE: usize = 512;
const BULK_QUEUE: usize = 256;

/// A cheap handle to the thread that runs the model.
///
/// The `_blocking` calls are for plain threads and `spawn_blocking`, never for async tasks.
#[derive(Clone)]
pub struct Encoder {
    state: watch::Receiver<State>,
    live: mpsc::Sender<Job>,
    bulk: mpsc::Sender<Job>,
}

impl Encoder {
    /// The process's one encoder, started by the first call.
    pub fn shared(settings: &Settings) -> Self {
        static SHARED: OnceLock<Encoder> = OnceLock::new();
        SHARED.get_or_init(|| Self::start(settings.clone())).clone()
    }

    /// Returns at once. The model downloads and loads in the background.
    pub fn start(settings: Settings) -> Self {
        if settings.is_off() {
            return Self::off();
        }
        // The matrix kernels spread over the pool that they are called from.
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(settings.encoder_threads.get())
            .thread_name(|_| "encoder".into());
        match pool.build() {
            Ok(pool) => {
                let (encoder, worker) = Self::new(State::Loading);
                pool.spawn(move || worker.run(&settings));
                encoder
            }
            Err(error) => Self::unavailable(error.to_string()),
        }
    }

    /// An encoder that is never ready.
    pub fn off() -> Self {
        Self::unavailable("it is switched off".into())
    }

    fn unavailable(reason: String) -> Self {
        Self::new(State::Unavailable(reason)).0
    }

    fn new(state: State) -> (Self, Worker) {
        let (publisher, state) = watch::channel(state);
        let (live, live_jobs) = mpsc::channel(LIVE_QUEUE);
        let (bulk, bulk_jobs) = mpsc::channel(BULK_QUEUE);
        (
            Self { state, live, bulk },
            Worker {
                state: publisher,
                live: live_jobs,
                bulk: bulk_jobs,
            },
        )
    }

    /// The model if it is loaded now, or the reason why not.
    pub fn model(&self) -> Result<Arc<Model>, Error> {
        match &*self.state.borrow() {
            State::Ready(model) => Ok(model.clone()),
            State::Loading => Err(Error::NotReady(
                "the model is downloading or loading".into(),
            )),
            State::Unavailable(reason) => Err(Error::NotReady(reason.clone())),
        }
    }

    /// Waits for the first attempt to download and load the model.
    pub async fn ready(&self) -> Result<Arc<Model>, Error> {
        self.model_once(|state| !matches!(state, State::Loading))
            .await
    }

    /// Waits through failed downloads too, which repeat every minute. For background work.
    pub async fn eventually_ready(&self) -> Result<Arc<Model>, Error> {
        self.model_once(|state| matches!(state, State::Ready(_)))
            .await
    }

    async fn model_once(&self, settled: fn(&State) -> bool) -> Result<Arc<Model>, Error> {
        // When the thread gives up, its last state says why.
        let _ = self.state.clone().wait_for(settled).await;
        self.model()
    }

    /// Encodes a text that someone is waiting for, ahead of all bulk work.
    pub async fn encode(&self, text: &str) -> Result<Encoding, Error> {
        let (reply, answer) = oneshot::channel();
        let job = Job {
            ids: self.model()?.tokenize(text, Role::Query),
            reply,
        };
        self.live.try_send(job).map_err(|_| Error::Busy)?;
        answer.await.map_err(stopped)
    }

    /// Encodes `texts` behind live queries, and keeps what `keep` takes from each encoding.
    pub async fn encode_bulk<T>(
        &self,
        texts: &[impl AsRef<str>],
        role: Role,
        mut keep: impl FnMut(Encoding) -> T,
    ) -> Result<Vec<T>, Error> {
        let model = self.model()?;
        let mut kept = Vec::with_capacity(texts.len());
        for chunk in texts.chunks(BULK_QUEUE / 4) {
            let mut answers = Vec::with_capacity(chunk.len());
            for text in chunk {
                let (reply, answer) = oneshot::channel();
                let job = Job {
                    ids: model.tokenize(text.as_ref(), role),
                    reply,
                };
                self.bulk.send(job).await.map_err(stopped)?;
                answers.push(answer);
            }
            for answer in answers {
                kept.push(keep(answer.await.map_err(stopped)?));
            }
        }
        Ok(kept)
    }

    /// The unit vector of a live question or message.
    pub async fn query(&self, text: &str) -> Result<Vec<f32>, Error> {
        Ok(self.encode(text).await?.vector)
    }

    /// The unit vectors of texts to be searched, as bulk work.
    pub async fn passages(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Vec<f32>>, Error> {
        self.encode_bulk(texts, Role::Passage, |encoding| encoding.vector)
            .await
    }

    pub fn ready_blocking(&self) -> Result<Arc<Model>, Error> {
        pollster::block_on(self.ready())
    }

    pub fn query_blocking(&self, text: &str) -> Result<Vec<f32>, Error> {
        pollster::block_on(self.query(text))
    }

    pub fn passages_blocking(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Vec<f32>>, Error> {
        pollster::block_on(self.passages(texts))
    }
}

pub fn stopped<E>(_: E) -> Error {
    Error::NotReady("its thread has stopped".into())
}

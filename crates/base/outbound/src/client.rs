use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use jiff::Timestamp;
use reqwest::{ClientBuilder, IntoUrl, Method, Request, RequestBuilder, Response, redirect};
use serde::de::DeserializeOwned;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use crate::{Answer, Error, Rate, bucket::Bucket};

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const MAX_REFUSAL_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// For the whole call: the wait for a token, every attempt, and the answer's last byte.
    pub deadline: Duration,
    pub retries: u8,
    pub max_bytes: usize,
    pub rate: Option<Rate>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            deadline: Duration::from_secs(10),
            retries: 2,
            max_bytes: 4 << 20,
            rate: None,
        }
    }
}

/// What a second copy of a request would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    /// Nothing: it reads, or carries an idempotency key.
    Safe,
    /// Cost money if the first is still being worked on. It is sent again only after a refusal.
    Costly,
    /// Do it twice. It is sent again only if it never arrived, or was turned away with 429.
    Unsafe,
}

impl Repeat {
    fn allowed_after(self, error: &Error) -> bool {
        match (error, error.status()) {
            (Error::Unreachable(_), _) | (_, Some(429)) => true,
            (Error::Broken(_), _) => self == Self::Safe,
            (_, Some(409)) => self == Self::Costly,
            (_, Some(408 | 500..)) => self != Self::Unsafe,
            _ => false,
        }
    }
}

/// The calls to one service. Clones share their connections and their rate limit.
#[derive(Clone, Debug)]
pub struct Client {
    http: reqwest::Client,
    policy: Policy,
    bucket: Arc<Mutex<Bucket>>,
}

impl Client {
    pub fn new(policy: Policy) -> Result<Self, Error> {
        Self::from_builder(crate::client(), policy)
    }

    pub fn from_builder(builder: ClientBuilder, policy: Policy) -> Result<Self, Error> {
        Ok(Self {
            // A redirect would carry the service's key to wherever it points.
            http: builder.redirect(redirect::Policy::none()).build()?,
            policy,
            bucket: Arc::new(Mutex::new(Bucket::new(policy.rate, Instant::now()))),
        })
    }

    pub fn get(&self, url: impl IntoUrl) -> RequestBuilder {
        self.http.get(url)
    }

    pub fn post(&self, url: impl IntoUrl) -> RequestBuilder {
        self.http.post(url)
    }

    pub fn request(&self, method: Method, url: impl IntoUrl) -> RequestBuilder {
        self.http.request(method, url)
    }

    pub async fn json<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
        repeat: Repeat,
    ) -> Result<T, Error> {
        self.send(request, repeat).await?.json()
    }

    /// Any status but 2xx is an error.
    pub async fn send(&self, request: RequestBuilder, repeat: Repeat) -> Result<Answer, Error> {
        let (limit, deadline) = (self.policy.max_bytes, Instant::now() + self.policy.deadline);
        let read = move |response| async move {
            let mut answer = Answer::without_body(&response);
            timeout_at(deadline, answer.read(response, limit))
                .await
                .map_err(|_| Error::Timeout)??;
            Ok(answer)
        };
        self.with_retries(request, repeat, deadline, read).await
    }

    /// For a streamed answer, whose length and time the caller bounds.
    pub async fn open(
        &self,
        request: RequestBuilder,
        repeat: Repeat,
        deadline: Instant,
    ) -> Result<Response, Error> {
        let keep = |response| std::future::ready(Ok(response));
        self.with_retries(request, repeat, deadline, keep).await
    }

    /// Holds every call back, for a service that asks for it in its own way.
    pub fn pause(&self, length: Duration) {
        self.bucket().pause_until(Instant::now() + length);
    }

    async fn with_retries<T, F: Future<Output = Result<T, Error>>>(
        &self,
        request: RequestBuilder,
        repeat: Repeat,
        deadline: Instant,
        finish: impl Fn(Response) -> F,
    ) -> Result<T, Error> {
        let request = request.build()?;
        let streamed = || Error::Invalid("its body is a stream".into());
        let booked = self.bucket().book(Instant::now(), deadline);
        let mut leaves = booked.ok_or(Error::Throttled)?;
        let (mut retries, mut backoff) = (0, FIRST_BACKOFF);
        let mut doubt = None;
        loop {
            if leaves > Instant::now() {
                sleep_until(leaves).await;
            }
            let copy = request.try_clone().ok_or_else(streamed)?;
            let error = match self.attempt(copy, deadline).await {
                Ok(response) => match finish(response).await {
                    Ok(finished) => return Ok(finished),
                    Err(error) => error,
                },
                Err(error) => error,
            };
            let wait = backoff.mul_f64(rand::random_range(0.75..1.25));
            let again = retries < self.policy.retries
                && repeat.allowed_after(&error)
                && Instant::now() + wait < deadline;
            let booked = again.then(|| self.bucket().book(Instant::now(), deadline));
            // An earlier attempt may have worked, whatever became of the later ones.
            let error = match doubt.take() {
                Some(earlier) if !error.outcome_unknown() && repeat.allowed_after(&error) => {
                    earlier
                }
                _ => error,
            };
            let Some(booked) = booked.flatten() else {
                return Err(error);
            };
            doubt = Some(error).filter(Error::outcome_unknown);
            sleep(wait).await;
            (leaves, retries, backoff) = (booked, retries + 1, backoff * 2);
        }
    }

    async fn attempt(&self, request: Request, deadline: Instant) -> Result<Response, Error> {
        let response = timeout_at(deadline, self.http.execute(request))
            .await
            .map_err(|_| Error::Timeout)??;
        if response.status().is_success() {
            return Ok(response);
        }
        let mut refusal = Answer::without_body(&response);
        if let Some(wait) = refusal.retry_after(Timestamp::now()) {
            self.pause(wait);
        }
        // The status stands however little of the body comes.
        let _ = timeout_at(deadline, refusal.read(response, MAX_REFUSAL_BYTES)).await;
        Err(Error::Refused(Box::new(refusal)))
    }

    fn bucket(&self) -> MutexGuard<'_, Bucket> {
        self.bucket.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! Getting a provider to accept a request. Only what comes before the first token is retried.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use outbound::{Client, Policy, Repeat};
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use serde_json::Value;
use tokio::time::Instant;

use crate::{Error, Tier};

/// After this many failures in a row, shoppers stop waiting for a model for a while.
const FAILURES_TO_PAUSE: u32 = 3;
const PAUSE: Duration = Duration::from_secs(10);

pub struct Transport {
    url: String,
    key: Option<String>,
    /// By tier, because providers limit each model by itself.
    clients: [Client; 3],
    health: [Mutex<Health>; 3],
}

#[derive(Default)]
struct Health {
    failures: u32,
    paused_until: Option<Instant>,
}

impl Transport {
    pub fn new(base_url: &str, key: Option<String>) -> Result<Self, Error> {
        let client = || Client::new(Policy::default());
        let url = format!("{}/chat/completions", base_url.trim_end_matches('/'));
        Ok(Self {
            url,
            key,
            clients: [client()?, client()?, client()?],
            health: Default::default(),
        })
    }

    pub fn check_not_paused(&self, tier: Tier) -> Result<(), Error> {
        let paused = self
            .health(tier)
            .paused_until
            .is_some_and(|until| Instant::now() < until);
        if paused { Err(Error::Paused) } else { Ok(()) }
    }

    pub async fn send(&self, tier: Tier, body: &str, deadline: Instant) -> Result<Response, Error> {
        let client = &self.clients[tier as usize];
        let mut request = client
            .post(&self.url)
            .header(CONTENT_TYPE, "application/json")
            .body(body.to_owned());
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        Ok(client.open(request, Repeat::Costly, deadline).await?)
    }

    pub fn succeeded(&self, tier: Tier) {
        self.health(tier).failures = 0;
    }

    pub fn failed(&self, tier: Tier) {
        let mut health = self.health(tier);
        health.failures = health.failures.saturating_add(1);
        if health.failures >= FAILURES_TO_PAUSE {
            health.paused_until = Some(Instant::now() + PAUSE);
        }
    }

    fn health(&self, tier: Tier) -> MutexGuard<'_, Health> {
        self.health[tier as usize]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl From<outbound::Error> for Error {
    fn from(error: outbound::Error) -> Self {
        match error {
            outbound::Error::Timeout => Self::Timeout,
            outbound::Error::Throttled => Self::Paused,
            outbound::Error::Refused(answer) => {
                let body: Value = answer.json().unwrap_or_default();
                let message = body["error"]["message"]
                    .as_str()
                    .unwrap_or("no reason given");
                Self::Refused {
                    status: answer.status.as_u16(),
                    message: message.chars().take(200).collect(),
                }
            }
            outbound::Error::Unreachable(cause) | outbound::Error::Broken(cause) => {
                Self::Unreachable(cause)
            }
            other => Self::Unreachable(other.to_string()),
        }
    }
}

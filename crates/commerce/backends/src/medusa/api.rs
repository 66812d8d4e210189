//! Medusa's admin and store APIs, over the shared HTTP policy.

use outbound::{Client, Error, Repeat};
use reqwest::{Method, RequestBuilder};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use shop::Currency;
use tonic::Status;

use crate::{Answer, http};

const MAX_MESSAGE_CHARS: usize = 300;

pub struct Api {
    http: Client,
    url: String,
    secret_key: String,
}

/// The store API needs a publishable key, and the admin API the secret one.
#[derive(Clone, Copy)]
pub enum Side<'a> {
    Admin,
    Store(&'a str),
}

impl Api {
    pub fn new(url: String, secret_key: String) -> Result<Self, Error> {
        Ok(Self {
            http: http::client()?,
            url,
            secret_key,
        })
    }

    pub async fn get<T: DeserializeOwned>(
        &self,
        side: Side<'_>,
        path: &str,
        query: &[(&str, &str)],
    ) -> Answer<T> {
        let request = self.request(Method::GET, side, path).query(query);
        self.send(request, Repeat::Safe).await
    }

    /// Medusa has no idempotency keys, so no write is sent twice.
    pub async fn post<T: DeserializeOwned>(
        &self,
        side: Side<'_>,
        path: &str,
        body: Value,
    ) -> Answer<T> {
        let request = self.request(Method::POST, side, path).json(&body);
        self.send(request, Repeat::Unsafe).await
    }

    /// An admin's write whose answer does not matter.
    pub async fn tell(&self, path: &str, body: Value) -> Answer<()> {
        self.post::<Value>(Side::Admin, path, body).await.map(drop)
    }

    pub async fn delete(&self, path: &str) -> Answer<()> {
        let request = self.request(Method::DELETE, Side::Admin, path);
        self.send::<Value>(request, Repeat::Unsafe).await.map(drop)
    }

    fn request(&self, method: Method, side: Side<'_>, path: &str) -> RequestBuilder {
        let at = |part| {
            self.http
                .request(method, format!("{}/{part}/{path}", self.url))
        };
        match side {
            Side::Admin => at("admin").basic_auth(&self.secret_key, Some("")),
            Side::Store(key) => at("store").header("x-publishable-api-key", key),
        }
    }

    async fn send<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
        repeat: Repeat,
    ) -> Answer<T> {
        #[derive(Deserialize)]
        struct Complaint {
            message: String,
        }
        self.http.json(request, repeat).await.map_err(|error| {
            // A workflow that fails with 400 has undone its steps.
            if let (Error::Refused(answer), Some(400)) = (&error, error.status())
                && let Ok(Complaint { message }) = answer.json()
            {
                let message: String = message.chars().take(MAX_MESSAGE_CHARS).collect();
                return Status::failed_precondition(message);
            }
            http::failure(error)
        })
    }
}

/// Medusa's amounts are JSON numbers of major units, and its taxes leave fractions of a cent.
pub fn minor(major: f64, currency: Currency) -> i64 {
    (major * currency.scale() as f64).round() as i64
}

#[derive(Deserialize)]
pub struct Id {
    pub id: String,
}

#[derive(Deserialize)]
pub struct Named {
    #[serde(alias = "title", alias = "value")]
    pub name: String,
}

/// Where we keep a write's key on a cart, an order or a return.
#[derive(Deserialize)]
pub struct Metadata {
    pub floorwalker_key: Option<String>,
}

pub fn bears(metadata: &Option<Metadata>, key: &str) -> bool {
    let kept = metadata.as_ref().and_then(|it| it.floorwalker_key.as_ref());
    kept.is_some_and(|kept| kept == key)
}

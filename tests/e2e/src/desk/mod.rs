//! People in the loop: the queue, the take-over, the subscription and staff's accounts.

mod accounts;
mod queue;
mod take_over;
mod texts;

use std::time::Duration;

use protocol::v1::SessionEvent;
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use crate::harness::{Shop, Shopper, http};

const PASSWORD: &str = "correct horse battery";

/// A member of staff, over HTTP. Paths are below `/v1/staff/`.
#[derive(Clone)]
struct Member {
    url: String,
    token: String,
}

impl Member {
    fn with_key(shop: &Shop, url: &str) -> Self {
        Self {
            url: url.into(),
            token: shop.data.secret("staff-key").unwrap(),
        }
    }

    /// A new account, signed in.
    async fn hire(&self, name: &str, role: &str) -> Self {
        let account = json!({"name": name, "role": role, "password": PASSWORD});
        self.ok("accounts", account).await;
        self.sign_in(name, PASSWORD).await.unwrap()
    }

    /// The status of a refusal.
    async fn sign_in(&self, name: &str, password: &str) -> Result<Self, u16> {
        let request = http().post(format!("{}/v1/staff/sign-in", self.url));
        match answer(request.json(&json!({"name": name, "password": password}))).await {
            (200, session) => Ok(Self {
                url: self.url.clone(),
                token: session["token"].as_str().unwrap().into(),
            }),
            (status, _) => Err(status),
        }
    }

    fn at(&self, url: &str) -> Self {
        Self {
            url: url.into(),
            ..self.clone()
        }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = format!("{}/v1/staff/{path}", self.url);
        http().request(method, url).bearer_auth(&self.token)
    }

    async fn get(&self, path: &str) -> (u16, Value) {
        answer(self.request(Method::GET, path)).await
    }

    async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        answer(self.request(Method::POST, path).json(&body)).await
    }

    async fn ok(&self, path: &str, body: Value) -> Value {
        let (status, answer) = self.post(path, body).await;
        assert_eq!(status, 200, "{path}: {answer}");
        answer
    }
}

async fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

/// A subscription, as server-sent events.
struct Events {
    response: Response,
    unread: Vec<u8>,
}

impl Events {
    async fn of(shopper: &Shopper, last_seen: &str) -> Self {
        let path = format!("/v1/sessions/{}/events", shopper.session);
        let request = shopper.request(Method::GET, &path);
        Self::open(request.header("last-event-id", last_seen)).await
    }

    async fn open(request: RequestBuilder) -> Self {
        Self {
            response: request.send().await.unwrap().error_for_status().unwrap(),
            unread: Vec::new(),
        }
    }

    /// The next event, which must be of this kind.
    async fn next(&mut self, kind: &str) -> SessionEvent {
        let read = async {
            loop {
                let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') else {
                    let chunk = self.response.chunk().await.unwrap();
                    self.unread.extend(chunk.expect("the stream has ended"));
                    continue;
                };
                let line: Vec<u8> = self.unread.drain(..=end).collect();
                if let Some(data) = line.strip_prefix(b"data:") {
                    return serde_json::from_slice::<SessionEvent>(data).unwrap();
                }
            }
        };
        let event = tokio::time::timeout(Duration::from_secs(120), read).await;
        let event = event.unwrap_or_else(|_| panic!("no {kind} event came"));
        assert_eq!(event.kind, kind, "{event:?}");
        event
    }
}

//! The merchant's end of the refund webhook. It pays each idempotency key once, as the contract asks.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard},
};

use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, StatusCode},
};
use jiff::Timestamp;
use outbound::signature;
use serde::Deserialize;
use tokio::net::TcpListener;

pub const SECRET: &str = "a-secret-for-the-chaos-receiver";

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Payout {
    pub order_id: String,
    pub customer_id: String,
    pub minor_units: i64,
}

#[derive(Clone, Default)]
pub struct Ledger {
    /// Every call, by its key. The first was paid.
    pub calls: BTreeMap<String, Vec<Payout>>,
    pub replies_to_lose: u32,
    pub replies_lost: u32,
}

#[derive(Default)]
pub struct Receiver(Mutex<Ledger>);

impl Receiver {
    /// Returns it with its URL.
    pub async fn start() -> anyhow::Result<(Arc<Self>, String)> {
        let receiver = Arc::<Self>::default();
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let (url, serving) = (
            format!("http://{}", listener.local_addr()?),
            receiver.clone(),
        );
        let answer = async move |headers: HeaderMap, body: Bytes| {
            serving
                .pay(&headers, &body)
                .unwrap_or(StatusCode::BAD_REQUEST)
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        Ok((receiver, url))
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap()
    }

    fn pay(&self, headers: &HeaderMap, body: &[u8]) -> Option<StatusCode> {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        signature::verify(SECRET, header(signature::HEADER)?, body, Timestamp::now()).ok()?;
        let (key, payout) = (
            header("idempotency-key")?,
            serde_json::from_slice(body).ok()?,
        );
        let mut ledger = self.ledger();
        ledger.calls.entry(key.into()).or_default().push(payout);
        if ledger.replies_to_lose == 0 {
            return Some(StatusCode::OK);
        }
        ledger.replies_to_lose -= 1;
        ledger.replies_lost += 1;
        // The money has left, and a proxy has lost the answer.
        Some(StatusCode::GATEWAY_TIMEOUT)
    }
}

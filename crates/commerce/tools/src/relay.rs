//! Calls to the worker, which answers for an outside shop.

use std::time::Duration;

use async_nats::Request;
use serde::{Serialize, de::DeserializeOwned};
use shop::{
    ShopError, ShopResult,
    outside::{Read, Trade},
};

/// Where the worker answers for an outside shop's orders.
pub const SHOP_READS: &str = "floorwalker.shop.read";
/// Where it prices and carries out checkouts and changes.
pub const SHOP_TRADE: &str = "floorwalker.shop.trade";

pub struct Relay {
    nats: async_nats::Client,
    timeout: Duration,
}

impl Relay {
    pub fn new(nats: async_nats::Client, timeout: Duration) -> Self {
        Self { nats, timeout }
    }

    pub async fn read<T: DeserializeOwned>(&self, read: Read) -> ShopResult<T> {
        self.ask(SHOP_READS, &read, ShopError::Unavailable).await
    }

    pub async fn trade<T: DeserializeOwned>(&self, trade: Trade) -> ShopResult<T> {
        // A write that has consent is made sooner or later, even if no worker hears this call.
        let unanswered = match trade {
            Trade::Apply { .. } => ShopError::OutcomeUnknown,
            _ => ShopError::Unavailable,
        };
        self.ask(SHOP_TRADE, &trade, unanswered).await
    }

    async fn ask<T: DeserializeOwned>(
        &self,
        subject: &'static str,
        question: &impl Serialize,
        unanswered: fn(String) -> ShopError,
    ) -> ShopResult<T> {
        let body = serde_json::to_vec(question).map_err(ShopError::invalid)?;
        let request = Request::new()
            .payload(body.into())
            .timeout(Some(self.timeout));
        let answer = self.nats.send_request(subject, request).await;
        let answer = answer.map_err(|error| unanswered(format!("no worker answers: {error}")))?;
        serde_json::from_slice(&answer.payload).map_err(|error| unanswered(error.to_string()))?
    }
}

//! The limits that the docs state, and mutated webhooks, tried on a shop whose memory is capped.

mod connections;
mod files;
mod records;
mod shoppers;
mod staff;
mod trips;
mod webhooks;

use std::{fs, time::Duration};

use jiff::Timestamp;
use outbound::signature;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::harness::{NO_ENCODER, Process, Settings, Shop, http};

const SECRET: &str = "a-secret-for-the-tests-of-limits";
const MAX_RESIDENT_KIBIBYTES: u64 = 1 << 20;
/// It tells a hang from a slow machine.
const MAX_WAIT: Duration = Duration::from_secs(120);

struct Capped {
    up: Process,
    shop: Shop,
    http: reqwest::Client,
}

impl Capped {
    async fn start(more: Settings<'_>) -> Self {
        let usual = [
            NO_ENCODER[0],
            ("carrier_secret", SECRET),
            ("payment_secret", SECRET),
            ("messages_a_minute", "10000"),
        ];
        let mut shop = Shop::migrated(&[usual.as_slice(), more].concat());
        let (up, url) = shop.listen("floorwalker", &["up"]).await;
        shop.url = url;
        let http = http();
        Self { up, shop, http }
    }

    async fn webhook(&self, path: &str, body: impl Into<Vec<u8>>) -> (u16, Value) {
        let body = body.into();
        let signed = signature::sign(SECRET, &body, Timestamp::now());
        let request = self.http.post(format!("{}{path}", self.shop.url));
        // Chatwoot's route takes the same signature in two headers.
        let (seconds, digest) = signed[2..].split_once(",v1=").unwrap();
        let request = request
            .header("x-chatwoot-timestamp", seconds)
            .header("x-chatwoot-signature", format!("sha256={digest}"));
        answer(request.header(signature::HEADER, &signed).body(body)).await
    }

    fn as_staff(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self
            .http
            .request(method, format!("{}/v1/staff{path}", self.shop.url));
        request.bearer_auth(self.shop.data.secret("staff-key").unwrap())
    }

    /// It still answers, and never held more than the cap.
    async fn finish(self) {
        let reply = self.shop.customer().await.say("where is my keyboard").await;
        assert_eq!(reply.error_code, None);
        let status = fs::read_to_string(format!("/proc/{}/status", self.up.id())).unwrap();
        let peak = status.split("VmHWM:").nth(1).unwrap();
        let peak: u64 = peak.split_whitespace().next().unwrap().parse().unwrap();
        assert!(peak < MAX_RESIDENT_KIBIBYTES, "it held {peak} KiB");
    }
}

async fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.timeout(MAX_WAIT).send().await.unwrap();
    let status = response.status().as_u16();
    (status, response.json().await.unwrap_or_default())
}

fn scan(order: &str, tracking_number: &str, description: &str) -> String {
    let event = json!({
        "orderId": order, "carrier": {"en": "Post"}, "trackingNumber": tracking_number, "state": "in_transit",
        "at": Timestamp::now(), "description": {"en": description},
    });
    event.to_string()
}

fn payment(order: &str, id: usize) -> String {
    let report = json!({
        "orderId": order, "minorUnits": 1, "currency": "CNY", "paymentId": id.to_string(), "kind": "card",
    });
    report.to_string()
}

#[tokio::test]
async fn each_limit_of_the_api_holds() {
    let capped = Capped::start(&[]).await;
    shoppers::messages(&capped).await;
    shoppers::sessions(&capped).await;
    shoppers::sales(&capped).await;
    shoppers::photos(&capped).await;
    staff::accounts(&capped).await;
    staff::searches(&capped).await;
    staff::knowledge(&capped).await;
    capped.finish().await;
}

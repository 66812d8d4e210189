//! A signed call to the merchant.

use anyhow::Context as _;
use jiff::Timestamp;
use outbound::{Client, Policy, Repeat, signature};
use reqwest::{Url, header::CONTENT_TYPE};
use service::Secret;

pub struct Webhook {
    client: Client,
    url: Url,
    secret: String,
}

impl Webhook {
    /// From the settings `NAME_url` and `NAME_secret`. A caller with an outbox of its own needs no `retries`.
    pub fn new(
        name: &str,
        url: &Option<Secret>,
        secret: &Option<Secret>,
        retries: u8,
    ) -> anyhow::Result<Option<Self>> {
        let Some(url) = url else { return Ok(None) };
        Ok(Some(Self {
            client: Client::new(Policy {
                retries,
                ..Policy::default()
            })?,
            url: Url::parse(url.expose()).with_context(|| format!("{name}_url is wrong"))?,
            secret: Secret::required(secret, &format!("{name}_secret"))?.into(),
        }))
    }

    pub async fn post(&self, key: &str, json: String, now: Timestamp) -> anyhow::Result<()> {
        let signed = signature::sign(&self.secret, json.as_bytes(), now);
        let request = self
            .client
            .post(self.url.clone())
            .header(CONTENT_TYPE, "application/json")
            .header("idempotency-key", key)
            .header(signature::HEADER, signed)
            .body(json);
        let sent = self.client.send(request, Repeat::Safe).await;
        sent.map(drop).context("the webhook failed")
    }
}

//! Chatwoot's agent bot, which holds a conversation only while it is pending.

use std::{sync::Arc, time::Duration};

use access::checked_customer;
use axum::{
    Router,
    body::Bytes,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode},
    routing::post,
};
use jiff::Timestamp;
use outbound::{Client, Policy, Rate, Repeat, signature};
use protocol::{ApiError, ErrorCode, GUEST_PREFIX, v1::Handoff};
use serde_json::{Value, json};
use service::Secret;
use tools::settings::Connections;

use crate::{
    Channels, Undelivered,
    inbox::{Channel, Kind, Message},
    no_database,
};

pub const PREFIX: &str = "chatwoot:";
/// An event repeats its message, and an e-mail's in several forms.
const MAX_EVENT_BYTES: usize = 1 << 20;

pub struct Chatwoot {
    http: Client,
    url: String,
    token: String,
    secret: String,
    customer_secret: Option<Secret>,
}

pub fn routes() -> Router<Arc<Channels>> {
    let receive = post(receive).layer(DefaultBodyLimit::max(MAX_EVENT_BYTES));
    Router::new().route("/v1/chatwoot/events", receive)
}

async fn receive(
    State(channels): State<Arc<Channels>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<StatusCode, ApiError> {
    let chatwoot = channels.chatwoot.as_ref();
    let chatwoot = chatwoot.ok_or_else(|| ErrorCode::NotFound.with("chatwoot_url is not set"))?;
    chatwoot.verify(&headers, &body)?;
    let event: Value =
        serde_json::from_slice(&body).map_err(|error| ErrorCode::InvalidArgument.with(error))?;
    let is_incoming = event["event"] == "message_created"
        && event["message_type"] == "incoming"
        && event["private"] != true;
    let conversation = match event["event"].as_str() {
        _ if is_incoming => &event["conversation"],
        Some("conversation_opened" | "conversation_resolved" | "conversation_status_changed") => {
            &event
        }
        // Among these are the echoes of our own replies.
        _ => return Ok(StatusCode::OK),
    };
    let account = [
        &event["account"]["id"],
        &conversation["messages"][0]["account_id"],
    ];
    let ids = account
        .into_iter()
        .find_map(Value::as_u64)
        .zip(conversation["id"].as_u64());
    let (account, number) =
        ids.ok_or_else(|| ErrorCode::InvalidArgument.with("the event names no conversation"))?;
    let thread = format!("{account}/conversations/{number}");
    if conversation["status"] != "pending" {
        channels
            .inbox
            .silence(Channel::Chatwoot, &thread)
            .await
            .map_err(no_database)?;
    } else if is_incoming {
        let id = event["id"]
            .as_u64()
            .ok_or_else(|| ErrorCode::InvalidArgument.with("the message has no id"))?;
        let (kind, text) = match event["content"].as_str().unwrap_or_default().trim() {
            "" => (Kind::Tell, channels.text_only.as_str()),
            text => (Kind::Ask, text),
        };
        let guest = || format!("{GUEST_PREFIX}{PREFIX}{account}-{number}");
        let lifetime = channels.runtime.context.settings.token_lifetime;
        let customer = chatwoot.customer(conversation, lifetime);
        let message = Message {
            channel: Channel::Chatwoot,
            id: id.to_string(),
            customer_id: customer.unwrap_or_else(guest),
            thread,
            kind,
            text: text.into(),
        };
        channels.inbox.accept(message).await.map_err(no_database)?;
    }
    Ok(StatusCode::OK)
}

impl Chatwoot {
    pub(crate) fn new(settings: &Connections) -> anyhow::Result<Option<Self>> {
        let Some(url) = &settings.chatwoot_url else {
            return Ok(None);
        };
        Ok(Some(Self {
            http: Client::new(Policy {
                rate: Some(Rate::per_second(40)),
                ..Policy::default()
            })?,
            url: crate::base_url("chatwoot_url", url)?,
            token: Secret::required(&settings.chatwoot_token, "chatwoot_token")?.into(),
            secret: Secret::required(&settings.chatwoot_secret, "chatwoot_secret")?.into(),
            customer_secret: settings.chatwoot_customer_secret.clone(),
        }))
    }

    /// The customer whom the shop has signed into this conversation.
    ///
    /// Nothing on the contact counts. A visitor can be merged into another's contact by giving their e-mail address, and
    /// then has its identifier and attributes. `hmac_verified` says only that some identifier was once checked.
    fn customer(&self, conversation: &Value, lifetime: Duration) -> Option<String> {
        let attributes = &conversation["custom_attributes"];
        let id = match &attributes["floorwalker_customer"] {
            Value::Number(id) => id.to_string(),
            id => id.as_str()?.into(),
        };
        let signed = attributes["floorwalker_signature"]
            .as_str()
            .unwrap_or_default();
        let secret = self.customer_secret.as_ref().map_or("", Secret::expose);
        signature::verify_within(lifetime, secret, signed, id.as_bytes(), Timestamp::now())
            .inspect_err(|cause| tracing::warn!(%cause, "a Chatwoot conversation names a customer, and is taken for a guest's"))
            .ok()?;
        checked_customer(&id).ok()
    }

    /// Chatwoot signs as we do, in two headers.
    fn verify(&self, headers: &HeaderMap, body: &[u8]) -> Result<(), ApiError> {
        let header = |name| headers.get(name)?.to_str().ok();
        let digest = header("x-chatwoot-signature").and_then(|value| value.strip_prefix("sha256="));
        let (seconds, digest) = header("x-chatwoot-timestamp").zip(digest).ok_or_else(|| {
            ErrorCode::Unauthenticated
                .with("the event is not signed; use a Chatwoot that signs its bots' events")
        })?;
        signature::verify(
            &self.secret,
            &format!("t={seconds},v1={digest}"),
            body,
            Timestamp::now(),
        )
        .map_err(|error| ErrorCode::Unauthenticated.with(error))
    }

    pub(crate) async fn say(&self, thread: &str, text: &str) -> Result<(), Undelivered> {
        Ok(self
            .post(thread, "messages", message(text, false), Repeat::Unsafe)
            .await?)
    }

    /// Safe to repeat: at worst, staff read the note twice.
    pub(crate) async fn hand_off(&self, thread: &str, handoff: Handoff) -> Result<(), Undelivered> {
        let passing = |error: outbound::Error| Undelivered::Passing(error.to_string());
        let note = handoff
            .summary
            .map_or(handoff.reason, |summary| summary.text);
        self.post(thread, "messages", message(&note, true), Repeat::Safe)
            .await
            .map_err(passing)?;
        self.open(thread).await.map_err(passing)
    }

    pub(crate) async fn open(&self, thread: &str) -> Result<(), outbound::Error> {
        // Without a status the call would flip it, and a repeat would flip it back.
        self.post(
            thread,
            "toggle_status",
            json!({"status": "open"}),
            Repeat::Safe,
        )
        .await
    }

    async fn post(
        &self,
        thread: &str,
        action: &str,
        body: Value,
        repeat: Repeat,
    ) -> Result<(), outbound::Error> {
        let request = self
            .http
            .post(format!("{}/api/v1/accounts/{thread}/{action}", self.url));
        let request = request.header("api_access_token", &self.token).json(&body);
        self.http.send(request, repeat).await.map(drop)
    }
}

/// Chatwoot reads what it is sent as a Liquid template and as Markdown, and shoppers' words must stay words.
fn message(text: &str, private: bool) -> Value {
    let content = text.replace('{', "｛").replace("](", "] (");
    json!({"content": content, "message_type": "outgoing", "private": private})
}

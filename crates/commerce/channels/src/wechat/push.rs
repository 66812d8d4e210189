//! The webhook that WeChat pushes shoppers' messages to.

use std::sync::Arc;

use api::Params;
use axum::{Router, body::Bytes, extract::State, routing::get};
use jiff::Timestamp;
use protocol::{ApiError, ErrorCode};
use serde::Deserialize;
use serde_json::Value;

use super::{Cipher, customer};
use crate::{
    Channels,
    inbox::{Channel, Kind, Message},
    no_database,
};

/// Far less than messages are kept for, so a recorded push can never be answered twice.
const MAX_AGE_SECONDS: u64 = 3600;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Signed {
    /// Covers no body.
    signature: String,
    msg_signature: String,
    timestamp: String,
    nonce: String,
    echostr: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Envelope {
    encrypt: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Push {
    from_user_name: String,
    /// Events have none.
    msg_id: Option<Value>,
    /// A page's card has a title instead.
    #[serde(default, alias = "Title")]
    content: String,
}

pub fn routes() -> Router<Arc<Channels>> {
    Router::new().route("/v1/wechat/messages", get(prove_ours).post(receive))
}

fn cipher(channels: &Channels) -> Result<&Cipher, ApiError> {
    let cipher = channels
        .wechat
        .as_ref()
        .and_then(|wechat| wechat.cipher.as_ref());
    cipher.ok_or_else(|| ErrorCode::NotFound.with("wechat_app_id or wechat_token is not set"))
}

impl Signed {
    fn check(&self, cipher: &Cipher, signature: &str, body: &str) -> Result<(), ApiError> {
        if !cipher.is_signed(signature, &[&self.timestamp, &self.nonce, body]) {
            return Err(ErrorCode::Unauthenticated.with("the signature does not match"));
        }
        let age = self
            .timestamp
            .parse()
            .map(|at| Timestamp::now().as_second().abs_diff(at));
        if !age.is_ok_and(|age| age <= MAX_AGE_SECONDS) {
            return Err(
                ErrorCode::Unauthenticated.with("the signature's time is over an hour from ours")
            );
        }
        Ok(())
    }
}

/// WeChat asks this when the address is saved in its console.
async fn prove_ours(
    State(channels): State<Arc<Channels>>,
    Params(signed): Params<Signed>,
) -> Result<String, ApiError> {
    signed.check(cipher(&channels)?, &signed.signature, "")?;
    Ok(signed.echostr)
}

async fn receive(
    State(channels): State<Arc<Channels>>,
    Params(signed): Params<Signed>,
    body: Bytes,
) -> Result<&'static str, ApiError> {
    let cipher = cipher(&channels)?;
    let Envelope { encrypt } = serde_json::from_slice(&body).map_err(|_| {
        ErrorCode::InvalidArgument.with("set the message push to safe mode (安全模式) and JSON")
    })?;
    signed.check(cipher, &signed.msg_signature, &encrypt)?;
    let opened = cipher.open(&encrypt).ok_or_else(|| {
        ErrorCode::Unauthenticated.with("the message does not fit wechat_aes_key and wechat_app_id")
    })?;
    let push: Push =
        serde_json::from_slice(&opened).map_err(|error| ErrorCode::InvalidArgument.with(error))?;
    if let Some(id) = push.msg_id {
        let (kind, text) = match push.content.trim() {
            "" => (Kind::Tell, channels.text_only.as_str()),
            text => (Kind::Ask, text),
        };
        let message = Message {
            channel: Channel::Wechat,
            id: format!(
                "{}/{}",
                push.from_user_name,
                id.to_string().trim_matches('"')
            ),
            customer_id: customer(&channels.runtime.context.database, &push.from_user_name).await?,
            kind,
            text: text.into(),
            thread: push.from_user_name,
        };
        channels.inbox.accept(message).await.map_err(no_database)?;
    }
    Ok("success")
}

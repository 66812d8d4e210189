//! Calls to WeChat, which reports its failures inside HTTP 200.

use std::time::Duration;

use outbound::{Client, Policy, Rate, Repeat};
use protocol::{ApiError, ErrorCode};
use serde::Deserialize;
use serde_json::json;
use tokio::{sync::Mutex, time::Instant};

use crate::Undelivered;

const MAX_MESSAGE_BYTES: usize = 2000;
/// A shopper's message allows five in return.
const MAX_PARTS: usize = 4;
const RENEW_EARLY: Duration = Duration::from_secs(60);
const BAD_CODE: [i32; 3] = [40029, 40163, 40226];
const STALE_TOKEN: [i32; 3] = [40001, 40014, 42001];
const BUSY: [i32; 3] = [-1, 45009, 45011];

pub struct Api {
    messages: Client,
    /// Apart, because anyone may try to log in, and must not use up the replies' rate.
    logins: Client,
    url: String,
    app_id: String,
    secret: String,
    /// With when to renew it.
    token: Mutex<Option<(String, Instant)>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    errcode: i32,
    openid: String,
    access_token: String,
    expires_in: u32,
}

impl Api {
    pub fn new(url: String, app_id: &str, secret: &str) -> Result<Self, outbound::Error> {
        let policy = Policy {
            deadline: Duration::from_secs(5),
            rate: Some(Rate::per_second(100)),
            ..Policy::default()
        };
        Ok(Self {
            messages: Client::new(policy)?,
            logins: Client::new(policy)?,
            url,
            app_id: app_id.into(),
            secret: secret.into(),
            token: Mutex::default(),
        })
    }

    /// The session key that comes with it is of no use to us, and is never read.
    pub async fn openid(&self, code: &str) -> Result<String, ApiError> {
        let request = self
            .logins
            .get(format!("{}/sns/jscode2session", self.url))
            .query(&[
                ("appid", self.app_id.as_str()),
                ("secret", &self.secret),
                ("js_code", code),
                ("grant_type", "authorization_code"),
            ]);
        // A code is good once.
        match self.logins.json::<Answer>(request, Repeat::Unsafe).await {
            Ok(Answer {
                errcode: 0, openid, ..
            }) if !openid.is_empty() => Ok(openid),
            Ok(Answer { errcode, .. }) if BAD_CODE.contains(&errcode) => {
                Err(ErrorCode::Unauthenticated.with("WeChat refuses the code; call wx.login again"))
            }
            Ok(Answer { errcode, .. }) => Err(service::unavailable(
                "WeChat",
                format_args!("errcode {errcode}"),
            )),
            Err(error) => Err(service::unavailable("WeChat", error)),
        }
    }

    pub async fn send(&self, openid: &str, text: &str) -> Result<(), Undelivered> {
        // WeChat would make a link of an HTML anchor among a shopper's or a product's words.
        let text = text.replace('<', "＜");
        for (at, part) in parts(&text).take(MAX_PARTS).enumerate() {
            match self.send_part(openid, part).await {
                Err(Undelivered::Passing(cause)) if at > 0 => {
                    return Err(Undelivered::Final(cause));
                }
                sent => sent?,
            }
        }
        Ok(())
    }

    async fn send_part(&self, openid: &str, text: &str) -> Result<(), Undelivered> {
        let request = self
            .messages
            .post(format!("{}/cgi-bin/message/custom/send", self.url));
        let request = request
            .query(&[("access_token", self.token().await?)])
            .json(&json!({"touser": openid, "msgtype": "text", "text": {"content": text}}));
        let Answer { errcode, .. } = self.messages.json(request, Repeat::Unsafe).await?;
        let cause = format!("WeChat answered with errcode {errcode}");
        match errcode {
            0 => Ok(()),
            _ if STALE_TOKEN.contains(&errcode) => {
                self.token.lock().await.take();
                Err(Undelivered::Passing(cause))
            }
            _ if BUSY.contains(&errcode) => Err(Undelivered::Passing(cause)),
            _ => Err(Undelivered::Final(cause)),
        }
    }

    /// The stable kind, which replicas and the merchant's other servers can ask for without voiding each other's.
    async fn token(&self) -> Result<String, Undelivered> {
        let mut kept = self.token.lock().await;
        if let Some((token, _)) = kept.as_ref().filter(|(_, until)| Instant::now() < *until) {
            return Ok(token.clone());
        }
        let request = self
            .messages
            .post(format!("{}/cgi-bin/stable_token", self.url));
        let request = request.json(&json!({"grant_type": "client_credential", "appid": self.app_id, "secret": self.secret}));
        let answer = self.messages.json(request, Repeat::Safe).await;
        let Answer {
            errcode,
            access_token,
            expires_in,
            ..
        } = answer.map_err(|error| Undelivered::Passing(error.to_string()))?;
        if access_token.is_empty() {
            return Err(Undelivered::Passing(format!(
                "WeChat gave no access token, with errcode {errcode}"
            )));
        }
        let lasts = Duration::from_secs(expires_in.into()).saturating_sub(RENEW_EARLY);
        *kept = Some((access_token.clone(), Instant::now() + lasts));
        Ok(access_token)
    }
}

/// One, unless the text is over WeChat's limit. Cutting it short could hide the terms that a shopper then agrees to.
fn parts(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let most = text.floor_char_boundary(MAX_MESSAGE_BYTES);
        let line_end = text[..most]
            .rfind('\n')
            .filter(|&at| most < text.len() && at > most / 2);
        let (part, rest) = text.split_at(line_end.unwrap_or(most));
        text = rest.trim_start();
        (!part.is_empty()).then_some(part)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_text_over_the_limit_is_split_and_then_between_lines() {
        assert_eq!(Vec::from_iter(parts("a\nb")), ["a\nb"]);
        let line = "长".repeat(400);
        assert_eq!(Vec::from_iter(parts(&[&*line; 2].join("\n"))), [&*line; 2]);
        assert_eq!(parts(&line.repeat(3)).collect::<String>(), line.repeat(3));
    }
}

//! A shopper holds a token, or is named by a gateway that holds a key.

use std::time::{Duration, Instant};

use axum::http::HeaderMap;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use protocol::{ApiError, ErrorCode, GUEST_PREFIX, check_id, v1::Token};
use service::{Secret, Settings};
use sha2::Sha256;

use crate::{
    credentials::{KeyDigest, bearer, digest, header},
    rate::RateLimit,
};

const CUSTOMER_HEADER: &str = "floorwalker-customer";
const GUEST_HEADER: &str = "floorwalker-guest";
const TOKEN_PREFIX: &str = "fw1.";

#[derive(Clone, Debug)]
pub struct Shopper {
    pub id: String,
    pub guest: bool,
    pub traceparent: Option<String>,
    /// How many of the latest replies a channel had yet to deliver when the shopper wrote.
    pub unseen: u32,
}

pub struct Access {
    gateways: Vec<KeyDigest>,
    /// The first signs, and any verifies.
    signers: Vec<Hmac<Sha256>>,
    token_lifetime: Duration,
    rate: RateLimit,
}

impl Access {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        Ok(Self {
            gateways: settings
                .gateway_keys
                .iter()
                .map(|key| digest(key.expose()))
                .collect(),
            signers: Secret::keys(Secret::required(&settings.token_secret, "token_secret")?)
                .map(|key| Hmac::new_from_slice(key.as_bytes()))
                .collect::<Result<_, _>>()?,
            token_lifetime: settings.token_lifetime,
            rate: RateLimit::new(settings.messages_a_minute.get()),
        })
    }

    pub fn shopper(&self, headers: &HeaderMap) -> Result<Shopper, ApiError> {
        let id = match bearer(headers)?.strip_prefix(TOKEN_PREFIX) {
            Some(token) => self.read_token(token, Timestamp::now())?,
            None => self
                .gateway(headers)
                .and_then(|()| named_shopper(headers))?,
        };
        Ok(Shopper {
            guest: id.starts_with(GUEST_PREFIX),
            id,
            traceparent: header(headers, "traceparent").map(Into::into),
            unseen: 0,
        })
    }

    pub fn gateway(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let known = self.gateways.contains(&digest(bearer(headers)?));
        known
            .then_some(())
            .ok_or_else(|| ErrorCode::Unauthenticated.with("this is not a gateway's key"))
    }

    /// Counts a call against the shopper's rate.
    pub fn count_call(&self, shopper: &Shopper) -> Result<(), ApiError> {
        if self.rate.admit(&shopper.id, Instant::now()) {
            return Ok(());
        }
        Err(ErrorCode::RateLimited.with(format_args!(
            "the limit is {} messages a minute",
            self.rate.per_minute
        )))
    }

    /// A token for the customer, or with an empty id for a new guest.
    pub fn issue_token(&self, customer_id: &str) -> Result<Token, ApiError> {
        let id = match customer_id {
            "" => format!("{GUEST_PREFIX}{:032x}", rand::random::<u128>()),
            id => checked_customer(id)?,
        };
        let expires_at = Timestamp::now() + self.token_lifetime;
        let claims = format!("{}.{}", URL_SAFE_NO_PAD.encode(&id), expires_at.as_second());
        let signature = URL_SAFE_NO_PAD.encode(
            self.signers[0]
                .clone()
                .chain_update(&claims)
                .finalize()
                .into_bytes(),
        );
        Ok(Token {
            token: format!("{TOKEN_PREFIX}{claims}.{signature}"),
            customer_id: id,
            expires_at: format!("{expires_at:.0}"),
        })
    }

    /// The id of the shopper whose token this is.
    pub fn holder(&self, token: &str) -> Result<String, ApiError> {
        self.read_token(token.trim_start_matches(TOKEN_PREFIX), Timestamp::now())
    }

    fn read_token(&self, token: &str, now: Timestamp) -> Result<String, ApiError> {
        let verified = || {
            let (claims, signature) = token.rsplit_once('.')?;
            let signature = URL_SAFE_NO_PAD.decode(signature).ok()?;
            self.signers.iter().find_map(|signer| {
                let signer = signer.clone().chain_update(claims);
                signer.verify_slice(&signature).ok()
            })?;
            let (id, expires_at) = claims.split_once('.')?;
            Some((
                String::from_utf8(URL_SAFE_NO_PAD.decode(id).ok()?).ok()?,
                expires_at.parse::<i64>().ok()?,
            ))
        };
        match verified() {
            Some((id, expires_at)) if now.as_second() < expires_at => Ok(id),
            Some(_) => Err(ErrorCode::Unauthenticated.with("the token has expired")),
            None => Err(ErrorCode::Unauthenticated.with("the token is not valid")),
        }
    }
}

impl Shopper {
    /// For a channel that has authenticated the shopper in its own way.
    pub fn vouched_for(id: String, unseen: u32) -> Self {
        Self {
            guest: id.starts_with(GUEST_PREFIX),
            id,
            traceparent: None,
            unseen,
        }
    }
}

fn named_shopper(headers: &HeaderMap) -> Result<String, ApiError> {
    match (
        header(headers, CUSTOMER_HEADER),
        header(headers, GUEST_HEADER),
    ) {
        (Some(customer), None) => checked_customer(customer),
        (None, Some(guest)) => {
            check_id(GUEST_HEADER, guest).map(|()| [GUEST_PREFIX, guest].concat())
        }
        _ => Err(ErrorCode::InvalidArgument.with(format_args!(
            "a gateway sends either {CUSTOMER_HEADER} or {GUEST_HEADER}"
        ))),
    }
}

pub fn checked_customer(id: &str) -> Result<String, ApiError> {
    check_id("the customer's id", id)?;
    if id.starts_with(GUEST_PREFIX) {
        return Err(ErrorCode::InvalidArgument.with(format_args!(
            "a customer's id cannot start with {GUEST_PREFIX}"
        )));
    }
    Ok(id.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn access(secret: &str) -> Access {
        Access::new(
            &Settings::from_sources(&format!("token_secret = '{}'", secret.repeat(24)), [])
                .unwrap(),
        )
        .unwrap()
    }

    #[test]
    fn a_new_secret_signs_while_the_old_one_still_verifies() {
        let both = format!(
            "token_secret = ['{}', '{}']",
            "b".repeat(24),
            "a".repeat(24)
        );
        let both = Access::new(&Settings::from_sources(&both, []).unwrap()).unwrap();
        let token = |access: &Access| access.issue_token("c").unwrap().token;
        assert!(both.holder(&token(&access("a"))).is_ok());
        assert!(access("b").holder(&token(&both)).is_ok());
        assert!(access("a").holder(&token(&both)).is_err());
    }

    #[test]
    fn a_token_names_its_customer_until_it_expires_and_only_under_its_secret() {
        let token = access("a").issue_token("顾客.1").unwrap().token;
        let (token, now) = (&token[TOKEN_PREFIX.len()..], Timestamp::now());
        assert_eq!(access("a").read_token(token, now).unwrap(), "顾客.1");
        assert_eq!(
            access("a")
                .read_token(token, now + Duration::from_secs(3601))
                .unwrap_err()
                .message,
            "the token has expired"
        );
        assert_eq!(
            access("b").read_token(token, now).unwrap_err().message,
            "the token is not valid"
        );
    }
}

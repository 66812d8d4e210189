//! Keys and tokens as they arrive, and as they are kept.

use axum::http::{HeaderMap, header::AUTHORIZATION};
use protocol::{ApiError, ErrorCode};
use sha2::{Digest, Sha256};

/// Keys are kept as digests, so the time that a comparison takes says nothing about them.
pub type KeyDigest = [u8; 32];

pub fn bearer(headers: &HeaderMap) -> Result<&str, ApiError> {
    let credentials =
        header(headers, AUTHORIZATION.as_str()).and_then(|value| value.split_once(' '));
    let token = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    token
        .map(|(_, token)| token.trim())
        .ok_or_else(|| ErrorCode::Unauthenticated.with("send Authorization: Bearer TOKEN"))
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    std::str::from_utf8(headers.get(name)?.as_bytes()).ok()
}

pub fn digest(key: &str) -> KeyDigest {
    Sha256::digest(key).into()
}

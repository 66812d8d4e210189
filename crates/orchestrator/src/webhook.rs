//! Reading a signed call from a carrier or a payment provider.

use axum::http::HeaderMap;
use jiff::Timestamp;
use outbound::signature;
use protocol::{ApiError, ErrorCode};
use serde::de::DeserializeOwned;
use service::Secret;

/// The JSON in `body`, if it is signed with `secret`, which is the value of `setting`.
pub fn verified<T: DeserializeOwned>(
    secret: &Option<Secret>,
    setting: &str,
    headers: &HeaderMap,
    body: &[u8],
) -> Result<T, ApiError> {
    let secret = secret
        .as_ref()
        .ok_or_else(|| ErrorCode::PermissionDenied.with(format_args!("{setting} is not set")))?;
    let signed = headers
        .get(signature::HEADER)
        .and_then(|value| value.to_str().ok());
    signature::verify(
        secret.expose(),
        signed.unwrap_or_default(),
        body,
        Timestamp::now(),
    )
    .map_err(|error| ErrorCode::Unauthenticated.with(error))?;
    serde_json::from_slice(body).map_err(|error| ErrorCode::InvalidArgument.with(error))
}

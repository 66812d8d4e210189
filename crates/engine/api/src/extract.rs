//! Handlers' arguments, refused in the API's own words.

use axum::{
    extract::{FromRequest, FromRequestParts, Query, Request},
    http::{StatusCode, request::Parts},
};
use bytes::Bytes;
use protocol::{ApiError, ErrorCode};
use serde::de::DeserializeOwned;

/// Room for the longest text with every character escaped. A route for uploads sets its own.
pub const MAX_BODY_BYTES: usize = 128 << 10;

/// A query string.
pub struct Params<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        Query::try_from_uri(&parts.uri)
            .map(|Query(params)| Self(params))
            .map_err(|error| ErrorCode::InvalidArgument.with(error))
    }
}

/// A JSON body, whatever its content type. An empty one reads as `{}`.
pub struct Body<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        let body = Bytes::from_request(request, state).await.map_err(|rejection| match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => ErrorCode::TooLarge.with(format_args!(
                "a request is limited to {MAX_BODY_BYTES} bytes, and a message's text to {} characters",
                runtime::MAX_TEXT_CHARS
            )),
            _ => ErrorCode::InvalidArgument.with(rejection),
        })?;
        let json = if body.is_empty() { b"{}" } else { &body[..] };
        serde_json::from_slice(json)
            .map(Self)
            .map_err(|error| ErrorCode::InvalidArgument.with(error))
    }
}

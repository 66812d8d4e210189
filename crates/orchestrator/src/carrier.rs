//! The signed endpoint for carriers' scans.

use api::Api;
use axum::{
    Router,
    body::Bytes,
    extract::State,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use jiff::Timestamp;
use protocol::ApiError;
use shop::CarrierEvent;

use crate::{Front, errors::api_error};

pub fn add(api: &mut Api, front: &Front) {
    api.merge(
        Router::new()
            .route("/v1/carrier/events", post(record))
            .with_state(front.clone()),
    );
}

async fn record(
    State(front): State<Front>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<StatusCode, ApiError> {
    let secret = &front.settings.carrier_secret;
    let event: CarrierEvent = crate::webhook::verified(secret, "carrier_secret", &headers, &body)?;
    let now = Timestamp::now();
    front
        .records
        .record_carrier_event(&event, now)
        .await
        .map_err(api_error)?;
    Ok(StatusCode::NO_CONTENT)
}

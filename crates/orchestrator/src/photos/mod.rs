//! Shoppers upload photos, and staff look at them.

mod cleaning;

use std::time::Duration;

use access::{Shopper, Staff};
use api::Api;
use axum::{
    Json, Router,
    body::{Body, to_bytes},
    extract::{Path, Query, State},
    http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS},
    response::IntoResponse,
    routing::{get, post},
};
use jiff::Timestamp;
use protocol::{ApiError, ErrorCode};
use serde::Deserialize;
use serde_json::{Value, json};
use shop::ticket::Photo;
use tokio::sync::Semaphore;

use self::cleaning::{MAX_BYTES, PhotoError, clean};
use crate::{Front, errors::api_error};

const UPLOAD_TIMEOUT: Duration = Duration::from_secs(60);
/// Bounds the memory that uploads hold.
static UPLOADS: Semaphore = Semaphore::const_new(16);
/// One picture can take 200 MB once it is decoded.
static DECODERS: Semaphore = Semaphore::const_new(1);

pub fn add(api: &mut Api, front: &Front) {
    let routes = Router::new()
        .route("/v1/photos", post(upload))
        .route("/v1/staff/photos/{id}", get(show));
    api.merge(routes.with_state(front.clone()));
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Destination {
    ticket_id: Option<String>,
}

async fn upload(
    State(front): State<Front>,
    shopper: Shopper,
    Query(Destination { ticket_id }): Query<Destination>,
    body: Body,
) -> Result<Json<Value>, ApiError> {
    if shopper.guest {
        return Err(ErrorCode::PermissionDenied.with("a guest cannot upload photos"));
    }
    front.runtime.access.count_call(&shopper)?;
    let photo = receive(body).await?;
    let stored =
        front
            .records
            .store_photo(&shopper.id, ticket_id.as_deref(), &photo, Timestamp::now());
    Ok(Json(json!({"id": stored.await.map_err(api_error)?})))
}

async fn receive(body: Body) -> Result<Photo, ApiError> {
    let busy = || ErrorCode::Unavailable.with("too many photos are being uploaded");
    let _upload = UPLOADS.try_acquire().map_err(|_| busy())?;
    let bytes = tokio::time::timeout(UPLOAD_TIMEOUT, to_bytes(body, MAX_BYTES))
        .await
        .map_err(|_| {
            ErrorCode::InvalidArgument.with(format_args!("an upload may take {UPLOAD_TIMEOUT:?}"))
        })?
        .map_err(|_| ErrorCode::TooLarge.with(PhotoError::TooLarge))?;
    let decoder = DECODERS.acquire().await.map_err(|_| busy())?;
    let cleaning = tokio::task::spawn_blocking(move || {
        let _decoder = decoder;
        clean(&bytes)
    });
    let cleaned = cleaning
        .await
        .map_err(|error| ErrorCode::Internal.with(error))?;
    cleaned.map_err(|error| match error {
        PhotoError::TooLarge | PhotoError::TooManyPixels => ErrorCode::TooLarge.with(error),
        PhotoError::WrongType | PhotoError::Unreadable(_) => ErrorCode::InvalidArgument.with(error),
    })
}

async fn show(
    State(front): State<Front>,
    _: Staff,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, ApiError> {
    let jpeg = front.records.photo_jpeg(&id).await.map_err(api_error)?;
    let jpeg = jpeg.ok_or_else(|| ErrorCode::NotFound.with("no such photo"))?;
    Ok((
        [
            (CONTENT_TYPE, "image/jpeg"),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ],
        jpeg,
    ))
}

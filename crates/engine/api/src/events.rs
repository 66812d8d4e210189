//! Subscriptions, history and ratings, over gRPC and as HTTP/JSON.

use std::sync::Arc;

use access::{Authenticate, Shopper};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::HeaderMap,
    response::{IntoResponse, Sse, sse},
    routing::{get, post},
};
use desk::Subscription;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use protocol::{
    ApiError,
    v1::{
        History, SessionEvent, SessionRating, SessionRequest, SubscribeAllRequest,
        SubscribeRequest,
        session_service_server::{SessionService, SessionServiceServer},
    },
};
use tonic::{Request, Status};

use crate::{
    engine::Engine,
    extract::{Body, MAX_BODY_BYTES, Params},
    routes::{Answer, Api, Grpc, Shared},
};

pub const LAST_EVENT_ID: &str = "last-event-id";

pub fn add(api: &mut Api, engine: &Arc<Engine>) {
    api.grpc.add_service(
        SessionServiceServer::new(Grpc(engine.clone())).max_decoding_message_size(MAX_BODY_BYTES),
    );
    let history = async |State(engine): Shared, shopper: Shopper, Path(id): Path<String>| {
        engine.events.own_history(&shopper, &id).await.map(Json)
    };
    let rate = async |State(engine): Shared, shopper: Shopper, Path(session_id), Body(rating)| {
        let rating = SessionRating {
            session_id,
            ..rating
        };
        engine.events.rate(&shopper, rating).await.map(Json)
    };
    let routes = Router::new()
        .route("/v1/events", get(subscribe_all))
        .route("/v1/sessions/{session}/events", get(subscribe))
        .route("/v1/sessions/{session}/history", get(history))
        .route("/v1/sessions/{session}/rating", post(rate));
    api.merge(routes.with_state(engine.clone()));
}

async fn subscribe(
    State(engine): Shared,
    shopper: Shopper,
    headers: HeaderMap,
    Path(session_id): Path<String>,
    Params(request): Params<SubscribeRequest>,
) -> Result<impl IntoResponse, ApiError> {
    let after = resumed(&headers).unwrap_or(request.after);
    let events = engine
        .events
        .subscribe(&shopper, SubscribeRequest { session_id, after })?;
    Ok(as_server_sent(events))
}

async fn subscribe_all(
    State(engine): Shared,
    headers: HeaderMap,
    Params(request): Params<SubscribeAllRequest>,
) -> Result<impl IntoResponse, ApiError> {
    engine.access().gateway(&headers)?;
    let after = resumed(&headers).unwrap_or(request.after);
    Ok(as_server_sent(engine.events.subscribe_all(&after).await?))
}

fn resumed(headers: &HeaderMap) -> Option<String> {
    Some(String::from_utf8_lossy(headers.get(LAST_EVENT_ID)?.as_bytes()).into_owned())
}

fn as_server_sent(events: Subscription) -> impl IntoResponse {
    let events = events.map(|event| match event {
        Ok(event) => sse::Event::default().id(&event.cursor).json_data(event),
        Err(error) => sse::Event::default().event("error").json_data(error),
    });
    // The header keeps nginx from holding events back.
    (
        [("x-accel-buffering", "no")],
        Sse::new(events).keep_alive(sse::KeepAlive::default()),
    )
}

type Events = BoxStream<'static, Result<SessionEvent, Status>>;

#[tonic::async_trait]
impl SessionService for Grpc {
    type SubscribeStream = Events;
    type SubscribeAllStream = Events;

    async fn subscribe(&self, request: Request<SubscribeRequest>) -> Answer<Events> {
        let (shopper, request) = self.0.shopper_call(request)?;
        let events = self.0.events.subscribe(&shopper, request)?;
        Ok(events.map_err(Status::from).boxed().into())
    }

    async fn subscribe_all(&self, request: Request<SubscribeAllRequest>) -> Answer<Events> {
        self.0.access().gateway(request.metadata().as_ref())?;
        let events = self
            .0
            .events
            .subscribe_all(&request.into_inner().after)
            .await?;
        Ok(events.map_err(Status::from).boxed().into())
    }

    async fn get_history(&self, request: Request<SessionRequest>) -> Answer<History> {
        let (shopper, request) = self.0.shopper_call(request)?;
        let history = self.0.events.own_history(&shopper, &request.session_id);
        Ok(history.await?.into())
    }

    async fn rate(&self, request: Request<SessionRating>) -> Answer<SessionRating> {
        let (shopper, rating) = self.0.shopper_call(request)?;
        Ok(self.0.events.rate(&shopper, rating).await?.into())
    }
}

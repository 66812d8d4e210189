//! The chat and token services, over gRPC and as HTTP/JSON.

use std::sync::Arc;

use access::{Authenticate, Shopper};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::HeaderMap,
    response::{IntoResponse, Sse, sse},
    routing::{get, post},
};
use futures::{
    Stream, StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use protocol::{
    ApiError,
    v1::{
        GetTurnRequest, IssueTokenRequest, Reply, ReplyEvent, SendRequest, Session, SessionRequest,
        Token, Turn,
        chat_service_server::{ChatService, ChatServiceServer},
        reply_event::Event,
        token_service_server::{TokenService, TokenServiceServer},
    },
};
use tokio::sync::mpsc;
use tonic::{Request, Response, Status};

use crate::{
    engine::Engine,
    extract::{Body, MAX_BODY_BYTES},
    routes::{Api, Grpc, Shared},
};

const MAX_UNREAD_PARTS: usize = 256;

pub fn add(api: &mut Api, engine: &Arc<Engine>) {
    api.grpc.add_service(
        ChatServiceServer::new(Grpc(engine.clone())).max_decoding_message_size(MAX_BODY_BYTES),
    );
    api.grpc
        .add_service(TokenServiceServer::new(Grpc(engine.clone())));
    let routes = Router::new()
        .route("/v1/chat/send", post(send))
        .route("/v1/chat/stream", post(send_stream))
        .route("/v1/sessions/{session}", get(session).delete(end_session))
        .route("/v1/sessions/{session}/turns/{message}", get(turn))
        .route("/v1/tokens", post(issue_token));
    api.merge(routes.with_state(engine.clone()));
}

/// The turn's parts as they come, then its reply.
fn events(
    engine: &Arc<Engine>,
    shopper: Shopper,
    request: SendRequest,
) -> Result<impl Stream<Item = Result<ReplyEvent, ApiError>> + use<>, ApiError> {
    let (sender, mut parts) = mpsc::channel(MAX_UNREAD_PARTS);
    let turn = engine.runtime.send(shopper, request, Some(sender))?;
    let parts =
        stream::poll_fn(move |context| parts.poll_recv(context)).map(|text| Ok(Event::Text(text)));
    let reply = stream::once(turn.reply()).map_ok(|reply| Event::Reply(Box::new(reply)));
    Ok(parts
        .chain(reply)
        .map_ok(|event| ReplyEvent { event: Some(event) }))
}

async fn send(
    State(engine): Shared,
    shopper: Shopper,
    Body(request): Body<SendRequest>,
) -> Result<Json<Reply>, ApiError> {
    engine
        .runtime
        .send(shopper, request, None)?
        .reply()
        .await
        .map(Json)
}

async fn send_stream(
    State(engine): Shared,
    shopper: Shopper,
    Body(request): Body<SendRequest>,
) -> Result<impl IntoResponse, ApiError> {
    Ok(Sse::new(events(&engine, shopper, request)?.map(
        |event| match event {
            Ok(event) => sse::Event::default().json_data(event),
            Err(error) => sse::Event::default().event("error").json_data(error),
        },
    )))
}

async fn turn(
    State(engine): Shared,
    shopper: Shopper,
    Path((session_id, message_id)): Path<(String, String)>,
) -> Result<Json<Turn>, ApiError> {
    engine
        .runtime
        .turn(
            &shopper,
            GetTurnRequest {
                session_id,
                message_id,
            },
        )
        .await
        .map(Json)
}

async fn session(
    State(engine): Shared,
    shopper: Shopper,
    Path(id): Path<String>,
) -> Result<Json<Session>, ApiError> {
    engine.runtime.session(&shopper, id).await.map(Json)
}

async fn end_session(
    State(engine): Shared,
    shopper: Shopper,
    Path(id): Path<String>,
) -> Result<Json<Session>, ApiError> {
    engine.runtime.end_session(&shopper, id).await.map(Json)
}

async fn issue_token(
    State(engine): Shared,
    headers: HeaderMap,
    Body(request): Body<IssueTokenRequest>,
) -> Result<Json<Token>, ApiError> {
    engine.access().gateway(&headers)?;
    engine.access().issue_token(&request.customer_id).map(Json)
}

#[tonic::async_trait]
impl ChatService for Grpc {
    type SendStreamStream = BoxStream<'static, Result<ReplyEvent, Status>>;

    async fn send(&self, request: Request<SendRequest>) -> Result<Response<Reply>, Status> {
        let (shopper, request) = self.0.shopper_call(request)?;
        Ok(self
            .0
            .runtime
            .send(shopper, request, None)?
            .reply()
            .await?
            .into())
    }

    async fn send_stream(
        &self,
        request: Request<SendRequest>,
    ) -> Result<Response<Self::SendStreamStream>, Status> {
        let (shopper, request) = self.0.shopper_call(request)?;
        Ok(events(&self.0, shopper, request)?
            .map_err(Status::from)
            .boxed()
            .into())
    }

    async fn get_turn(&self, request: Request<GetTurnRequest>) -> Result<Response<Turn>, Status> {
        let (shopper, request) = self.0.shopper_call(request)?;
        Ok(self.0.runtime.turn(&shopper, request).await?.into())
    }

    async fn get_session(
        &self,
        request: Request<SessionRequest>,
    ) -> Result<Response<Session>, Status> {
        let (shopper, request) = self.0.shopper_call(request)?;
        Ok(self
            .0
            .runtime
            .session(&shopper, request.session_id)
            .await?
            .into())
    }

    async fn end_session(
        &self,
        request: Request<SessionRequest>,
    ) -> Result<Response<Session>, Status> {
        let (shopper, request) = self.0.shopper_call(request)?;
        Ok(self
            .0
            .runtime
            .end_session(&shopper, request.session_id)
            .await?
            .into())
    }
}

#[tonic::async_trait]
impl TokenService for Grpc {
    async fn issue(&self, request: Request<IssueTokenRequest>) -> Result<Response<Token>, Status> {
        self.0.access().gateway(request.metadata().as_ref())?;
        Ok(self
            .0
            .access()
            .issue_token(&request.get_ref().customer_id)?
            .into())
    }
}

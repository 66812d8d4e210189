//! Adds the engine's services to an application's, and serves them all.

use std::{sync::Arc, time::Duration};

use anyhow::Context as _;
use axum::{
    Router,
    extract::{DefaultBodyLimit, State},
    http::{HeaderName, HeaderValue, Method, header},
    routing::get,
};
use futures::future::BoxFuture;
use protocol::{ApiError, ErrorCode};
use tokio::net::TcpListener;
use tonic_health::ServingStatus;
use tower_http::{cors::CorsLayer, timeout::RequestBodyDeadlineLayer};

use crate::{
    agents, cases, chat, connections,
    engine::Engine,
    events::{self, LAST_EVENT_ID},
    extract::MAX_BODY_BYTES,
    routes::{Api, Shared},
    staff,
};

/// How long open connections get, once the last turn has been answered.
const CLOSING_GRACE: Duration = Duration::from_secs(1);

impl Api {
    /// Serves until the service is told to stop, then finishes the turns in hand.
    pub fn serve(mut self, engine: Arc<Engine>) -> BoxFuture<'static, anyhow::Result<()>> {
        Box::pin(async move {
            let runtime = &engine.runtime;
            let (settings, signals) = (&runtime.context.settings, runtime.context.signals.clone());
            agents::add(&mut self, &engine);
            chat::add(&mut self, &engine);
            events::add(&mut self, &engine);
            cases::add(&mut self, &engine);
            staff::add(&mut self, &engine);
            engine.cases.watch().await?;
            let (health, health_service) = tonic_health::server::health_reporter();
            let reflection = || {
                tonic_reflection::server::Builder::configure()
                    .register_encoded_file_descriptor_set(protocol::DESCRIPTORS)
                    .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            };
            self.grpc
                .add_service(health_service)
                .add_service(reflection().build_v1()?)
                .add_service(reflection().build_v1alpha()?);
            let probes = Router::new()
                .route("/healthz", get(async || "ok"))
                .route("/readyz", get(ready));
            self.merge(probes.with_state(engine.clone()));

            let mut http = self.http.layer((
                DefaultBodyLimit::max(MAX_BODY_BYTES),
                RequestBodyDeadlineLayer::new(settings.read_timeout),
            ));
            if !settings.cors_origins.is_empty() {
                http = http.layer(cors(&settings.cors_origins)?);
            }
            let grpc = self.grpc.routes().into_axum_router().reset_fallback();
            let routes = http
                .merge(grpc)
                .fallback(async || ErrorCode::NotFound.with("no such route"));
            let listener = TcpListener::bind(settings.listen)
                .await
                .with_context(|| format!("cannot listen on {}", settings.listen))?;
            signals.set_ready();

            let server = connections::serve(listener, routes, settings.clone(), signals.clone());
            let server = tokio::spawn(server);
            signals.stopping().await;
            health
                .set_service_status("", ServingStatus::NotServing)
                .await;
            runtime.drain().await;
            // A client that holds a stream open would otherwise keep the process alive.
            let _ = tokio::time::timeout(CLOSING_GRACE, server).await;
            runtime.drain().await;
            Ok(())
        })
    }
}

async fn ready(State(engine): Shared) -> Result<&'static str, ApiError> {
    let runtime = &engine.runtime;
    if !runtime.context.signals.is_serving() {
        return Err(ErrorCode::Unavailable.with("stopping"));
    }
    if runtime.context.nats.connection_state() != async_nats::connection::State::Connected {
        return Err(ErrorCode::Unavailable.with("NATS is out of reach"));
    }
    runtime.ping_redis().await.map(|()| "ready")
}

fn cors(origins: &[String]) -> anyhow::Result<CorsLayer> {
    let origins = origins.iter().map(|origin| HeaderValue::from_str(origin));
    Ok(CorsLayer::new()
        .allow_origin(origins.collect::<Result<Vec<_>, _>>()?)
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers([
            header::AUTHORIZATION,
            header::CONTENT_TYPE,
            HeaderName::from_static("traceparent"),
            HeaderName::from_static(LAST_EVENT_ID),
        ])
        .max_age(Duration::from_secs(3600)))
}

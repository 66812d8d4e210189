//! One port for gRPC and HTTP. An application adds its own services to the chat API's.

mod access;
mod agents;
mod cases;
mod chat;
mod connections;
mod events;
mod extract;
mod rate;
mod staff;

use std::{sync::Arc, time::Duration};

use anyhow::Context as _;
use axum::{
    Router,
    extract::{DefaultBodyLimit, State},
    http::{HeaderName, HeaderValue, Method, header},
    routing::get,
};
use protocol::{ApiError, ErrorCode};
use tokio::net::TcpListener;
use tonic::service::RoutesBuilder;
use tonic_health::ServingStatus;
use tower_http::{cors::CorsLayer, timeout::RequestBodyDeadlineLayer};

pub(crate) use self::access::{bearer, digest};
pub use self::{
    access::{Access, CUSTOMER_HEADER, GUEST_HEADER, Shopper, checked_customer},
    extract::{Body, Params},
    rate::RateLimit,
};
use crate::Runtime;

/// Room for the longest text with every character escaped. A route for uploads sets its own.
const MAX_BODY_BYTES: usize = 128 << 10;
/// How long open connections get, once the last turn has been answered.
const CLOSING_GRACE: Duration = Duration::from_secs(1);
const LAST_EVENT_ID: &str = "last-event-id";

type Shared = State<Arc<Runtime>>;
pub type Answer<T> = Result<tonic::Response<T>, tonic::Status>;

struct Grpc(Arc<Runtime>);

impl Grpc {
    fn open<T>(&self, request: tonic::Request<T>) -> Result<(Shopper, T), ApiError> {
        Ok((
            self.0.access.shopper(request.metadata().as_ref())?,
            request.into_inner(),
        ))
    }
}

#[derive(Default)]
pub struct Api {
    pub grpc: RoutesBuilder,
    http: Router,
}

impl Api {
    pub fn merge(&mut self, routes: Router) {
        self.http = std::mem::take(&mut self.http).merge(routes);
    }

    /// Serves until the service is told to stop, then finishes the turns in hand.
    pub async fn serve(mut self, runtime: Arc<Runtime>) -> anyhow::Result<()> {
        let (settings, signals) = (&runtime.context.settings, runtime.context.signals.clone());
        agents::add(&mut self, &runtime);
        chat::add(&mut self, &runtime);
        events::add(&mut self, &runtime);
        cases::add(&mut self, &runtime);
        staff::add(&mut self, &runtime);
        runtime.watch_cases().await?;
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
        self.merge(probes.with_state(runtime.clone()));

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
    }
}

async fn ready(State(runtime): State<Arc<Runtime>>) -> Result<&'static str, ApiError> {
    if !runtime.context.signals.is_serving() {
        return Err(ErrorCode::Unavailable.with("stopping"));
    }
    if runtime.context.nats.connection_state() != async_nats::connection::State::Connected {
        return Err(ErrorCode::Unavailable.with("NATS is out of reach"));
    }
    runtime.sessions.ping().await.map(|()| "ready")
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

//! The routes and gRPC services of one port, while they are gathered.

use std::sync::Arc;

use axum::{Router, extract::State};
use tonic::service::RoutesBuilder;

use crate::engine::Engine;

pub type Shared = State<Arc<Engine>>;
pub type Answer<T> = Result<tonic::Response<T>, tonic::Status>;

/// Implements the engine's gRPC services.
pub struct Grpc(pub Arc<Engine>);

#[derive(Default)]
pub struct Api {
    pub grpc: RoutesBuilder,
    pub(crate) http: Router,
}

impl Api {
    pub fn merge(&mut self, routes: Router) {
        self.http = std::mem::take(&mut self.http).merge(routes);
    }
}

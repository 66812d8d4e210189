//! In the demo, a shopper may see how their own turn was handled.

use std::time::Duration;

use access::Shopper;
use api::Api;
use axum::extract::{Path, State};
use axum::{Json, Router, routing::get};
use protocol::v1::demo_trace_service_server::{DemoTraceService, DemoTraceServiceServer};
use protocol::v1::{GetTurnRequest, TurnTrace};
use protocol::{ApiError, ErrorCode};
use tonic::{Request, Response, Status};

use crate::Front;

/// The worker stores a turn a moment after its reply.
const PAUSE: Duration = Duration::from_millis(100);
const LOOKS: u32 = 30;

pub fn add(api: &mut Api, front: &Front) {
    api.grpc
        .add_service(DemoTraceServiceServer::new(front.clone()));
    let show =
        async |State(front): State<Front>, shopper: Shopper, Path((session_id, message_id))| {
            trace(
                &front,
                &shopper,
                &GetTurnRequest {
                    session_id,
                    message_id,
                },
            )
            .await
            .map(Json)
        };
    let routes = Router::new().route(
        "/v1/demo/sessions/{session_id}/turns/{message_id}/trace",
        get(show),
    );
    api.merge(routes.with_state(front.clone()));
}

async fn trace(
    front: &Front,
    shopper: &Shopper,
    of: &GetTurnRequest,
) -> Result<TurnTrace, ApiError> {
    let quality = super::quality(front);
    for _ in 0..LOOKS {
        if let Some(trace) = quality.own_trace(&shopper.id, of).await? {
            return Ok(trace);
        }
        tokio::time::sleep(PAUSE).await;
    }
    Err(ErrorCode::NotFound.with("no such turn has been recorded"))
}

#[tonic::async_trait]
impl DemoTraceService for Front {
    async fn get_own_trace(
        &self,
        request: Request<GetTurnRequest>,
    ) -> Result<Response<TurnTrace>, Status> {
        let shopper = self.runtime.access.shopper(request.metadata().as_ref())?;
        Ok(trace(self, &shopper, request.get_ref()).await?.into())
    }
}

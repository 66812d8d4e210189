//! A customer sees and erases what the shop remembers of them.

use access::Shopper;
use api::Api;
use axum::{Json, Router, extract::State, routing::get};
use protocol::{
    ApiError,
    v1::{
        CustomerMemory, MemoryRequest, RememberedFact,
        memory_service_server::{MemoryService, MemoryServiceServer},
    },
};
use store::profile::facts;
use tonic::{Request, Response, Status};

use crate::{Front, errors::api_error};

pub fn add(api: &mut Api, front: &Front) {
    api.grpc
        .add_service(MemoryServiceServer::new(front.clone()));
    api.merge(
        Router::new()
            .route("/v1/memory", get(read).delete(erase))
            .with_state(front.clone()),
    );
}

async fn read(
    State(front): State<Front>,
    shopper: Shopper,
) -> Result<Json<CustomerMemory>, ApiError> {
    let facts = front
        .profiles
        .facts(&shopper.id)
        .await
        .map_err(|error| api_error(error.into()))?;
    let facts = facts.into_iter().map(|fact| RememberedFact {
        kind: fact.kind.code(),
        text: fact.text,
        at: format!("{:.0}", fact.at),
    });
    let mut facts: Vec<_> = facts.collect();
    // One sentence may hold several facts.
    facts.dedup();
    Ok(Json(CustomerMemory { facts }))
}

async fn erase(
    State(front): State<Front>,
    shopper: Shopper,
) -> Result<Json<CustomerMemory>, ApiError> {
    let erased = facts::erase(front.records.pool(), &shopper.id, jiff::Timestamp::now()).await;
    erased.map_err(|error| api_error(error.into()))?;
    Ok(Json::default())
}

#[tonic::async_trait]
impl MemoryService for Front {
    async fn get_memory(
        &self,
        request: Request<MemoryRequest>,
    ) -> Result<Response<CustomerMemory>, Status> {
        let shopper = self.runtime.access.shopper(request.metadata().as_ref())?;
        Ok(read(State(self.clone()), shopper).await?.0.into())
    }

    async fn erase_memory(
        &self,
        request: Request<MemoryRequest>,
    ) -> Result<Response<CustomerMemory>, Status> {
        let shopper = self.runtime.access.shopper(request.metadata().as_ref())?;
        Ok(erase(State(self.clone()), shopper).await?.0.into())
    }
}

//! Searching, reading and exporting conversations.

use access::{Role, Staff};
use api::{Api, Params};
use axum::{body::Body, extract::State, http::header, response::IntoResponse, routing::get};
use protocol::v1::conversation_service_server::{ConversationService, ConversationServiceServer};
use protocol::v1::{
    ConversationHits, ConversationSearch, GetConversationRequest, TracedConversation,
};

use super::quality;
use crate::Front;
use crate::staff_service::{Answer, staff_service};

staff_service!(ConversationService {
    search_conversations(ConversationSearch) -> ConversationHits, Agent, get "/v1/staff/conversations" Params [];
    get_conversation(GetConversationRequest) -> TracedConversation, Agent,
        get "/v1/staff/conversations/{customer_id}/{session_id}" Params [customer_id, session_id];
});

pub fn add(api: &mut Api, front: &Front) {
    api.grpc
        .add_service(ConversationServiceServer::new(front.clone()));
    let routes = routes().route("/v1/staff/conversations.csv", get(export));
    api.merge(routes.with_state(front.clone()));
}

async fn search_conversations(
    front: &Front,
    _: &Staff,
    search: ConversationSearch,
) -> Answer<ConversationHits> {
    Ok(quality(front).search(&search).await?)
}

async fn get_conversation(
    front: &Front,
    _: &Staff,
    request: GetConversationRequest,
) -> Answer<TracedConversation> {
    Ok(quality(front).conversation(&request).await?)
}

async fn export(
    State(front): State<Front>,
    staff: Staff,
    Params(search): Params<ConversationSearch>,
) -> Answer<impl IntoResponse> {
    staff.require(Role::Admin)?;
    let pages = quality(&front).export(&search)?;
    let days = format!("{}..{}", search.from, search.until);
    front
        .audit(&staff, "conversations.export", "", &days)
        .await?;
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (
            header::CONTENT_DISPOSITION,
            "attachment; filename=\"conversations.csv\"",
        ),
    ];
    Ok((headers, Body::from_stream(pages)))
}

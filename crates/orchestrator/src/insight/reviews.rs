//! The review list, retraining and flagged tickets.

use access::Staff;
use api::Api;
use jiff::Timestamp;
use protocol::v1::review_service_server::{ReviewService, ReviewServiceServer};
use protocol::v1::{
    ClearTicketFlagsRequest, DrawSampleRequest, ListReviewsRequest, ListTicketFlagsRequest,
    ReviewDecision, ReviewList, TicketFlagList, TicketFlags, TrainingList, TrainingRequest,
    TurnReview,
};

use super::quality;
use crate::Front;
use crate::staff_service::{Answer, staff_service};

const INTENTS_WITHOUT_A_FLOW: [&str; 3] = ["human.request", "smalltalk", "out_of_scope"];

staff_service!(ReviewService {
    list_reviews(ListReviewsRequest) -> ReviewList, Agent, get "/v1/staff/reviews" Params [];
    draw_sample(DrawSampleRequest) -> ReviewList, Agent, post "/v1/staff/reviews/sample" Body [];
    decide_review(ReviewDecision) -> TurnReview, Agent, post "/v1/staff/reviews/{id}" Body [id];
    list_trainings(TrainingRequest) -> TrainingList, Agent, get "/v1/staff/trainings" Params [];
    retrain(TrainingRequest) -> TrainingList, Admin, post "/v1/staff/trainings" Body [];
    list_ticket_flags(ListTicketFlagsRequest) -> TicketFlagList, Agent, get "/v1/staff/ticket-flags" Params [];
    clear_ticket_flags(ClearTicketFlagsRequest) -> TicketFlags, Approver,
        post "/v1/staff/ticket-flags/{ticket_id}/clear" Body [ticket_id];
});

pub fn add(api: &mut Api, front: &Front) {
    api.grpc
        .add_service(ReviewServiceServer::new(front.clone()));
    api.merge(routes().with_state(front.clone()));
}

fn intents(front: &Front) -> Vec<String> {
    let flows = front.runtime.application.flows().map(|flow| &*flow.name);
    flows
        .chain(INTENTS_WITHOUT_A_FLOW)
        .map(Into::into)
        .collect()
}

async fn list_reviews(front: &Front, _: &Staff, request: ListReviewsRequest) -> Answer<ReviewList> {
    Ok(quality(front).reviews(&request, intents(front)).await?)
}

async fn draw_sample(front: &Front, _: &Staff, request: DrawSampleRequest) -> Answer<ReviewList> {
    Ok(quality(front)
        .draw_sample(&request, intents(front), Timestamp::now())
        .await?)
}

async fn decide_review(
    front: &Front,
    staff: &Staff,
    decision: ReviewDecision,
) -> Answer<TurnReview> {
    let review = quality(front)
        .decide(&decision, &intents(front), &staff.name)
        .await?;
    let action = format!("review.{}", review.state);
    front
        .audit(staff, &action, &review.id, &review.correct_intent)
        .await?;
    Ok(review)
}

async fn list_trainings(front: &Front, _: &Staff, _: TrainingRequest) -> Answer<TrainingList> {
    Ok(quality(front).trainings().await?)
}

async fn retrain(front: &Front, staff: &Staff, request: TrainingRequest) -> Answer<TrainingList> {
    quality(front)
        .request_training(&staff.name, Timestamp::now())
        .await?;
    front.audit(staff, "intents.retrain", "", "").await?;
    list_trainings(front, staff, request).await
}

async fn list_ticket_flags(
    front: &Front,
    _: &Staff,
    request: ListTicketFlagsRequest,
) -> Answer<TicketFlagList> {
    Ok(quality(front).ticket_flags(&request).await?)
}

async fn clear_ticket_flags(
    front: &Front,
    staff: &Staff,
    request: ClearTicketFlagsRequest,
) -> Answer<TicketFlags> {
    let flags = quality(front)
        .clear_ticket_flags(&request.ticket_id, &staff.name)
        .await?;
    front
        .audit(staff, "ticket.clear_flags", &flags.ticket_id, "")
        .await?;
    Ok(flags)
}

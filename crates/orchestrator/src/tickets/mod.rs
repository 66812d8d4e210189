//! The staff's API for tickets and refunds, over gRPC and as HTTP/JSON.

mod news;
mod opening;
mod view;

use access::{Role, Staff};
use api::Api;
use jiff::Timestamp;
use protocol::{
    ErrorCode,
    v1::{
        GetOrderRequest, GetTicketRequest, ListTicketsRequest, NewTicket, Order, Ticket,
        TicketDecision, TicketList,
        ticket_service_server::{TicketService, TicketServiceServer},
    },
};
use service::no_database;
use shop::ticket::{Action, Decision};
use store::{MAX_TICKETS_LISTED, TicketFilter};

pub use self::news::tell_next;
use self::opening::open_ticket;
use crate::{
    Front,
    errors::api_error,
    selling::orders::get_any_order,
    staff_service::{Answer, given, staff_service},
};

/// A step, its name in routes and in the audit, and the role that it needs.
#[derive(Clone, Copy)]
struct Step(&'static str, Action, Role);

const REVIEW: Step = Step("review", Action::Review, Role::Agent);
const APPROVE: Step = Step("approve", Action::Approve, Role::Approver);
const REJECT: Step = Step("reject", Action::Reject, Role::Approver);
/// It releases the refund.
const RECEIVE: Step = Step("receive", Action::ReceiveGoods, Role::Approver);
const CLOSE: Step = Step("close", Action::Close, Role::Agent);
const STEPS: [Step; 5] = [REVIEW, APPROVE, REJECT, RECEIVE, CLOSE];

// Each step checks its own role.
staff_service!(TicketService {
    list_tickets(ListTicketsRequest) -> TicketList, Agent, get "/v1/staff/tickets" Params [];
    get_ticket(GetTicketRequest) -> Ticket, Agent, get "/v1/staff/tickets/{id}" Params [id];
    open_ticket(NewTicket) -> Ticket, Agent, post "/v1/staff/tickets" Body [];
    get_any_order(GetOrderRequest) -> Order, Agent, get "/v1/staff/orders/{id}" Params [id];
    review(TicketDecision) -> Ticket, Agent, post "/v1/staff/tickets/{id}/review" Body [id];
    approve(TicketDecision) -> Ticket, Agent, post "/v1/staff/tickets/{id}/approve" Body [id];
    reject(TicketDecision) -> Ticket, Agent, post "/v1/staff/tickets/{id}/reject" Body [id];
    receive_goods(TicketDecision) -> Ticket, Agent, post "/v1/staff/tickets/{id}/receive" Body [id];
    close(TicketDecision) -> Ticket, Agent, post "/v1/staff/tickets/{id}/close" Body [id];
});

pub fn add(api: &mut Api, front: &Front) {
    api.grpc
        .add_service(TicketServiceServer::new(front.clone()));
    api.merge(routes().with_state(front.clone()));
}

async fn list_tickets(
    front: &Front,
    staff: &Staff,
    request: ListTicketsRequest,
) -> Answer<TicketList> {
    let states = request.state.split(',').filter(|state| !state.is_empty());
    let states = states.map(|state| serde_json::from_value(state.trim().into()));

    let filter = TicketFilter {
        states: states
            .collect::<Result<_, _>>()
            .map_err(|error| ErrorCode::InvalidArgument.with(error))?,
        refunds_only: request.refunds_only,
        customer_id: given(request.customer_id),
        order_id: given(request.order_id),
        after: given(request.after),
        limit: given(request.limit).unwrap_or(MAX_TICKETS_LISTED),
    };
    let tickets = front
        .records
        .list_tickets(&filter)
        .await
        .map_err(api_error)?;
    let views = tickets
        .iter()
        .map(|ticket| view::ticket(ticket, front, staff));
    Ok(TicketList {
        tickets: futures::future::try_join_all(views).await?,
    })
}

async fn get_ticket(front: &Front, staff: &Staff, request: GetTicketRequest) -> Answer<Ticket> {
    let id = &request.id;
    let ticket = front.records.ticket(id).await.map_err(api_error)?;
    let details = tokio::try_join!(front.records.photos(id), front.records.payout_failure(id));
    let (photos, payout_error) = details.map_err(api_error)?;
    Ok(Ticket {
        photos: photos.into_iter().map(view::photo).collect(),
        payout_error: payout_error.unwrap_or_default(),
        ..view::ticket(&ticket, front, staff).await?
    })
}

async fn decide(
    front: &Front,
    staff: &Staff,
    Step(name, action, role): Step,
    TicketDecision {
        id,
        why,
        refund_instead,
        refund_minor_units,
        collected_minor_units,
    }: TicketDecision,
) -> Answer<Ticket> {
    staff.require(role)?;
    let decision = Decision {
        action,
        by: &staff.name,
        why: &why,
        refund_instead,
        refund_minor_units,
        collected_minor_units,
    };
    let mut change = front.records.pool().begin().await.map_err(no_database)?;
    let decided = store::decide(&mut change, &id, decision, Timestamp::now()).await;
    let (ticket, changed) = decided.map_err(api_error)?;
    if changed {
        let language = front.runtime.context.settings.language;
        let refund = ticket.terms.refund.as_ref();
        let amount = refund.map(|refund| refund.amount.format(language));
        let action = format!("ticket.{name}");
        staff
            .audit(&mut *change, &action, &id, &amount.unwrap_or_default())
            .await?;
    }
    change.commit().await.map_err(no_database)?;
    view::ticket(&ticket, front, staff).await
}

async fn review(front: &Front, staff: &Staff, decision: TicketDecision) -> Answer<Ticket> {
    decide(front, staff, REVIEW, decision).await
}

async fn approve(front: &Front, staff: &Staff, decision: TicketDecision) -> Answer<Ticket> {
    decide(front, staff, APPROVE, decision).await
}

async fn reject(front: &Front, staff: &Staff, decision: TicketDecision) -> Answer<Ticket> {
    decide(front, staff, REJECT, decision).await
}

async fn receive_goods(front: &Front, staff: &Staff, decision: TicketDecision) -> Answer<Ticket> {
    decide(front, staff, RECEIVE, decision).await
}

async fn close(front: &Front, staff: &Staff, decision: TicketDecision) -> Answer<Ticket> {
    decide(front, staff, CLOSE, decision).await
}

//! Staff make a request for a shopper, such as a refund too large for the assistant.

use access::Staff;
use jiff::Timestamp;
use protocol::{
    ApiError, ErrorCode, check_id,
    v1::{NewTicket, Ticket},
};
use serde::de::DeserializeOwned;
use shop::{
    Refusal,
    ticket::{Request, RequestedLine, TicketKind},
};

use super::view;
use crate::{Front, errors::api_error, staff_service::given};

pub async fn open_ticket(front: &Front, staff: &Staff, new: NewTicket) -> Result<Ticket, ApiError> {
    check_id("requestId", &new.request_id)?;
    check_id("orderId", &new.order_id)?;
    let kind: TicketKind = named("kind", new.kind)?;
    if !(kind.needs_goods() || matches!(kind, TicketKind::Missing | TicketKind::PriceProtection)) {
        return Err(ErrorCode::InvalidArgument
            .with("kind is return, exchange, repair, missing or price_protection"));
    }
    let reason = given(new.reason).map(|reason| named("reason", reason));
    let (shop, policy, now) = (&front.store.shop, &front.store.policy, Timestamp::now());
    let order = shop.order(&new.order_id).await.map_err(api_error)?;
    let order = order.ok_or_else(|| api_error(Refusal::NoSuchOrder.into()))?;
    let mut items: Vec<RequestedLine> = new
        .lines
        .into_iter()
        .map(|line| RequestedLine {
            line: line.number,
            quantity: given(line.quantity),
            variant_id: given(line.variant_id),
        })
        .collect();
    if items.is_empty() {
        items.extend(order.sale.lines.iter().map(|line| RequestedLine {
            line: line.number,
            ..RequestedLine::default()
        }));
    }
    let request = Request {
        customer_id: order.customer_id,
        kind,
        order_id: Some(new.order_id),
        items,
        reason: reason.transpose()?,
        note: new.note,
        ..Request::default()
    };
    let key = format!("staff:{}:{}", order.id, new.request_id);
    let opening = async {
        let terms = shop.quote_ticket(policy, &request, now).await?;
        shop.open_ticket(&key, policy, &terms, now).await
    };
    let ticket = opening.await.map_err(api_error)?;
    front
        .audit(staff, "ticket.open", &ticket.id, &order.id)
        .await?;
    view::ticket(&ticket, front, staff).await
}

fn named<T: DeserializeOwned>(field: &str, name: String) -> Result<T, ApiError> {
    serde_json::from_value(name.into())
        .map_err(|error| ErrorCode::InvalidArgument.with(format_args!("{field}: {error}")))
}

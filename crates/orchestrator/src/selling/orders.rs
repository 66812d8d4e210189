//! A shopper's own order, over HTTP and gRPC.

use access::{Shopper, Staff};
use axum::{
    Json,
    extract::{Path, Query, State},
};
use protocol::{
    ApiError,
    v1::{self, GetOrderRequest, OrderTicket, order_service_server::OrderService},
};
use service::tools::Caller;
use shop::{Refusal, ticket::Ticket};
use text::Language;
use tonic::{Request, Response, Status};
use tools::{cards, wording};

use crate::{Front, errors::api_error};

pub async fn get(
    State(front): State<Front>,
    shopper: Shopper,
    Path(id): Path<String>,
    Query(request): Query<GetOrderRequest>,
) -> Result<Json<v1::Order>, ApiError> {
    read(&front, &shopper, GetOrderRequest { id, ..request })
        .await
        .map(Json)
}

#[tonic::async_trait]
impl OrderService for Front {
    async fn get_order(
        &self,
        request: Request<GetOrderRequest>,
    ) -> Result<Response<v1::Order>, Status> {
        let (metadata, _, request) = request.into_parts();
        let shopper = self.runtime.access.shopper(&metadata.into_headers())?;
        Ok(Response::new(read(self, &shopper, request).await?))
    }
}

async fn read(
    front: &Front,
    shopper: &Shopper,
    request: GetOrderRequest,
) -> Result<v1::Order, ApiError> {
    front.runtime.access.count_call(shopper)?;
    let caller = Caller {
        customer_id: &shopper.id,
        now: jiff::Timestamp::now(),
        key: "",
    };
    let order = front.store.reachable_order(&caller, &request.id).await;
    let order = order.map_err(|error| service::unavailable("the shop", error))?;
    describe(front, order, &request).await
}

pub async fn get_any_order(
    front: &Front,
    _: &Staff,
    request: GetOrderRequest,
) -> Result<v1::Order, ApiError> {
    protocol::check_id("id", &request.id)?;
    let order = front.store.shop.order(&request.id).await;
    describe(front, order.map_err(api_error)?, &request).await
}

async fn describe(
    front: &Front,
    order: Option<shop::Order>,
    request: &GetOrderRequest,
) -> Result<v1::Order, ApiError> {
    let shop = &front.store.shop;
    let order = order.ok_or_else(|| api_error(Refusal::NoSuchOrder.into()))?;
    let mut tickets = shop.order_tickets(&order.id).await.map_err(api_error)?;
    shop::ticket::Ledger::refresh(&order, &mut tickets);

    let warehouse = front
        .store
        .notices
        .progress(&order.customer_id, Some(&order.id));
    let warehouse = warehouse.await.map_err(api_error)?;

    let language =
        Language::from_tag(&request.language).unwrap_or(front.runtime.context.settings.language);
    let (returns, others): (Vec<_>, Vec<_>) = tickets
        .iter()
        .partition(|ticket| ticket.kind().needs_goods());
    let refunds = others
        .into_iter()
        .filter(|ticket| ticket.terms.refund.is_some());
    let v1::OrderCard {
        id,
        status,
        lines,
        total,
        parcels,
    } = cards::order(&order, language);
    Ok(v1::Order {
        id,
        status,
        lines,
        total,
        parcels,
        returns: returns
            .into_iter()
            .map(|ticket| summary(ticket, language))
            .collect(),
        refunds: refunds.map(|ticket| summary(ticket, language)).collect(),
        address: order.sale.address.to_string(),
        recipient: order.sale.address.recipient,
        phone: order.sale.address.phone,
        note: order.sale.note,
        warehouse: warehouse.map(wording::code).unwrap_or_default(),
        placed_at: format!("{:.0}", order.placed_at),
    })
}

fn summary(ticket: &Ticket, language: Language) -> OrderTicket {
    let lines = ticket.terms.lines.iter();
    OrderTicket {
        id: ticket.id.clone(),
        kind: wording::code(ticket.kind()),
        status: wording::code(ticket.state),
        lines: lines
            .map(|line| cards::item(&line.item, line.quantity, language))
            .collect(),
        refund: ticket
            .terms
            .refund
            .as_ref()
            .map(|refund| cards::money(refund.amount)),
    }
}

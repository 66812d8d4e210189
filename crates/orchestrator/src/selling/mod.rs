//! Orders, payments and invoices outside the chat.

mod demo;
pub mod orders;
mod pages;
mod payments;

use std::sync::Arc;

use access::RateLimit;
use anyhow::ensure;
use api::Api;
use axum::{
    Extension, Router,
    routing::{get, post},
};
use protocol::v1::order_service_server::OrderServiceServer;

use self::pages::Pages;
use crate::Front;

pub async fn add(api: &mut Api, front: &Front) -> anyhow::Result<()> {
    let settings = &front.runtime.context.settings;
    api.grpc.add_service(OrderServiceServer::new(front.clone()));
    let mut routes = Router::new()
        .route("/v1/orders/{id}", get(orders::get))
        .route("/v1/payments", post(payments::record))
        .route("/v1/payments/{token}", get(payments::due))
        .route("/invoices/{token}", get(pages::invoice));
    if settings.demo {
        // These routes ask for no credentials, and one of them marks orders as paid.
        ensure!(
            store::demo::is_demo(front.records.pool()).await?,
            "demo is set, but the database does not hold the demo shop; `floorwalker migrate --demo` fills an empty one"
        );
        let rate = Extension(Arc::new(RateLimit::new(
            front.settings.demo_customers_a_minute.get(),
        )));
        routes = routes
            .route(
                "/v1/demo/customers",
                post(demo::create_customer).layer(rate),
            )
            .route("/demo/pay/{token}", get(demo::payment_page).post(demo::pay));
    }
    let pages = Extension(Arc::new(Pages::load(settings)?));
    api.merge(routes.layer(pages).with_state(front.clone()));
    Ok(())
}

/// Links carry 32 hexadecimal digits, so anything else needs no look-up.
fn checked_token(token: &str) -> Result<&str, protocol::ApiError> {
    let well_formed = token.len() == 32 && token.bytes().all(|byte| byte.is_ascii_hexdigit());
    well_formed.then_some(token).ok_or_else(no_such_link)
}

fn no_such_link() -> protocol::ApiError {
    protocol::ErrorCode::NotFound.with("this link is not valid")
}

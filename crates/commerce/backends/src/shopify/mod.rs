//! Shopify, through its Admin GraphQL API.

mod api;
mod catalogue;
mod orders;
mod returns;
#[cfg(test)]
mod tests;

use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;
use shop::{Currency, Money};
use tokio::sync::OnceCell;
use tonic::Status;

use self::api::Api;
use crate::{Answer, Backend, contract::*};

/// Shopify cancels in a background job.
const CANCELLATION_LOOKS: usize = 10;
const BETWEEN_LOOKS: Duration = Duration::from_millis(500);

pub struct Shopify {
    api: Api,
    store: OnceCell<Store>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Store {
    currency_code: Currency,
    primary_domain: Domain,
}

#[derive(Deserialize)]
struct Domain {
    url: String,
}

impl Shopify {
    pub fn new(shop_url: &str, token: String) -> Result<Self, outbound::Error> {
        Ok(Self {
            api: Api::new(shop_url, token)?,
            store: OnceCell::new(),
        })
    }

    async fn store(&self) -> Answer<&Store> {
        let read = || self.api.query("Shop", json!({}), "/shop");
        self.store.get_or_try_init(read).await
    }
}

#[async_trait]
impl Backend for Shopify {
    async fn get_capabilities(&self, _: GetCapabilitiesRequest) -> Answer<Capabilities> {
        Ok(Capabilities {
            currency: self.store().await?.currency_code.to_string(),
            catalogue: true,
            checkout: Checkout::Link.into(),
            cancellation: Cancellation::KeepsMoney.into(),
            // Its labels need an address in parts, and shoppers type one in a piece.
            address_change: false,
            returns: true,
            refunds: true,
        })
    }

    async fn list_orders(&self, request: ListOrdersRequest) -> Answer<OrderList> {
        let orders = self.orders_of(&request.customer_id, request.limit as usize);
        Ok(OrderList {
            orders: orders.await?,
        })
    }

    async fn get_order(&self, request: GetOrderRequest) -> Answer<Order> {
        self.sale_named(&request.id).await?.publish()
    }

    async fn list_products(&self, request: ListProductsRequest) -> Answer<ProductPage> {
        let after = Some(request.page_token).filter(|token| !token.is_empty());
        self.products(after).await
    }

    /// A cart permalink, which needs no write.
    async fn get_checkout_link(&self, basket: Basket) -> Answer<CheckoutLink> {
        let lines = basket.lines.iter().map(|line| {
            let variant = line.variant_id.parse::<u64>();
            let variant = variant.map_err(|_| Status::failed_precondition("no such variant"))?;
            Ok(format!("{variant}:{}", line.quantity))
        });
        let lines = lines.collect::<Answer<Vec<_>>>()?.join(",");
        let site = self.store().await?.primary_domain.url.trim_end_matches('/');
        Ok(CheckoutLink {
            url: format!("{site}/cart/{lines}"),
        })
    }

    async fn cancel_order(&self, request: CancelOrderRequest) -> Answer<Order> {
        let sale = self.sale_named(&request.order_id).await?;
        let order = sale.publish()?;
        if order.is_cancelled() {
            return Ok(order);
        } else if !order.parcels.is_empty() {
            return Err(Status::failed_precondition("the order has shipped"));
        }
        let variables = json!({"id": sale.id, "note": request.key});
        self.api.mutate("Cancel", variables).await?;
        for _ in 0..CANCELLATION_LOOKS {
            let order = self.read_back(&sale.id).await?;
            if order.is_cancelled() {
                return Ok(order);
            }
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
        Err(Status::unavailable(
            "Shopify has not cancelled the order yet",
        ))
    }

    async fn record_return(&self, request: RecordReturnRequest) -> Answer<Order> {
        let sale = self.sale_named(&request.order_id).await?;
        self.advance_return(&sale, &request).await?;
        self.read_back(&sale.id).await
    }

    /// Shopify forgets an idempotency key in time, so the refund's note holds it too.
    async fn refund(&self, request: RefundRequest) -> Answer<Order> {
        let sale = self.sale_named(&request.order_id).await?;
        let order = sale.publish()?;
        let payment = order.payment(&request.payment_id);
        let payment = payment.ok_or(Status::failed_precondition("no such payment"))?;
        if payment.refund(&request.key).is_some() {
            return Ok(order);
        }
        let currency = sale.presentment_currency_code;
        let variables = json!({
            "id": sale.id,
            "key": request.key,
            "payment": payment.id,
            "gateway": sale.gateway(&payment.id),
            "amount": Money::new(request.amount, currency).major(),
            "currency": currency,
        });
        self.api.mutate("Refund", variables).await?;
        self.read_back(&sale.id).await
    }
}

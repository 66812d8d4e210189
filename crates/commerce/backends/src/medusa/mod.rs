//! Medusa 2, through its REST API.
//!
//! It has no idempotency keys. Ours goes into each write's note or metadata, and is looked for
//! before the write is made. The bridge sees to it that no two attempts overlap.

mod api;
mod catalogue;
mod checkout;
mod orders;
mod returns;

use async_trait::async_trait;
use serde_json::json;
use shop::Money;
use tokio::sync::OnceCell;
use tonic::Status;

use self::{api::Api, catalogue::Storefront, orders::address_fields};
use crate::{Answer, Backend, contract::*, http::malformed};

pub struct Medusa {
    api: Api,
    storefront: OnceCell<Storefront>,
}

impl Medusa {
    pub fn new(url: String, secret_key: String) -> Result<Self, outbound::Error> {
        Ok(Self {
            api: Api::new(url, secret_key)?,
            storefront: OnceCell::new(),
        })
    }
}

#[async_trait]
impl Backend for Medusa {
    async fn get_capabilities(&self, _: GetCapabilitiesRequest) -> Answer<Capabilities> {
        let storefront = self.storefront().await?;
        let checkout = match storefront.takes_unpaid_orders {
            true => Checkout::Order,
            false => Checkout::None,
        };
        Ok(Capabilities {
            currency: storefront.currency.to_string(),
            catalogue: true,
            checkout: checkout.into(),
            cancellation: Cancellation::Refunds.into(),
            address_change: true,
            returns: true,
            refunds: true,
        })
    }

    async fn list_orders(&self, request: ListOrdersRequest) -> Answer<OrderList> {
        let sales = self.sales_of(&request.customer_id, request.limit).await?;
        let orders = sales.iter().map(|sale| sale.publish());
        Ok(OrderList {
            orders: orders.collect(),
        })
    }

    async fn get_order(&self, request: GetOrderRequest) -> Answer<Order> {
        Ok(self.sale_numbered(&request.id).await?.publish())
    }

    async fn list_products(&self, request: ListProductsRequest) -> Answer<ProductPage> {
        self.products(request.page_token.parse().unwrap_or(0)).await
    }

    async fn quote_order(&self, basket: Basket) -> Answer<Quote> {
        Ok(self.fill_cart(&basket, None).await?.1)
    }

    async fn place_order(&self, request: PlaceOrderRequest) -> Answer<Order> {
        self.place(request).await
    }

    /// Medusa only logs a refund that fails as it cancels, so the caller must read the payments.
    async fn cancel_order(&self, request: CancelOrderRequest) -> Answer<Order> {
        let sale = self.sale_numbered(&request.order_id).await?;
        if !sale.publish().is_cancelled() {
            let path = format!("orders/{}/cancel", sale.id);
            self.api.tell(&path, json!({})).await?;
        }
        self.read_back(&sale.id).await
    }

    async fn change_address(&self, request: ChangeAddressRequest) -> Answer<Order> {
        let sale = self.sale_numbered(&request.order_id).await?;
        // Medusa would accept it, but a fulfilment has its own copy of the address.
        if sale.is_packed() {
            return Err(Status::failed_precondition("the order has been packed"));
        }
        let address = address_fields(&request.address.unwrap_or_default());
        let (path, body) = (
            format!("orders/{}", sale.id),
            json!({"shipping_address": address}),
        );
        self.api.tell(&path, body).await?;
        self.read_back(&sale.id).await
    }

    async fn record_return(&self, request: RecordReturnRequest) -> Answer<Order> {
        let sale = self.sale_numbered(&request.order_id).await?;
        self.advance_return(&sale, &request).await?;
        self.read_back(&sale.id).await
    }

    async fn refund(&self, request: RefundRequest) -> Answer<Order> {
        let sale = self.sale_numbered(&request.order_id).await?;
        let order = sale.publish();
        let payment = order.payment(&request.payment_id);
        let payment = payment.ok_or(Status::failed_precondition("no such payment"))?;
        if payment.refund(&request.key).is_none() {
            let amount = Money::new(request.amount, sale.currency_code).major();
            let amount: serde_json::Number = amount.parse().map_err(malformed)?;
            let body = json!({"amount": amount, "note": request.key});
            let path = format!("payments/{}/refund", payment.id);
            self.api.tell(&path, body).await?;
        }
        self.read_back(&sale.id).await
    }
}

//! Orders go through a cart of Medusa's, so that its delivery fees, taxes and promotions apply.

use serde::Deserialize;
use serde_json::{Value, json};
use shop::RECENT_ORDERS;
use tonic::Status;

use super::{
    Medusa,
    api::{
        Id,
        Side::{Admin, Store},
        bears, minor,
    },
    orders::{MANUAL_PAYMENT, address_fields},
};
use crate::{
    Answer,
    contract::{Basket, Order, PlaceOrderRequest, Quote},
};

const CART_FIELDS: &str = "fields=id,total,tax_total,shipping_total,customer.id";

#[derive(Deserialize)]
struct Customers {
    customers: Vec<Customer>,
}

#[derive(Deserialize)]
struct Customer {
    email: Option<String>,
}

#[derive(Deserialize)]
struct WithCart {
    cart: Cart,
}

#[derive(Deserialize)]
struct Cart {
    id: String,
    total: f64,
    tax_total: f64,
    shipping_total: f64,
    customer: Option<Id>,
}

#[derive(Deserialize)]
struct ShippingOptions {
    shipping_options: Vec<ShippingOption>,
}

#[derive(Deserialize)]
struct ShippingOption {
    id: String,
    /// Missing when a provider has to calculate it.
    amount: Option<f64>,
    service_zone: Option<Value>,
}

#[derive(Deserialize)]
struct WithCollection {
    payment_collection: Id,
}

#[derive(Deserialize)]
struct Completed {
    order: Option<Id>,
}

impl Medusa {
    /// A new cart with the cheapest flat-rate delivery, and what it costs.
    pub(super) async fn fill_cart(
        &self,
        basket: &Basket,
        key: Option<&str>,
    ) -> Answer<(String, Quote)> {
        let storefront = self.storefront().await?;
        let store = Store(&storefront.publishable_key);
        let query = [("id", basket.customer_id.as_str()), ("fields", "email")];
        let Customers { mut customers } = self.api.get(Admin, "customers", &query).await?;
        let email = customers.pop().and_then(|customer| customer.email);
        let email = email.ok_or(Status::failed_precondition("the customer has no email"))?;

        let given = basket.address.clone().unwrap_or_default();
        let country = match (given.country.to_lowercase(), &storefront.countries[..]) {
            (given, [only]) if given.is_empty() => only.clone(),
            (given, _) => given,
        };
        if !storefront.countries.contains(&country) {
            let cause = "the address names no country of the default region";
            return Err(Status::failed_precondition(cause));
        }
        let mut address = address_fields(&given);
        address["country_code"] = country.into();
        let items = basket.lines.iter();
        let items = items.map(|it| json!({"variant_id": it.variant_id, "quantity": it.quantity}));
        let body = json!({
            "region_id": storefront.region_id,
            "email": email,
            "shipping_address": address,
            "items": items.collect::<Vec<_>>(),
            "metadata": {"floorwalker_key": key},
        });
        let path = format!("carts?{CART_FIELDS}");
        let WithCart { cart } = self.api.post(store, &path, body).await?;
        // Medusa finds the customer by email, which a guest and an account may share.
        if cart.customer.is_none_or(|it| it.id != basket.customer_id) {
            let cause = "another customer has the same email";
            return Err(Status::failed_precondition(cause));
        }

        let query = [("cart_id", cart.id.as_str())];
        let offered: ShippingOptions = self.api.get(store, "shipping-options", &query).await?;
        let offered = offered.shipping_options.into_iter();
        let cheapest = offered
            .filter(|option| !option.is_pickup())
            .filter_map(|option| Some((minor(option.amount?, storefront.currency), option.id)))
            .min();
        let none = || Status::failed_precondition("no flat-rate delivery goes to the address");
        let body = json!({"option_id": cheapest.ok_or_else(none)?.1});
        let path = format!("carts/{}/shipping-methods?{CART_FIELDS}", cart.id);
        let WithCart { cart } = self.api.post(store, &path, body).await?;
        let quote = Quote {
            shipping_fee: minor(cart.shipping_total, storefront.currency),
            total: minor(cart.total, storefront.currency),
            tax: minor(cart.tax_total, storefront.currency),
        };
        Ok((cart.id, quote))
    }

    /// An order inherits its cart's metadata, and with it the key.
    pub(super) async fn place(&self, request: PlaceOrderRequest) -> Answer<Order> {
        let (key, basket) = (request.key, request.basket.unwrap_or_default());
        let earlier = self.sales_of(&basket.customer_id, RECENT_ORDERS as u32);
        if let Some(sale) = earlier.await?.iter().find(|it| bears(&it.metadata, &key)) {
            return Ok(sale.publish());
        }
        let (cart_id, quote) = self.fill_cart(&basket, Some(&key)).await?;
        if quote.total != request.total {
            return Err(Status::aborted("the total has changed"));
        }
        let store = Store(&self.storefront().await?.publishable_key);
        let body = json!({"cart_id": cart_id});
        let opened: WithCollection = self.api.post(store, "payment-collections", body).await?;
        let path = format!(
            "payment-collections/{}/payment-sessions",
            opened.payment_collection.id
        );
        let body = json!({"provider_id": MANUAL_PAYMENT});
        self.api.post::<Value>(store, &path, body).await?;

        let path = format!("carts/{cart_id}/complete?fields=id");
        // A cart that cannot be completed comes back with status 200.
        let Completed { order } = self.api.post(store, &path, json!({})).await?;
        let order = order.ok_or(Status::failed_precondition("the cart cannot be completed"))?;
        self.read_back(&order.id).await
    }
}

impl ShippingOption {
    fn is_pickup(&self) -> bool {
        let zone = self.service_zone.as_ref();
        zone.is_some_and(|zone| zone["fulfillment_set"]["type"] == "pickup")
    }
}

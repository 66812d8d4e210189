//! From choosing goods to paying for them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::tools::{Caller, Risk, Tool};
use shop::{Cart, CartEdit, Currency, Customer, PaymentOptions, Product};

use super::{TRADE, held_order};
use crate::{Store, StoreResult, failure};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GoodsQuery {
    pub ids: Vec<String>,
    /// Words that may name other products.
    pub clause: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Goods {
    /// `None` while the shop has no catalogue.
    pub currency: Option<Currency>,
    pub by_id: Vec<Product>,
    pub named: Vec<Product>,
}

pub struct FindGoods;

impl Tool for FindGoods {
    type Backend = Store;
    type Input = GoodsQuery;
    type Output = Goods;

    const NAME: &'static str = "goods.find";
    const ABOUT: &'static str = "Products by id and by name, with live prices and stock";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = &["intent", "trade"];

    async fn run(store: &Store, _: &Caller<'_>, query: GoodsQuery) -> StoreResult<Goods> {
        let shop = &store.shop;
        Ok(Goods {
            currency: shop.currency().await.map_err(failure)?,
            by_id: shop.products(&query.ids).await.map_err(failure)?,
            named: shop.products_named(&query.clause).await.map_err(failure)?,
        })
    }
}

pub struct ViewCart;

impl Tool for ViewCart {
    type Backend = Store;
    type Input = ();
    type Output = Cart;

    const NAME: &'static str = "cart.view";
    const ABOUT: &'static str = "The caller's cart, priced with the best of their coupons";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = TRADE;

    async fn run(store: &Store, caller: &Caller<'_>, (): ()) -> StoreResult<Cart> {
        store
            .shop
            .cart(caller.customer_id, caller.now)
            .await
            .map_err(failure)
    }
}

pub struct EditCart;

impl Tool for EditCart {
    type Backend = Store;
    type Input = Vec<CartEdit>;
    type Output = Cart;

    const NAME: &'static str = "cart.edit";
    const ABOUT: &'static str = "Changes the caller's cart, or enters a coupon code";
    const RISK: Risk = Risk::Edit;
    const CALLERS: &'static [&'static str] = TRADE;

    async fn run(store: &Store, caller: &Caller<'_>, edits: Vec<CartEdit>) -> StoreResult<Cart> {
        store
            .shop
            .edit_cart(caller.key, caller.customer_id, &edits, caller.now)
            .await
            .map_err(failure)
    }
}

pub struct ViewCustomer;

impl Tool for ViewCustomer {
    type Backend = Store;
    type Input = ();
    type Output = Customer;

    const NAME: &'static str = "customer.view";
    const ABOUT: &'static str = "The caller's saved address and payment methods";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = TRADE;

    async fn run(store: &Store, caller: &Caller<'_>, (): ()) -> StoreResult<Customer> {
        Ok(store
            .shop
            .customer(caller.customer_id)
            .await
            .map_err(failure)?
            .unwrap_or_default())
    }
}

pub struct HowToPay;

impl Tool for HowToPay {
    type Backend = Store;
    type Input = String;
    type Output = PaymentOptions;

    const NAME: &'static str = "orders.how_to_pay";
    const ABOUT: &'static str =
        "The payment link of one of the caller's orders, and the methods that it accepts";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = TRADE;

    async fn run(
        store: &Store,
        caller: &Caller<'_>,
        order_id: String,
    ) -> StoreResult<PaymentOptions> {
        held_order(store, caller, &order_id).await?;
        store.shop.payment_options(&order_id).await.map_err(failure)
    }
}

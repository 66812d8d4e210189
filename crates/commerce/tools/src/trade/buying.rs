//! From choosing goods to paying for them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::tools::{Caller, Risk, Tool};
use shop::{
    Address, Cart, CartEdit, Checkout, CheckoutTerms, Currency, Customer, Order, PaymentOptions,
    Product,
};

use super::{TRADE, TRADE_AND_WORKER, held_order};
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
    const CALLERS: &'static [&'static str] = TRADE;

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

pub struct QuoteCheckout;

impl Tool for QuoteCheckout {
    type Backend = Store;
    type Input = Option<Address>;
    type Output = Checkout;

    const NAME: &'static str = "cart.checkout";
    const ABOUT: &'static str =
        "What the caller's cart costs when sent to an address, or the link at which to buy it";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = TRADE;

    async fn run(
        store: &Store,
        caller: &Caller<'_>,
        address: Option<Address>,
    ) -> StoreResult<Checkout> {
        store
            .shop
            .checkout(caller.customer_id, address.as_ref(), caller.now)
            .await
            .map_err(failure)
    }
}

pub struct PlaceOrder;

impl Tool for PlaceOrder {
    type Backend = Store;
    type Input = CheckoutTerms;
    type Output = Order;

    const NAME: &'static str = "orders.place";
    const ABOUT: &'static str = "Turns the caller's cart into an unpaid order";
    const RISK: Risk = Risk::Effect;
    const CALLERS: &'static [&'static str] = TRADE_AND_WORKER;

    async fn run(store: &Store, caller: &Caller<'_>, terms: CheckoutTerms) -> StoreResult<Order> {
        store
            .shop
            .place_order(caller.key, caller.customer_id, &terms, caller.now)
            .await
            .map_err(failure)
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

//! From a cart to an order.

use service::tools::{Caller, Registry, Risk, Tool};
use shop::{Address, Checkout, CheckoutTerms, Order};

use crate::trade::{TRADE, TRADE_AND_WORKER};
use crate::{Store, StoreResult, failure};

pub fn register(registry: Registry<Store>) -> Registry<Store> {
    registry.with::<QuoteCheckout>().with::<PlaceOrder>()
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

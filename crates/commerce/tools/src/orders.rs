//! Reading the caller's orders.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::{
    Task,
    tools::{Caller, Risk, Tool},
};
use shop::{Order, RECENT_ORDERS};

use crate::{Store, StoreResult, failure, slots};

pub struct ListOrders;

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Listing {
    /// An order to include even if it is not recent.
    pub number: Option<String>,
}

impl Listing {
    pub fn for_task(task: &Task) -> Self {
        Self {
            number: task.slot(slots::ORDER).map(String::from),
        }
    }
}

impl Tool for ListOrders {
    type Backend = Store;
    type Input = Listing;
    type Output = Vec<Order>;

    const NAME: &'static str = "orders.list";
    const ABOUT: &'static str =
        "The caller's recent orders, newest first, and an older one by number";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = &["trade", "logistics", "after-sales"];

    async fn run(store: &Store, caller: &Caller<'_>, input: Listing) -> StoreResult<Vec<Order>> {
        if let Some(pass) = store.pass(caller).await? {
            return Ok(Vec::from_iter(
                store.reachable_order(caller, &pass.order_id).await?,
            ));
        }
        let mut orders = store
            .shop
            .recent_orders(caller.customer_id)
            .await
            .map_err(failure)?;
        if let Some(number) = input.number
            && orders.len() as i64 >= RECENT_ORDERS
            && !orders
                .iter()
                .any(|order| order.id.eq_ignore_ascii_case(&number))
        {
            orders.extend(GetOrder::run(store, caller, number).await?);
        }
        Ok(orders)
    }
}

pub struct GetOrder;

impl Tool for GetOrder {
    type Backend = Store;
    type Input = String;
    type Output = Option<Order>;

    const NAME: &'static str = "orders.get";
    const ABOUT: &'static str = "The caller's order with exactly this id";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = &["logistics"];

    async fn run(store: &Store, caller: &Caller<'_>, id: String) -> StoreResult<Option<Order>> {
        store.reachable_order(caller, &id).await
    }
}

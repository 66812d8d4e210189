//! The saved address. Cancelling shares the tools that change an order.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::tools::{Caller, Registry, Risk, Tool};
use shop::Address;

use crate::trade::TRADE_AND_WORKER;
use crate::{Store, StoreResult, failure};

pub fn register(registry: Registry<Store>) -> Registry<Store> {
    registry.with::<SaveAddress>()
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DefaultAddress {
    pub address: Address,
}

pub struct SaveAddress;

impl Tool for SaveAddress {
    type Backend = Store;
    type Input = DefaultAddress;
    type Output = DefaultAddress;

    const NAME: &'static str = "customer.save_address";
    const ABOUT: &'static str = "Sets the address of the caller's future orders";
    const RISK: Risk = Risk::Effect;
    const CALLERS: &'static [&'static str] = TRADE_AND_WORKER;

    async fn run(
        store: &Store,
        caller: &Caller<'_>,
        saved: DefaultAddress,
    ) -> StoreResult<DefaultAddress> {
        store
            .shop
            .save_address(caller.key, caller.customer_id, &saved.address, caller.now)
            .await
            .map_err(failure)?;
        Ok(saved)
    }
}

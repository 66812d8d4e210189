//! The saved address, and whether a change is final. Cancelling shares the tools that change an order.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::tools::{Caller, Registry, Risk, Tool};
use shop::Address;

use crate::trade::{TRADE, TRADE_AND_WORKER};
use crate::{Store, StoreResult, failure};

pub fn register(registry: Registry<Store>) -> Registry<Store> {
    registry.with::<SaveAddress>().with::<IsChangeFinal>()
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

pub struct IsChangeFinal;

impl Tool for IsChangeFinal {
    type Backend = Store;
    type Input = ();
    type Output = bool;

    const NAME: &'static str = "orders.is_change_final";
    const ABOUT: &'static str = "Whether changing an order's items closes it to later changes";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = TRADE;

    async fn run(store: &Store, _: &Caller<'_>, (): ()) -> StoreResult<bool> {
        match &store.built_in {
            Some(shop) => shop.item_change_is_final().await.map_err(failure),
            None => Ok(false),
        }
    }
}

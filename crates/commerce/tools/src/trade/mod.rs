//! The trade agent's tools. None of them takes a customer's id: each works for its caller.

mod buying;
mod changing;

use service::tools::{Caller, Registry, ToolError};
use shop::{Order, Refusal};

pub use self::{buying::*, changing::*};
use crate::{Store, StoreResult, failure};

pub(crate) const TRADE: &[&str] = &["trade"];
/// The worker repeats an effect whose outcome is unknown.
pub(crate) const TRADE_AND_WORKER: &[&str] = &["trade", "worker"];

pub(crate) fn register(registry: Registry<Store>) -> Registry<Store> {
    registry
        .with::<FindGoods>()
        .with::<ViewCart>()
        .with::<EditCart>()
        .with::<ViewCustomer>()
        .with::<HowToPay>()
        .with::<QuoteChange>()
        .with::<ChangeOrder>()
        .with::<ChangeProgress>()
}

/// Like [`own_order`], but a guest's pass will do.
pub(crate) async fn held_order(store: &Store, caller: &Caller<'_>, id: &str) -> StoreResult<Order> {
    let order = store.reachable_order(caller, id).await?;
    order.ok_or(ToolError::Refused(Refusal::NoSuchOrder))
}

/// Someone else's order looks like no order at all.
pub(crate) async fn own_order(store: &Store, caller: &Caller<'_>, id: &str) -> StoreResult<Order> {
    let order = store.shop.order(id).await.map_err(failure)?;
    let own = order.filter(|order| order.customer_id == caller.customer_id);
    own.ok_or(ToolError::Refused(Refusal::NoSuchOrder))
}

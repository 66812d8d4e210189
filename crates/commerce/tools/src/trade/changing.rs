//! Changing an order before it ships. Money that a change frees is only ever owed, never paid.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::tools::{Caller, Risk, Tool};
use shop::{Changed, OrderChange, Settlement, notice::Progress};

use super::{TRADE, TRADE_AND_WORKER, held_order, own_order};
use crate::{Store, StoreResult, failure};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ChangeRequest {
    pub order_id: String,
    pub change: OrderChange,
}

impl ChangeRequest {
    /// A guest's pass is good for cancelling, and for no other change.
    async fn check_right(&self, store: &Store, caller: &Caller<'_>) -> StoreResult<()> {
        match self.change {
            OrderChange::Cancel { .. } => held_order(store, caller, &self.order_id).await,
            _ => own_order(store, caller, &self.order_id).await,
        }
        .map(drop)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ChangeTerms {
    pub request: ChangeRequest,
    pub settlement: Settlement,
}

pub struct QuoteChange;

impl Tool for QuoteChange {
    type Backend = Store;
    type Input = ChangeRequest;
    type Output = Changed;

    const NAME: &'static str = "orders.quote_change";
    const ABOUT: &'static str =
        "What changing or cancelling one of the caller's orders would cost or refund";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = TRADE;

    async fn run(
        store: &Store,
        caller: &Caller<'_>,
        request: ChangeRequest,
    ) -> StoreResult<Changed> {
        request.check_right(store, caller).await?;
        store
            .shop
            .quote_change(&request.order_id, &request.change, caller.now)
            .await
            .map_err(failure)
    }
}

pub struct ChangeOrder;

impl Tool for ChangeOrder {
    type Backend = Store;
    type Input = ChangeTerms;
    type Output = Changed;

    const NAME: &'static str = "orders.change";
    const ABOUT: &'static str =
        "Cancels one of the caller's orders, or changes its address, note, items or payment method";
    const RISK: Risk = Risk::Effect;
    const CALLERS: &'static [&'static str] = TRADE_AND_WORKER;

    async fn run(store: &Store, caller: &Caller<'_>, terms: ChangeTerms) -> StoreResult<Changed> {
        let ChangeRequest { order_id, change } = &terms.request;
        terms.request.check_right(store, caller).await?;
        store
            .shop
            .change_order(caller.key, order_id, change, &terms.settlement, caller.now)
            .await
            .map_err(failure)
    }
}

pub struct ChangeProgress;

impl Tool for ChangeProgress {
    type Backend = Store;
    type Input = Option<String>;
    type Output = Option<Progress>;

    const NAME: &'static str = "orders.change_progress";
    const ABOUT: &'static str = "Whether the merchant has the changes to one of the caller's orders, or with no order to their saved address";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = TRADE;

    async fn run(
        store: &Store,
        caller: &Caller<'_>,
        order_id: Option<String>,
    ) -> StoreResult<Option<Progress>> {
        let owner = match &order_id {
            Some(id) => held_order(store, caller, id).await?.customer_id,
            None => caller.customer_id.into(),
        };
        let progress = store.notices.progress(&owner, order_id.as_deref());
        progress.await.map_err(failure)
    }
}

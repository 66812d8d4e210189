//! A guest's way to one order. They stay a guest, so any tool that does not ask for their pass finds nothing of theirs.

mod doorman;

use protocol::GUEST_PREFIX;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::tools::{Caller, Risk, Tool};
use shop::Order;
use store::{
    At,
    passes::{CodeRequest, Pass, Verdict},
};

pub use self::doorman::Doorman;
use crate::{Store, StoreResult, failure};

/// What a pass is good for. Nothing here changes where goods or money go.
pub const FLOWS: &[&str] = &[
    "order.view",
    "order.cancel",
    "shipment.track",
    "shipment.problem",
    "return.request",
    "exchange.request",
    "problem.report",
    "refund.status",
];
const CALLERS: &[&str] = &["trade", "logistics", "after-sales"];

impl Store {
    /// Costs a customer no query.
    pub(crate) async fn pass(&self, caller: &Caller<'_>) -> StoreResult<Option<Pass>> {
        if !caller.customer_id.starts_with(GUEST_PREFIX) {
            return Ok(None);
        }
        let held = self.passes.held(caller.customer_id, caller.now);
        held.await.map_err(failure)
    }

    /// The order, if it is the caller's own or they hold a pass to it. Any other looks like no order at all.
    pub async fn reachable_order(
        &self,
        caller: &Caller<'_>,
        id: &str,
    ) -> StoreResult<Option<Order>> {
        let owner = match self.pass(caller).await?.filter(|pass| pass.order_id == id) {
            Some(pass) => Some(pass.customer_id),
            None if caller.customer_id.starts_with(GUEST_PREFIX) => return Ok(None),
            None => None,
        };
        let order = self.shop.order(id).await.map_err(failure)?;
        let owner = owner.as_deref().unwrap_or(caller.customer_id);
        Ok(order.filter(|order| order.customer_id == owner))
    }
}

pub struct ShowPass;

impl Tool for ShowPass {
    type Backend = Store;
    type Input = ();
    type Output = Option<String>;

    const NAME: &'static str = "guest.pass";
    const ABOUT: &'static str = "The id of the order that the guest holds a pass to";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = CALLERS;

    async fn run(store: &Store, caller: &Caller<'_>, (): ()) -> StoreResult<Option<String>> {
        Ok(store.pass(caller).await?.map(|pass| pass.order_id))
    }
}

pub struct AskForCode;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct OrderToUnlock {
    pub number: String,
    pub language: String,
}

impl Tool for AskForCode {
    type Backend = Store;
    type Input = OrderToUnlock;
    type Output = bool;

    const NAME: &'static str = "guest.ask_for_code";
    const ABOUT: &'static str = "Has a one-time code sent to an order's owner, if there is such an order. False if the guest asks too often";
    const RISK: Risk = Risk::Edit;
    const CALLERS: &'static [&'static str] = CALLERS;

    async fn run(store: &Store, caller: &Caller<'_>, wanted: OrderToUnlock) -> StoreResult<bool> {
        let request = CodeRequest {
            guest_id: caller.customer_id.into(),
            key: caller.key.into(),
            number: wanted.number,
            language: wanted.language,
            asked_at: At(caller.now),
        };
        store.passes.ask(&request).await.map_err(failure)
    }
}

pub struct TryCode;

impl Tool for TryCode {
    type Backend = Store;
    type Input = String;
    type Output = Verdict;

    const NAME: &'static str = "guest.try_code";
    const ABOUT: &'static str = "Exchanges the guest's one-time code for a pass to its order";
    const RISK: Risk = Risk::Edit;
    const CALLERS: &'static [&'static str] = CALLERS;

    async fn run(store: &Store, caller: &Caller<'_>, code: String) -> StoreResult<Verdict> {
        let tried = store
            .passes
            .redeem(caller.key, caller.customer_id, &code, caller.now);
        tried.await.map_err(failure)
    }
}

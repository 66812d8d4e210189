//! Withdrawing a request.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use service::tools::{Caller, Registry, Risk, Tool, ToolError};
use shop::{
    Refusal,
    ticket::{Obstacle, Ticket},
};

use crate::{Store, StoreResult, failure, tickets::ListTickets};

pub fn register(registry: Registry<Store>) -> Registry<Store> {
    registry.with::<WithdrawTicket>()
}

pub struct WithdrawTicket;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Withdrawal {
    pub ticket_id: String,
}

impl Tool for WithdrawTicket {
    type Backend = Store;
    type Input = Withdrawal;
    type Output = Ticket;

    const NAME: &'static str = "tickets.withdraw";
    const ABOUT: &'static str = "Withdraws one of the caller's requests";
    const RISK: Risk = Risk::Effect;
    const CALLERS: &'static [&'static str] = &["after-sales", "worker"];

    async fn run(store: &Store, caller: &Caller<'_>, input: Withdrawal) -> StoreResult<Ticket> {
        let own = ListTickets::run(store, caller, ()).await?;
        if !own.iter().any(|ticket| ticket.id == input.ticket_id) {
            return Err(ToolError::Refused(Refusal::Ticket(Obstacle::NoSuchTicket)));
        }
        store
            .shop
            .withdraw_ticket(caller.key, &input.ticket_id, caller.now)
            .await
            .map_err(failure)
    }
}

//! What the shop's tools work on.

use std::sync::Arc;

use service::{
    Context, Settings,
    tools::{Backend, ToolError, ToolResult},
};
use shop::{
    PgShop, Refusal, Shop, ShopError,
    policy::{Policy, PolicyError},
    postgres::passes::Passes,
};

use crate::{connected::Connected, relay::Relay};

#[derive(Clone)]
pub struct Store {
    pub shop: Arc<dyn Shop>,
    pub policy: Arc<Policy>,
    pub passes: Passes,
}

pub type StoreResult<T> = ToolResult<T, Store>;

impl Backend for Store {
    type Refusal = Refusal;
}

impl Store {
    pub fn open(context: &Context) -> Result<Self, PolicyError> {
        let records = PgShop::new(context.database.clone());
        Ok(Self {
            shop: match context.settings.outside_timeout() {
                None => Arc::new(records),
                Some(timeout) => Arc::new(Connected {
                    records,
                    worker: Relay::new(context.nats.clone(), timeout),
                }),
            },
            policy: Arc::new(policy(&context.settings)?),
            passes: Passes::new(context.database.clone()),
        })
    }
}

pub fn policy(settings: &Settings) -> Result<Policy, PolicyError> {
    let default = if settings.demo { "demo" } else { "china" };
    Policy::load(settings.policy.as_deref().unwrap_or(default))
}

pub fn failure(error: ShopError) -> ToolError<Refusal> {
    match error {
        ShopError::Refused(refusal) => ToolError::Refused(refusal),
        ShopError::Unavailable(cause) => ToolError::Unavailable(cause),
        ShopError::OutcomeUnknown(cause) => ToolError::OutcomeUnknown(cause),
    }
}

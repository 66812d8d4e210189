//! What the shop's tools work on.

use std::{sync::Arc, time::Duration};

use service::{
    Context, Settings,
    tools::{Backend, ToolError, ToolResult},
};
use shop::{Refusal, Shop, ShopError, policy::Policy};
use store::{PgShop, notices::Notices, passes::Passes};

use crate::{
    connected::Connected,
    relay::Relay,
    settings::{BackEnd, ShopSettings},
};

#[derive(Clone)]
pub struct Store {
    pub shop: Arc<dyn Shop>,
    /// The built-in shop, for the reads that no outside one has.
    pub built_in: Option<PgShop>,
    pub policy: Arc<Policy>,
    pub passes: Passes,
    pub notices: Notices,
    /// How long a tool may wait for an outside shop: most of its agent's time. `None` for the built-in one.
    pub outside_timeout: Option<Duration>,
}

pub type StoreResult<T> = ToolResult<T, Store>;

impl Backend for Store {
    type Refusal = Refusal;

    fn timeout(&self) -> Option<Duration> {
        self.outside_timeout
    }
}

impl Store {
    pub fn open(context: &Context) -> anyhow::Result<Self> {
        let outside = context.settings.section::<ShopSettings>()?.shop != BackEnd::BuiltIn;
        let outside_timeout = outside.then(|| context.settings.agent_timeout * 5 / 6);
        let records = PgShop::new(context.database.clone());
        Ok(Self {
            built_in: (!outside).then(|| records.clone()),
            shop: match outside_timeout {
                None => Arc::new(records),
                Some(timeout) => Arc::new(Connected {
                    records,
                    worker: Relay::new(context.nats.clone(), timeout),
                }),
            },
            policy: Arc::new(policy(&context.settings)?),
            passes: Passes::new(context.database.clone()),
            notices: Notices::new(context.database.clone()),
            outside_timeout,
        })
    }
}

pub fn policy(settings: &Settings) -> anyhow::Result<Policy> {
    let default = if settings.demo { "demo" } else { "china" };
    let chosen = settings.section::<ShopSettings>()?.policy;
    Ok(Policy::load(chosen.as_deref().unwrap_or(default))?)
}

pub fn failure(error: ShopError) -> ToolError<Refusal> {
    match error {
        ShopError::Refused(refusal) => ToolError::Refused(refusal),
        ShopError::Unavailable(cause) => ToolError::Unavailable(cause),
        ShopError::OutcomeUnknown(cause) => ToolError::OutcomeUnknown(cause),
    }
}

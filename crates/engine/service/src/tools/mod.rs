//! Tools are an agent's only way to data. The gate checks who may call one, bounds it, audits it, and makes sure that an
//! effect has consent and happens once.

mod audit;
mod gate;
pub mod operation;
mod registry;

use std::{fmt::Display, time::Duration};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

pub use self::{
    gate::Gate,
    registry::{Description, Registry},
};

/// What a family of tools works on.
pub trait Backend: Send + Sync + 'static {
    /// An answer such as "no such order": nothing changed, and a repeat would fare the same.
    type Refusal: Display + Serialize + DeserializeOwned + Send + Sync;

    /// Replaces every tool's own timeout, where the data is far away.
    fn timeout(&self) -> Option<Duration> {
        None
    }
}

pub type ToolResult<T, B> = Result<T, ToolError<<B as Backend>::Refusal>>;

pub trait Tool: 'static {
    type Backend: Backend;
    type Input: Serialize + DeserializeOwned + JsonSchema + Send + Sync;
    type Output: Serialize + DeserializeOwned + JsonSchema + Send + Sync;

    const NAME: &'static str;
    const ABOUT: &'static str;
    const RISK: Risk;
    /// The services whose gates open this tool.
    const CALLERS: &'static [&'static str];
    const TIMEOUT: Duration = Duration::from_millis(2500);

    /// Checks ownership, policy and amounts itself: no input can be trusted.
    fn run(
        backend: &Self::Backend,
        caller: &Caller<'_>,
        input: Self::Input,
    ) -> impl Future<Output = ToolResult<Self::Output, Self::Backend>> + Send;

    /// What the audit keeps of a read's output. A write's is kept whole.
    fn summary(_output: &Self::Output) -> String {
        "ok".into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    Read,
    /// A write that needs no consent, and is safe to repeat.
    Edit,
    /// A write that needs the shopper's consent to a proposal.
    Effect,
}

/// On whose behalf a tool runs.
#[derive(Clone, Copy, Debug)]
pub struct Caller<'a> {
    pub customer_id: &'a str,
    pub now: Timestamp,
    /// A write's idempotency key: an effect's operation id, or a digest of an edit and its message. Empty for a read.
    pub key: &'a str,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ToolError<R> {
    #[error("refused: {0}")]
    Refused(R),
    /// Nothing changed.
    #[error("unavailable: {0}")]
    Unavailable(String),
    /// A write may have been applied. The worker settles it.
    #[error("outcome unknown: {0}")]
    OutcomeUnknown(String),
    #[error("denied: {0}")]
    Denied(String),
    /// A replay reached this write, which was not made.
    #[error("would have called {0}")]
    Replayed(String),
}

impl<R> From<sqlx::Error> for ToolError<R> {
    fn from(error: sqlx::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl<R> From<serde_json::Error> for ToolError<R> {
    fn from(error: serde_json::Error) -> Self {
        Self::Denied(error.to_string())
    }
}

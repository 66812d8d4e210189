//! An agent: a stateless function from a call to an outcome, served on NATS.

mod answerer;
mod model;
mod outcome;
mod queue;
mod server;
mod task;

use protocol::bus::Outcome;

pub use self::{outcome::Outcomes, server::serve, task::Task};
use crate::tools::ToolError;

pub trait Agent: Send + Sync + 'static {
    /// An answer such as "no such order" is an outcome; an error counts against the agent's breaker.
    fn act(&self, task: &Task) -> impl Future<Output = Result<Outcome, AgentError>> + Send;
}

#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    #[error("{0}")]
    Failed(String),
    /// A replay reached a write.
    #[error("would have called {0}")]
    WouldWrite(String),
}

impl AgentError {
    pub fn failed(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }

    pub fn unknown_action(task: &Task) -> Self {
        Self::Failed(format!("no action {} in flow {}", task.action, task.flow))
    }
}

impl From<text::TextError> for AgentError {
    fn from(error: text::TextError) -> Self {
        Self::failed(error)
    }
}

/// A refusal that the agent did not handle is a failure, never a success.
impl<R: std::fmt::Display> From<ToolError<R>> for AgentError {
    fn from(error: ToolError<R>) -> Self {
        match error {
            ToolError::Replayed(call) => Self::WouldWrite(call),
            other => Self::failed(other),
        }
    }
}

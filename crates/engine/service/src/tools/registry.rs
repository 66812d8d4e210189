//! A family's tools by name, to list them and to settle their operations.

use futures::future::BoxFuture;
use schemars::{Schema, schema_for};
use serde::Serialize;

use super::{Backend, Gate, Risk, Tool, ToolError, ToolResult, operation::Operation};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    pub name: &'static str,
    pub about: &'static str,
    pub risk: Risk,
    pub callers: &'static [&'static str],
    pub timeout_ms: u128,
    pub input: Schema,
    pub output: Schema,
}

impl Description {
    pub fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            about: T::ABOUT,
            risk: T::RISK,
            callers: T::CALLERS,
            timeout_ms: T::TIMEOUT.as_millis(),
            input: schema_for!(T::Input),
            output: schema_for!(T::Output),
        }
    }
}

type Settle<B> = fn(&Gate<B>, Operation) -> BoxFuture<'_, ToolResult<(), B>>;

struct Entry<B: Backend> {
    description: Description,
    settle: Settle<B>,
}

pub struct Registry<B: Backend>(Vec<Entry<B>>);

impl<B: Backend> Default for Registry<B> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<B: Backend> Registry<B> {
    pub fn with<T: Tool<Backend = B>>(mut self) -> Self {
        self.0.push(Entry {
            description: Description::of::<T>(),
            settle: |gate, operation| {
                Box::pin(async move { gate.settle::<T>(operation).await.map(drop) })
            },
        });
        self
    }

    pub fn descriptions(&self) -> impl Iterator<Item = &Description> {
        self.0.iter().map(|entry| &entry.description)
    }

    /// Finds out how a confirmed operation ends, by repeating its call with its key.
    pub async fn settle(&self, gate: &Gate<B>, operation: Operation) -> ToolResult<(), B> {
        match self
            .0
            .iter()
            .find(|entry| entry.description.name == operation.tool)
        {
            Some(entry) => (entry.settle)(gate, operation).await,
            None => Err(ToolError::Denied(format!(
                "there is no tool named {}",
                operation.tool
            ))),
        }
    }
}

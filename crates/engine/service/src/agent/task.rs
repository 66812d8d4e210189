//! One call, as its agent sees it.

use std::{
    ops::Deref,
    sync::{Mutex, MutexGuard, PoisonError},
};

use jiff::Timestamp;
use llm::{Allowance, Llm, Spent};
use protocol::bus::{Call, ToolCall, envelope::Kind};
use serde::de::DeserializeOwned;
use text::{Language, Texts, Value};

use super::{AgentError, answerer::Answerer, queue::Permit};

pub struct Task {
    call: Call,
    replay: bool,
    /// Where parts go; nowhere for a replay.
    pub(super) answerer: Option<Answerer>,
    pub(super) permit: Mutex<Option<Permit>>,
    pub(super) llm: Option<Llm>,
    pub(super) allowance: Allowance,
    tool_calls: Mutex<Vec<ToolCall>>,
}

impl Deref for Task {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.call
    }
}

impl Task {
    pub fn live(call: Call) -> Self {
        Self {
            llm: None,
            allowance: Allowance::new(Spent {
                session: call.tokens_spent.into(),
                day: call.tokens_spent_today,
            }),
            call,
            replay: false,
            answerer: None,
            permit: Mutex::default(),
            tool_calls: Mutex::default(),
        }
    }

    /// A task in which tools only read.
    pub fn replay(call: Call) -> Self {
        Self {
            replay: true,
            ..Self::live(call)
        }
    }

    pub fn is_replay(&self) -> bool {
        self.replay
    }

    pub fn language(&self) -> Language {
        Language::from_tag(&self.call.language).unwrap_or_default()
    }

    /// The turn's time, so that a replay decides as the turn did. A call typed by hand may leave it out.
    pub fn now(&self) -> Timestamp {
        let given = Some(self.call.now).filter(|now| *now != 0);
        given
            .and_then(|now| Timestamp::from_millisecond(now).ok())
            .unwrap_or_else(Timestamp::now)
    }

    pub fn slot(&self, name: &str) -> Option<&str> {
        self.slots
            .get(name)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }

    pub fn recall(&self, field: &str) -> Option<&str> {
        self.memory.get(field).map(String::as_str)
    }

    /// A memory field that holds JSON, or the default when it is not set.
    pub fn recall_json<T: DeserializeOwned + Default>(&self, field: &str) -> T {
        self.recall(field)
            .and_then(|json| serde_json::from_str(json).ok())
            .unwrap_or_default()
    }

    /// Renders a reply text in the shopper's language.
    pub fn say(
        &self,
        texts: &Texts,
        key: &str,
        values: impl Into<Value>,
    ) -> Result<String, AgentError> {
        Ok(texts.render(self.language(), key, values)?)
    }

    /// Shows text ahead of the outcome, and earns the agent another timeout. The outcome must repeat it.
    pub async fn stream(&self, text: impl Into<String>) {
        if let Some(answerer) = &self.answerer {
            answerer.send(Kind::Part(text.into())).await;
        }
    }

    /// Lets another call have this one's permit. Call it before a long wait that costs the agent nothing.
    pub fn release_permit(&self) {
        let mut permit = self.permit.lock().unwrap_or_else(PoisonError::into_inner);
        *permit = None;
    }

    pub(crate) fn audit(&self, call: ToolCall) {
        self.tool_calls().push(call);
    }

    pub(super) fn tool_calls(&self) -> MutexGuard<'_, Vec<ToolCall>> {
        self.tool_calls
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

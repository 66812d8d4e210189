//! One answer as it arrives. However it ends, its tokens are counted.

use std::time::Duration;

use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::time::{Instant, timeout_at};

use crate::client::Shared;
use crate::events::Events;
use crate::prompt::{Request, estimate_tokens};
use crate::settings::Model;
use crate::{Allowance, Deadlines, Error, Prompt, Tier, Usage, cache};

/// Fits the 4,096-token context of a default Ollama, photos aside.
const MAX_INPUT_TOKENS: u64 = 6_000;
const MAX_ANSWER_BYTES: usize = 8 << 10;
/// The usage report follows the last token at once or not at all.
const USAGE_WAIT: Duration = Duration::from_millis(200);

pub struct Completion<'a> {
    llm: &'a Shared,
    allowance: &'a Allowance,
    tier: Tier,
    model: &'a Model,
    request: Request,
    cache_key: Option<cache::Key>,
    /// Present until the answer is whole.
    events: Option<Events>,
    billed: bool,
    /// The provider's count of prompt and completion tokens.
    reported: Option<(u64, u64)>,
    reasoning: String,
    pub text: String,
}

impl<'a> Completion<'a> {
    pub async fn start(
        llm: &'a Shared,
        prompt: &Prompt,
        schema: Option<&Value>,
        allowance: &'a Allowance,
    ) -> Result<Self, Error> {
        let (tier, settings) = (prompt.tier, &llm.settings);
        let model = settings.model(tier).ok_or(Error::NoModel(tier))?;
        let request = prompt.request(llm.provider, &model.name, schema, &settings.llm_fields);
        let cache_key = prompt
            .shareable
            .then(|| Sha256::digest(&request.body).into());
        let cached = cache_key.and_then(|key| llm.cache.get(&key));
        let mut completion = Self {
            llm,
            allowance,
            tier,
            model,
            request,
            cache_key,
            events: None,
            billed: false,
            reported: None,
            reasoning: String::new(),
            text: String::new(),
        };
        match cached {
            Some(answer) => completion.text = answer,
            None => completion.send().await?,
        }
        Ok(completion)
    }

    async fn send(&mut self) -> Result<(), Error> {
        let (input_tokens, deadline) =
            (estimate_tokens(&self.request.input), self.first_deadline());
        if input_tokens > MAX_INPUT_TOKENS {
            return Err(Error::PromptTooLong(input_tokens));
        }
        if Instant::now() >= deadline {
            return Err(Error::Timeout);
        }
        self.allowance
            .admit(self.request.most_tokens(), &self.llm.settings)?;
        self.llm.transport.check_not_paused(self.tier)?;
        let sent = self
            .llm
            .transport
            .send(self.tier, &self.request.body, deadline)
            .await;
        self.billed = matches!(sent, Ok(_) | Err(Error::Timeout));
        self.events = Some(Events::new(
            sent.inspect_err(|_| self.llm.transport.failed(self.tier))?,
        ));
        Ok(())
    }

    /// When the agent's first part, or its whole answer if it does not stream, is due.
    pub fn first_deadline(&self) -> Instant {
        self.deadline_after(self.allowance.started)
    }

    /// When the next part is due, given when the last one was ready.
    pub fn deadline_after(&self, last_part: Instant) -> Instant {
        let Deadlines { part, total } = self.llm.deadlines;
        (last_part + part).min(self.allowance.started + total)
    }

    pub fn is_whole(&self) -> bool {
        self.events.is_none()
    }

    /// Reads one more chunk into `text`.
    pub async fn advance(&mut self, deadline: Instant) -> Result<(), Error> {
        self.read_chunk(deadline)
            .await
            .inspect_err(|_| self.llm.transport.failed(self.tier))
    }

    async fn read_chunk(&mut self, deadline: Instant) -> Result<(), Error> {
        let Some(events) = &mut self.events else {
            return Ok(());
        };
        let chunk = timeout_at(deadline, events.next())
            .await
            .map_err(|_| Error::Timeout)??;
        let chunk = chunk.ok_or(Error::Truncated)?;
        let choice = &chunk["choices"][0];
        let delta = |field: &str| choice["delta"][field].as_str();
        self.text += delta("content").unwrap_or_default();
        self.reasoning += delta("reasoning_content")
            .or(delta("reasoning"))
            .unwrap_or_default();
        self.reported = usage_in(&chunk).or(self.reported);
        match choice["finish_reason"].as_str() {
            _ if self.text.len() > MAX_ANSWER_BYTES => Err(Error::Truncated),
            None | Some("") => Ok(()),
            Some("stop") => {
                // Reading to the end also lets the connection be used again.
                let end = deadline.min(Instant::now() + USAGE_WAIT);
                while let Ok(Ok(Some(chunk))) = timeout_at(end, events.next()).await {
                    self.reported = usage_in(&chunk).or(self.reported);
                }
                self.events = None;
                self.llm.transport.succeeded(self.tier);
                Ok(())
            }
            Some(_) => Err(Error::Truncated),
        }
    }

    /// Call when the whole answer has passed its checks.
    pub fn accept(&self) {
        if let Some(key) = self.cache_key {
            self.llm.cache.insert(key, self.text.clone());
        }
    }
}

fn usage_in(chunk: &Value) -> Option<(u64, u64)> {
    let count = |field: &str| {
        chunk["usage"][field]
            .as_u64()
            .map(|count| count.min(u32::MAX.into()))
    };
    count("prompt_tokens").zip(count("completion_tokens"))
}

impl Drop for Completion<'_> {
    fn drop(&mut self) {
        let Self {
            tier,
            request,
            reasoning,
            text,
            ..
        } = &*self;
        if self.llm.settings.llm_trace {
            let (model, input) = (&self.model.name, &request.input);
            tracing::info!(model, input, reasoning, answer = text, "model trace");
        }
        if self.billed {
            let written = estimate_tokens(text) + estimate_tokens(reasoning);
            let (prompt_tokens, completion_tokens) = self
                .reported
                .unwrap_or((request.estimated_prompt_tokens, written));
            let cost_micros = self.model.cost_micros(prompt_tokens, completion_tokens);
            self.allowance.record(Usage {
                tier: *tier,
                prompt_tokens,
                completion_tokens,
                cost_micros,
            });
        }
    }
}

//! A task's use of language models. Whatever goes wrong, the agent is left with its local answer.

use llm::{Error, Facts, Prompt, Tier};
use protocol::bus::ModelUse;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::Task;
use crate::telemetry;

impl Task {
    /// Check this before gathering what only a prompt needs.
    pub fn has_model(&self, tier: Tier) -> bool {
        self.llm.as_ref().is_some_and(|llm| llm.has(tier))
    }

    /// The model's answer, if it is in time, within budget and of the right shape.
    pub async fn ask_model<T: JsonSchema + DeserializeOwned>(&self, prompt: &Prompt) -> Option<T> {
        let llm = self.llm.as_ref()?;
        let span = self.wait_for_model("json");
        let answer = llm.ask(prompt, &self.allowance).await;
        answer.inspect_err(|error| self.report(error, &span)).ok()
    }

    /// Streams the model's sentences for as long as `facts` support them, and returns them with
    /// `answer` after. So the model can add to a right answer and never takes it away.
    pub async fn introduce(&self, prompt: &Prompt, facts: &Facts, answer: String) -> String {
        let Some(llm) = &self.llm else { return answer };
        let span = self.wait_for_model("text");
        let mut said = String::new();
        let streamed = async {
            let mut sentences = llm.write(prompt, facts, &self.allowance).await?;
            while let Some(sentence) = sentences.next().await? {
                said += &sentence;
                self.stream(sentence).await;
            }
            Ok(())
        };
        streamed
            .await
            .unwrap_or_else(|error| self.report(&error, &span));
        let gap = if said.is_empty() || said.ends_with('\n') {
            ""
        } else {
            "\n"
        };
        said + gap + &answer
    }

    /// A slow model must not look like an overloaded agent.
    fn wait_for_model(&self, output: &str) -> tracing::Span {
        self.release_permit();
        tracing::info_span!("model", otel.kind = "client", "gen_ai.output.type" = output)
    }

    fn report(&self, error: &Error, span: &tracing::Span) {
        telemetry::fail(span, "answered without the model");
        // These repeat on every turn while they last.
        if matches!(error, Error::Paused | Error::OverBudget(_)) {
            tracing::debug!(flow = self.flow, "answering without the model: {error}");
        } else {
            tracing::warn!(flow = self.flow, "answering without the model: {error}");
        }
    }

    pub(super) fn model_uses(&self) -> Vec<ModelUse> {
        let narrow = |tokens| u32::try_from(tokens).unwrap_or(u32::MAX);
        let uses = self.allowance.usage().into_iter().map(|usage| ModelUse {
            tier: usage.tier.name().into(),
            prompt_tokens: narrow(usage.prompt_tokens),
            completion_tokens: narrow(usage.completion_tokens),
            cost_micros: usage.cost_micros,
        });
        uses.collect()
    }
}

//! When the shopper's own words find nothing, a language model chooses and words further searches.

use llm::{Prompt, Tier};
use protocol::bus::Outcome;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use service::{AgentError, Task};

use crate::agent::Consult;
use crate::asking::Asking;
use crate::{Certainty, Found};

const INSTRUCTIONS: &str = include_str!("research.md");
const MAX_ROUNDS: usize = 3;

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Step {
    tool: Choice,
    #[schemars(length(max = 80))]
    query: String,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Choice {
    Handbook,
    Listing,
    None,
}

impl Consult {
    pub(super) async fn research(&self, task: &Task) -> Result<Option<Outcome>, AgentError> {
        let mut tried: Vec<Step> = Vec::new();
        while task.has_model(Tier::Small) && tried.len() < MAX_ROUNDS {
            let input = json!({"shopper": task.text, "tried": tried});
            let prompt = Prompt::new(Tier::Small, INSTRUCTIONS, input).shareable();
            let step = task.ask_model::<Step>(&prompt).await;
            let Some(step) = step.filter(|step| !tried.contains(step)) else {
                break;
            };
            let outcome = match step.tool {
                Choice::Handbook => self.closest_rule(task, &step.query).await?,
                Choice::Listing => self.answer_from_a_listing(task, Some(&step.query)).await?,
                Choice::None => break,
            };
            if outcome.is_some() {
                return Ok(outcome);
            }
            tried.push(step);
        }
        Ok(None)
    }

    /// The query is the model's and not the shopper's, so its answer is offered only as the closest.
    async fn closest_rule(&self, task: &Task, query: &str) -> Result<Option<Outcome>, AgentError> {
        let found = self.search_handbook(task, &Asking::new(query)).await?;
        let answers = found.certainty == Certainty::Answers;
        let near = Found {
            certainty: Certainty::Near,
            ..found
        };
        answers.then(|| self.quote_handbook(task, near)).transpose()
    }
}

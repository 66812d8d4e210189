//! A general question, answered from the merchant's documents.

mod research;

use llm::Tier;
use protocol::bus::Outcome;
use service::{AgentError, Task};
use text::context;
use tools::slots;

use crate::{Certainty, Found, agent::Consult, asking::Asking};

pub async fn act(agent: &Consult, task: &Task) -> Result<Outcome, AgentError> {
    agent.policy(task).await
}

impl Consult {
    async fn policy(&self, task: &Task) -> Result<Outcome, AgentError> {
        let asking = Asking::within(task, &task.text);
        let found = self.search_handbook(task, &asking).await?;
        let points_back = task.slot(slots::POINTS).is_some() && !found.on_topic;
        if (points_back || found.certainty == Certainty::Unrelated)
            && !task.has_model(Tier::Small)
            && let Some(near) = self.search_within_the_errand(task).await?
        {
            return self.quote_handbook(task, near);
        }
        // The documents are in memory, so their answer stands even when the catalogue is out of reach.
        if found.certainty != Certainty::Answers
            && let Ok(Some(outcome)) = self.answer_from_a_listing(task, &asking).await
        {
            return Ok(outcome);
        }
        if found.certainty != Certainty::Answers
            && let Some(outcome) = self.research(task).await?
        {
            return Ok(outcome);
        }
        self.quote_handbook(task, found)
    }

    /// "Do I pay for that?" leaves out the return or repair that it is about. A language model words such searches better.
    async fn search_within_the_errand(&self, task: &Task) -> Result<Option<Found>, AgentError> {
        let Some(errand) = task.slot(slots::ERRAND) else {
            return Ok(None);
        };
        let key = format!("errand.{errand}");
        let question = format!("{} {}", task.say(&self.texts, &key, context!())?, task.text);
        let found = self.search_handbook(task, &Asking::new(&question)).await?;
        // The added word matches by itself, so this is never sure.
        let certainty = found.certainty.min(Certainty::Near);
        Ok((certainty == Certainty::Near).then_some(Found { certainty, ..found }))
    }
}

//! A general question, answered from the merchant's documents.

mod research;

use llm::Tier;
use protocol::bus::{Command, Outcome};
use service::{AgentError, Outcomes, Task};
use text::context;
use tools::slots;

use crate::{
    Certainty, Found,
    agent::{Consult, without_items},
    asking::Asking,
};

pub async fn act(agent: &Consult, task: &Task) -> Result<Outcome, AgentError> {
    let outcome = match task.slot(slots::DETAIL) {
        Some(detail @ ("service" | "why" | "stray" | slots::UNSOLD)) => {
            agent.unless_documented(task, detail).await
        }
        _ => agent.policy(task).await,
    };
    outcome.map(without_items)
}

impl Consult {
    /// What no flow does, why one refused, what no shop does and what this one does not sell may all be in its own FAQ.
    async fn unless_documented(&self, task: &Task, detail: &str) -> Result<Outcome, AgentError> {
        if let Some(outcome) = self.answer_if_sure(task, &Asking::new(&task.text)).await? {
            let outcome = outcome.keep(slots::DETAIL, "");
            return match detail {
                "service" | "why" => self.offer_a_person(task, outcome),
                _ => Ok(outcome),
            };
        }
        if detail == slots::UNSOLD {
            let search = Command {
                slots: task.slots.clone(),
                ..Command::start("product.find")
            };
            return Ok(
                Outcome::done("").then(search.with(slots::LAST_RESORT, "").with_text(&task.text))
            );
        }
        let text = task.say(&self.texts, &format!("policy.{detail}"), context!())?;
        let outcome = Outcome {
            unhelpful: true,
            ..Outcome::done(text)
        };
        match detail {
            "service" | "why" => self.offer_a_person(task, outcome),
            _ => Ok(outcome),
        }
    }

    async fn policy(&self, task: &Task) -> Result<Outcome, AgentError> {
        let found = self.search_handbook(task, &Asking::new(&task.text)).await?;
        let points_back =
            matches!(task.slot(slots::DETAIL), Some("terms" | "more")) && !found.on_topic;
        if (points_back || found.certainty == Certainty::Unrelated)
            && !task.has_model(Tier::Small)
            && let Some(near) = self.search_within_the_errand(task).await?
        {
            return self.quote_handbook(task, near);
        }
        // The documents are in memory, so their answer stands even when the catalogue is out of reach.
        if found.certainty != Certainty::Answers
            && let Ok(Some(outcome)) = self.answer_from_a_listing(task, None).await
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

//! `policy.ask`: a general question, answered from the merchant's documents.

use llm::Tier;
use matching::mention;
use protocol::{
    bus::{Command, Outcome},
    v1::Citation,
};
use service::{AgentError, Outcomes, Task};
use text::{Serde, context};
use tools::{memory, slots};

use crate::{
    Certainty, Found,
    agent::Consult,
    asking::Asking,
    desk::{Search, SearchHandbook},
};

impl Consult {
    pub(crate) async fn policy(&self, task: &Task) -> Result<Outcome, AgentError> {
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

    /// "Can I take it on a plane?" sounds like a question about rules, and only the listing knows.
    pub(crate) async fn answer_from_a_listing(
        &self,
        task: &Task,
        asking: &Asking<'_>,
    ) -> Result<Option<Outcome>, AgentError> {
        let gathered = self.gather(task, &task.text).await?;
        let (meant, question) = mention::resolve(&task.text, &gathered.seen());
        let Some((product, currency)) = meant.candidates().first().zip(gathered.currency) else {
            return Ok(None);
        };
        let is_reworded = asking.text != task.text;
        let asking = asking.shortened(if is_reworded { asking.text } else { &question });
        let answer = self.search_listing(task, product, &asking).await?;
        Ok((answer.certainty == Certainty::Answers)
            .then(|| answer.into_outcome(task, product, currency)))
    }

    pub(crate) async fn search_handbook(
        &self,
        task: &Task,
        asking: &Asking<'_>,
    ) -> Result<Found, AgentError> {
        let search = |vector: Option<&[f32]>| {
            let search = Search {
                question: asking.text.to_owned(),
                language: task.language(),
                session_id: task.session_id.clone(),
                version: task.recall(memory::KNOWLEDGE_VERSION).map(str::to_owned),
                vector: vector.map(<[f32]>::to_vec),
            };
            self.gate.call::<SearchHandbook>(task, search)
        };
        if !asking.is_encoded() {
            let by_words = search(None).await?;
            if by_words.is_plain || asking.vector(&self.encoder).await.is_none() {
                return Ok(by_words);
            }
        }
        Ok(search(asking.vector(&self.encoder).await).await?)
    }

    pub(crate) fn quote_handbook(&self, task: &Task, found: Found) -> Result<Outcome, AgentError> {
        let Found {
            version,
            certainty,
            mut quotes,
            ..
        } = found;
        self.usage
            .handbook(task, &version, certainty == Certainty::Answers);
        let key = match certainty {
            Certainty::Answers => "policy.answer",
            Certainty::Near => "policy.near",
            Certainty::Unrelated => {
                quotes.clear();
                "policy.unknown"
            }
        };
        let text = task.say(&self.texts, key, context!(quotes => Serde(&quotes)))?;
        let citations = quotes.into_iter().map(|quote| Citation {
            source: quote.title,
            heading: quote.headings.join(" > "),
            text: quote.text,
            page: quote.page,
        });
        let outcome = Outcome::done(text).show(|reply| reply.citations.extend(citations));
        let outcome = outcome.remember(memory::KNOWLEDGE_VERSION, version);
        if certainty == Certainty::Answers {
            return Ok(outcome);
        }
        let label = task.say(&self.texts, "ask_a_person", context!())?;
        Ok(outcome.offer(vec![Command::person().offered_as(label)]))
    }
}

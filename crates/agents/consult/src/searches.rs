//! Searching the merchant's documents, or a listing in their place, and quoting what is found.

use resolver::mention;
use protocol::{
    bus::{Command, Outcome},
    v1::Citation,
};
use service::{AgentError, Outcomes, Task};
use text::{Serde, context};
use tools::memory;

use crate::{
    Certainty, Found,
    agent::Consult,
    asking::Asking,
    desk::{Search, SearchHandbook},
};

impl Consult {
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

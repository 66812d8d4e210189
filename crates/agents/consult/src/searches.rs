//! Searching the merchant's documents, or a listing in their place, and quoting what is found.

use protocol::{
    bus::{Command, Outcome},
    v1::Citation,
};
use service::{AgentError, Outcomes, Task};
use text::{Serde, context};
use tools::{memory, products};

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
        reworded: Option<&str>,
    ) -> Result<Option<Outcome>, AgentError> {
        let items = products::requested(task);
        let gathered = self.gather(task, &items).await?;
        let (item, meant) = products::meant(task, items, &gathered.seen()).swap_remove(0);
        let Some((product, currency)) = meant.candidates().first().zip(gathered.currency) else {
            return Ok(None);
        };
        let question = products::rest(task, [&item]);
        let asking = Asking::new(reworded.unwrap_or(&question));
        let answer = self.search_listing(task, product, &asking).await?;
        Ok((answer.certainty == Certainty::Answers)
            .then(|| answer.into_outcome(task, product, currency)))
    }

    /// For words that may be no question for the documents at all.
    pub(crate) async fn answer_if_sure(
        &self,
        task: &Task,
        asking: &Asking<'_>,
    ) -> Result<Option<Outcome>, AgentError> {
        asking.vector(&self.encoder).await;
        let mut found = self.search_handbook(task, asking).await?;
        found.quotes.truncate(1);
        found
            .is_sure
            .then(|| self.quote_handbook(task, found))
            .transpose()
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
        let unhelpful = certainty == Certainty::Unrelated;
        self.offer_a_person(
            task,
            Outcome {
                unhelpful,
                ..outcome
            },
        )
    }

    pub(crate) fn offer_a_person(
        &self,
        task: &Task,
        outcome: Outcome,
    ) -> Result<Outcome, AgentError> {
        let label = task.say(&self.texts, "ask_a_person", context!())?;
        Ok(outcome.offer(vec![Command::person().offered_as(label)]))
    }
}

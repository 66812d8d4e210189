//! This replica's index of the knowledge base, and the sentences in it that answer a question.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arc_swap::ArcSwap;
use jiff::Timestamp;
use knowledge::{KnowledgeBase, Snapshot};
use retrieval::{Hit, Index};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::Language;

use crate::passage::{self, Passage, Quote, RUNNER_UP, passage_id};
use crate::question::{Certainty, Question};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Found {
    pub version: String,
    pub certainty: Certainty,
    /// Whether the best passage's heading names a topic of the question.
    pub on_topic: bool,
    /// Whether it answers, and its heading alone names just the question's topics, so that meaning can add nothing.
    pub is_plain: bool,
    /// Whether it would be the answer even if nothing said that this is a question for the documents.
    pub is_sure: bool,
    pub quotes: Vec<Quote>,
}

#[derive(Default)]
pub struct Handbook {
    index: Index<Passage>,
    snapshot: ArcSwap<Snapshot>,
    /// How many passages each indexed revision has. Held while refreshing.
    indexed: tokio::sync::Mutex<HashMap<i64, usize>>,
}

impl Handbook {
    /// Catches up with `base`. New passages go in before the switch and old ones leave after it,
    /// so a question never meets half a version.
    pub async fn refresh(&self, base: &KnowledgeBase, now: Timestamp) -> knowledge::Result<()> {
        let mut indexed = self.indexed.lock().await;
        let known = self.snapshot.load_full();
        if !known.versions.is_empty() && base.generation().await? == known.generation {
            return Ok(());
        }
        let snapshot = base.snapshot(now).await?;
        for revision in snapshot.revisions.values() {
            if indexed.contains_key(&revision.id) {
                continue;
            }
            let (chunks, revision) = (base.chunks(revision.id).await?, Arc::new(revision.clone()));
            indexed.insert(revision.id, chunks.len());
            for (position, chunk) in chunks.into_iter().enumerate() {
                self.index
                    .upsert(Passage::new(revision.clone(), position, chunk));
                tokio::task::yield_now().await;
            }
        }
        let kept: HashSet<i64> = snapshot.revisions.keys().copied().collect();
        self.snapshot.store(Arc::new(snapshot));
        for (revision, passages) in indexed.extract_if(|revision, _| !kept.contains(revision)) {
            for position in 0..passages {
                self.index.remove(&passage_id(revision, position));
                tokio::task::yield_now().await;
            }
        }
        Ok(())
    }

    pub fn index(&self) -> &Index<Passage> {
        &self.index
    }

    /// Searches the version that `session` falls to, or the one it `had` if that is still in service.
    pub fn answer(
        &self,
        question: &Question,
        language: Language,
        session: &str,
        had: Option<&str>,
        now: Timestamp,
    ) -> Found {
        let snapshot = self.snapshot.load();
        let version = snapshot.version_for(session, had);
        let in_force =
            |passage: &Passage| version.is_some_and(|v| v.quotes(passage.revision.id, now));
        let mut hits = passage::search(&self.index, question, language, in_force);
        let certainty = |hit: &Hit<Passage>| question.certainty(hit, &hit.document.topics);
        // If the best is unrelated, a later one may do. In the other language it has to be sure.
        if hits
            .first()
            .is_some_and(|best| certainty(best) == Certainty::Unrelated)
        {
            hits.retain(|hit| match certainty(hit) {
                Certainty::Answers => true,
                Certainty::Near => hit.document.language == language,
                Certainty::Unrelated => false,
            });
        }
        let best = hits.first();
        let runner_up = best.zip(hits.get(1)).filter(|(best, hit)| {
            hit.score >= RUNNER_UP * best.score
                && hit.document.language == best.document.language
                && hit.document.chunk.text != best.document.chunk.text
                && certainty(hit) == Certainty::Answers
        });
        let is_headed = |hit: &&Hit<Passage>| {
            hit.document.language == language && question.is_headed_by(&hit.document.topics)
        };
        let quoted = best.into_iter().chain(runner_up.map(|(_, hit)| hit));
        Found {
            version: version
                .map(|version| version.name.clone())
                .unwrap_or_default(),
            certainty: best.map_or(Certainty::Unrelated, certainty),
            on_topic: best.is_some_and(|best| question.label_bonus(&best.document.topics) > 0.0),
            is_plain: best
                .is_some_and(|best| is_headed(&best) && certainty(best) == Certainty::Answers)
                && hits.iter().filter(is_headed).count() == 1,
            is_sure: best.is_some_and(|best| {
                question.is_surely_answered_by(best, &best.document.topics)
                    && certainty(best) == Certainty::Answers
            }),
            quotes: quoted
                .map(|hit| hit.document.quote(&self.index, question))
                .collect(),
        }
    }
}

//! Which of the reviewed messages become lessons, and how many of them are read rightly before and after.

use std::{collections::BTreeMap, sync::Arc};

use classifier::{Example, OUT_OF_SCOPE};
use protocol::bus::{Command, Situation, command::Kind};

use super::{
    Learner,
    store::{self, Case, Verdict},
};
use crate::{Lexicon, Scene, Understanding, labels, plain::plain};

impl Learner {
    pub(super) async fn judge(
        &self,
        serving: &Understanding,
        lexicon: &Lexicon,
    ) -> anyhow::Result<Verdict> {
        let live = store::live_lessons(&self.database).await?;
        let cases = by_sentence(store::cases(&self.database).await?);
        let mut verdict = Verdict {
            cases: cases.len() as i32,
            ..Verdict::default()
        };
        // A sentence that is read rightly only since its correction is still needed.
        let was_taught = |sentence: &str| live.iter().any(|lesson| lesson.text == sentence);
        let (taught, others): (Vec<_>, Vec<_>) = cases
            .iter()
            .partition(|(sentence, case)| case.corrected || was_taught(sentence));
        verdict.lessons = taught.into_iter().map(lesson).collect();
        // So is one that the new lessons would otherwise spoil.
        let first = self.candidate(serving, &verdict).await;
        for case in others {
            if !reads_rightly(&first, lexicon, case.1).await {
                verdict.lessons.push(lesson(case));
            }
        }
        let candidate = self.candidate(serving, &verdict).await;
        for case in cases.values() {
            verdict.live_right += i32::from(reads_rightly(serving, lexicon, case).await);
            verdict.candidate_right += i32::from(reads_rightly(&candidate, lexicon, case).await);
        }
        if teachings(verdict.lessons.iter().map(|it| &it.1)) == teachings(live.iter()) {
            verdict.objection = Some("the live model has learnt every correction already");
        }
        Ok(verdict)
    }

    async fn candidate(&self, serving: &Understanding, verdict: &Verdict) -> Understanding {
        let lessons = Vec::from_iter(verdict.lessons.iter().map(|it| it.1.clone()));
        serving.taught(Arc::new(self.lessons(&lessons).await))
    }
}

/// The newest decision on each sentence. A plain yes means what the conversation makes it mean, whatever a review says.
fn by_sentence(newest_first: Vec<Case>) -> BTreeMap<String, Case> {
    let cases = newest_first
        .into_iter()
        .rev()
        .map(|case| (plain(&case.text), case));
    let is_teachable =
        |sentence: &str| !sentence.is_empty() && text::yes::plain_yes(sentence, &[]).is_none();
    cases
        .filter(|(sentence, _)| is_teachable(sentence))
        .collect()
}

fn teachings<'a>(lessons: impl Iterator<Item = &'a Example>) -> BTreeMap<&'a str, &'a str> {
    lessons
        .map(|it| (&*it.text, labels::intent_of(&it.labels[0])))
        .collect()
}

/// Staff name only the intent.
fn lesson((sentence, case): (&String, &Case)) -> (i64, Example) {
    let example = Example {
        text: sentence.clone(),
        labels: vec![case.intent.clone(), String::new(), String::new()],
    };
    (case.id, example)
}

/// As the first message of a conversation, and with no language model.
async fn reads_rightly(model: &Understanding, lexicon: &Lexicon, case: &Case) -> bool {
    let idle = Situation::default();
    let understood = model
        .understand(&case.text, &Scene::opening(&idle), lexicon)
        .await;
    understood
        .commands
        .iter()
        .any(|it| intent(it) == Some(&case.intent))
}

fn intent(command: &Command) -> Option<&str> {
    Some(match (command.kind(), &*command.name) {
        (Kind::Start, flow) => command
            .slots
            .get(tools::slots::LAST_RESORT)
            .map_or(flow, String::as_str),
        (Kind::Chat, OUT_OF_SCOPE | "unclear") => OUT_OF_SCOPE,
        (Kind::Chat, _) => labels::SMALLTALK,
        (Kind::HandOff, "requested") => labels::HUMAN,
        (Kind::HandOff, "safety") => labels::PROBLEM,
        (Kind::HandOff, "legal") => labels::COMPLAINT,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_decision_on_a_sentence_counts_and_none_on_a_yes() {
        let said = ["A cat", "a cat", "Yes"].into_iter().zip(1..);
        let said = said.map(|(text, id)| Case {
            id,
            text: text.into(),
            intent: "order.cancel".into(),
            corrected: true,
        });
        let cases = by_sentence(said.collect());
        assert_eq!((cases["a cat"].id, cases.len()), (1, 1));
    }
}

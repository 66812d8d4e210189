//! The live model against one retrained on the corrections, on the merchant's reviewed messages.
//!
//! No model is scored on a sentence that it was trained on. A sentence that neither side trains on is
//! read by the two models themselves. The others are split into folds, and each fold is read by two
//! models trained as those are, but without it.

use std::collections::BTreeMap;

use classifier::{Example, OUT_OF_SCOPE};
use foldhash::HashSet;
use protocol::bus::{Command, Situation, command::Kind};

use super::store::{self, Case, Verdict};
use super::{Learner, has_encoder};
use crate::labels::{self, LABEL, MOOD, REASON, intent_of};
use crate::plain::Plain;
use crate::{Context, ProductWords, Understanding};

const FOLDS: usize = 3;

impl Learner {
    pub(super) async fn judge(
        &self,
        serving: &Understanding,
        vocabulary: &ProductWords,
    ) -> anyhow::Result<Verdict> {
        let live = store::live_lessons(&self.database).await?;
        let cases = by_sentence(store::cases(&self.database).await?, &self.base);
        let was_taught = |sentence: &str| live.iter().any(|lesson| lesson.text == sentence);
        // A sentence that the model reads rightly only since its correction is still needed.
        let lessons = cases
            .iter()
            .filter(|(sentence, case)| case.corrected || was_taught(sentence));
        let lessons =
            lessons.map(|(sentence, case)| (case.id, lesson(serving, sentence, &case.intent)));
        let mut verdict = Verdict {
            lessons: lessons.collect(),
            ..Verdict::default()
        };
        let candidate: Vec<Example> = verdict
            .lessons
            .iter()
            .map(|(_, lesson)| lesson.clone())
            .collect();
        if teachings(&candidate) == teachings(&live) {
            verdict.objection = Some("the live model has learnt every correction already");
            return Ok(verdict);
        }

        for group in groups(&cases, &self.base, live.iter().chain(&candidate)) {
            let held_out: HashSet<&str> = group.iter().map(|(sentence, _)| *sentence).collect();
            for (lessons, right) in [
                (&live, &mut verdict.live_right),
                (&candidate, &mut verdict.candidate_right),
            ] {
                let rest = lessons
                    .iter()
                    .filter(|lesson| !held_out.contains(&*lesson.text));
                let model = self
                    .train(rest.cloned().collect(), has_encoder(serving))
                    .await?;
                for (_, case) in &group {
                    *right += i32::from(reads_rightly(&model, vocabulary, case).await);
                }
            }
            verdict.cases += group.len() as i32;
        }
        if verdict.cases == 0 {
            verdict.objection =
                Some("every reviewed message is a training example already, so none can test it");
        } else if verdict.candidate_right < verdict.live_right {
            verdict.objection = Some("it reads fewer of the cases rightly than the live model");
        }
        Ok(verdict)
    }
}

/// The newest decision on each sentence, as the classifier sees it. "Yes" and its like mean what the
/// conversation makes them mean, whatever a review says.
fn by_sentence(newest_first: Vec<Case>, base: &[Example]) -> BTreeMap<String, Case> {
    let replies = base
        .iter()
        .filter(|example| labels::is_reply(&example.labels[LABEL]));
    let replies: HashSet<&str> = replies.map(|example| &*example.text).collect();
    let cases = newest_first
        .into_iter()
        .rev()
        .map(|case| (Plain::of(&case.text).text, case));
    cases
        .filter(|(sentence, _)| !sentence.is_empty() && !replies.contains(&**sentence))
        .collect()
}

/// The cases that can be scored, in groups that are each held out of training together.
fn groups<'a, 'b>(
    cases: &'a BTreeMap<String, Case>,
    base: &[Example],
    lessons: impl Iterator<Item = &'b Example>,
) -> Vec<Vec<(&'a str, &'a Case)>> {
    let shipped: HashSet<&str> = base.iter().map(|example| &*example.text).collect();
    let taught: HashSet<&str> = lessons.map(|lesson| &*lesson.text).collect();
    let scored = cases
        .iter()
        .map(|(sentence, case)| (sentence.as_str(), case));
    let scored = scored.filter(|(sentence, _)| !shipped.contains(sentence));
    let (taught, unseen): (Vec<_>, Vec<_>) =
        scored.partition(|(sentence, _)| taught.contains(sentence));
    let fold = |first| taught.iter().copied().skip(first).step_by(FOLDS).collect();
    let groups = (0..FOLDS).map(fold).chain([unseen]);
    groups.filter(|group: &Vec<_>| !group.is_empty()).collect()
}

fn teachings(lessons: &[Example]) -> BTreeMap<&str, &str> {
    lessons
        .iter()
        .map(|lesson| (&*lesson.text, intent_of(&lesson.labels[LABEL])))
        .collect()
}

/// Staff name only the intent. Its kind, the reason and the mood are those that the model finds likeliest.
fn lesson(model: &Understanding, sentence: &str, intent: &str) -> Example {
    let reading = model.classifier().quick(sentence);
    let is_a_kind = |label: &str| {
        intent_of(label) == intent && ![labels::DANGER, labels::LEGAL].contains(&label)
    };
    let ranked = reading.head(LABEL).ranked();
    let label = ranked
        .iter()
        .map(|(label, _)| *label)
        .find(|label| is_a_kind(label));
    let labels = [
        label.unwrap_or(intent),
        reading.head(REASON).top().0,
        reading.head(MOOD).top().0,
    ];
    Example {
        text: sentence.into(),
        labels: labels.map(Into::into).into(),
    }
}

/// As the first message of a conversation, and with no language model.
async fn reads_rightly(model: &Understanding, vocabulary: &ProductWords, case: &Case) -> bool {
    let context = Context {
        situation: &Situation::default(),
        has_products: false,
        has_orders: false,
        today: jiff::civil::Date::default(),
    };
    let understood = model
        .understand(&case.text, &context, vocabulary, None)
        .await;
    understood
        .commands
        .iter()
        .any(|command| intent(command) == Some(&case.intent))
}

fn intent(command: &Command) -> Option<&str> {
    Some(match (command.kind(), &*command.name) {
        (Kind::Start, flow) => flow,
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

    fn example(text: &str, label: &str) -> Example {
        Example {
            text: text.into(),
            labels: vec![label.into()],
        }
    }

    #[test]
    fn every_case_is_scored_once_and_never_by_a_model_that_saw_it() {
        let base = [
            example("shipped", "order.view"),
            example("yes", labels::YES),
        ];
        let said = ["A", "a", "b", "c", "d", "unseen", "shipped", "Yes"]
            .into_iter()
            .zip(1..);
        let said = said.map(|(text, id)| Case {
            id,
            text: text.into(),
            intent: "order.cancel".into(),
            corrected: true,
        });
        let cases = by_sentence(said.collect(), &base);
        assert_eq!((cases["a"].id, cases.contains_key("yes")), (1, false));
        let lessons = ["a", "b", "c", "d", "shipped"].map(|text| example(text, "order.cancel"));
        let groups = groups(&cases, &base, lessons.iter());
        let sentences: Vec<Vec<&str>> = groups
            .iter()
            .map(|group| group.iter().map(|case| case.0).collect())
            .collect();
        assert_eq!(
            sentences,
            [vec!["a", "d"], vec!["b"], vec!["c"], vec!["unseen"]]
        );
    }
}

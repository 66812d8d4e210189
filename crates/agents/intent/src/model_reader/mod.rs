//! A language model reads what the local reader is not sure of, with the whole scene in view.
//!
//! Its answer is checked against that scene and the shopper's words. It cannot give consent, or overrule an alarm.

mod answer;
mod view;

use llm::{Prompt, Tier};
use protocol::bus::{Reading, Request, reading::Reader};
use service::Task;

use self::answer::Answer;
pub use self::view::{Records, View};
use crate::{commands, labels::*, scene::Scene};

const INSTRUCTIONS: &str = include_str!("../../prompts/read.md");
/// Above this, under two local readings in a hundred are wrong.
const ALONE_ABOVE: f32 = 0.97;

/// Whether the local reading stands without a second one.
pub fn is_sure(reading: &Reading, scene: &Scene) -> bool {
    let is_plain = |request: &Request| {
        let leans_on_the_scene = matches!(&*request.label, FRAGMENT | CORRECTION | MORE | WHY);
        // A longer yes may name its goods, which the engine compares.
        let has_few_marks = request.label == YES
            || request.marks.len() < 2
                && request
                    .marks
                    .iter()
                    .all(|it| matches!(&*it.kind, mark::ITEM | mark::ORDER));
        let least = if request.label == YES && scene.proposing().is_some() {
            commands::AFFIRMS_ABOVE
        } else {
            ALONE_ABOVE
        };
        request.confidence > least && has_few_marks && !leans_on_the_scene
    };
    matches!(&reading.requests[..], [only] if is_plain(only))
        || reading
            .requests
            .iter()
            .any(|it| commands::alarm(it).is_some())
}

/// Each request's words from its first address mark to its last, and then each mark, since one address may be marked in pieces.
pub fn addresses(reading: &Reading) -> Vec<String> {
    let mut found = Vec::new();
    for request in &reading.requests {
        let marks = Vec::from_iter(request.marked(mark::ADDRESS).map(|it| it.words.as_str()));
        let start = marks.first().and_then(|it| request.words.find(it));
        let end = marks
            .last()
            .and_then(|it| Some(request.words.rfind(it)? + it.len()));
        let whole = start
            .zip(end)
            .and_then(|(start, end)| request.words.get(start..end));
        found.extend(whole.into_iter().chain(marks).map(String::from));
    }
    found
}

/// `None` if the model is late, or its answer unusable.
pub async fn read(task: &Task, view: &View<'_>, local: &Reading) -> Option<Reading> {
    // Anger marks a dispute, where a wrong turn costs most.
    let tier = if local.angry {
        Tier::Strong
    } else {
        Tier::Small
    };
    let answer: Answer = task
        .ask_model(&Prompt::new(tier, INSTRUCTIONS, view.input()))
        .await?;
    Some(Reading {
        angry: answer.angry || local.angry,
        requests: answer.checked(view, local)?,
        reader: Reader::LanguageModel.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::SCHEME;

    #[test]
    fn the_prompt_names_every_label_reason_and_mark() {
        let labels = SCHEME.labels.iter().filter(|label| *label != MORE);
        let names = labels.flat_map(|label| label.split('/'));
        for name in names.chain(
            SCHEME
                .reasons
                .iter()
                .chain(&SCHEME.marks)
                .map(String::as_str),
        ) {
            assert!(INSTRUCTIONS.contains(name), "{name}");
        }
    }
}

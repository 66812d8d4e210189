//! A language model reads what the classifier is unsure of.
//!
//! Its choice among the likeliest intents is only further evidence, so the commands stay the same
//! closed set. It is never asked while consent is awaited, and cannot overrule an alarm.

use std::collections::BTreeMap;

use dialogue::{DefinitionError, FlowDefinition};
use llm::{Prompt, Tier};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use service::{OwnFlow, Task};

use crate::context::Context;
use crate::labels::is_reply;
use crate::message::Message;

const INSTRUCTIONS: &str = include_str!("../prompts/read.md");
const FLOWS: &[(&str, &str)] = &flows::definitions!();
/// The intents that start no flow.
const OTHERS: &str = include_str!("../prompts/intents.txt");
const UNSURE_BELOW: f32 = 0.6;
const CANDIDATES: usize = 5;
const ODDS: f32 = 100.0;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Choice {
    #[schemars(length(max = 24))]
    intent: String,
}

/// What each intent means, in a few words.
pub struct Descriptions(BTreeMap<String, String>);

impl Descriptions {
    pub fn read(own_flows: &[OwnFlow]) -> Result<Self, DefinitionError> {
        let others = OTHERS.lines().filter_map(|line| line.split_once(": "));
        let mut all = BTreeMap::from_iter(others.map(|(name, it)| (name.into(), it.into())));
        let own = own_flows
            .iter()
            .map(|flow| (&*flow.name, &*flow.definition));
        for (place, source) in FLOWS.iter().copied().chain(own) {
            let flow = FlowDefinition::parse(place, source)?;
            all.extend(flow.description.map(|description| (flow.name, description)));
        }
        Ok(Self(all))
    }
}

pub async fn ask(
    task: &Task,
    descriptions: &Descriptions,
    context: &Context<'_>,
    message: &mut Message,
) {
    let is_answering =
        context.proposing().is_some() || context.question().is_some_and(|it| it.free_text);
    let is_unsure = message.whole.confidence < UNSURE_BELOW && !is_reply(&message.whole.intent);
    if !task.has_model(Tier::Small) || !is_unsure || is_answering || message.alarm().is_some() {
        return;
    }
    let ranked = message.whole.ranked();
    let candidates: BTreeMap<&str, &str> = ranked
        .iter()
        .filter_map(|&(intent, _)| descriptions.0.get_key_value(intent))
        .map(|(intent, description)| (&**intent, &**description))
        .take(CANDIDATES)
        .collect();
    let input = json!({"message": task.text, "topic": context.topic(), "candidates": candidates});
    // Anger marks a dispute, where a wrong turn costs most.
    let tier = if message.whole.is_angry() {
        Tier::Strong
    } else {
        Tier::Small
    };
    let choice = task
        .ask_model::<Choice>(&Prompt::new(tier, INSTRUCTIONS, input).shareable())
        .await;
    if let Some(Choice { intent: chosen }) =
        choice.filter(|it| candidates.contains_key(&*it.intent))
    {
        message
            .whole
            .weigh(|intent| if intent == chosen { ODDS } else { 1.0 });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labels::{LABEL, intent_of};

    #[test]
    fn every_intent_and_no_kind_of_reply_can_be_chosen() {
        let Descriptions(described) = Descriptions::read(&[]).unwrap();
        for example in crate::examples::examples(&[], None).unwrap() {
            let intent = intent_of(&example.labels[LABEL]);
            assert_eq!(
                described.contains_key(intent),
                !is_reply(intent),
                "{intent}"
            );
        }
    }
}

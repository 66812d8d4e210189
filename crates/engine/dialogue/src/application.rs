//! Everything that the engine knows of an application, all of it data.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::{FlowDefinition, MemorySchema};

#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct DefinitionError {
    place: String,
    cause: String,
}

#[derive(Clone, Debug)]
pub struct Application {
    flows: BTreeMap<String, FlowDefinition>,
    pub memory: MemorySchema,
    pub(crate) vocabulary: Vocabulary,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Vocabulary {
    /// Slots that say what a flow is about. A correction of one clears them all.
    pub subject: Vec<String>,
    /// Those of them that merely point at what went before.
    pub pointing: Vec<String>,
    /// Where a corrected slot's old value goes, so that it is not picked again.
    pub rejected: BTreeMap<String, String>,
    /// Slots that mean nothing to another flow.
    pub private: Vec<String>,
    /// Small-letter words that mark a message as urgent before it is read, when there is no time to read all.
    pub urgent_words: Vec<String>,
    /// The flows to offer when a message cannot be read.
    pub menu: Vec<String>,
    /// The intent to report for a reason to hand off.
    pub handoff_intents: BTreeMap<String, String>,
    /// By a proposal's act, the words for it that may follow a plain yes, as in "yes, do this".
    pub affirmations: BTreeMap<String, Vec<String>>,
}

impl Application {
    /// Reads an application from its TOML files.
    pub fn parse(vocabulary: &str, memory: &str, flows: &[&str]) -> Result<Self, DefinitionError> {
        let mut application = Self {
            flows: BTreeMap::new(),
            memory: toml::from_str(memory).map_err(|error| fault("the memory schema", error))?,
            vocabulary: toml::from_str(vocabulary)
                .map_err(|error| fault("the vocabulary", error))?,
        };
        for source in flows {
            let flow: FlowDefinition =
                toml::from_str(source).map_err(|error| fault("a flow", error))?;
            flow.check().map_err(|cause| fault(&flow.name, cause))?;
            application.flows.insert(flow.name.clone(), flow);
        }
        let named = application.flows().flat_map(FlowDefinition::related_flows);
        if let Some(name) = named
            .chain(&application.vocabulary.menu)
            .find(|name| application.flow(name).is_none())
        {
            return Err(fault(name, "there is no such flow"));
        }
        Ok(application)
    }

    pub fn flow(&self, name: &str) -> Option<&FlowDefinition> {
        self.flows.get(name)
    }

    /// Lets guests start these flows, whose agents then decide what a guest may reach.
    pub fn admit_guests(&mut self, names: &[&str]) {
        for flow in self.flows.values_mut() {
            flow.needs_customer &= !names.contains(&flow.name.as_str());
        }
    }

    pub fn flows(&self) -> impl Iterator<Item = &FlowDefinition> {
        self.flows.values()
    }

    pub fn sounds_urgent(&self, text: &str) -> bool {
        let (text, words) = (text.to_ascii_lowercase(), &self.vocabulary.urgent_words);
        words.iter().any(|word| text.contains(word))
    }

    /// Every agent that a state names.
    pub fn agents(&self) -> BTreeSet<&str> {
        self.flows()
            .flat_map(|flow| flow.states.values())
            .map(|state| state.agent.as_str())
            .collect()
    }
}

fn fault(place: &str, cause: impl ToString) -> DefinitionError {
    DefinitionError {
        place: place.into(),
        cause: cause.to_string(),
    }
}

//! Everything that the engine knows of an application, all of it data.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::{
    definition::{DefinitionError, FlowDefinition, fault},
    memory::MemorySchema,
};

#[derive(Clone, Debug)]
pub struct Application {
    flows: BTreeMap<String, FlowDefinition>,
    pub memory: MemorySchema,
    pub(crate) vocabulary: Conventions,
}

/// What an application's `vocabulary.toml` says of its slots, words and flows.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Conventions {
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
    /// The slot of a flow that is tried as a last resort. If it cites nothing, its value is the intent to report.
    pub last_resort: String,
    /// The flows to offer when a message cannot be read.
    pub menu: Vec<String>,
    /// The intent to report for a reason to hand off.
    pub handoff_intents: BTreeMap<String, String>,
    /// Whether a worker digests ended sessions, and so needs to hear of each end.
    pub long_term_memory: bool,
}

impl Application {
    pub fn has_long_term_memory(&self) -> bool {
        self.vocabulary.long_term_memory
    }

    /// Reads an application from its TOML files. A flow replaces an earlier one of its name.
    pub fn parse(vocabulary: &str, memory: &str, flows: &[&str]) -> Result<Self, DefinitionError> {
        let mut application = Self {
            flows: BTreeMap::new(),
            memory: toml::from_str(memory).map_err(|error| fault("the memory schema", error))?,
            vocabulary: toml::from_str(vocabulary)
                .map_err(|error| fault("the vocabulary", error))?,
        };
        for source in flows {
            let mut flow = FlowDefinition::parse("a flow", source)?;
            if let Some(replaced) = application.flows.remove(&flow.name) {
                flow.inherit(replaced);
            }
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

    /// The flows' titles and buttons in one language, as a file of texts.
    pub fn texts(&self, language: &str) -> String {
        let texts = self.flows().flat_map(FlowDefinition::texts);
        let texts = texts.filter_map(|(key, text)| Some((key, text.get(language)?.clone().into())));
        toml::Table::from_iter(texts).to_string()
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

//! A flow: a table of states and edges. A state names an agent, and an edge names an outcome.

use std::{collections::BTreeMap, fmt::Write};

use serde::Deserialize;

pub const END: &str = "end";

#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct DefinitionError {
    place: String,
    cause: String,
}

pub(crate) fn fault(place: &str, cause: impl ToString) -> DefinitionError {
    DefinitionError {
        place: place.into(),
        cause: cause.to_string(),
    }
}

/// One text, by the code of its language.
type Translations = BTreeMap<String, String>;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FlowDefinition {
    /// The intent that starts it.
    pub name: String,
    /// What buttons call it.
    #[serde(default)]
    pub title: Translations,
    /// What the user wants of it, in a few words, for a language model that chooses between flows.
    pub description: Option<String>,
    /// Lower goes first.
    pub priority: u32,
    /// Flows that write run one at a time, and outlive their session.
    #[serde(default)]
    pub writes: bool,
    #[serde(default)]
    pub needs_customer: bool,
    /// Flows that must finish first, when one message starts both.
    #[serde(default)]
    pub after: Vec<String>,
    /// Flows whose slots it takes over, when it follows one of them and names nothing else.
    #[serde(default)]
    pub continues: Vec<String>,
    /// The flow to run when the shopper comes back to this one and it has finished.
    pub once_finished: Option<String>,
    /// The flow that takes a correction after this one has finished.
    pub amended_by: Option<String>,
    /// What to offer when the shopper regrets its effect.
    pub undone_by: Option<Undo>,
    pub start: String,
    pub states: BTreeMap<String, State>,
    /// What its proposals do. A proposal's act has the flow's name, unless the agent gives another.
    #[serde(default)]
    pub acts: BTreeMap<String, Act>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Act {
    /// The labels of the proposal's two buttons.
    pub confirm: Translations,
    pub decline: Translations,
    /// What may follow a plain yes, as in "yes, do this". Each must name the act and nothing else.
    pub affirmations: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Undo {
    pub flow: String,
    #[serde(default)]
    pub slots: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    pub agent: String,
    /// Entered by a proposal, and run only on consent to it.
    #[serde(default)]
    pub consent: bool,
    pub on: BTreeMap<String, String>,
}

impl FlowDefinition {
    /// An error names `place`.
    pub fn parse(place: &str, source: &str) -> Result<Self, DefinitionError> {
        let flow: Self = toml::from_str(source).map_err(|error| fault(place, error))?;
        flow.check()
            .map_err(|cause| fault(place, format!("{}: {cause}", flow.name)))?;
        Ok(flow)
    }

    /// Keeps those words of a flow that this one replaces for which it has none of its own.
    pub(crate) fn inherit(&mut self, replaced: Self) {
        let title = std::mem::replace(&mut self.title, replaced.title);
        self.title.extend(title);
        self.description = self.description.take().or(replaced.description);
        let acts = std::mem::replace(&mut self.acts, replaced.acts);
        self.acts.extend(acts);
    }

    /// Its title and buttons, by their keys among the orchestrator's texts.
    pub(crate) fn texts(&self) -> impl Iterator<Item = (String, &Translations)> {
        let buttons = self.acts.iter().flat_map(|(name, act)| {
            [
                (format!("button.confirm.{name}"), &act.confirm),
                (format!("button.decline.{name}"), &act.decline),
            ]
        });
        buttons.chain([(format!("flow.{}", self.name), &self.title)])
    }

    /// The agent that the flow begins with.
    pub fn first_agent(&self) -> &str {
        &self.states[&self.start].agent
    }

    pub(crate) fn related_flows(&self) -> impl Iterator<Item = &String> {
        self.after
            .iter()
            .chain(&self.continues)
            .chain(&self.once_finished)
            .chain(&self.amended_by)
            .chain(self.undone_by.iter().map(|undo| &undo.flow))
    }

    fn check(&self) -> Result<(), String> {
        if self
            .states
            .get(&self.start)
            .is_none_or(|start| start.consent)
        {
            return Err(format!("it cannot start at {}", self.start));
        }
        if !self.writes && self.states.values().any(|state| state.consent) {
            return Err("it has a consent state, so it must say that it writes".into());
        }
        if !self.acts.is_empty() && !self.acts.contains_key(&self.name) {
            return Err("one of its acts must have its name".into());
        }
        let mut affirmations = self.acts.values().flat_map(|act| &act.affirmations);
        if affirmations.any(|words| words.trim().is_empty()) {
            return Err("an affirmation is empty".into());
        }
        let mut targets = self.states.values().flat_map(|state| state.on.values());
        match targets.find(|target| *target != END && !self.states.contains_key(*target)) {
            Some(target) => Err(format!("there is no state named {target}")),
            None => Ok(()),
        }
    }

    pub fn to_mermaid(&self) -> String {
        let mut diagram = format!("stateDiagram-v2\n    [*] --> {}\n", self.start);
        for (name, state) in &self.states {
            let consent = if state.consent { ", on consent" } else { "" };
            let _ = writeln!(diagram, "    {name} : {name} ({}{consent})", state.agent);
            for (outcome, target) in &state.on {
                let target = if target == END { "[*]" } else { target };
                let _ = writeln!(diagram, "    {name} --> {target} : {outcome}");
            }
            if state.consent {
                let _ = writeln!(
                    diagram,
                    "    {name} --> {} : corrected or lapsed",
                    self.start
                );
                let _ = writeln!(diagram, "    {name} --> [*] : declined");
            }
        }
        diagram
    }
}

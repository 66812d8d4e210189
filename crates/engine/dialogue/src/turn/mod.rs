//! One turn: apply commands, run steps until none is left, then end.

mod commands;
mod consent;
mod ending;
mod slots;
mod steps;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use protocol::{
    ErrorCode,
    bus::{Command, Dialogue, Flow, Offer, Situation, command::Kind, flow::Wait},
    slots::FORM,
    v1::{Reply, Transition},
};

pub use self::{
    commands::ACKNOWLEDGED,
    ending::Ending,
    steps::{Step, StepError},
};
use crate::{Application, FlowDefinition, definition::END};

const MAX_TRANSITIONS_KEPT: usize = 12;

/// Where a message stands in its session.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    /// The message's number, from 1.
    pub number: u32,
    /// The number of the latest reply that the shopper is known to have seen when they wrote it.
    pub answered: u32,
    pub guest: bool,
}

/// A piece of the reply.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// An agent's words and cards.
    Said(Box<Reply>),
    Note(Note),
}

/// Something that the orchestrator says itself. Strings are names of flows, unless said otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// Small talk of this kind.
    Chat(String),
    Clarify,
    /// The answer is the same as the last, said in the first of two wordings or the second.
    Repeated(bool),
    SignIn,
    Declined(String),
    Stopped(String),
    /// The answer to a proposal was neither a yes nor a no.
    Hedged,
    /// And not for the first time.
    HedgedAgain,
    /// The shopper turned to something else, and their proposal lapsed.
    Lapsed,
    /// Second thoughts came after the effect, whose result was reported in these words.
    AlreadyDone(String),
    /// The yes was typed without its proposal on screen.
    TooEarly,
    /// A proposal that was to lapse already has consent, from a turn whose reply was lost.
    TooLate,
    /// The proposal ran out before the yes.
    Expired,
    /// A yes came with no proposal waiting; this flow could be taken up again.
    NothingToConfirm(Option<String>),
    NothingToResume,
    StaleChoice,
    Resuming(String),
    /// Leads back to an open question.
    BackToQuestion,
    /// A flow's agent failed, or with no flow the reading of the message did.
    Failed(Option<String>),
    OutcomeUnknown(String),
    /// For this reason.
    HandOff(String),
}

pub struct Turn<'a> {
    application: &'a Application,
    dialogue: Dialogue,
    moment: Moment,
    ending: Ending,
    /// The flow that asked or proposed in this turn, and its words, which close the reply.
    asker: Option<(String, Reply)>,
    offers: Vec<Offer>,
    /// Flows that may run their consent state in this turn.
    consented: Vec<String>,
    /// Flows whose question must wait for another's answer.
    deferred: Vec<String>,
    /// The flow and terms of the proposal that this message changed.
    amended: Option<(String, String)>,
    /// Whether the message left the open question as it was, without being a try at answering it.
    digressed: bool,
    /// Whether the shopper asked for time, so that nothing need be repeated.
    paused: bool,
    /// The terms of a proposal that lapsed because the shopper turned to something else.
    turned_from: Option<String>,
    /// Whether the message has an explicit yes.
    says_yes: bool,
    /// Whether that yes is consent if the flow comes back with the same terms.
    affirmed: bool,
    named_a_subject: bool,
    /// Whether an effect was carried out.
    acted: bool,
    /// Whether the shopper got nowhere: they were not understood, or not helped.
    misunderstood: bool,
    steps_taken: usize,
}

impl<'a> Turn<'a> {
    pub fn new(application: &'a Application, mut dialogue: Dialogue, moment: Moment) -> Self {
        // A flow stored by another version may no longer exist.
        dialogue.flows.retain(|flow| knows(application, flow));
        dialogue
            .previous
            .take_if(|flow| application.flow(&flow.name).is_none());
        Self {
            application,
            dialogue,
            moment,
            ending: Ending::default(),
            asker: None,
            offers: Vec::new(),
            consented: Vec::new(),
            deferred: Vec::new(),
            amended: None,
            digressed: false,
            paused: false,
            turned_from: None,
            says_yes: false,
            affirmed: false,
            named_a_subject: false,
            acted: false,
            misunderstood: false,
            steps_taken: 0,
        }
    }

    /// What the conversation waits for, as the intent agent is told.
    pub fn situation(&self) -> Situation {
        let active = self.active();
        let flows = &self.dialogue.flows;
        let others = flows
            .iter()
            .enumerate()
            .rev()
            .filter(|(index, _)| Some(*index) != active);
        let proposing = self.proposing("").map(|index| &flows[index]);
        Situation {
            proposal: proposing
                .map(|flow| flow.prompt.clone())
                .unwrap_or_default(),
            active_flow: active
                .map(|index| flows[index].name.clone())
                .unwrap_or_default(),
            question: self.dialogue.question.clone(),
            awaits_consent: proposing.is_some(),
            other_flows: others.map(|(_, flow)| flow.name.clone()).collect(),
            last_intent: self
                .dialogue
                .previous
                .as_ref()
                .map(|flow| flow.name.clone())
                .unwrap_or_default(),
        }
    }

    /// The memory that `agent` may see.
    pub fn memory_for(&self, agent: &str) -> BTreeMap<String, String> {
        let memory = self.dialogue.memory.as_ref();
        memory
            .map(|memory| self.application.memory.view(memory, agent))
            .unwrap_or_default()
    }

    /// Takes a tapped choice of the last reply.
    pub fn choose(&mut self, choice_id: &str) {
        let offers = self
            .dialogue
            .question
            .iter()
            .flat_map(|question| &question.offers);
        let chosen = offers
            .enumerate()
            .find(|(index, _)| choice_id == self::choice_id(self.dialogue.asked_in, *index));
        match chosen.and_then(|(_, offer)| offer.command.clone()) {
            Some(command) => self.take(command),
            None => self.refuse_stale_tap(),
        }
    }

    /// Takes the last reply's form, with its values as JSON.
    pub fn fill_form(&mut self, id: &str, values: String) {
        let question = self.dialogue.question.as_ref();
        let form = question.and_then(|question| question.form.as_ref());
        if form.is_some_and(|form| form.id == id) && self.active().is_some() {
            self.take(Command::fill(FORM, values));
        } else {
            self.refuse_stale_tap();
        }
    }

    fn refuse_stale_tap(&mut self) {
        self.digressed = true;
        self.note(Note::StaleChoice);
    }

    /// Whether `commands` come back to a flow that this session does not hold, but the customer may.
    pub fn needs_saved_flows(&self, commands: &[Command]) -> bool {
        commands.iter().any(|command| {
            command.kind() == Kind::Resume && self.resumable(&command.name).is_none()
        })
    }

    /// Takes in the customer's flows from other sessions, the latest first.
    pub fn adopt(&mut self, saved: impl IntoIterator<Item = Flow>) {
        for mut flow in saved {
            if knows(self.application, &flow) && self.position(&flow.name).is_none() {
                flow.set_waits_for(Wait::Resumption);
                self.dialogue.flows.insert(0, flow);
            }
        }
    }

    /// The message could not be read, so the shopper gets buttons, which need no reading.
    pub fn fail_to_understand(&mut self, code: ErrorCode) {
        self.ending.error = Some(code);
        self.digressed = true;
        self.note(Note::Failed(None));
        self.lapse_proposal();
        self.offer_menu();
    }

    fn offer_menu(&mut self) {
        let menu = self.application.vocabulary.menu.iter().map(Command::start);
        self.offers = menu.chain([Command::person()]).map(unlabelled).collect();
    }

    /// The flow that waits for an answer or for consent.
    fn active(&self) -> Option<usize> {
        self.dialogue
            .flows
            .iter()
            .rposition(|flow| matches!(flow.waits_for(), Wait::Answer | Wait::Consent))
    }

    /// The first flow that is not set aside.
    fn in_hand(&self) -> Option<usize> {
        let mut flows = self.dialogue.flows.iter();
        flows.position(|flow| flow.waits_for() != Wait::Resumption)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.dialogue
            .flows
            .iter()
            .position(|flow| flow.name == name)
    }

    /// The flow `name`, or with no name the latest.
    fn resumable(&self, name: &str) -> Option<usize> {
        self.dialogue
            .flows
            .iter()
            .rposition(|flow| name.is_empty() || flow.name == name)
    }

    fn definition(&self, index: usize) -> &'a FlowDefinition {
        let definition = self.application.flow(&self.dialogue.flows[index].name);
        definition.expect("only known flows get on the stack")
    }

    fn note(&mut self, note: Note) {
        self.ending.parts.push(Part::Note(note));
    }

    fn report_intent(&mut self, intent: &str) {
        push_once(&mut self.ending.intents, intent);
    }

    /// Moves a flow to the state `to`, and records why.
    fn advance(&mut self, index: usize, on: &str, to: &str) {
        let flow = &mut self.dialogue.flows[index];
        let from = std::mem::replace(&mut flow.state, to.into());
        let transition = Transition {
            turn: self.moment.number,
            flow: flow.name.clone(),
            from,
            on: on.into(),
            to: to.into(),
        };
        self.ending.transitions.push(transition);
    }

    /// Sends a flow back to its first state. Its proposal lapses.
    fn step_back(&mut self, index: usize, on: &str, wait: Wait) {
        self.advance(index, on, &self.definition(index).start);
        let flow = &mut self.dialogue.flows[index];
        self.ending
            .lapsed
            .extend(flow.proposal.take().map(|proposal| proposal.id));
        self.consented.retain(|name| *name != flow.name);
        flow.set_waits_for(wait);
    }

    /// Takes a flow off the stack. Its proposal lapses.
    fn close(&mut self, index: usize, on: &str) -> Flow {
        self.advance(index, on, END);
        let mut flow = self.dialogue.flows.remove(index);
        self.ending
            .lapsed
            .extend(flow.proposal.take().map(|proposal| proposal.id));
        self.consented.retain(|name| *name != flow.name);
        self.asker.take_if(|(name, _)| *name == flow.name);
        if flow.saved {
            self.ending.closed.push(flow.name.clone());
        }
        flow
    }

    /// Keeps a flow that writes until the shopper comes back to it, and drops one that only reads.
    fn set_aside(&mut self, index: usize, on: &str) {
        if self.definition(index).writes {
            self.step_back(index, on, Wait::Resumption);
        } else {
            self.close(index, on);
        }
    }
}

fn knows(application: &Application, flow: &Flow) -> bool {
    application
        .flow(&flow.name)
        .is_some_and(|definition| definition.states.contains_key(&flow.state))
}

/// An id holds its turn, so that a tap on an older reply picks nothing in a newer one.
fn choice_id(turn: u32, index: usize) -> String {
    format!("{turn}.{}", index + 1)
}

/// The orchestrator words an offer that has no label.
fn unlabelled(command: Command) -> Offer {
    command.offered_as("")
}

fn push_once(names: &mut Vec<String>, name: &str) {
    if !names.iter().any(|known| known == name) {
        names.push(name.into());
    }
}

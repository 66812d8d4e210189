//! Which agents act next, and what their outcomes do to their flows.

use protocol::{
    ErrorCode,
    bus::{Call, Command, Effect, Flow, Outcome, command::Kind, flow::Wait},
    v1::Reply,
};

use super::{Note, Part, Turn, ending::MAX_DIGRESSIONS, push_once, slots, unlabelled};
use crate::definition::END;

const MAX_STEPS: usize = 12;
pub(super) const MAX_FRUITLESS_QUESTIONS: u32 = 3;

/// A call for the runtime to make. The steps of one batch may run side by side.
#[derive(Clone, Debug)]
pub struct Step<'a> {
    pub agent: &'a str,
    pub priority: u32,
    /// Filled in but for who is calling, and when.
    pub call: Call,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepError {
    /// The step's proposal ran out, so consent was not recorded and the agent was not called.
    Expired,
    Failed(ErrorCode),
}

impl<'a> Turn<'a> {
    /// The flows that can go on now: any that only read, and the first that writes.
    pub fn next_steps(&mut self) -> Vec<Step<'a>> {
        let mut ready: Vec<usize> = (0..self.dialogue.flows.len())
            .filter(|index| self.can_run(*index))
            .collect();
        ready.sort_by_key(|index| (!self.has_consent(*index), self.definition(*index).priority));
        let mut writing = false;
        ready.retain(|index| {
            !(self.definition(*index).writes && std::mem::replace(&mut writing, true))
        });
        ready.truncate(MAX_STEPS - self.steps_taken);
        self.steps_taken += ready.len();
        ready.into_iter().map(|index| self.step(index)).collect()
    }

    fn has_consent(&self, index: usize) -> bool {
        let flow = &self.dialogue.flows[index];
        flow.proposal.is_some() && self.consented.contains(&flow.name)
    }

    fn can_run(&self, index: usize) -> bool {
        let (flows, definition) = (&self.dialogue.flows, self.definition(index));
        if flows[index].waits_for() != Wait::Turn || self.position(&definition.name) != Some(index)
        {
            return false;
        }
        if definition.states[&flows[index].state].consent {
            return self.has_consent(index);
        }
        // Only what this message asked for may pass a flow that is still waiting for the shopper.
        let asked_for = self.ending.intents.contains(&definition.name)
            && !self.deferred.contains(&definition.name);
        let unfinished = |flow: &Flow| flow.waits_for() == Wait::Turn || self.is_asker(flow);
        let awaited = flows
            .iter()
            .any(|flow| definition.after.contains(&flow.name) && unfinished(flow));
        let held_back = self.asker.is_some() || self.ending.handoff.is_some();
        (asked_for || self.active().is_none() && !self.deferred.contains(&definition.name))
            && !awaited
            && !(definition.writes && held_back)
    }

    fn is_asker(&self, flow: &Flow) -> bool {
        self.asker
            .as_ref()
            .is_some_and(|(name, _)| *name == flow.name)
    }

    fn step(&mut self, index: usize) -> Step<'a> {
        let definition = self.definition(index);
        let flow = &self.dialogue.flows[index];
        let agent = definition.states[&flow.state].agent.as_str();
        let (text, earlier) = flow
            .said
            .split_last()
            .map(|(text, earlier)| (text.clone(), earlier.to_vec()))
            .unwrap_or_default();
        let call = Call {
            flow: flow.name.clone(),
            action: flow.state.clone(),
            text,
            earlier,
            slots: flow.slots.clone(),
            asked: flow.asked.clone(),
            memory: self.memory_for(agent),
            operation_id: flow
                .proposal
                .as_ref()
                .map(|proposal| proposal.id.clone())
                .unwrap_or_default(),
            ..Call::default()
        };
        push_once(&mut self.ending.agents, agent);
        self.report_intent(&definition.name);
        Step {
            agent,
            priority: definition.priority,
            call,
        }
    }

    /// Takes the result of the step that ran `flow`.
    pub fn absorb(&mut self, flow: &str, result: Result<Outcome, StepError>) {
        // An earlier outcome of the batch may have replaced the flow.
        let Some(index) = self.position(flow) else {
            return;
        };
        match result {
            Ok(outcome) => self.follow(index, outcome),
            Err(StepError::Failed(code)) => self.fail(index, code),
            Err(StepError::Expired) => {
                self.note(Note::Expired);
                self.step_back(index, "lapsed", Wait::Turn);
            }
        }
    }

    fn follow(&mut self, index: usize, outcome: Outcome) {
        let definition = self.definition(index);
        let state = &definition.states[&self.dialogue.flows[index].state];
        let needs_consent = |target: &String| {
            definition
                .states
                .get(target)
                .is_some_and(|state| state.consent)
        };
        let edge = state
            .on
            .get(&outcome.name)
            .filter(|target| needs_consent(target) == outcome.proposal.is_some());
        let Some(target) = edge else {
            self.ending.faults.push(format!(
                "{} has no edge for this outcome: {}",
                definition.name, outcome.name
            ));
            return self.fail(index, ErrorCode::AgentFailed);
        };
        let memory = self.dialogue.memory.get_or_insert_default();
        for field in self
            .application
            .memory
            .patch(memory, &state.agent, outcome.memory)
        {
            self.ending.faults.push(format!(
                "{} may not write this to the memory: {field}",
                state.agent
            ));
        }
        self.consented.retain(|name| *name != definition.name);
        self.misunderstood |= outcome.unhelpful;
        self.acted |= state.consent;
        let reply = outcome.reply.unwrap_or_default();
        if state.consent && target == END {
            self.remember_effect(&definition.name, &reply.text);
        }
        self.report_last_resort(index, &reply);
        let flow = &mut self.dialogue.flows[index];
        flow.proposal = None;
        slots::merge(flow, outcome.slots);
        let (name, slots, said) = (flow.name.clone(), flow.slots.clone(), flow.said.clone());
        self.dialogue.previous = Some(Flow {
            name,
            slots,
            said,
            ..Flow::default()
        });

        let question = outcome.question.unwrap_or_default();
        if target != END && (outcome.proposal.is_some() || !question.slot.is_empty()) {
            let repeats = flow
                .question
                .as_ref()
                .is_some_and(|asked| asked.slot == question.slot && flow.prompt == reply.text);
            flow.fruitless = if repeats && outcome.proposal.is_none() {
                flow.fruitless + 1
            } else {
                0
            };
            flow.proposal = outcome.proposal;
            flow.act = Some(outcome.act)
                .filter(|act| !act.is_empty())
                .unwrap_or_else(|| flow.name.clone());
            flow.question = Some(question);
            // Whoever turns away from a dead end is not brought back to it.
            flow.digressions = MAX_DIGRESSIONS * u32::from(outcome.unhelpful);
            self.advance(index, &outcome.name, target);
            self.wait(index, reply);
        } else {
            self.ending.parts.push(Part::Said(Box::new(reply)));
            if self.offers.is_empty() {
                self.offers = question.offers;
            }
            if target == END {
                self.close(index, &outcome.name);
            } else {
                self.advance(index, &outcome.name, target);
            }
        }
        // An agent may redirect or hand off. It can never consent.
        for command in outcome.commands {
            if matches!(command.kind(), Kind::Start | Kind::HandOff) {
                self.take(command);
            }
        }
    }

    fn report_last_resort(&mut self, index: usize, reply: &Reply) {
        let (flow, slot) = (
            &mut self.dialogue.flows[index],
            &self.application.vocabulary.last_resort,
        );
        if let Some(intent) = flow
            .slots
            .remove(slot)
            .filter(|_| reply.citations.is_empty())
        {
            self.ending
                .intents
                .retain(|reported| *reported != flow.name);
            self.report_intent(&intent);
        }
    }

    fn wait(&mut self, index: usize, reply: Reply) {
        if self.dialogue.flows[index].fruitless >= MAX_FRUITLESS_QUESTIONS {
            self.hand_off("fruitless");
            return self.set_aside(index, "fruitless");
        }
        if self.asker.is_some() {
            // One question at a time: this flow runs again once the other has finished.
            self.dialogue.flows[index].question = None;
            self.deferred.push(self.dialogue.flows[index].name.clone());
            return self.step_back(index, "deferred", Wait::Turn);
        }
        let flow = &mut self.dialogue.flows[index];
        flow.prompt = reply.text.clone();
        flow.set_waits_for(if flow.proposal.is_some() {
            Wait::Consent
        } else {
            Wait::Answer
        });
        // What was read as a change of terms changed none, so it was an unclear answer.
        let is_as_before = |(name, terms): &(_, _)| *name == flow.name && *terms == flow.prompt;
        let doubted = flow.proposal.is_some() && self.amended.as_ref().is_some_and(is_as_before);
        if doubted && std::mem::take(&mut self.affirmed) {
            self.turned_from = None;
            return self.consent(index);
        }
        flow.doubted = doubted;
        self.asker = Some((flow.name.clone(), reply));
        if doubted {
            self.note_unclear_answer();
        }
    }

    fn remember_effect(&mut self, flow: &str, result: &str) {
        self.dialogue.last_effect = Some(Effect {
            flow: flow.into(),
            turn: self.moment.number,
            result: slots::kept(result).into(),
        });
    }

    fn fail(&mut self, index: usize, code: ErrorCode) {
        self.ending.error = Some(code);
        // Consent may be on record, so the operation must not be abandoned: the worker settles it.
        let had_consent = self.dialogue.flows[index].proposal.take().is_some();
        let flow = self.close(index, "failed");
        if had_consent {
            self.remember_effect(&flow.name, "");
            return self.note(Note::OutcomeUnknown(flow.name));
        }
        self.note(Note::Failed(Some(flow.name.clone())));
        let again = Command {
            slots: flow.slots,
            ..Command::start(flow.name)
        }
        .with_text(flow.said.join(" "));
        self.offers = vec![unlabelled(again), unlabelled(Command::person())];
    }
}

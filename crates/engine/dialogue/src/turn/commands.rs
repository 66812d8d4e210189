//! What each command does to the flow stack.

use protocol::{
    bus::{Command, Flow, command::Kind, flow::Wait},
    slots::FORM,
};

use super::{Note, Turn, slots, unlabelled};

const MAX_COMMANDS: usize = 6;
const MAX_FLOWS: usize = 8;
/// Anger twice within this many turns is repeated anger.
const ANGER_MEMORY: u32 = 6;

const OUT_OF_SCOPE: &str = "out_of_scope";
pub(super) const SMALLTALK: &str = "smalltalk";
pub(super) const UNCLEAR: &str = "unclear";
const WAIT: &str = "wait";
const BYE: &str = "bye";
const NEGATION: &str = "negation";
/// The kind of chat that a yes or a no is when nothing was asked.
pub const ACKNOWLEDGED: &str = "ack";

impl Turn<'_> {
    /// Takes what a reader made of the message. No reader can give consent by itself.
    pub fn apply(&mut self, mut commands: Vec<Command>) {
        commands.truncate(MAX_COMMANDS);
        if commands.is_empty() {
            self.chat(UNCLEAR);
        }
        let may_affirm = self.says_yes && commands.len() == 1;
        for command in &mut commands {
            if command.kind() == Kind::Confirm || command.kind() == Kind::Affirm && !may_affirm {
                command.set_kind(Kind::Hedge);
            }
        }
        // Answers to what was asked come before anything that would make it lapse.
        commands.sort_by_key(|command| match command.kind() {
            Kind::Start => self
                .application
                .flow(&command.name)
                .map_or(u32::MAX, |flow| flow.priority.saturating_add(1)),
            Kind::Chat | Kind::Clarify | Kind::Resume => u32::MAX,
            _ => 0,
        });
        for command in commands {
            self.take(command);
        }
    }

    /// The shopper is angry. Once is a mood; again soon after needs a person.
    pub fn notice_anger(&mut self) {
        let last = std::mem::replace(&mut self.dialogue.angry_in, self.moment.number);
        if last != 0 && self.moment.number.saturating_sub(last) <= ANGER_MEMORY {
            self.hand_off("anger");
        }
    }

    pub(super) fn take(&mut self, command: Command) {
        match command.kind() {
            Kind::Start => self.start(command),
            Kind::Fill | Kind::Correct => self.amend(command),
            Kind::Confirm => self.confirm(&command.name),
            Kind::Decline => self.decline(&command.name),
            Kind::Hedge => self.hedge(),
            Kind::Affirm => self.affirm(command),
            Kind::Inquire => self.inquire(),
            Kind::Stop => self.stop(),
            Kind::Resume => self.resume(command),
            Kind::Clarify => self.clarify(command.readings),
            Kind::Chat if command.name == ACKNOWLEDGED && self.active().is_none() => {
                self.stray_yes(false)
            }
            Kind::Chat if command.name == NEGATION && self.regrets(&command) => self.own_up(),
            Kind::Chat => self.chat(&command.name),
            Kind::HandOff => self.hand_off(&command.name),
            Kind::Unspecified => self.chat(UNCLEAR),
        }
    }

    fn start(&mut self, command: Command) {
        let Some(definition) = self.application.flow(&command.name) else {
            return self.chat(UNCLEAR);
        };
        self.report_intent(&definition.name);
        self.digressed = true;
        let mut flow = Flow {
            name: definition.name.clone(),
            ..Flow::default()
        };
        let open = self
            .position(&definition.name)
            .map(|index| &self.dialogue.flows[index]);
        let waiting = open.filter(|open| open.waits_for() != Wait::Turn);
        let continued = self
            .dialogue
            .previous
            .as_ref()
            .filter(|previous| definition.continues.contains(&previous.name));
        let vocabulary = &self.application.vocabulary;
        self.named_a_subject |= vocabulary.names_another(&command.slots, &flow);
        if let Some(from) = waiting
            .or(continued)
            .filter(|from| !vocabulary.names_another(&command.slots, from))
        {
            vocabulary.inherit(from, &mut flow);
        }
        self.push(flow, command);
    }

    /// Puts a flow on the stack, in place of any other of its name.
    fn push(&mut self, flow: Flow, command: Command) {
        let Some(definition) = self.application.flow(&flow.name) else {
            return;
        };
        // Asking for the same thing again does not clear up a doubt.
        let repeated = self.proposing("").map(|index| &self.dialogue.flows[index]);
        if let Some(repeated) = repeated.filter(|old| old.doubted && old.name == flow.name) {
            self.amended = Some((repeated.name.clone(), repeated.prompt.clone()));
        }
        self.lapse_proposal();
        if definition.needs_customer && self.moment.guest {
            return self.note(Note::SignIn);
        }
        // One that has yet to run was asked for in the same breath, so the new one queues behind it.
        if self
            .position(&flow.name)
            .is_some_and(|index| self.dialogue.flows[index].waits_for() != Wait::Turn)
        {
            while let Some(index) = self.position(&flow.name) {
                self.close(index, "replaced");
            }
        }
        if definition.writes && self.asker.is_none() {
            while let Some(index) = self.active() {
                self.set_aside(index, "interrupted");
            }
        }
        if self.dialogue.flows.len() >= MAX_FLOWS {
            self.close(0, "dropped");
        }
        self.dialogue.flows.push(flow);
        let index = self.dialogue.flows.len() - 1;
        self.advance(index, "started", &definition.start);
        self.hear(index, command);
    }

    fn hear(&mut self, index: usize, command: Command) {
        let flow = &mut self.dialogue.flows[index];
        slots::merge(flow, command.slots);
        slots::hear(flow, command.text);
        flow.set_waits_for(Wait::Turn);
    }

    pub(super) fn amend(&mut self, command: Command) {
        let Some(index) = self.active() else {
            return self.follow_up(command);
        };
        let flow = &mut self.dialogue.flows[index];
        super::push_once(&mut self.ending.intents, &flow.name);
        if command.kind() == Kind::Fill && flow.waits_for() == Wait::Answer {
            flow.asked = flow
                .question
                .as_ref()
                .map(|question| question.slot.clone())
                .unwrap_or_default();
        } else {
            flow.asked.clear();
            if flow.waits_for() == Wait::Consent && !command.slots.contains_key(FORM) {
                self.amended = Some((flow.name.clone(), flow.prompt.clone()));
                if self
                    .application
                    .vocabulary
                    .names_another(&command.slots, flow)
                {
                    self.turned_from = Some(flow.prompt.clone());
                }
            }
            self.application.vocabulary.forget_subject(
                &command.slots,
                flow,
                command.kind() == Kind::Correct,
            );
            self.step_back(index, "corrected", Wait::Turn);
        }
        self.hear(index, command);
    }

    /// A fragment with nothing open carries on from the flow that ran last.
    fn follow_up(&mut self, command: Command) {
        let Some(previous) = self.dialogue.previous.clone() else {
            return self.chat(UNCLEAR);
        };
        let vocabulary = &self.application.vocabulary;
        let corrects = command.kind() == Kind::Correct;
        let amends = corrects || !vocabulary.names_another(&command.slots, &previous);
        let amender = self
            .application
            .flow(&previous.name)
            .and_then(|flow| flow.amended_by.as_ref());
        let name = amender.filter(|_| amends).unwrap_or(&previous.name).clone();
        self.report_intent(&name);
        let mut flow = Flow {
            name,
            ..Flow::default()
        };
        vocabulary.inherit(&previous, &mut flow);
        vocabulary.forget_subject(&command.slots, &mut flow, corrects);
        self.push(flow, command);
    }

    /// Ends the active flow, or else the latest, and whatever queues behind it.
    fn stop(&mut self) {
        if self.has_just_acted(1) {
            return self.own_up();
        }
        let Some(index) = self.active().or(self.resumable("")) else {
            return self.chat(ACKNOWLEDGED);
        };
        let flow = self.close(index, "stopped");
        self.report_intent(SMALLTALK);
        self.note(Note::Stopped(flow.name));
        self.dialogue.previous = None;
        while let Some(index) = self.in_hand() {
            self.close(index, "stopped");
        }
    }

    fn resume(&mut self, command: Command) {
        // "That return" may well be an exchange, so the same agent's flows count too.
        let agent = self
            .application
            .flow(&command.name)
            .map(|flow| flow.first_agent());
        let related = || {
            (0..self.dialogue.flows.len())
                .rfind(|index| Some(self.definition(*index).first_agent()) == agent)
        };
        let Some(index) = self.resumable(&command.name).or_else(related) else {
            return self.resume_finished(command);
        };
        if self.dialogue.flows[index].waits_for() == Wait::Turn && self.active().is_none() {
            return;
        }
        // Of several that were asked for together, only the first can run.
        let name = &self.definition(index).name;
        let index = self.position(name).unwrap_or(index);
        self.report_intent(name);
        self.step_back(index, "resumed", Wait::Turn);
        let flow = &mut self.dialogue.flows[index];
        (flow.fruitless, flow.question) = (0, None);
        self.note(Note::Resuming(name.clone()));
        self.dialogue.flows.sort_by_key(|flow| flow.name == *name);
        while let Some(index) = self.active() {
            self.set_aside(index, "interrupted");
        }
    }

    fn resume_finished(&mut self, command: Command) {
        let previous = self.dialogue.previous.as_ref().map(|flow| &flow.name);
        let name = Some(&command.name)
            .filter(|name| !name.is_empty())
            .or(previous);
        match name.and_then(|name| self.application.flow(name)) {
            Some(flow) => {
                let name = flow.once_finished.as_ref().unwrap_or(&flow.name).clone();
                self.start(Command { name, ..command });
            }
            None => {
                self.note(Note::NothingToResume);
                self.offer_menu();
            }
        }
    }

    fn clarify(&mut self, readings: Vec<Command>) {
        if self.proposing("").is_some() {
            return self.hedge();
        }
        if let Some(likeliest) = readings
            .first()
            .filter(|reading| reading.kind() == Kind::Start)
        {
            self.report_intent(&likeliest.name);
        }
        self.misunderstood = true;
        self.note(Note::Clarify);
        self.offers = readings.into_iter().take(3).map(unlabelled).collect();
    }

    pub(super) fn chat(&mut self, kind: &str) {
        if let Some(index) = self.proposing("") {
            match kind {
                OUT_OF_SCOPE | BYE => self.lapse_proposal(),
                WAIT => self.doubt(index),
                // "Thanks" may be a polite yes or a polite no.
                _ => return self.hedge(),
            }
        }
        self.report_intent(if matches!(kind, OUT_OF_SCOPE | UNCLEAR) {
            OUT_OF_SCOPE
        } else {
            SMALLTALK
        });
        self.note(Note::Chat(kind.into()));
        match kind {
            WAIT => return self.paused = true,
            UNCLEAR | OUT_OF_SCOPE => self.misunderstood = true,
            _ => self.digressed = true,
        }
        if kind == UNCLEAR && self.active().is_none() {
            self.offer_menu();
        }
    }

    pub(super) fn hand_off(&mut self, reason: &str) {
        if let Some(intent) = self.application.vocabulary.handoff_intents.get(reason) {
            self.report_intent(intent);
        }
        self.ending.handoff.get_or_insert_with(|| reason.into());
    }
}

//! What becomes of a proposal. Consent is its button, a plain yes, or an explicit yes that the local reader is sure of.

use protocol::{
    bus::{Command, Flow, Offer, command::Kind, flow::Wait},
    slots::{ACT, UNDOES},
    v1::Reply,
};

use super::{
    ACKNOWLEDGED, Note, Part, Turn,
    commands::{SMALLTALK, UNCLEAR},
    unlabelled,
};

/// A "don't" that names no action is about an effect this many turns back, at most.
const REGRET_TURNS: u32 = 3;

impl<'a> Turn<'a> {
    /// While a proposal waits, the words for it that may follow a plain yes.
    pub fn affirmations(&self) -> Option<&'a [String]> {
        let index = self.proposing("")?;
        let acts = &self.definition(index).acts;
        let act = acts.get(&self.dialogue.flows[index].act);
        Some(act.map_or(&[], |act| &act.affirmations))
    }

    /// Takes a tap on a proposal's button. Whoever has its id has been shown it.
    pub fn confirm(&mut self, id: &str) {
        match self.proposing(id).filter(|_| !id.is_empty()) {
            Some(index) => self.consent(index),
            None => self.stray_yes(true),
        }
    }

    /// Takes a whole message from the closed list of plain yeses. A bare "ok" is not explicit.
    pub fn agree(&mut self, is_explicit: bool) {
        let Some(index) = self.proposing("") else {
            return self.stray_yes(false);
        };
        let flow = &self.dialogue.flows[index];
        if flow.proposed_in > self.moment.answered {
            self.note(Note::TooEarly);
            self.hold(index);
        } else if flow.doubted && !is_explicit {
            self.hedge();
        } else {
            self.consent(index);
        }
    }

    /// The words for every other action than the proposed one.
    pub fn other_affirmations(&self) -> impl Iterator<Item = &'a String> {
        let own = self.affirmations().unwrap_or_default();
        let acts = self.application.flows().flat_map(|flow| flow.acts.values());
        acts.flat_map(|act| &act.affirmations)
            .filter(|words| !own.contains(words))
    }

    /// The message has an explicit yes, and names no other action.
    pub fn notice_yes(&mut self) {
        self.says_yes = true;
    }

    /// A longer yes. If it names anything, the flow proposes afresh with that, and only the very same terms have consent.
    pub(super) fn affirm(&mut self, mut command: Command) {
        let seen = |index: &usize| self.dialogue.flows[*index].proposed_in <= self.moment.answered;
        if command.slots.is_empty() || self.proposing("").filter(seen).is_none() {
            return self.agree(true);
        }
        self.affirmed = true;
        command.set_kind(Kind::Fill);
        self.amend(command);
    }

    pub(super) fn consent(&mut self, index: usize) {
        self.report_intent(&self.definition(index).name);
        let flow = &mut self.dialogue.flows[index];
        flow.set_waits_for(Wait::Turn);
        self.consented.push(flow.name.clone());
    }

    /// The flow that awaits consent to the proposal `id`, or to any when `id` is empty.
    pub(super) fn proposing(&self, id: &str) -> Option<usize> {
        self.active().filter(|index| {
            let proposal = self.dialogue.flows[*index].proposal.as_ref();
            proposal.is_some_and(|proposal| id.is_empty() || proposal.id == id)
        })
    }

    /// Keeps the proposal through the rest of the message, and ends the reply with it.
    fn hold(&mut self, index: usize) {
        self.report_intent(&self.definition(index).name);
        let flow = &self.dialogue.flows[index];
        let restated = Reply {
            text: flow.prompt.clone(),
            ..Reply::default()
        };
        self.asker = Some((flow.name.clone(), restated));
    }

    pub(super) fn inquire(&mut self) {
        match self.proposing("") {
            Some(index) => self.hold(index),
            None => self.chat(UNCLEAR),
        }
    }

    pub(super) fn hedge(&mut self) {
        let Some(index) = self.proposing("") else {
            return self.stray_yes(false);
        };
        if !self.misunderstood {
            self.note_unclear_answer();
        }
        self.doubt(index);
    }

    pub(super) fn doubt(&mut self, index: usize) {
        self.dialogue.flows[index].doubted = true;
        self.hold(index);
    }

    pub(super) fn note_unclear_answer(&mut self) {
        self.misunderstood = true;
        self.note(match self.dialogue.misunderstandings {
            0 => Note::Hedged,
            _ => Note::HedgedAgain,
        });
    }

    pub(super) fn stray_yes(&mut self, tapped: bool) {
        if self.active().is_some() {
            return self.note(if tapped {
                Note::StaleChoice
            } else {
                Note::Chat(UNCLEAR.into())
            });
        }
        // Each lapsed proposal is brought up once, not at every "ok" that follows.
        let lapsed = self
            .dialogue
            .flows
            .iter_mut()
            .rfind(|flow| flow.proposed_in != 0);
        let set_aside = lapsed.map(|flow| {
            flow.proposed_in = 0;
            flow.name.clone()
        });
        if set_aside.is_none() && !tapped {
            return self.chat(ACKNOWLEDGED);
        }
        self.offers.extend(
            set_aside
                .iter()
                .map(|name| unlabelled(Command::named(Kind::Resume, name))),
        );
        self.note(Note::NothingToConfirm(set_aside));
    }

    pub(super) fn decline(&mut self, id: &str) {
        match self
            .proposing(id)
            .or(self.active().filter(|_| id.is_empty()))
        {
            Some(index) => {
                let flow = self.close(index, "declined");
                self.report_intent(&flow.name);
                self.note(Note::Declined(flow.name));
            }
            None if self.has_just_acted(1) => self.own_up(),
            None if id.is_empty() => self.chat(ACKNOWLEDGED),
            None => self.note(Note::StaleChoice),
        }
    }

    /// Whether nothing is open, and an effect took place within this many turns.
    pub(super) fn has_just_acted(&self, turns: u32) -> bool {
        let done = self.dialogue.last_effect.as_ref();
        self.active().is_none()
            && done.is_some_and(|done| self.moment.number.saturating_sub(done.turn) <= turns)
    }

    /// Whether a "don't" is about what has been done already.
    pub(super) fn regrets(&self, negation: &Command) -> bool {
        let done = self.dialogue.last_effect.as_ref();
        let flow = done.and_then(|done| self.application.flow(&done.flow));
        let act = flow.and_then(|flow| flow.acts.get(&flow.name));
        let said = negation.text.to_lowercase();
        let names_it = act.is_some_and(|act| act.affirmations.iter().any(|it| said.contains(it)));
        self.has_just_acted(if names_it { u32::MAX } else { REGRET_TURNS })
    }

    /// Says that it is too late, and offers what can still be done.
    pub(super) fn own_up(&mut self) {
        let done = self.dialogue.last_effect.clone().unwrap_or_default();
        self.report_intent(SMALLTALK);
        self.note(if done.result.is_empty() {
            Note::TooLate
        } else {
            Note::AlreadyDone(done.result)
        });
        let flow = self.application.flow(&done.flow);
        let undo = flow.and_then(|flow| flow.undone_by.clone());
        let undo = undo.map(|undo| {
            let start = Command {
                slots: undo.slots,
                ..Command::start(undo.flow)
            };
            start.with(UNDOES, done.flow)
        });
        let offers = undo.into_iter().chain([Command::person()]);
        self.offers = offers.map(unlabelled).collect();
    }

    /// The shopper has turned to something else, unless this message holds the proposal.
    pub(super) fn lapse_proposal(&mut self) {
        let flows = &self.dialogue.flows;
        let waiting = flows
            .iter()
            .position(|flow| flow.waits_for() == Wait::Consent);
        let Some(index) = waiting.filter(|_| self.asker.is_none()) else {
            return;
        };
        self.turned_from = Some(flows[index].prompt.clone());
        self.step_back(index, "lapsed", Wait::Resumption);
        // What queued behind it would come out of nowhere now.
        let stale = |turn: &Self, flow: &Flow| {
            flow.waits_for() == Wait::Turn && !turn.ending.intents.contains(&flow.name)
        };
        while let Some(queued) = self
            .dialogue
            .flows
            .iter()
            .position(|flow| stale(self, flow))
        {
            self.set_aside(queued, "interrupted");
        }
    }

    /// Whoever meant "yes" or "that too" must not be left thinking that the earlier proposal stands.
    pub(super) fn mention_lapse(&mut self) {
        let proposed = self
            .proposing("")
            .map(|index| &self.dialogue.flows[index].prompt);
        if self
            .turned_from
            .as_ref()
            .is_some_and(|old| Some(old) != proposed)
        {
            self.ending.parts.insert(0, Part::Note(Note::Lapsed));
        }
    }
}

/// Buttons that name the two outcomes of a proposal.
pub(super) fn outcomes(flow: &Flow) -> Vec<Offer> {
    let id = flow.proposal.as_ref().map_or("", |proposal| &proposal.id);
    [Kind::Confirm, Kind::Decline]
        .map(|kind| unlabelled(Command::named(kind, id).with(ACT, &flow.act)))
        .into()
}

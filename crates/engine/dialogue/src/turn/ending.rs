//! The end of a turn: the reply's parts in order, the one open question, and what to store.

use prost::Message;
use protocol::{
    ErrorCode,
    bus::{Command, Dialogue, Flow, Offer, Question, flow::Wait},
    v1::{Choice, Form, Proposal, Reply, Transition},
};

use super::{
    MAX_TRANSITIONS_KEPT, Note, Part, Turn, choice_id, consent, slots,
    steps::MAX_FRUITLESS_QUESTIONS, unlabelled,
};

const MAX_FAILED_TURNS: u32 = 2;
/// A question is put again after this many digressions, and then let go.
pub(super) const MAX_DIGRESSIONS: u32 = 2;
const MAX_OFFERS: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Ending {
    pub parts: Vec<Part>,
    pub intents: Vec<String>,
    /// The lead first.
    pub agents: Vec<String>,
    pub choices: Vec<Choice>,
    pub proposal: Option<Proposal>,
    pub form: Option<Form>,
    /// The reason.
    pub handoff: Option<String>,
    pub error: Option<ErrorCode>,
    pub transitions: Vec<Transition>,
    /// Proposals that can no longer get consent.
    pub lapsed: Vec<String>,
    /// Flows to keep for the customer, without their proposals.
    pub saved: Vec<Flow>,
    /// Kept flows that have ended.
    pub closed: Vec<String>,
    /// Agents' breaches of the definitions, for the log.
    pub faults: Vec<String>,
}

impl Turn<'_> {
    /// Ends the turn. `word` labels the offers that came without a label.
    pub fn end(mut self, word: impl Fn(&Offer) -> String) -> (Dialogue, Ending) {
        let repeats = self.notice_repetition();
        self.count_mishaps();
        if self.asker.is_none() && self.ending.handoff.is_none() {
            self.return_to_open_question();
        }
        self.mention_lapse();
        if let Some(reason) = self.ending.handoff.clone() {
            self.leave_to_a_person(reason);
        }
        let mut question = self.close_with_question();
        question.offers.truncate(MAX_OFFERS);
        if repeats || self.dialogue.misunderstandings > 1 {
            self.offer_a_person(&mut question.offers);
        }
        for (index, offer) in question.offers.iter_mut().enumerate() {
            if offer.label.is_empty() {
                offer.label = word(offer);
            }
            self.ending.choices.push(Choice {
                id: choice_id(self.moment.number, index),
                label: offer.label.clone(),
            });
        }
        if let Some(form) = &mut question.form {
            form.id = format!("{}.form", self.moment.number);
        }
        self.ending.form = question.form.clone();
        self.dialogue.question = Some(question).filter(|question| *question != Question::default());
        self.dialogue.asked_in = self.moment.number;
        self.prepare_to_store();
        (self.dialogue, self.ending)
    }

    /// The same answer twice running has not helped, and is not passed off as new.
    fn notice_repetition(&mut self) -> bool {
        let answers = self.ending.parts.iter().filter_map(|part| match part {
            Part::Said(reply) => Some(reply.text.as_bytes()),
            Part::Note(_) => None,
        });
        // FNV-1a, which is the same in every replica and release.
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        let said = answers.flatten().fold(0, mix);
        let before = std::mem::replace(&mut self.dialogue.last_said, said);
        let repeats = said != 0 && said == before && !self.acted && self.asker.is_none();
        if repeats {
            // Whoever names the very thing again may only be checking for news.
            self.misunderstood |= !self.named_a_subject;
            // Two wordings take turns, so that not even this is said twice running.
            let note = Note::Repeated(self.moment.number.is_multiple_of(2));
            self.ending.parts.insert(0, Part::Note(note));
        }
        repeats
    }

    fn offer_a_person(&self, offers: &mut Vec<Offer>) {
        let person = Command::person();
        let is_offered = offers.iter().any(|offer| {
            offer
                .command
                .as_ref()
                .is_some_and(|it| it.kind == person.kind)
        });
        if !is_offered && self.ending.proposal.is_none() && self.ending.handoff.is_none() {
            offers.push(unlabelled(person));
        }
    }

    fn count_mishaps(&mut self) {
        let count = |so_far: u32, again: bool| if again { so_far + 1 } else { 0 };
        self.dialogue.failures = count(self.dialogue.failures, self.ending.error.is_some());
        self.dialogue.misunderstandings =
            count(self.dialogue.misunderstandings, self.misunderstood);
        if self.dialogue.failures >= MAX_FAILED_TURNS {
            // Its words lead to buttons, and a hand-off has none.
            let offers_a_retry = |part: &Part| matches!(part, Part::Note(Note::Failed(_)));
            self.ending.parts.retain(|part| !offers_a_retry(part));
            self.hand_off("failures");
        } else if self.dialogue.misunderstandings >= MAX_FRUITLESS_QUESTIONS {
            self.hand_off("fruitless");
        }
    }

    fn return_to_open_question(&mut self) {
        let Some(index) = self.active() else { return };
        let flow = &mut self.dialogue.flows[index];
        if flow.waits_for() == Wait::Answer && !self.paused {
            *(if self.digressed {
                &mut flow.digressions
            } else {
                &mut flow.fruitless
            }) += 1;
            if flow.fruitless >= MAX_FRUITLESS_QUESTIONS {
                return self.hand_off("fruitless");
            }
            if flow.digressions > MAX_DIGRESSIONS {
                return self.set_aside(index, "interrupted");
            }
            if self.misunderstood {
                // The question itself is the best clarification.
                self.ending
                    .parts
                    .retain(|part| *part != Part::Note(Note::Clarify));
            } else if self.digressed {
                self.ending.parts.push(Part::Note(Note::BackToQuestion));
            }
        }
        self.asker = Some((
            flow.name.clone(),
            Reply {
                text: flow.prompt.clone(),
                ..Reply::default()
            },
        ));
    }

    /// A person has the conversation. Its proposal lapses, and its errands can be taken up again later.
    pub fn stand_by(&mut self) {
        while let Some(index) = self.in_hand() {
            self.set_aside(index, "handed_off");
        }
    }

    fn leave_to_a_person(&mut self, reason: String) {
        self.asker = None;
        self.offers.clear();
        // The counts start afresh, so that the shopper can get help with other things while they wait.
        self.dialogue.misunderstandings = 0;
        self.dialogue.failures = 0;
        self.dialogue.angry_in = 0;
        self.stand_by();
        self.ending.parts.retain(|part| {
            !matches!(
                part,
                Part::Note(Note::Chat(_) | Note::Clarify | Note::Hedged | Note::HedgedAgain)
            )
        });
        self.note(Note::HandOff(reason));
    }

    /// The asking flow speaks last, and goes on top of the stack.
    fn close_with_question(&mut self) -> Question {
        let asker = self
            .asker
            .take()
            .and_then(|(name, reply)| Some((self.position(&name)?, reply)));
        let Some((index, reply)) = asker else {
            return Question {
                offers: std::mem::take(&mut self.offers),
                ..Question::default()
            };
        };
        while let Some(above) = self.active().filter(|active| *active > index) {
            self.set_aside(above, "interrupted");
        }
        // These lead up to the proposal, so they follow the answers to anything else.
        let leads_up = |part: &Part| matches!(part, Part::Note(Note::Hedged | Note::HedgedAgain));
        self.ending.parts.sort_by_key(leads_up);
        self.ending.parts.push(Part::Said(Box::new(reply)));
        let flow = &mut self.dialogue.flows[index];
        self.ending.proposal = flow.proposal.clone();
        let mut question = flow.question.clone().unwrap_or_default();
        if flow.proposal.is_some() {
            flow.proposed_in = self.moment.number;
            question.offers = if flow.doubted {
                consent::outcomes(flow)
            } else {
                Vec::new()
            };
        }
        question
    }

    fn prepare_to_store(&mut self) {
        for index in 0..self.dialogue.flows.len() {
            let writes = self.definition(index).writes;
            let flow = &mut self.dialogue.flows[index];
            slots::trim(flow);
            let moved = self
                .ending
                .transitions
                .iter()
                .any(|transition| transition.flow == flow.name);
            if writes
                && moved
                && self
                    .ending
                    .saved
                    .iter()
                    .all(|saved| saved.name != flow.name)
            {
                flow.saved = true;
                self.ending.closed.retain(|name| *name != flow.name);
                self.ending.saved.push(Flow {
                    proposal: None,
                    question: None,
                    prompt: String::new(),
                    ..flow.clone()
                });
            }
        }
        self.dialogue.previous.iter_mut().for_each(slots::trim);
        let kept = &mut self.dialogue.transitions;
        let moves = self.ending.transitions.iter();
        kept.extend(moves.map(|transition| transition.encode_to_vec().into()));
        kept.drain(..kept.len().saturating_sub(MAX_TRANSITIONS_KEPT));
    }
}

//! Merges a turn's parts into one reply, wording those that the orchestrator says itself.

use std::fmt::Write;

use dialogue::{Application, Ending, Note, Part};
use protocol::{
    bus::{Offer, command::Kind},
    slots::{ACT, UNDOES},
    v1::{Handoff, Reply},
};
use text::{Language, Texts, Value, context};

use crate::cards::Cards;

pub struct Wording {
    texts: Texts,
    pub cards: Box<dyn Cards>,
}

impl Wording {
    pub fn new(
        texts: Texts,
        cards: Box<dyn Cards>,
        application: &Application,
    ) -> anyhow::Result<Self> {
        for flow in application.flows() {
            anyhow::ensure!(
                texts.has(&format!("flow.{}", flow.name)),
                "the texts do not name the flow {}",
                flow.name
            );
        }
        Ok(Self { texts, cards })
    }

    pub fn reply(&self, language: Language, ending: Ending) -> Reply {
        let mut reply = Reply {
            intents: ending.intents,
            agents: ending.agents,
            error_code: ending.error.map(|code| code.to_string()),
            handoff: ending.handoff.map(|reason| Handoff {
                reason,
                ..Handoff::default()
            }),
            language: language.code().into(),
            ..Reply::default()
        };
        for part in ending.parts {
            match part {
                Part::Said(said) => self.merge(&mut reply, *said),
                Part::Note(note) => add_paragraph(&mut reply.text, self.note(language, note)),
            }
        }
        if ending.proposal.is_none() {
            for (index, choice) in ending.choices.iter().enumerate() {
                let _ = write!(reply.text, "\n{}. {}", index + 1, choice.label);
            }
        } else {
            // A typed number is never consent, so a proposal's outcomes get none.
            let how = match &ending.choices[..] {
                [yes, no] => {
                    let labels = context!(yes => yes.label.as_str(), no => no.label.as_str());
                    self.say(language, "confirm_plainly", labels)
                }
                _ => self.say(language, "confirm", context!()),
            };
            let _ = write!(reply.text, "\n{how}");
        }
        Reply {
            choices: ending.choices,
            proposal: ending.proposal,
            form: ending.form,
            ..reply
        }
    }

    /// Takes an agent's words and cards. The rest of a reply is the orchestrator's alone.
    fn merge(&self, reply: &mut Reply, mut said: Reply) {
        add_paragraph(&mut reply.text, std::mem::take(&mut said.text));
        reply.citations.append(&mut said.citations);
        reply.links.append(&mut said.links);
        reply.comparison = said.comparison.take().or(reply.comparison.take());
        self.cards.merge(reply, said);
    }

    pub fn offer(&self, language: Language, offer: &Offer) -> String {
        let command = offer.command.clone().unwrap_or_default();
        let act = command.slots.get(ACT).map_or("", String::as_str);
        match command.kind() {
            Kind::Confirm => self.of_kind(language, "button.confirm", act),
            Kind::Decline => self.of_kind(language, "button.decline", act),
            Kind::Start if command.slots.contains_key(UNDOES) => {
                self.say(language, "offer.undo", context!())
            }
            Kind::Start => self.flow(language, &command.name),
            Kind::Resume => self.say(
                language,
                "offer.resume",
                context!(flow => self.flow(language, &command.name)),
            ),
            Kind::HandOff => self.say(language, "offer.person", context!()),
            _ => self.say(language, "offer.other", context!()),
        }
    }

    fn note(&self, language: Language, note: Note) -> String {
        let (key, flow) = match note {
            Note::Chat(kind) => return self.of_kind(language, "chat", &kind),
            Note::HandOff(reason) => return self.of_kind(language, "handoff", &reason),
            Note::AlreadyDone(result) => {
                return self.say(language, "already_done", context!(result));
            }
            Note::Clarify => ("clarify", None),
            Note::Repeated(true) => ("repeated", None),
            Note::Repeated(false) => ("repeated_again", None),
            Note::SignIn => ("sign_in", None),
            Note::Declined(flow) => ("declined", Some(flow)),
            Note::Stopped(flow) => ("stopped", Some(flow)),
            Note::Hedged => ("hedged", None),
            Note::HedgedAgain => ("hedged_again", None),
            Note::Lapsed => ("lapsed", None),
            Note::TooEarly => ("too_early", None),
            Note::TooLate => ("too_late", None),
            Note::Expired => ("expired", None),
            Note::NothingToConfirm(flow) => ("nothing_to_confirm", flow),
            Note::NothingToResume => ("nothing_to_resume", None),
            Note::StaleChoice => ("stale_choice", None),
            Note::Resuming(flow) => ("resuming", Some(flow)),
            Note::BackToQuestion => ("back_to_question", None),
            Note::Failed(flow) => ("failed", flow),
            Note::OutcomeUnknown(flow) => ("outcome_unknown", Some(flow)),
        };
        self.say(
            language,
            key,
            context!(flow => flow.map(|flow| self.flow(language, &flow))),
        )
    }

    fn of_kind(&self, language: Language, group: &str, kind: &str) -> String {
        let key = Some(format!("{group}.{kind}")).filter(|key| self.texts.has(key));
        self.say(
            language,
            &key.unwrap_or_else(|| format!("{group}.other")),
            context!(),
        )
    }

    pub fn flow(&self, language: Language, name: &str) -> String {
        self.say(language, &format!("flow.{name}"), context!())
    }

    fn say(&self, language: Language, key: &str, values: impl Into<Value>) -> String {
        say(&self.texts, language, key, values)
    }
}

/// A merchant's broken template must not cost the shopper the rest of the reply.
pub fn say(texts: &Texts, language: Language, key: &str, values: impl Into<Value>) -> String {
    texts
        .render(language, key, values)
        .inspect_err(|error| tracing::error!("{error}"))
        .unwrap_or_default()
}

pub fn add_paragraph(text: &mut String, paragraph: String) {
    if text.is_empty() {
        *text = paragraph;
    } else if !paragraph.is_empty() && !text.ends_with(&paragraph) {
        text.push_str("\n\n");
        text.push_str(&paragraph);
    }
}

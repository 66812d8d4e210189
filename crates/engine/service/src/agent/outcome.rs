//! Building an outcome.

use protocol::{
    bus::{Command, Offer, Outcome, Question},
    v1::{Form, Proposal, Reply},
};

pub trait Outcomes: Sized {
    /// Takes the flow's edge `name`.
    fn edge(name: &str, text: impl Into<String>) -> Self;

    fn done(text: impl Into<String>) -> Self {
        Self::edge("done", text)
    }

    /// Asks for `slot`. Without offers, any words may answer.
    fn ask(text: impl Into<String>, slot: &str, offers: Vec<Offer>) -> Self;

    fn propose(text: impl Into<String>, proposal: Proposal) -> Self;

    /// Next steps that the shopper may take or ignore.
    fn offer(self, offers: Vec<Offer>) -> Self;

    /// A form that answers the question, or amends the proposal.
    fn with_form(self, form: Form) -> Self;

    /// Starts another flow or hands off, in the same turn.
    fn then(self, command: Command) -> Self;

    /// Sets a slot of the flow, or with an empty value removes it.
    fn keep(self, slot: &str, value: impl Into<String>) -> Self;

    /// Sets a field of the session's memory, or with an empty value removes it.
    fn remember(self, field: &str, value: impl Into<String>) -> Self;

    /// Adds cards to the reply.
    fn show(self, add: impl FnOnce(&mut Reply)) -> Self;
}

impl Outcomes for Outcome {
    fn edge(name: &str, text: impl Into<String>) -> Self {
        let reply = Reply {
            text: text.into(),
            ..Reply::default()
        };
        Self {
            name: name.into(),
            reply: Some(reply),
            ..Self::default()
        }
    }

    fn ask(text: impl Into<String>, slot: &str, offers: Vec<Offer>) -> Self {
        let question = Question {
            slot: slot.into(),
            free_text: offers.is_empty(),
            offers,
            form: None,
        };
        Self {
            question: Some(question),
            ..Self::edge("asked", text)
        }
    }

    fn propose(text: impl Into<String>, proposal: Proposal) -> Self {
        Self {
            proposal: Some(proposal),
            ..Self::edge("proposed", text)
        }
    }

    fn offer(mut self, offers: Vec<Offer>) -> Self {
        self.question.get_or_insert_default().offers.extend(offers);
        self
    }

    fn with_form(mut self, form: Form) -> Self {
        self.question.get_or_insert_default().form = Some(form);
        self
    }

    fn then(mut self, command: Command) -> Self {
        self.commands.push(command);
        self
    }

    fn keep(mut self, slot: &str, value: impl Into<String>) -> Self {
        self.slots.insert(slot.into(), value.into());
        self
    }

    fn remember(mut self, field: &str, value: impl Into<String>) -> Self {
        self.memory.insert(field.into(), value.into());
        self
    }

    fn show(mut self, add: impl FnOnce(&mut Reply)) -> Self {
        add(self.reply.get_or_insert_default());
        self
    }
}

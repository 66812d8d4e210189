//! Checks that every figure, date, link and promise in a sentence comes from the given facts.
//!
//! The check is lexical and errs towards refusing, since a refusal only costs the nicer wording.

mod figures;
mod promises;

use figures::{Figure, Unit};
use promises::Promise;
pub use promises::Promises;

use crate::Error;

#[derive(Debug, PartialEq)]
enum Claim {
    Figure(Figure),
    Promise(Promise),
}

struct Fact {
    /// The normalised names of the thing that it is about. None for a general fact.
    subject: Vec<String>,
    claims: Vec<Claim>,
}

pub struct Facts {
    promises: &'static Promises,
    known: Vec<Fact>,
}

impl Facts {
    pub fn new(promises: &'static Promises) -> Self {
        Self {
            promises,
            known: Vec::new(),
        }
    }

    /// Adds what the application itself states: a price from a tool, a policy, the local answer.
    /// With `subject` names, it does not support a sentence that names only other subjects.
    pub fn state(&mut self, subject: &[&str], text: &str) {
        self.add(subject, text, |_| true);
    }

    /// Adds text that anyone may have written, such as a listing or a review. It supports
    /// measurements, and never a price, discount, date, link, phone number or promise.
    pub fn quote(&mut self, subject: &[&str], text: &str) {
        self.add(
            subject,
            text,
            |claim| matches!(claim, Claim::Figure(it) if it.is_measurement()),
        );
    }

    fn add(&mut self, subject: &[&str], text: &str, trusted: fn(&Claim) -> bool) {
        let names = subject.iter().map(|name| text::normalize(name));
        let subject: Vec<_> = names.filter(|name| !name.is_empty()).collect();
        let lines = text.lines().map(text::normalize);
        let stated = lines
            .flat_map(|line| self.claims(&line))
            .map(|(claim, _)| claim)
            .filter(trusted);
        // A name such as "Buds 2" may be repeated.
        let named = subject
            .iter()
            .flat_map(|name| self.claims(name))
            .map(|(claim, _)| claim);
        let named = named.filter(|claim| matches!(claim, Claim::Figure(it) if it.is_measurement()));
        let claims = stated.chain(named).collect();
        self.known.push(Fact { subject, claims });
    }

    pub fn check(&self, sentence: &str) -> Result<(), Error> {
        let sentence = text::normalize(sentence);
        let is_named = |fact: &Fact| fact.subject.iter().any(|name| sentence.contains(name));
        let names_any = self.known.iter().any(is_named);
        let relevant = self
            .known
            .iter()
            .filter(|fact| !names_any || fact.subject.is_empty() || is_named(fact));
        let known: Vec<&Claim> = relevant.flat_map(|fact| &fact.claims).collect();
        let supported = |claim: &Claim| known.iter().any(|fact| fact.supports(claim));
        match self
            .claims(&sentence)
            .into_iter()
            .find(|(claim, _)| !supported(claim))
        {
            Some((_, words)) => Err(Error::Unsupported(words)),
            None => Ok(()),
        }
    }

    /// Each claim in normalised text, with the words that make it.
    fn claims(&self, text: &str) -> Vec<(Claim, String)> {
        let figures = figures::find(text)
            .into_iter()
            .map(|(it, words)| (Claim::Figure(it), words));
        let promises = self
            .promises
            .find(text)
            .into_iter()
            .map(|(it, words)| (Claim::Promise(it), words));
        figures
            .chain(promises)
            .map(|(claim, words)| (claim, words.to_owned()))
            .collect()
    }
}

impl Claim {
    fn supports(&self, claim: &Self) -> bool {
        match (self, claim) {
            (Self::Figure(fact), Self::Figure(claim)) if claim.unit == Unit::None => {
                fact.value == claim.value
            }
            _ => self == claim,
        }
    }
}

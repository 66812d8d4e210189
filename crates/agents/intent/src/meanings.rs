//! What the encoder has made of one message. A clause may be read alone and among its courtesies, and is encoded once.

use std::sync::{Mutex, MutexGuard, PoisonError};

use classifier::{Classifier, Meaning};

use crate::context::Context;
use crate::plain::Plain;
use crate::{courtesy, split};

pub struct Meanings {
    /// In an answer, a courtesy or a question mark can be what tells a yes from the start of a question.
    is_literal: bool,
    known: Mutex<Vec<(String, Meaning)>>,
}

impl Meanings {
    pub fn new(context: &Context) -> Self {
        Self {
            is_literal: context.is_asked(),
            known: Mutex::default(),
        }
    }

    /// `None` while the encoder cannot help.
    pub async fn of(&self, typed: &str, classifier: &Classifier) -> Option<Meaning> {
        classifier.model()?;
        if let Some(known) = self.known(typed) {
            return Some(known);
        }
        let gist = self.gist(typed);
        let meaning = classifier.meaning(&gist).await.ok()?;
        self.lock().push((gist, meaning.clone()));
        Some(meaning)
    }

    pub fn known(&self, typed: &str) -> Option<Meaning> {
        let known = Some(self.lock()).filter(|known| !known.is_empty())?;
        let gist = self.gist(typed);
        let is_same = |other: &str| {
            other == gist || !self.is_literal && text::words(other).eq(text::words(&gist))
        };
        let (_, meaning) = known.iter().find(|(other, _)| is_same(other))?;
        Some(meaning.clone())
    }

    fn gist(&self, typed: &str) -> String {
        let trimmed = courtesy::trimmed(typed, &split::pieces(typed));
        Plain::of(trimmed.filter(|_| !self.is_literal).unwrap_or(typed)).text
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(String, Meaning)>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

use tokio::time::Instant;

use crate::completion::Completion;
use crate::{Error, Facts};

/// A model's text, let through a whole checked sentence at a time.
pub struct Sentences<'a> {
    completion: Completion<'a>,
    facts: &'a Facts,
    /// How much of the text has been let through.
    released: usize,
    deadline: Instant,
}

impl<'a> Sentences<'a> {
    pub(crate) fn new(completion: Completion<'a>, facts: &'a Facts) -> Self {
        Self {
            deadline: completion.first_deadline(),
            completion,
            facts,
            released: 0,
        }
    }

    /// The next sentence with the space after it, or `None` at the proper end. After an error,
    /// what came before it still holds, and the caller goes on with its local answer.
    pub async fn next(&mut self) -> Result<Option<String>, Error> {
        loop {
            let rest = self.completion.text[self.released..].trim_start();
            // A sentence is known to be over when the next has begun: "3." may become "3.5".
            let second = text::sentences(rest).nth(1);
            let length = match second {
                Some(second) => text::range_in(rest, second).start,
                None if self.completion.is_whole() => rest.len(),
                None => {
                    self.completion.advance(self.deadline).await?;
                    continue;
                }
            };
            if length == 0 && self.released == 0 {
                return Err(Error::Malformed("it is empty".into()));
            }
            if length == 0 {
                self.completion.accept();
                return Ok(None);
            }
            self.facts.check(&rest[..length])?;
            self.released = self.completion.text.len() - rest.len() + length;
            self.deadline = self.completion.deadline_after(Instant::now());
            return Ok(Some(rest[..length].into()));
        }
    }
}

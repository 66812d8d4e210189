//! Asks a guest for an order's number and its code, and then hands their request to the agent.

use std::collections::BTreeMap;

use protocol::bus::{Command, Outcome};
use service::{Agent, AgentError, Context, Outcomes, Task, tools::Gate};
use store::passes::{CODE_DIGITS, CODE_LIFETIME, PASS_LIFETIME, Verdict};
use text::{Texts, context};

use super::{AskForCode, FLOWS, OrderToUnlock, ShowPass, TryCode};
use crate::{Store, slots};

const NUMBER: &str = "guest_number";
const CODE: &str = "guest_code";
/// The request's words and slots, kept apart from those of the answers.
const REQUEST: &str = "guest_request";
const MAX_KEPT_BYTES: usize = 1024;
const MAX_NUMBER_BYTES: usize = 64;

type Answer = Result<Outcome, AgentError>;

pub struct Doorman<A> {
    agent: A,
    gate: Gate<Store>,
    texts: Texts,
}

impl<A: Agent> Agent for Doorman<A> {
    async fn act(&self, task: &Task) -> Answer {
        let is_checked =
            task.guest && task.operation_id.is_empty() && FLOWS.contains(&task.flow.as_str());
        if is_checked && let Some(outcome) = Box::pin(self.check(task)).await? {
            return Ok(outcome);
        }
        self.agent.act(task).await
    }
}

impl<A: Agent> Doorman<A> {
    pub fn new(context: &Context, store: Store, agent: A) -> Result<Self, text::TextError> {
        let overrides = context.settings.texts_dir.as_deref();
        Ok(Self {
            agent,
            gate: Gate::new(context, store),
            texts: text::texts!("../../../texts", "guests", overrides)?,
        })
    }

    /// `None` lets the guest through.
    async fn check(&self, task: &Task) -> Result<Option<Outcome>, AgentError> {
        let typed = text::normalize(&task.text);
        let outcome = match (task.asked.as_str(), code_in(&typed), number_in(&typed)) {
            (CODE, Some(code), _) => self.try_code(task, code).await?,
            (CODE, None, _) => match task.slot(slots::ORDER) {
                Some(another) => self.send_code(task, another).await?,
                None => self.ask(task, "code_again", CODE)?,
            },
            (NUMBER, _, Some(number)) => {
                self.send_code(task, task.slot(slots::ORDER).unwrap_or(number))
                    .await?
            }
            (NUMBER, _, None) => self.ask(task, "number_again", NUMBER)?,
            _ => {
                let held = self.gate.call::<ShowPass>(task, ()).await?;
                let outcome = match (held, task.slot(slots::ORDER)) {
                    (Some(_), None) => return Ok(None),
                    (Some(held), Some(named)) if is_same(&held, named) => return Ok(None),
                    (_, Some(named)) => self.send_code(task, named).await?,
                    (None, None) => self.ask(task, "number", NUMBER)?,
                };
                outcome.keep(REQUEST, request_of(task))
            }
        };
        Ok(Some(outcome))
    }

    fn ask(&self, task: &Task, key: &str, slot: &str) -> Answer {
        let text = task.say(&self.texts, key, context! { digits => CODE_DIGITS })?;
        Ok(Outcome::ask(text, slot, Vec::new()))
    }

    async fn send_code(&self, task: &Task, number: &str) -> Answer {
        let number = &number[..number.floor_char_boundary(MAX_NUMBER_BYTES)];
        let number = number.to_uppercase();
        let values = context! {
            order => number.as_str(), digits => CODE_DIGITS, minutes => CODE_LIFETIME.as_mins(),
        };
        let language = task.language().code().into();
        let wanted = OrderToUnlock { number, language };
        if !self.gate.call::<AskForCode>(task, wanted).await? {
            return Ok(Outcome::done(task.say(&self.texts, "too_many", values)?));
        }
        let text = task.say(&self.texts, "code", values)?;
        Ok(Outcome::ask(text, CODE, Vec::new()).keep(slots::ORDER, ""))
    }

    async fn try_code(&self, task: &Task, code: String) -> Answer {
        let say = |key, values| task.say(&self.texts, key, values);
        Ok(match self.gate.call::<TryCode>(task, code).await? {
            Verdict::Wrong { tries_left } => {
                Outcome::ask(say("wrong", context! { tries_left })?, CODE, Vec::new())
            }
            Verdict::Spent => Outcome::done(say("spent", context! {})?),
            Verdict::Right { order_id } => {
                let kept = task.slot(REQUEST).unwrap_or_default();
                let (text, slots): (String, BTreeMap<_, _>) =
                    serde_json::from_str(kept).unwrap_or_default();
                let request = Command {
                    slots,
                    text,
                    ..Command::start(&task.flow)
                };
                let values =
                    context! { order => order_id.as_str(), minutes => PASS_LIFETIME.as_mins() };
                Outcome::done(say("right", values)?).then(request.with(slots::ORDER, order_id))
            }
        })
    }
}

fn request_of(task: &Task) -> String {
    let words = &task.text[..task.text.floor_char_boundary(MAX_KEPT_BYTES)];
    let mut slots = task.slots.clone();
    slots.remove(REQUEST);
    serde_json::json!([words, slots]).to_string()
}

fn is_same(id: &str, typed: &str) -> bool {
    id.trim_start_matches('#')
        .eq_ignore_ascii_case(typed.trim_start_matches('#'))
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_')
}

/// In one piece or in groups, as in `123 456`.
fn code_in(text: &str) -> Option<String> {
    let is_digits = |token: &&str| token.bytes().all(|byte| byte.is_ascii_digit());
    let groups: Vec<&str> = tokens(text).filter(is_digits).collect();
    let whole = groups.iter().find(|group| group.len() == CODE_DIGITS);
    let code = whole.map_or_else(|| groups.concat(), ToString::to_string);
    (code.len() == CODE_DIGITS).then_some(code)
}

fn number_in(text: &str) -> Option<&str> {
    let numbers = tokens(text).filter(|token| token.contains(|c: char| c.is_ascii_digit()));
    numbers.max_by_key(|token| token.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_and_numbers_are_found_among_words() {
        for typed in [
            "012345",
            "验证码是012345。",
            "it is 012 345",
            "try 2: 012345",
        ] {
            assert_eq!(code_in(typed).as_deref(), Some("012345"), "{typed}");
        }
        for typed in ["12345", "fw123456", "1234567", "none came"] {
            assert_eq!(code_in(typed), None, "{typed}");
        }
        assert_eq!(number_in("my 2nd one, so-2026-7"), Some("so-2026-7"));
        assert_eq!(number_in("单号是1001啊"), Some("1001"));
    }
}

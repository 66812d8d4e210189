//! One call to the agent, with short ways to use tools and to word an answer.

use std::ops::Deref;

use jiff::Timestamp;
use protocol::bus::{Command, Offer, Outcome};
use serde_json::{Value, json};
use service::{
    AgentError, Outcomes, Task,
    tools::{Tool, ToolError},
};
use shop::{Item, Line, Money, Product, Refusal, Variant, describe_options};
use tools::{
    Store, slots,
    trade::{FindGoods, GoodsQuery},
    wording,
};

use crate::Trade;

pub type Step<T = Outcome> = Result<T, Stop>;

/// Why an errand goes no further in this call.
pub enum Stop {
    /// A question or an explanation is the whole answer.
    Answered(Box<Outcome>),
    Refused(Refusal),
    OutcomeUnknown,
    Failed(AgentError),
}

impl From<Outcome> for Stop {
    fn from(outcome: Outcome) -> Self {
        Self::Answered(Box::new(outcome))
    }
}

impl From<AgentError> for Stop {
    fn from(error: AgentError) -> Self {
        Self::Failed(error)
    }
}

impl From<ToolError<Refusal>> for Stop {
    fn from(error: ToolError<Refusal>) -> Self {
        match error {
            ToolError::Refused(refusal) => Self::Refused(refusal),
            ToolError::OutcomeUnknown(_) => Self::OutcomeUnknown,
            other => Self::Failed(other.into()),
        }
    }
}

pub struct Errand<'a> {
    pub agent: &'a Trade,
    pub task: &'a Task,
}

impl Deref for Errand<'_> {
    type Target = Task;

    fn deref(&self) -> &Task {
        self.task
    }
}

impl Errand<'_> {
    pub async fn call<T: Tool<Backend = Store>>(&self, input: T::Input) -> Step<T::Output> {
        Ok(self.agent.gate.call::<T>(self.task, input).await?)
    }

    pub async fn propose<T: Tool<Backend = Store>>(&self, terms: T::Input, text: String) -> Step {
        Ok(Outcome::propose(
            text,
            self.agent.gate.propose::<T>(self.task, terms).await?,
        ))
    }

    pub async fn apply<T: Tool<Backend = Store>>(&self) -> Step<T::Output> {
        Ok(self.agent.gate.apply::<T>(self.task).await?)
    }

    pub async fn products(&self, ids: Vec<String>) -> Step<Vec<Product>> {
        let query = GoodsQuery {
            ids,
            clause: String::new(),
        };
        Ok(self.call::<FindGoods>(query).await?.by_id)
    }

    /// Hands off at once, where no outside shop could do the errand.
    pub fn only_built_in(&self) -> Step<()> {
        if self.agent.outside {
            return Err(Stop::Refused(Refusal::Unsupported));
        }
        Ok(())
    }

    /// The words marked for `slot`, or else the whole answer to a question about it.
    pub fn marked_or_answered(&self, slot: &str) -> Option<&str> {
        let answer = Some(self.text.trim()).filter(|text| self.asked == slot && !text.is_empty());
        self.slot(slot).or(answer)
    }

    /// A variant that was tapped, unless the shopper has typed something since.
    pub fn tapped<'p>(&self, product: &'p Product) -> Option<&'p Variant> {
        let typed_since = self.asked.is_empty() && !self.text.is_empty();
        product.variant(self.slot(slots::VARIANT).filter(|_| !typed_since)?)
    }

    pub fn tell(&self, key: &str, values: Value) -> Step<String> {
        let text = self.say(&self.agent.texts, key, text::Serde(values))?;
        // A template leaves an empty line where a part of it does not apply.
        Ok(text
            .lines()
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join("\n"))
    }

    pub fn phrase(&self, key: &str) -> Step<String> {
        self.tell(key, json!({}))
    }

    pub fn done(&self, key: &str, values: Value) -> Step {
        Ok(Outcome::done(self.tell(key, values)?))
    }

    pub fn ask(&self, key: &str, values: Value, slot: &str, offers: Vec<Offer>) -> Step {
        Ok(Outcome::ask(self.tell(key, values)?, slot, offers))
    }

    /// Stops for a question that has to be answered before the step has a value.
    pub fn ask_first<T>(
        &self,
        key: &str,
        values: Value,
        slot: &str,
        offers: Vec<Offer>,
    ) -> Step<T> {
        Err(self.ask(key, values, slot, offers)?.into())
    }

    /// Puts a remark on a part of the request that cannot be done before the answer to the rest.
    pub fn remark(&self, remark: Option<String>, step: Step) -> Step {
        let Some(remark) = remark else { return step };
        let outcome = self.conclude(step)?;
        Ok(outcome.show(|reply| reply.text = format!("{remark}\n{}", reply.text)))
    }

    pub fn offer(&self, label: &str, command: Command) -> Step<Offer> {
        Ok(command.offered_as(self.phrase(&format!("offer.{label}"))?))
    }

    pub fn price(&self, amount: Money) -> String {
        amount.format(self.language())
    }

    /// Nothing for zero, so that a template can leave it out.
    pub fn price_if_any(&self, amount: Money) -> Option<String> {
        amount.is_positive().then(|| self.price(amount))
    }

    pub fn day(&self, moment: Timestamp) -> String {
        let policy = &self.agent.policy;
        wording::day(
            policy.date(moment),
            policy.date(self.now()),
            self.language(),
        )
    }

    pub fn name(&self, item: &Item) -> String {
        item.name(self.language())
    }

    pub fn lines(&self, lines: &[Line]) -> Vec<Value> {
        let line = |line: &Line| {
            let (name, price) = (self.name(&line.item), self.price(line.unit_price));
            json!({
                "name": name,
                "title": line.item.title.get(self.language()),
                "options": describe_options(&line.item.options, self.language()),
                "quantity": line.quantity,
                "price": price,
            })
        };
        lines.iter().map(line).collect()
    }

    /// The first items, and how many others there are.
    pub fn goods(&self, lines: &[Line]) -> Step<String> {
        self.tell("goods", json!({"lines": self.lines(lines)}))
    }

    pub fn conclude(&self, step: Step) -> Result<Outcome, AgentError> {
        match step {
            Ok(outcome) => Ok(outcome),
            Err(Stop::Answered(outcome)) => Ok(*outcome),
            Err(Stop::Failed(error)) => Err(error),
            Err(Stop::OutcomeUnknown) => self.conclude(self.done("outcome_unknown", json!({}))),
            Err(Stop::Refused(refusal)) => self.conclude(self.explain(&refusal)),
        }
    }

    fn explain(&self, refusal: &Refusal) -> Step {
        let values = json!(refusal);
        let key = format!("refused.{}", values["code"].as_str().unwrap_or_default());
        if !self.agent.texts.has(&key) {
            return Err(AgentError::failed(refusal).into());
        }
        let text = self.tell(&key, values)?;
        Ok(match refusal {
            Refusal::TermsChanged => Outcome::edge("stale", text),
            Refusal::Unsupported => Outcome::done(text).then(Command::hand_off("unsupported")),
            Refusal::HasOtherRefund | Refusal::TooManyInvoices { .. } => {
                Outcome::done(text).offer(vec![
                    self.offer("person", Command::hand_off("unsupported"))?,
                ])
            }
            _ => Outcome::done(text),
        })
    }
}

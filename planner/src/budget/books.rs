//! One trip's plan and expenses.

use std::collections::BTreeMap;

use itinerary::{Brief, Category, Costs, Guide, Plan, economise};
use money::{Currency, Money};
use protocol::bus::{Command, Outcome};
use serde_json::json;
use service::{AgentError, Outcomes, Task, tools::ToolError};

use super::TRIM;
use crate::{
    Answer, Desk,
    heard::Heard,
    memory,
    records::{AddExpense, AdoptSwap, Expense, ListExpenses, Snapshot, Version},
    report::{Dossier, Report},
    voice,
};

/// What "cheaper" asks of a plan that is within its budget.
const USUAL_SAVING_PERCENT: i64 = 5;

type Spent = BTreeMap<Category, i64>;

pub struct Books<'a> {
    pub desk: &'a Desk,
    pub task: &'a Task,
    pub guide: &'a Guide,
    pub version: Version,
    pub costs: Costs,
}

impl Books<'_> {
    async fn spent(&self) -> Answer<Spent> {
        let mut minor = Spent::new();
        for expense in self
            .desk
            .gate
            .call::<ListExpenses>(self.task, self.version.trip)
            .await?
        {
            let amount = self.guide.convert(expense.amount, self.costs.currency);
            *minor.entry(expense.category).or_default() += amount
                .ok_or_else(|| AgentError::failed("an expense has no rate"))?
                .minor;
        }
        let scale = self.costs.currency.scale();
        Ok(minor
            .into_iter()
            .map(|(category, minor)| (category, (minor + scale / 2) / scale))
            .filter(|(_, whole)| *whole != 0)
            .collect())
    }

    /// By how much the trip will pass its budget, if each category costs what is planned or what is spent, whichever is more.
    fn excess(&self, spent: &Spent) -> i64 {
        let mut costs = self.costs.clone();
        costs.shares.insert(Category::Shopping, 0);
        for (category, share) in &mut costs.shares {
            *share = (*share).max(spent.get(category).copied().unwrap_or(0));
        }
        costs.excess()
    }

    pub async fn view(&self, dossier: &Dossier) -> Answer {
        let (voice, heard, plan) = (
            self.desk.voice(self.task),
            Heard::of(self.task)?,
            &self.version.snapshot.plan,
        );
        let mut lines = Vec::new();
        for (index, day) in heard
            .days_of(plan)
            .into_iter()
            .filter_map(|index| Some((index, plan.days.get(index)?)))
        {
            let alone = Plan {
                brief: Brief {
                    flights: false,
                    budget: None,
                    ..plan.brief.clone()
                },
                days: vec![day.clone()],
            };
            let cost =
                Costs::of(self.guide, &alone).map(|costs| voice.money(costs.money(costs.total())));
            lines.push(voice.say("budget.day", json!({ "day": index + 1, "cost": cost }))?);
        }
        let total = self.costs.money(self.costs.total());
        for converted in heard
            .currencies
            .iter()
            .filter_map(|currency| self.guide.convert(total, *currency))
        {
            lines.push(voice.say(
                "budget.converted",
                json!({ "total": voice.money(converted) }),
            )?);
        }
        let (spent, party) = (self.spent().await?, plan.brief.party);
        let money = |whole| voice.money(self.costs.money(whole));
        let category = heard
            .category
            .map(|category| voice.word("category", category))
            .transpose()?;
        let share = heard
            .category
            .and_then(|category| self.costs.shares.get(&category));
        let values = json!({
            "category": category,
            "share": share.copied().map(money),
            "each": Some(money(self.costs.total() / i64::from(party))).filter(|_| party > 1),
        });
        lines.extend([
            voice.say("budget.part", values)?,
            voice.costs(&self.costs, party)?,
            voice.spending(&self.costs, &spent)?,
            voice.rates(dossier, plan)?,
        ]);
        let table = voice.table(&self.costs, &spent)?;
        Ok(Outcome::done(voice::lines(lines)).show(|reply| reply.comparison = Some(table)))
    }

    /// An expense is taken back by its negative, so that a repeat of the message changes nothing.
    pub async fn spend(&self) -> Answer {
        let (voice, heard) = (self.desk.voice(self.task), Heard::of(self.task)?);
        let mut last: Vec<Expense> = self.task.recall_json(memory::SPENT);
        last.retain(|expense| expense.trip == self.version.trip);
        let (mut lines, mut entries, mut added) = (Vec::new(), Vec::new(), Vec::new());
        let excess_before = self.excess(&self.spent().await?);
        for heard in heard.all() {
            let mistaken = mistaken(heard, &last).map(|index| last.remove(index));
            let like = mistaken.as_ref().or(added.last());
            let usual = like.map_or(self.costs.currency, |like| like.amount.currency);
            let new = self.expense(heard, usual, mistaken.map(|old| old.category));
            let is_rated = new.as_ref().is_none_or(|new| {
                self.guide
                    .convert(new.amount, self.costs.currency)
                    .is_some()
            });
            if !is_rated || new.is_none() && mistaken.is_none() {
                let values = json!({ "unrated": !is_rated, "retracts": heard.detail == "retract" });
                lines.push(voice.say("budget.not_recorded", values)?);
                continue;
            }
            entries.extend(mistaken.map(|old| Expense {
                amount: Money::new(-old.amount.minor, old.amount.currency),
                ..old
            }));
            entries.extend(new);
            added.extend(new);
        }
        for (index, entry) in entries.into_iter().enumerate() {
            match self
                .desk
                .gate
                .call::<AddExpense>(self.task, (entry, index))
                .await
            {
                Err(ToolError::Refused(_)) => {
                    return Ok(Outcome::done(voice.say("budget.full", json!({}))?));
                }
                added => added?,
            }
            let amount = Money::new(entry.amount.minor.abs(), entry.amount.currency);
            let converted = self
                .guide
                .convert(amount, self.costs.currency)
                .filter(|converted| *converted != amount);
            let values = json!({
                "retracted": entry.amount.minor < 0,
                "amount": voice.money(amount),
                "converted": converted.map(|converted| voice.money(converted)),
                "category": voice.word("category", entry.category)?,
            });
            lines.push(voice.say("budget.recorded", values)?);
        }
        let spent = self.spent().await?;
        lines.push(voice.spending(&self.costs, &spent)?);
        let table = voice.table(&self.costs, &spent)?;
        let is_over = !added.is_empty() && self.excess(&spent) > excess_before;
        let remembered = if heard.detail.is_empty() && !added.is_empty() {
            added
        } else {
            [last, added].concat()
        };
        let outcome = Outcome::done(voice::lines(lines))
            .show(|reply| reply.comparison = Some(table))
            .remember(memory::SPENT, json!(remembered).to_string());
        Ok(if is_over {
            outcome.then(Command::start(TRIM))
        } else {
            outcome
        })
    }

    /// `usual` and `category` stand for what it leaves unsaid.
    fn expense(
        &self,
        heard: &Heard,
        usual: Currency,
        category: Option<Category>,
    ) -> Option<Expense> {
        let plan = &self.version.snapshot.plan;
        let mut amount = heard.amount.filter(|_| heard.detail != "retract")?;
        let local = plan.days.first()?.hotel.price.currency;
        if amount.may_be_yen
            && local.code() == "JPY"
            && amount.currency != Some(self.costs.currency)
        {
            amount.currency = Some(local);
        }
        amount.major = amount.major.abs();
        Some(Expense {
            trip: self.version.trip,
            category: heard.category.or(category).unwrap_or(Category::Shopping),
            amount: Some(amount.money(usual, plan.brief.party, 1))
                .filter(|amount| amount.is_positive())?,
        })
    }

    pub async fn propose(&self) -> Answer {
        let (voice, before) = (self.desk.voice(self.task), &self.version.snapshot);
        let excess = self.excess(&self.spent().await?);
        let asked = Heard::of(self.task)?.amount.and_then(|amount| {
            self.guide
                .convert(amount.money(self.costs.currency, 1, 1), self.costs.currency)
        });
        // A small amount is what to save, and a large one what to come down to.
        let asked = asked
            .map(|amount| amount.minor.abs() / self.costs.currency.scale())
            .map(|amount| amount.min(self.costs.essentials() - amount));
        let wanted = asked
            .filter(|amount| *amount > 0)
            .or(Some(excess).filter(|excess| *excess > 0));
        let wanted = wanted.unwrap_or(self.costs.essentials() * USUAL_SAVING_PERCENT / 100);
        let over = Some(voice.money(self.costs.money(excess))).filter(|_| excess > 0);
        let Some(cheaper) = economise(self.guide, &before.plan, wanted) else {
            return Ok(Outcome::done(
                voice.say("budget.no_swap", json!({ "over": over }))?,
            ));
        };
        let after = Snapshot::new(self.guide, cheaper);
        let saved = self.costs.essentials() - after.costs.as_ref().map_or(0, Costs::essentials);
        let values = json!({
            "over": over,
            "changes": voice.changes(before, &after)?,
            "saved": voice.money(self.costs.money(saved)),
            "short": Some(voice.money(self.costs.money(excess - saved))).filter(|_| saved < excess),
        });
        let proposal = self
            .desk
            .gate
            .propose::<AdoptSwap>(self.task, self.version.next(after))
            .await?;
        Ok(Outcome::propose(
            voice.say("budget.swap", values)?,
            proposal,
        ))
    }
}

/// Which of the last message's expenses it takes back or corrects.
fn mistaken(heard: &Heard, last: &[Expense]) -> Option<usize> {
    if heard.detail.is_empty() {
        return None;
    }
    let has_the_amount = |old: &Expense| {
        heard
            .amount
            .is_some_and(|amount| amount.money(old.amount.currency, 1, 1) == old.amount)
    };
    let by_category = last.iter().rposition(|old| {
        heard
            .category
            .is_none_or(|category| category == old.category)
    });
    let by_amount = last.iter().rposition(has_the_amount);
    if heard.detail == "retract" {
        by_amount.or(by_category)
    } else {
        by_category.or(by_amount)
    }
}

//! What a plan costs, and what has been spent.

use std::collections::BTreeMap;

use itinerary::{Category, Costs, Plan};
use protocol::{
    bus::Outcome,
    v1::{Table, table::Row},
};
use serde_json::json;
use service::Outcomes;

use super::{Voice, lines};
use crate::{Answer, records::Snapshot, report::Dossier};

impl Voice<'_> {
    /// `text`, and then what the plan costs.
    pub fn priced(self, text: String, snapshot: &Snapshot) -> Answer {
        let Some(costs) = &snapshot.costs else {
            return Ok(Outcome::done(
                [text, self.say("budget.unpriced", json!({}))?].join("\n\n"),
            ));
        };
        let table = self.table(costs, &BTreeMap::new())?;
        let unmatched = costs.currency != snapshot.plan.brief.currency;
        let summary = lines([
            self.costs(costs, snapshot.plan.brief.party)?,
            self.say("budget.unmatched", json!({ "unmatched": unmatched }))?,
        ]);
        Ok(
            Outcome::done([text, summary].join("\n\n"))
                .show(|reply| reply.comparison = Some(table)),
        )
    }

    pub fn costs(self, costs: &Costs, party: u8) -> Answer<String> {
        let money = |whole| self.money(costs.money(whole));
        let share = |(category, share): (&Category, &i64)| {
            Ok(format!(
                "{} {}",
                self.word("category", category)?,
                money(*share)
            ))
        };
        let values = json!({
            "party": party,
            "total": money(costs.total()),
            "shares": costs.shares.iter().filter(|(_, share)| **share > 0).map(share).collect::<Answer<Vec<_>>>()?,
            "budget": costs.budget.map(money),
            "reserve": money(costs.reserve()),
            "over": Some(money(costs.excess())).filter(|_| costs.excess() > 0),
        });
        self.say("budget.summary", values)
    }

    pub fn spending(self, costs: &Costs, spent: &BTreeMap<Category, i64>) -> Answer<String> {
        let money = |whole| self.money(costs.money(whole));
        let row = |(category, spent): (&Category, &i64)| {
            let planned = costs.shares.get(category).copied().unwrap_or(0);
            Ok(
                json!({ "category": self.word("category", category)?, "spent": money(*spent), "planned": money(planned) }),
            )
        };
        let total = spent.values().sum();
        let rows = spent.iter().map(row).collect::<Answer<Vec<_>>>()?;
        self.say("budget.spending", json!({ "total": money(total), "left": costs.budget.map(|budget| money(budget - total)), "rows": rows }))
    }

    pub fn table(self, costs: &Costs, spent: &BTreeMap<Category, i64>) -> Answer<Table> {
        let width = if spent.is_empty() { 1 } else { 2 };
        let row = |label, cells: [i64; 2]| Row {
            label,
            cells: cells[..width]
                .iter()
                .map(|whole| self.money(costs.money(*whole)))
                .collect(),
        };
        let mut rows = Vec::new();
        for (category, share) in &costs.shares {
            rows.push(row(
                self.word("category", category)?,
                [*share, spent.get(category).copied().unwrap_or(0)],
            ));
        }
        rows.push(row(
            self.word("table", "total")?,
            [costs.total(), spent.values().sum()],
        ));
        if costs.budget.is_some() {
            rows.push(row(self.word("table", "reserve")?, [costs.reserve(), 0]));
        }
        Ok(Table {
            columns: self.words("table", &["planned", "spent"][..width])?,
            rows,
        })
    }

    /// Where the rates and the weather that a plan rests on come from.
    pub fn rates(self, dossier: &Dossier, plan: &Plan) -> Answer<String> {
        let converts = plan
            .days
            .iter()
            .any(|day| day.hotel.price.currency != plan.brief.currency);
        let wet = (1..)
            .zip(&plan.days)
            .filter(|(_, day)| dossier.guide.is_wet(day.city(), day.date));
        let values = json!({ "converts": converts, "date": dossier.rates_of, "wet": wet.map(|(number, _)| number).collect::<Vec<u32>>() });
        self.say("plan.sources", values)
    }
}

//! What differs between two versions.

use itinerary::{Plan, difference};
use serde_json::json;
use text::Localized;

use super::{Voice, clock, lines};
use crate::{Answer, records::Snapshot};

impl Voice<'_> {
    pub fn changes(self, before: &Snapshot, after: &Snapshot) -> Answer<String> {
        let terms = |plan: &Plan| -> Answer<_> {
            let brief = &plan.brief;
            Ok([
                ("days", brief.days.to_string()),
                ("start", self.date(brief.start)?),
                ("party", brief.party.to_string()),
                ("pace", self.pace(brief.pace, brief.max_sights)?),
                ("dining", self.word("tier", brief.dining)?),
                (
                    "budget",
                    brief.budget.map_or("-".into(), |budget| self.money(budget)),
                ),
            ])
        };
        let mut changes = Vec::new();
        for ((term, old), (_, new)) in terms(&before.plan)?
            .into_iter()
            .zip(terms(&after.plan)?)
            .filter(|(old, new)| old != new)
        {
            changes.push(self.say(
                "change.term",
                json!({ "term": term, "old": old, "new": new }),
            )?);
        }
        let names = |names: &[&Localized]| -> Vec<String> {
            names.iter().map(|name| self.name(name).into()).collect()
        };
        for change in difference(&before.plan, &after.plan) {
            let values = json!({
                "day": change.day + 1,
                "added": names(&change.added),
                "removed": names(&change.removed),
                "hotel": change.hotel.map(|hotels| names(&hotels)),
                "start": change.start.map(clock),
            });
            changes.push(self.say("change.day", values)?);
        }
        if changes.is_empty() {
            self.say("change.none", json!({}))
        } else {
            Ok(lines(changes))
        }
    }

    pub fn price_change(self, before: &Snapshot, after: &Snapshot) -> Answer<String> {
        let Some((old, new)) = before
            .costs
            .as_ref()
            .zip(after.costs.as_ref())
            .filter(|(old, new)| old.currency == new.currency)
        else {
            return Ok(String::new());
        };
        let rise = new.essentials() - old.essentials();
        let [old, by, new] = [old.essentials(), rise.abs(), new.essentials()]
            .map(|whole| self.money(new.money(whole)));
        self.say(
            "change.price",
            json!({ "old": old, "new": new, "by": by, "rise": rise }),
        )
    }
}

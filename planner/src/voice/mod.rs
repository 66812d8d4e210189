//! Plans, differences and costs in the traveller's language.

mod changes;
mod costs;
mod plans;

use itinerary::{Leg, Minutes};
use jiff::civil::Date;
use money::Money;
use serde::Serialize;
use serde_json::{Value, json};
use service::Task;
use text::{Localized, Serde, Texts};

use crate::{Answer, preferences::Profile};

#[derive(Clone, Copy)]
pub struct Voice<'a> {
    texts: &'a Texts,
    task: &'a Task,
}

/// Those that are not empty, one below the other.
pub fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines
        .into_iter()
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn clock(minutes: Minutes) -> String {
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

impl<'a> Voice<'a> {
    pub fn new(texts: &'a Texts, task: &'a Task) -> Self {
        Self { texts, task }
    }

    pub fn say(self, key: &str, values: Value) -> Answer<String> {
        Ok(self.task.say(self.texts, key, Serde(values))?.trim().into())
    }

    /// The text `group.variant` for a variant of an enum.
    pub fn word(self, group: &str, variant: impl Serialize) -> Answer<String> {
        self.say(
            &format!("{group}.{}", json!(variant).as_str().unwrap_or_default()),
            json!({}),
        )
    }

    pub fn words(self, group: &str, variants: &[impl Serialize]) -> Answer<Vec<String>> {
        variants
            .iter()
            .map(|variant| self.word(group, variant))
            .collect()
    }

    /// For an enum that is written as its `cause` and a `name`.
    pub fn cause(self, group: &str, cause: &impl Serialize, mut values: Value) -> Answer<String> {
        let cause = json!(cause);
        let name: Localized = serde_json::from_value(cause["name"].clone()).unwrap_or_default();
        values["name"] = self.name(&name).into();
        self.say(
            &format!("{group}.{}", cause["cause"].as_str().unwrap_or_default()),
            values,
        )
    }

    pub fn name(self, name: &Localized) -> &str {
        name.get(self.task.language())
    }

    pub fn money(self, amount: Money) -> String {
        amount.format(self.task.language())
    }

    pub fn date(self, date: Date) -> Answer<String> {
        self.say("date", json!({ "month": date.month(), "day": date.day(), "weekday": date.weekday().to_monday_zero_offset() }))
    }

    pub fn leg(self, leg: Leg) -> Answer<String> {
        self.say(
            "leg",
            json!({ "mode": self.word("mode", leg.mode)?, "minutes": leg.minutes }),
        )
    }

    pub fn profile(self, profile: &Profile) -> Answer<String> {
        let (likes, dislikes) = profile.tastes();
        let values = json!({
            "known": *profile != Profile::default(),
            "party": profile.party(),
            "pace": self.pace(profile.pace(), profile.max_sights())?,
            "likes": self.words("taste", &likes)?,
            "dislikes": self.words("taste", &dislikes)?,
            "diets": self.words("diet", &profile.diets)?,
            "lodging": profile.lodging.map(|tier| self.word("tier", tier)).transpose()?,
        });
        self.say("profile.summary", values)
    }

    fn pace(self, pace: itinerary::Pace, sights: u8) -> Answer<String> {
        self.say("pace", json!({ "pace": pace, "sights": sights }))
    }
}

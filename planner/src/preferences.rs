//! The preferences agent: a profile that grows turn by turn, from what is said and what that implies.

use itinerary::{MAX_PARTY, MAX_SIGHTS, Pace, Taste, Tier};
use money::Currency;
use protocol::bus::Outcome;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use service::{Agent, Outcomes, Task};

use crate::{
    Answer, Desk,
    heard::Heard,
    memory,
    records::{GetProfile, SetProfile},
    report::{Preferences, Report, Reports},
    words::{Company, Diet},
};

/// What was said. Its methods add what that implies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    company: Vec<Company>,
    party: Option<u8>,
    pace: Option<Pace>,
    max_sights: Option<u8>,
    pub lodging: Option<Tier>,
    pub dining: Option<Tier>,
    pub likes: Vec<Taste>,
    pub dislikes: Vec<Taste>,
    pub diets: Vec<Diet>,
    pub currency: Option<Currency>,
}

impl Profile {
    pub fn learn(&mut self, heard: &Heard) {
        self.learn_party(heard);
        for diet in &heard.diets {
            if !self.diets.contains(diet) {
                self.diets.push(*diet);
            }
        }
        if heard.pace.is_some() {
            (self.pace, self.max_sights) = (heard.pace, None);
        }
        self.max_sights = heard
            .max_sights
            .map(|most| most.clamp(1, MAX_SIGHTS.into()) as u8)
            .or(self.max_sights);
        self.lodging = heard.lodging.or(self.lodging);
        self.dining = heard.dining.or(self.dining);
        self.currency = heard
            .amount
            .and_then(|amount| amount.currency)
            .or(self.currency);
        for (taste, liked) in (heard.likes.iter().map(|taste| (taste, true)))
            .chain(heard.dislikes.iter().map(|taste| (taste, false)))
        {
            self.likes.retain(|known| known != taste);
            self.dislikes.retain(|known| known != taste);
            (if liked {
                &mut self.likes
            } else {
                &mut self.dislikes
            })
            .push(*taste);
        }
    }

    fn learn_party(&mut self, heard: &Heard) {
        let (before, implied) = (self.party(), self.implied_party());
        let is_alone = heard.company.contains(&Company::Alone) || heard.party == Some(1);
        if is_alone || heard.detail == "new" && !heard.company.is_empty() {
            (self.company, self.party) = Default::default();
        }
        self.company
            .retain(|company| !heard.not_company.contains(company));
        for company in &heard.company {
            if *company != Company::Alone && !self.company.contains(company) {
                self.company.push(*company);
            }
        }
        let left = match heard.not_company.len() {
            0 => None,
            _ => Some(-i32::from(
                implied.saturating_sub(self.implied_party()).max(1),
            )),
        };
        let changed = heard
            .more_party
            .or(left)
            .map(|more| (i32::from(before) + more).max(1) as u32);
        // Naming a companion who was counted already changes no number.
        let kept = self
            .party
            .map(|party| party.max(self.implied_party()).into());
        let kept = if heard.company.is_empty() {
            self.party.map(u32::from)
        } else {
            kept
        };
        self.party = heard
            .party
            .or(changed)
            .or(kept)
            .map(|party| party.clamp(1, MAX_PARTY.into()) as u8);
    }

    fn travels_with(&self, any: &[Company]) -> bool {
        self.company.iter().any(|company| any.contains(company))
    }

    pub fn party(&self) -> u8 {
        self.party.unwrap_or_else(|| self.implied_party())
    }

    fn implied_party(&self) -> u8 {
        let size = |company: &Company| match company {
            Company::Parents => 2,
            Company::Elder if self.travels_with(&[Company::Parents]) => 0,
            Company::Alone | Company::Frail => 0,
            _ => 1,
        };
        1 + self.company.iter().map(size).sum::<u8>()
    }

    pub fn pace(&self) -> Pace {
        let tires = self.travels_with(&[
            Company::Parents,
            Company::Elder,
            Company::Child,
            Company::Frail,
        ]);
        self.pace
            .unwrap_or(if tires { Pace::Slow } else { Pace::Normal })
    }

    pub fn max_sights(&self) -> u8 {
        self.max_sights.unwrap_or(self.pace().max_sights())
    }

    /// Likes and dislikes.
    pub fn tastes(&self) -> (Vec<Taste>, Vec<Taste>) {
        let implied = |company, taste| {
            let is_stated = self.likes.contains(&taste) || self.dislikes.contains(&taste);
            (self.travels_with(&[company]) && !is_stated).then_some(taste)
        };
        let likes = self
            .likes
            .iter()
            .copied()
            .chain(implied(Company::Child, Taste::Family));
        let dislikes = self
            .dislikes
            .iter()
            .copied()
            .chain(implied(Company::Frail, Taste::Climbing));
        (likes.collect(), dislikes.collect())
    }
}

pub struct PreferencesAgent(pub Desk);

impl Agent for PreferencesAgent {
    async fn act(&self, task: &Task) -> Answer {
        let (Desk { gate, .. }, voice, heard) = (&self.0, self.0.voice(task), Heard::of(task)?);
        let known = gate.call::<GetProfile>(task, ()).await?;
        let mut profile = known.clone();
        if task.action == "learn" {
            profile.learn(&heard);
        } else if heard.detail == "forget" {
            gate.call::<SetProfile>(task, Profile::default()).await?;
            return Ok(Outcome::done(voice.say("profile.forgotten", json!({}))?)
                .remember(memory::WISH, ""));
        } else {
            return Ok(Outcome::done(voice.profile(&profile)?));
        }
        if profile != known {
            gate.call::<SetProfile>(task, profile.clone()).await?;
        }
        let wish = heard.after(task.recall_json(memory::WISH));
        Outcome::done("")
            .remember(memory::WISH, wish.to_json())
            .pass(&Preferences { profile, wish })
    }
}

//! What each agent hands to the next: JSON in a slot of the flow, checked when it is written and when it is read.

use std::collections::BTreeMap;

use itinerary::{
    Brief, Change, Compromise, Costs, Guide, MAX_DAYS, MAX_PARTY, MAX_SIGHTS, Plan, Refusal, Tier,
};
use jiff::civil::Date;
use protocol::bus::Outcome;
use schemars::{JsonSchema, Schema, schema_for};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use service::{AgentError, Outcomes, Task};

use crate::{Answer, heard::Heard, live::Flight, preferences::Profile, records::Version};

/// The answer to the question `day` is in the slot `answer_day`.
pub const ANSWER: &str = "answer_";

pub trait Report: Serialize + DeserializeOwned + JsonSchema {
    const SLOT: &'static str;

    /// What must hold beyond the types.
    fn is_sound(&self) -> bool;

    fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    fn of(task: &Task) -> Answer<Self> {
        let json = task.slot(Self::SLOT).unwrap_or("{}");
        let report: Self = serde_json::from_str(json)
            .map_err(|error| AgentError::failed(format_args!("{}: {error}", Self::SLOT)))?;
        report.check().map(|()| report)
    }

    fn check(&self) -> Answer<()> {
        let unsound = || AgentError::failed(format_args!("{} breaks its schema", Self::SLOT));
        self.is_sound().then_some(()).ok_or_else(unsound)
    }
}

pub trait Reports: Sized {
    fn pass<R: Report>(self, report: &R) -> Answer<Self>;

    /// Drops the large reports, which must not be stored with the session.
    fn tidied(self) -> Self;
}

impl Reports for Outcome {
    fn pass<R: Report>(self, report: &R) -> Answer {
        report.check()?;
        Ok(self.keep(R::SLOT, report.to_json()))
    }

    fn tidied(self) -> Self {
        let slots = [
            Preferences::SLOT,
            Order::SLOT,
            Dossier::SLOT,
            Draft::SLOT,
            Estimate::SLOT,
        ];
        slots
            .into_iter()
            .fold(self, |outcome, slot| outcome.keep(slot, ""))
    }
}

/// Each report's JSON Schema, by its slot.
pub fn schemas() -> BTreeMap<&'static str, Schema> {
    fn entry<R: Report>() -> (&'static str, Schema) {
        (R::SLOT, schema_for!(R))
    }
    [
        entry::<Heard>(),
        entry::<Preferences>(),
        entry::<Order>(),
        entry::<Dossier>(),
        entry::<Draft>(),
        entry::<Estimate>(),
    ]
    .into()
}

impl Report for Heard {
    const SLOT: &'static str = "heard";

    fn is_sound(&self) -> bool {
        self.amount.is_none_or(|amount| amount.major.is_finite())
    }
}

/// From the preferences agent.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Preferences {
    pub profile: Profile,
    /// The message, with what earlier ones said of a trip that is not planned yet.
    pub wish: Heard,
}

impl Report for Preferences {
    const SLOT: &'static str = "preferences";

    fn is_sound(&self) -> bool {
        let profile = &self.profile;
        (1..=MAX_PARTY).contains(&profile.party())
            && (1..=MAX_SIGHTS).contains(&profile.max_sights())
            && !profile
                .likes
                .iter()
                .any(|taste| profile.dislikes.contains(taste))
    }
}

/// From the planner.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Order {
    pub current: Option<Version>,
    pub job: Option<Job>,
    /// The cities to gather information on.
    pub cities: Vec<String>,
    /// From 0.
    pub round: u8,
    /// Whether the level of hotels and meals is the planner's to choose.
    pub free_tier: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    New(Brief),
    /// The current trip, planned afresh.
    Replan(Brief),
    /// The current days under other terms, if they can be kept.
    Rebrief(Brief),
    Change(Vec<Change>),
}

impl Order {
    pub fn new(current: Option<Version>, job: Option<Job>) -> Self {
        Self {
            current,
            job,
            ..Self::default()
        }
    }

    pub fn plan(&self) -> Answer<&Plan> {
        let plan = self.current.as_ref().map(|version| &version.snapshot.plan);
        plan.ok_or_else(|| AgentError::failed("the order has no plan"))
    }

    pub fn brief(&self) -> Option<&Brief> {
        match &self.job {
            Some(Job::New(brief) | Job::Replan(brief) | Job::Rebrief(brief)) => Some(brief),
            _ => Some(&self.plan().ok()?.brief),
        }
    }
}

impl Report for Order {
    const SLOT: &'static str = "order";

    fn is_sound(&self) -> bool {
        self.brief().is_none_or(|brief| {
            (1..=MAX_DAYS).contains(&brief.days) && (1..=MAX_PARTY).contains(&brief.party)
        })
    }
}

/// From the live information agent.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dossier {
    pub guide: Guide,
    /// The day of the rates. Without it they are the guide's own.
    #[schemars(with = "Option<String>")]
    pub rates_of: Option<Date>,
    pub flight: Option<Flight>,
}

impl Report for Dossier {
    const SLOT: &'static str = "dossier";

    fn is_sound(&self) -> bool {
        let guide = &self.guide;
        guide
            .rates
            .values()
            .all(|rate| rate.is_finite() && *rate > 0.0)
            && (guide.places.iter()).all(|place| {
                place.opens < place.closes
                    && place.price.minor >= 0
                    && guide.city(&place.city).is_some()
            })
    }
}

/// From the routes agent, or the emergencies agent.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Draft {
    Plan(Box<Plan>, Vec<Compromise>),
    /// With the change, and the nearest day on which it would work.
    Refused(Refusal, Option<Change>, Option<usize>),
}

impl Report for Draft {
    const SLOT: &'static str = "draft";

    fn is_sound(&self) -> bool {
        match self {
            Self::Plan(plan, _) => {
                plan.days.len() == usize::from(plan.brief.days)
                    && plan.days.is_sorted_by(|a, b| a.date < b.date)
            }
            Self::Refused(..) => true,
        }
    }
}

/// From the budget agent.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Estimate {
    /// `None` for want of an exchange rate.
    pub costs: Option<Costs>,
    /// The level of hotels and meals that suits the budget better.
    pub better_tier: Option<Tier>,
    /// When it is over: whether swaps can mend that, and else how many days the budget pays for.
    pub can_fit: bool,
    pub affordable_days: Option<u8>,
}

impl Report for Estimate {
    const SLOT: &'static str = "estimate";

    fn is_sound(&self) -> bool {
        self.costs.as_ref().is_none_or(|costs| {
            costs.shares.len() == 6 && costs.shares.values().all(|share| *share >= 0)
        })
    }
}

//! Changes to a plan. Each touches only the days that it names, and keeps what it can of them.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::Localized;

use crate::{Day, Guide, Place, Plan, Taste, Tier, schedule::Scheduler};

/// Days count from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// A place that is in the plan already moves.
    Add(Target, Option<usize>),
    Remove(Target, Option<usize>),
    /// The second takes the place of the first. Two sights of the plan change days.
    Replace(Target, Target, Option<usize>),
    SwapDays(usize, usize),
    /// One sight fewer.
    Lighten(usize),
    StartAt(usize, crate::Minutes),
    /// Without the sights that end later.
    EndBy(usize, crate::Minutes),
    /// A hotel of this level in one city.
    Lodge(String, Tier),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Place(String),
    City(String),
    Taste(Taste),
    Indoor,
    Outdoor,
    Morning,
    Afternoon,
    Any,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", tag = "cause", content = "name")]
pub enum Refusal {
    NoSuchDay,
    NotInPlan,
    AlreadyThere(Localized),
    NothingLeft,
    Closed(Localized),
    TooFar(Localized),
    DifferentHotels,
    NoTime,
}

impl Target {
    pub(crate) fn fits(&self, place: &Place) -> bool {
        match self {
            Self::Place(id) => place.id == *id,
            Self::City(id) => place.city == *id,
            Self::Taste(taste) => place.tastes.contains(taste),
            Self::Indoor => place.indoor,
            Self::Outdoor => !place.indoor,
            Self::Morning | Self::Afternoon | Self::Any => true,
        }
    }

    fn visits(&self, day: &Day) -> Vec<Arc<Place>> {
        let in_time = day.stops.iter().filter(|stop| match self {
            Self::Morning => stop.start < 12 * 60,
            Self::Afternoon => stop.start >= 12 * 60,
            _ => true,
        });
        in_time
            .filter_map(|stop| stop.sight())
            .filter(|place| self.fits(place))
            .cloned()
            .collect()
    }
}

impl Plan {
    pub fn changed(&self, guide: &Guide, change: &Change) -> Result<Self, Refusal> {
        let mut plan = self.clone();
        match *change {
            Change::Add(ref target, day) => {
                return Ok(self.with(guide, target, day)?.backfilled(guide, self));
            }
            Change::Remove(ref target, day) => drop(plan.remove(guide, target, day)?),
            Change::Replace(ref old, ref new, day) => plan.replace(guide, old, new, day)?,
            Change::SwapDays(first, second) => {
                let (a, b) = (self.day(first)?, self.day(second)?);
                if a.hotel.city != b.hotel.city {
                    return Err(Refusal::DifferentHotels);
                }
                for (index, own, other) in [(first, a, b), (second, b, a)] {
                    if let Some(place) = other.sights().find(|place| !place.is_open_on(own.date)) {
                        return Err(Refusal::Closed(place.name.clone()));
                    }
                    plan.refit(guide, index, |day| day.stops.clone_from(&other.stops))?;
                }
            }
            Change::Lighten(index) => {
                let (day, scheduler) = (self.day(index)?, self.scheduler(guide));
                let fewer = day
                    .sights()
                    .count()
                    .checked_sub(1)
                    .ok_or(Refusal::NotInPlan)?;
                plan.days[index] = scheduler
                    .solve(day, &scheduler.kept(day), fewer)
                    .ok_or(Refusal::NoTime)?;
            }
            Change::EndBy(index, end) => {
                plan.refit(guide, index, |day| day.stops.retain(|stop| stop.end <= end))?
            }
            Change::Lodge(ref city, tier) => {
                let hotel = guide.hotel(city, tier).ok_or(Refusal::NotInPlan)?;
                return self.lodged(guide, &hotel, 0).ok_or(Refusal::NoTime);
            }
            Change::StartAt(index, start) => {
                plan.refit(guide, index, |day| day.start = start.min(24 * 60))?
            }
        }
        Ok(plan)
    }

    /// The plan with another hotel in that hotel's city, from the day `first` on.
    pub fn lodged(&self, guide: &Guide, hotel: &Arc<Place>, first: usize) -> Option<Self> {
        let mut plan = self.clone();
        for index in first..plan.days.len() {
            let mut day = plan.days[index].clone();
            if day.hotel.city == hotel.city {
                day.hotel = hotel.clone();
            }
            day.from = plan.days[..index].last().unwrap_or(&day).hotel.clone();
            if day != plan.days[index] {
                plan.days[index] = self.scheduler(guide).refit(&day)?;
            }
        }
        Some(plan)
    }

    pub(crate) fn scheduler<'a>(&'a self, guide: &'a Guide) -> Scheduler<'a> {
        Scheduler {
            guide,
            brief: &self.brief,
        }
    }

    pub(crate) fn day(&self, index: usize) -> Result<&Day, Refusal> {
        self.days.get(index).ok_or(Refusal::NoSuchDay)
    }

    fn refit(
        &mut self,
        guide: &Guide,
        index: usize,
        edit: impl FnOnce(&mut Day),
    ) -> Result<(), Refusal> {
        let mut day = self.day(index)?.clone();
        edit(&mut day);
        self.days[index] = self.scheduler(guide).refit(&day).ok_or(Refusal::NoTime)?;
        Ok(())
    }

    pub(crate) fn take_out(&mut self, guide: &Guide, id: &str) -> Result<(), Refusal> {
        let Some(index) = self.day_of(id) else {
            return Ok(());
        };
        self.refit(guide, index, |day| {
            day.stops
                .retain(|stop| stop.sight().is_none_or(|place| place.id != id))
        })
    }

    /// Returns each sight removed, with its day. None comes back unless it, or the city that it left with, is asked for.
    fn remove(
        &mut self,
        guide: &Guide,
        target: &Target,
        day: Option<usize>,
    ) -> Result<Vec<(usize, String)>, Refusal> {
        let days = match day {
            Some(day) if !matches!(target, Target::Place(_)) => {
                self.day(day).map(|_| day..day + 1)?
            }
            _ => 0..self.days.len(),
        };
        let visits = |index: usize| {
            target
                .visits(&self.days[index])
                .into_iter()
                .map(move |place| (index, place.id.clone()))
        };
        let removed: Vec<_> = days.flat_map(visits).collect();
        for (_, id) in &removed {
            self.take_out(guide, id)?;
            self.brief.must.retain(|other| other != id);
            if !matches!(target, Target::City(_)) {
                self.brief.avoid.push(id.clone());
            }
        }
        if removed.is_empty() {
            Err(Refusal::NotInPlan)
        } else {
            Ok(removed)
        }
    }

    fn replace(
        &mut self,
        guide: &Guide,
        old: &Target,
        new: &Target,
        day: Option<usize>,
    ) -> Result<(), Refusal> {
        let (mut other_day, mut added) = (None, false);
        if let Target::Place(id) = new {
            other_day = self.day_of(id);
        }
        let removed = self.remove(guide, old, day)?;
        for (index, _) in &removed {
            match self.with(guide, new, Some(*index)) {
                Ok(plan) if !added || plan.loses(self) == 0 => (*self, added) = (plan, true),
                Err(refusal) if !added => return Err(refusal),
                _ => {}
            }
            if matches!(new, Target::Place(_)) {
                break;
            }
        }
        if let (Target::Place(id), Some(day)) = (old, other_day) {
            *self = self.with(guide, &Target::Place(id.clone()), Some(day))?;
        }
        Ok(())
    }
}

//! Changes to a plan. Each touches only the days that it names, and keeps what it can of them.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::Localized;

use crate::{
    Day, Guide, Kind, Place, Plan, Taste, repair,
    schedule::{DEMANDED, KEPT, Scheduler, Scored},
};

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
    fn fits(&self, place: &Place) -> bool {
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
            Change::Add(ref target, day) => return self.with(guide, target, day),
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
            Change::StartAt(index, start) => {
                plan.refit(guide, index, |day| day.start = start.min(24 * 60))?
            }
        }
        Ok(plan)
    }

    /// The day nearest to the one that a refused addition names on which it would work.
    pub fn nearest(&self, guide: &Guide, change: &Change) -> Option<usize> {
        let Change::Add(target, Some(asked)) = change else {
            return None;
        };
        let possible =
            (0..self.days.len()).filter(|&day| self.with(guide, target, Some(day)).is_ok());
        possible.min_by_key(|day| day.abs_diff(*asked))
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

    /// The same sights under another brief of the same length, as far as its dates, pace and hotels allow.
    pub fn rebriefed(&self, guide: &Guide, brief: &crate::Brief) -> Option<Self> {
        let mut plan = Self {
            brief: brief.clone(),
            days: self.days.clone(),
        };
        for (day, date) in plan
            .days
            .iter_mut()
            .zip(brief.start.series(jiff::Span::new().days(1)))
        {
            day.date = date;
            *day = Scheduler { guide, brief }.refit(day)?;
        }
        if brief.lodging != self.brief.lodging {
            for hotel in self
                .cities()
                .into_iter()
                .filter_map(|city| guide.hotel(city, brief.lodging))
            {
                plan = plan.lodged(guide, &hotel, 0)?;
            }
        }
        repair(guide, &mut plan).then_some(plan)
    }

    pub(crate) fn scheduler<'a>(&'a self, guide: &'a Guide) -> Scheduler<'a> {
        Scheduler {
            guide,
            brief: &self.brief,
        }
    }

    fn day(&self, index: usize) -> Result<&Day, Refusal> {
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

    fn take_out(&mut self, guide: &Guide, id: &str) -> Result<(), Refusal> {
        let Some(index) = self.day_of(id) else {
            return Ok(());
        };
        self.refit(guide, index, |day| {
            day.stops
                .retain(|stop| stop.sight().is_none_or(|place| place.id != id))
        })
    }

    /// Returns each sight removed, with its day. None of them comes back unless it is asked for.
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
            self.brief.avoid.push(id.clone());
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

    /// How many of `earlier`'s sights it lacks.
    fn loses(&self, earlier: &Self) -> usize {
        let sights = earlier.days.iter().flat_map(Day::sights);
        sights
            .filter(|place| self.day_of(&place.id).is_none())
            .count()
    }

    /// With no day named, on the one where it displaces least and adds least travel.
    fn with(&self, guide: &Guide, target: &Target, day: Option<usize>) -> Result<Self, Refusal> {
        let Some(index) = day else {
            if let Target::Place(id) = target
                && let Some(place) = self.day_of(id).and(guide.place(id))
            {
                return Err(Refusal::AlreadyThere(place.name.clone()));
            }
            let mut tries: Vec<_> = (0..self.days.len())
                .map(|day| self.with(guide, target, Some(day)))
                .collect();
            let travel = |plan: &Self| -> u32 {
                let legs = plan
                    .days
                    .iter()
                    .flat_map(|day| &day.stops)
                    .filter_map(|stop| stop.leg);
                legs.map(|leg| u32::from(leg.minutes)).sum()
            };
            let sights = |plan: &Self| plan.days.iter().flat_map(Day::sights).count();
            tries.sort_by_key(|tried| match tried {
                Ok(plan) => (0, usize::MAX - sights(plan), plan.loses(self), travel(plan)),
                Err(Refusal::TooFar(_)) => (2, 0, 0, 0),
                Err(_) => (1, 0, 0, 0),
            });
            return tries.into_iter().next().unwrap_or(Err(Refusal::NoSuchDay));
        };
        let mut plan = self.clone();
        let named = match target {
            Target::Place(id) => Some(guide.place(id).ok_or(Refusal::NothingLeft)?),
            _ => None,
        };
        if let Some(place) = named {
            if self.day(index)?.visits(&place.id) {
                return Err(Refusal::AlreadyThere(place.name.clone()));
            }
            match place.kind {
                Kind::Sight if place.is_open_on(self.days[index].date) => {}
                Kind::Sight => return Err(Refusal::Closed(place.name.clone())),
                Kind::Restaurant => return Err(Refusal::NothingLeft),
                Kind::Hotel => return self.lodged(guide, place, 0).ok_or(Refusal::NoTime),
            }
            plan.take_out(guide, &place.id)?;
            plan.brief.avoid.retain(|id| *id != place.id);
            plan.brief.must.retain(|id| *id != place.id);
            plan.brief.must.push(place.id.clone());
        }
        let (day, scheduler) = (plan.day(index)?, plan.scheduler(guide));
        let city = match target {
            Target::City(id) => id,
            _ => named.map_or(day.city(), |place| &place.city),
        };
        let mut new = scheduler.unvisited(city, day, &plan.days);
        new.retain(|(place, _)| target.fits(place));
        let fitted = match target {
            Target::City(_) => outing(scheduler, day, new.clone()),
            _ => one_more(scheduler, day, &new),
        };
        let has_new = |day: &Day| new.iter().any(|(place, _)| day.visits(&place.id));
        plan.days[index] = fitted
            .filter(has_new)
            .ok_or_else(|| match guide.city(city) {
                _ if new.is_empty() => Refusal::NothingLeft,
                Some(city) if city.id != day.hotel.city => Refusal::TooFar(city.name.clone()),
                _ => Refusal::NoTime,
            })?;
        Ok(plan)
    }
}

/// The two best sights of a city, then what fits of the day's own, then more of the city.
fn outing(scheduler: Scheduler, day: &Day, mut candidates: Vec<Scored>) -> Option<Day> {
    candidates
        .iter_mut()
        .take(2)
        .for_each(|(_, score)| *score += DEMANDED);
    candidates.extend(scheduler.kept(day));
    scheduler.solve(day, &candidates, usize::MAX)
}

/// One of `candidates`: slipped in if there is room, and else in place of the least of the day's own.
fn one_more(scheduler: Scheduler, day: &Day, candidates: &[Scored]) -> Option<Day> {
    let own: Vec<_> = day.sights().collect();
    let inserted = candidates.iter().flat_map(|(place, score)| {
        let own = &own;
        (0..=own.len()).filter_map(move |at| {
            let order = own[..at]
                .iter()
                .copied()
                .chain([place])
                .chain(own[at..].iter().copied());
            let day = scheduler.arrange(day, order)?;
            let travel: u16 = day
                .stops
                .iter()
                .filter_map(|stop| stop.leg)
                .map(|leg| leg.minutes)
                .sum();
            Some((score - f32::from(travel) / 4.0, day))
        })
    });
    inserted
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, day)| day)
        .or_else(|| {
            candidates.iter().take(3).find_map(|(place, _)| {
                let mut wanted = scheduler.kept(day);
                wanted.push((place.clone(), DEMANDED + KEPT));
                scheduler
                    .solve(day, &wanted, usize::MAX)
                    .filter(|day| day.visits(&place.id))
            })
        })
}

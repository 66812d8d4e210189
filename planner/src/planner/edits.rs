//! Changes to the days of a plan, from what was heard.

use itinerary::{Category, Change, Minutes, Plan, Target, Taste};

use super::briefs::with_cities;
use crate::{
    heard::{Heard, city_of, meant},
    report::Job,
};

/// What "later" and "earlier" mean.
const USUAL_SHIFT: Minutes = 60;
/// From the last sight to a flight, and to anything else.
const TO_A_FLIGHT: Minutes = 180;
const WAY_BACK: Minutes = 30;

/// `None` when it does not say enough.
pub fn job(heard: &Heard, plan: &Plan) -> Option<Job> {
    let cities = heard.cities.iter().chain(&heard.not_cities);
    let moves_house = matches!(heard.detail.as_str(), "remove" | "swap")
        && plan
            .days
            .iter()
            .any(|day| cities.clone().any(|city| *city == day.hotel.city))
        && heard.places.len() + heard.not_places.len() + heard.likes.len() + heard.dislikes.len()
            == 0
        && heard.days_of(plan).is_empty();
    if moves_house {
        return heard
            .elsewhere
            .is_none()
            .then(|| other_cities(heard, plan))?;
    }
    let changes: Option<Vec<_>> = heard
        .all()
        .map(|heard| Edit::new(heard, plan).changes())
        .collect();
    let mut changes = changes?.concat();
    // "Day 3 is too full, drop the zoo" is one change.
    let loses_a_sight = |change: &Change| match change {
        Change::Remove(Target::Place(id), _) | Change::Add(Target::Place(id), _) => plan.day_of(id),
        _ => None,
    };
    let lightened: Vec<_> = changes.iter().filter_map(loses_a_sight).collect();
    changes.retain(|change| !matches!(change, Change::Lighten(day) if lightened.contains(day)));
    (!changes.is_empty()).then_some(Job::Change(changes))
}

/// The trip without a city that it stays in, or with another in its place.
fn other_cities(heard: &Heard, plan: &Plan) -> Option<Job> {
    let own = plan.cities();
    let (named, new): (Vec<_>, Vec<_>) = heard
        .cities
        .iter()
        .cloned()
        .partition(|city| own.contains(&city.as_str()));
    let old = match (&heard.not_cities[..], heard.detail.as_str()) {
        ([], "swap") if new.is_empty() => return None,
        ([], _) => &named[..],
        (refused, _) => refused,
    };
    let mut brief = with_cities(plan, new);
    brief.cities.retain(|city| !old.contains(city));
    brief.region = [&plan.brief.region, &heard.region]
        .into_iter()
        .rfind(|region| !region.is_empty())
        .cloned()
        .unwrap_or_default();
    brief.region.retain(|city| !old.contains(city));
    brief.stays.retain(|city, _| !old.contains(city));
    brief
        .must
        .retain(|id| !old.iter().any(|city| city == city_of(id)));
    (!brief.cities.is_empty()).then_some(Job::Replan(brief))
}

/// One clause, with what it names resolved against the plan.
struct Edit<'a> {
    heard: &'a Heard,
    plan: &'a Plan,
    days: Vec<usize>,
    wanted: Vec<Target>,
    unwanted: Vec<Target>,
}

impl<'a> Edit<'a> {
    fn new(heard: &'a Heard, plan: &'a Plan) -> Self {
        let (days, own) = (heard.days_of(plan), plan.cities());
        // The most exact kind that is named: places, or else cities, or else tastes.
        let targets =
            |mentions: &[Vec<String>], cities: &[String], tastes: &[Taste]| -> Vec<Target> {
                // A city that the trip is in already only says where the museum should be.
                let away = cities
                    .iter()
                    .filter(|city| tastes.is_empty() || !own.contains(&city.as_str()));
                let kinds: [Vec<Target>; 3] = [
                    mentions
                        .iter()
                        .filter_map(|mention| meant(mention, &own))
                        .cloned()
                        .map(Target::Place)
                        .collect(),
                    away.cloned().map(Target::City).collect(),
                    tastes.iter().take(2).copied().map(Target::Taste).collect(),
                ];
                kinds
                    .into_iter()
                    .find(|kind| !kind.is_empty())
                    .unwrap_or_default()
            };
        let mut wanted = targets(&heard.places, &heard.cities, &heard.likes);
        let sights: Vec<_> = days
            .first()
            .and_then(|day| plan.days.get(*day))
            .into_iter()
            .flat_map(|day| day.sights())
            .collect();
        if let Some(place) = heard.nth(&sights).filter(|_| heard.detail != "add") {
            wanted.insert(0, Target::Place(place.id.clone()));
        }
        let unwanted = targets(&heard.not_places, &heard.not_cities, &heard.dislikes);
        Self {
            heard,
            plan,
            days,
            wanted,
            unwanted,
        }
    }

    fn changes(self) -> Option<Vec<Change>> {
        let names_nothing = self.wanted.is_empty() && self.unwanted.is_empty();
        match (self.heard.detail.as_str(), &self.days[..]) {
            _ if self.heard.elsewhere.is_some() => None,
            ("move" | "swap", &[a, b]) if names_nothing => Some(vec![Change::SwapDays(a, b)]),
            ("add", _) => self.add(),
            ("move", _) => self.shift(),
            ("swap", _) => self.swap(),
            ("lighten", _) if names_nothing => {
                let is_full = |day: &usize| {
                    !self.days.is_empty() || self.plan.days[*day].sights().count() > 2
                };
                Some(
                    self.days_or_all()
                        .into_iter()
                        .filter(is_full)
                        .map(Change::Lighten)
                        .collect(),
                )
            }
            ("remove" | "lighten", _) => self.remove(),
            ("start", _) => Some(self.start()),
            ("end", _) => Some(self.end()),
            _ => None,
        }
    }

    fn day(&self) -> Option<usize> {
        self.days.first().copied()
    }

    fn days_or_all(&self) -> Vec<usize> {
        if self.days.is_empty() {
            (0..self.plan.days.len()).collect()
        } else {
            self.days.clone()
        }
    }

    fn shelter(&self) -> Option<Target> {
        self.heard.indoor.map(|indoor| {
            if indoor {
                Target::Indoor
            } else {
                Target::Outdoor
            }
        })
    }

    fn half_day(&self) -> Option<Target> {
        self.heard.morning.map(|morning| {
            if morning {
                Target::Morning
            } else {
                Target::Afternoon
            }
        })
    }

    fn is_planned(&self, target: &Target) -> bool {
        matches!(target, Target::Place(id) if self.plan.day_of(id).is_some())
    }

    /// A place that is asked for is added even when the one that it should replace was never planned.
    fn replacement(&self, old: Target, new: Target) -> Change {
        match (&old, &new) {
            (Target::Place(_), Target::Place(_)) if !self.is_planned(&old) => {
                Change::Add(new, self.day())
            }
            _ => Change::Replace(old, new, self.day()),
        }
    }

    fn add(mut self) -> Option<Vec<Change>> {
        // "Why is there no zoo?" wants one.
        if self.wanted.is_empty() {
            std::mem::swap(&mut self.wanted, &mut self.unwanted);
        }
        if self.wanted.is_empty() {
            self.wanted
                .push(self.shelter().or(self.day().map(|_| Target::Any))?);
        }
        let day = self.days.last().copied();
        let removals = self
            .unwanted
            .into_iter()
            .map(|target| Change::Remove(target, None));
        Some(
            removals
                .chain(
                    self.wanted
                        .into_iter()
                        .map(|target| Change::Add(target, day)),
                )
                .collect(),
        )
    }

    fn shift(self) -> Option<Vec<Change>> {
        let (days, mut changes) = (&self.plan.days, Vec::new());
        let day_of = |target: &Target| match target {
            Target::Place(id) => self.plan.day_of(id),
            Target::City(id) => days
                .iter()
                .position(|day| day.city() == id && day.hotel.city != *id),
            _ => None,
        };
        // Two places and no day are to share one.
        let shared = self
            .wanted
            .iter()
            .find_map(day_of)
            .filter(|_| self.wanted.len() > 1);
        for target in self.wanted.iter().chain(&self.unwanted) {
            let shifted = || day_of(target)?.checked_add_signed(self.heard.shift? as isize);
            let to = self.days.last().copied().or_else(shifted).or(shared)?;
            if let (Target::City(_), Some(now)) = (target, day_of(target)) {
                let base = Target::City(days[now].hotel.city.clone());
                changes.push(Change::Replace(target.clone(), base, Some(now)));
            }
            changes.push(Change::Add(target.clone(), Some(to)));
        }
        Some(changes)
    }

    fn remove(mut self) -> Option<Vec<Change>> {
        let day = self.day();
        // "Not the zoo, the aquarium".
        if let ([old], [new @ Target::Place(_)]) = (&self.unwanted[..], &self.wanted[..])
            && !self.is_planned(new)
        {
            return Some(vec![self.replacement(old.clone(), new.clone())]);
        }
        if self.unwanted.is_empty() {
            self.unwanted = std::mem::take(&mut self.wanted);
        }
        if self.unwanted.is_empty() {
            let part = self.half_day().or(self.shelter()).unwrap_or(Target::Any);
            let days = self.days.iter().filter(|_| self.heard.position.is_none());
            return Some(
                days.map(|day| Change::Remove(part.clone(), Some(*day)))
                    .collect(),
            );
        }
        Some(
            self.unwanted
                .into_iter()
                .map(|target| Change::Remove(target, day))
                .collect(),
        )
    }

    fn swap(mut self) -> Option<Vec<Change>> {
        let (heard, day) = (self.heard, self.day());
        if heard.new_first && self.unwanted.is_empty() {
            self.wanted.reverse();
        }
        let names_the_old = self.wanted.len() > 1
            || self
                .wanted
                .first()
                .is_some_and(|first| self.is_planned(first));
        if self.unwanted.is_empty() && names_the_old {
            self.unwanted.push(self.wanted.remove(0));
        }
        let mut kinds = heard
            .likes
            .iter()
            .copied()
            .map(Target::Taste)
            .chain(self.shelter());
        let kind = kinds.find(|kind| !self.unwanted.contains(kind));
        let new = self.wanted.pop().or(kind).unwrap_or(Target::Any);
        Some(vec![match (self.unwanted.pop().or(self.half_day()), new) {
            (Some(old), new) => self.replacement(old, new),
            (None, Target::Indoor) => Change::Replace(Target::Outdoor, Target::Indoor, Some(day?)),
            (None, Target::Any) => Change::Replace(Target::Any, Target::Any, Some(day?)),
            (None, new) => Change::Add(new, day),
        }])
    }

    fn end(self) -> Vec<Change> {
        let flies = self.heard.category == Some(Category::Flights);
        let days = match self.days[..] {
            [] if flies => vec![self.plan.days.len() - 1],
            _ => self.days_or_all(),
        };
        // "Back by 8" is in the evening.
        let clock = self.heard.clock.map(|clock| {
            if !flies && clock < 11 * 60 {
                clock + 12 * 60
            } else {
                clock
            }
        });
        let Some(clock) = clock else {
            return days.into_iter().map(Change::Lighten).collect();
        };
        let end = clock.saturating_sub(if flies { TO_A_FLIGHT } else { WAY_BACK });
        days.into_iter()
            .map(|day| Change::EndBy(day, end))
            .collect()
    }

    fn start(self) -> Vec<Change> {
        let by = self.heard.minutes.unwrap_or(USUAL_SHIFT);
        let change = |day: usize| {
            let now = self.plan.days.get(day).map_or(0, |day| day.start);
            let shifted = if self.heard.earlier {
                now.saturating_sub(by)
            } else {
                now + by
            };
            Change::StartAt(day, self.heard.clock.unwrap_or(shifted))
        };
        self.days_or_all().into_iter().map(change).collect()
    }
}

//! Adding to a plan: on which day, and in place of what.

use crate::{
    Change, Day, Guide, Kind, Plan, Refusal, Target,
    schedule::{DEMANDED, KEPT, Scheduler, Scored},
};

impl Plan {
    /// The day nearest to the one that a refused addition names on which it would work.
    pub fn nearest(&self, guide: &Guide, change: &Change) -> Option<usize> {
        let Change::Add(target, Some(asked)) = change else {
            return None;
        };
        let possible =
            (0..self.days.len()).filter(|&day| self.with(guide, target, Some(day)).is_ok());
        possible.min_by_key(|day| day.abs_diff(*asked))
    }

    /// When a sight has moved, those that it displaced take its old day, as far as they fit.
    pub(crate) fn backfilled(mut self, guide: &Guide, earlier: &Self) -> Self {
        let has_left = |&index: &usize| {
            let mut sights = earlier.days[index].sights();
            sights.any(|place| self.day_of(&place.id).is_some_and(|now| now != index))
        };
        let Some(vacated) = (0..self.days.len()).find(has_left) else {
            return self;
        };
        for place in earlier.days.iter().flat_map(Day::sights) {
            if self.day_of(&place.id).is_none() {
                let (day, candidate) = (&self.days[vacated], [(place.clone(), 0.0)]);
                let fuller = slipped_in(self.scheduler(guide), day, &candidate);
                self.days[vacated] = fuller.unwrap_or_else(|| day.clone());
            }
        }
        self
    }

    /// How many of `earlier`'s sights it lacks.
    pub(crate) fn loses(&self, earlier: &Self) -> usize {
        let sights = earlier.days.iter().flat_map(Day::sights);
        sights
            .filter(|place| self.day_of(&place.id).is_none())
            .count()
    }

    /// With no day named, on the one where it displaces least and adds least travel.
    pub(crate) fn with(
        &self,
        guide: &Guide,
        target: &Target,
        day: Option<usize>,
    ) -> Result<Self, Refusal> {
        let Some(index) = day else {
            if let Target::Place(id) = target
                && let Some(place) = self.day_of(id).and(guide.place(id))
            {
                return Err(Refusal::AlreadyThere(place.name.clone()));
            }
            let mut tries: Vec<_> = (0..self.days.len())
                .map(|day| self.with(guide, target, Some(day)))
                .collect();
            let travel = |plan: &Self| plan.days.iter().map(travel).sum::<u32>();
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
    slipped_in(scheduler, day, candidates).or_else(|| {
        candidates.iter().take(3).find_map(|(place, _)| {
            let mut wanted = scheduler.kept(day);
            wanted.push((place.clone(), DEMANDED + KEPT));
            scheduler
                .solve(day, &wanted, usize::MAX)
                .filter(|day| day.visits(&place.id))
        })
    })
}

/// The best of `candidates` that fits between the day's own sights.
fn slipped_in(scheduler: Scheduler, day: &Day, candidates: &[Scored]) -> Option<Day> {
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
            Some((score - travel(&day) as f32 / 4.0, day))
        })
    });
    inserted
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, day)| day)
}

/// In minutes.
fn travel(day: &Day) -> u32 {
    let legs = day.stops.iter().filter_map(|stop| stop.leg);
    legs.map(|leg| u32::from(leg.minutes)).sum()
}

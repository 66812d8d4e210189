//! A plan under other terms, with as much of it kept as they allow.

use jiff::ToSpan;

use crate::{Brief, Day, Guide, Place, Plan, repair};

/// A trip whose length changes by more is planned afresh.
const MOST_DAYS_CHANGED: u8 = 2;
/// A day that is added must be worth the stay.
const FEWEST_SIGHTS: usize = 2;

impl Plan {
    /// `None` when the trip has to be planned afresh.
    pub fn rebriefed(&self, guide: &Guide, brief: &Brief) -> Option<Self> {
        let mut plan = Self {
            brief: brief.clone(),
            days: self.shortened(brief)?.to_vec(),
        };
        for (index, date) in brief
            .start
            .series(1.day())
            .take(plan.days.len())
            .enumerate()
        {
            plan.days[index].date = date;
            plan.days[index] = plan.retasted(guide, index, &self.brief)?;
        }
        while plan.days.len() < brief.days.into() {
            plan.days.push(plan.another_day(guide)?);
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

    /// The days that stay, unless the end of the trip holds something that was asked for, or most of a stay.
    fn shortened(&self, brief: &Brief) -> Option<&[Day]> {
        let (kept, dropped) = self.days.split_at(self.days.len().min(brief.days.into()));
        let last = kept.last()?;
        let is_spare = |day: &Day| {
            let asked_for = day.sights().any(|place| brief.must.contains(&place.id));
            !asked_for && day.city() == last.hotel.city && last.from.city == last.hotel.city
        };
        let is_small = brief.days.abs_diff(self.brief.days) <= MOST_DAYS_CHANGED;
        (is_small && dropped.iter().all(is_spare)).then_some(kept)
    }

    /// The day with other sights in place of those that have become unwanted since `before`.
    fn retasted(&self, guide: &Guide, index: usize, before: &Brief) -> Option<Day> {
        let (day, scheduler, brief) = (&self.days[index], self.scheduler(guide), &self.brief);
        let is_unwanted = |place: &Place| {
            let mut disliked = place
                .tastes
                .iter()
                .filter(|taste| brief.dislikes.contains(taste));
            disliked.any(|taste| !before.dislikes.contains(taste))
                && !brief.must.contains(&place.id)
        };
        if !day.sights().any(|place| is_unwanted(place)) {
            return scheduler.refit(day);
        }
        let mut candidates = scheduler.kept(day);
        candidates.retain(|(place, _)| !is_unwanted(place));
        candidates.extend(scheduler.unvisited(day.city(), day, &self.days));
        scheduler.solve(day, &candidates, day.sights().count())
    }

    /// One more day at the last hotel.
    fn another_day(&self, guide: &Guide) -> Option<Day> {
        let (last, scheduler) = (self.days.last()?, self.scheduler(guide));
        let empty = Day {
            date: last.date.tomorrow().ok()?,
            from: last.hotel.clone(),
            hotel: last.hotel.clone(),
            start: self.brief.pace.start(),
            stops: Vec::new(),
        };
        let candidates = scheduler.unvisited(&last.hotel.city, &empty, &self.days);
        let day = scheduler.solve(&empty, &candidates, usize::MAX)?;
        (day.sights().count() >= FEWEST_SIGHTS).then_some(day)
    }
}

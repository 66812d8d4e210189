//! One day: which sights it is worth spending on, and the times that follow from their order.

use std::sync::Arc;

use crate::{
    Activity, Brief, Day, Guide, Kind, Minutes, Pace, Place, Stop,
    review::{DINNER, LONGEST_DAY, LUNCH, breach},
    solver::{Problem, Site, solve},
};

const MEAL: Minutes = 60;
const REST: Minutes = 30;
const CHECK_IN: Minutes = 15;
const USUAL_LUNCH: Minutes = 11 * 60 + 30;
const USUAL_DINNER: Minutes = 17 * 60 + 30;
const NEAR_KM: f64 = 1.5;
/// The score that a minute on the way costs.
const TRAVEL_COST: f32 = 0.15;
const CANDIDATES: usize = 30;
const EFFORT: u64 = 12_000;

/// Added to a sight's score, so that it outweighs every sight of a lower rank.
pub const KEPT: f32 = 1e3;
pub const DEMANDED: f32 = 1e4;

pub type Scored = (Arc<Place>, f32);

#[derive(Clone, Copy)]
pub struct Scheduler<'a> {
    pub guide: &'a Guide,
    pub brief: &'a Brief,
}

impl Scheduler<'_> {
    /// What a visit on `day` is worth, by rating, length, taste, season and weather.
    pub fn score(self, place: &Place, day: &Day) -> f32 {
        let has = |tastes: &[_]| place.tastes.iter().any(|taste| tastes.contains(taste));
        let factors = [
            (place.rating >= 4.9, 2.5),
            (has(&self.brief.likes), 2.5),
            (has(&self.brief.dislikes), 0.1),
            (place.best_months.contains(&day.date.month()), 1.4),
            (
                !place.indoor && self.guide.is_wet(&place.city, day.date),
                0.15,
            ),
        ];
        let factor: f32 = factors
            .iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, factor)| factor)
            .product();
        let length = (f32::from(place.minutes) / 90.0).powf(0.7);
        let demanded = if self.brief.must.contains(&place.id) {
            KEPT
        } else {
            0.0
        };
        5.0 * (place.rating - 2.5).max(0.5).powi(2) * length * factor + demanded
    }

    /// The sights of `city` that are wanted, open on `day` and in none of `days`, the best first.
    pub fn unvisited(self, city: &str, day: &Day, days: &[Day]) -> Vec<Scored> {
        let wanted = |place: &Place| {
            self.brief.must.contains(&place.id)
                || !self.brief.avoid.contains(&place.id)
                    && !place
                        .tastes
                        .iter()
                        .any(|taste| self.brief.dislikes.contains(taste))
        };
        let mut found: Vec<Scored> = (self.guide.places_in(city, Kind::Sight))
            .filter(|place| wanted(place) && place.is_open_on(day.date))
            .filter(|place| !days.iter().any(|day| day.visits(&place.id)))
            .map(|place| (place.clone(), self.score(place, day)))
            .collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found.truncate(CANDIDATES);
        found
    }

    /// The day's own sights, ranked above any new one.
    pub fn kept(self, day: &Day) -> Vec<Scored> {
        day.sights()
            .map(|place| (place.clone(), KEPT + self.score(place, day)))
            .collect()
    }

    /// The best valid day from these sights. `None` when even a day without sights breaks a limit.
    pub fn solve(self, day: &Day, candidates: &[Scored], max_visits: usize) -> Option<Day> {
        let home = Site {
            score: 0.0,
            stay: 0,
            earliest: day.start.into(),
            latest: (day.start + LONGEST_DAY).into(),
        };
        let sites = candidates.iter().map(|(place, score)| Site {
            score: *score,
            stay: place.minutes.into(),
            earliest: place.opens.into(),
            latest: place.closes.saturating_sub(place.minutes).into(),
        });
        let places: Vec<_> = std::iter::once(&day.hotel)
            .chain(candidates.iter().map(|(place, _)| place))
            .collect();
        let minutes = |from, to| {
            self.guide
                .leg(from, to)
                .map_or(Minutes::MAX, |leg| leg.minutes)
        };
        let travel = places
            .iter()
            .flat_map(|from| places.iter().map(|to| u32::from(minutes(from, to))));
        let problem = Problem {
            sites: std::iter::once(home).chain(sites).collect(),
            travel: travel.collect(),
            travel_cost: TRAVEL_COST,
            max_visits: max_visits.min(self.brief.max_sights.into()),
        };
        let route = solve(&problem, EFFORT, &|route| {
            self.timed(day, route.iter().map(|&site| places[site]))
                .is_some()
        });
        self.arrange(day, route.iter().map(|&site| places[site]))
    }

    /// The day with these sights in this order, if that is valid.
    pub fn arrange<'p>(
        self,
        day: &Day,
        sights: impl Iterator<Item = &'p Arc<Place>>,
    ) -> Option<Day> {
        let mut day = self.timed(day, sights)?;
        self.suggest_restaurants(&mut day);
        Some(day)
    }

    /// The day with as many of its own sights as are valid, in their order if possible.
    pub fn refit(self, day: &Day) -> Option<Day> {
        self.arrange(day, day.sights())
            .or_else(|| self.solve(day, &self.kept(day), usize::MAX))
    }

    fn timed<'p>(self, day: &Day, sights: impl Iterator<Item = &'p Arc<Place>>) -> Option<Day> {
        let mut walk = Walk {
            guide: self.guide,
            at: day.from.clone(),
            now: day.start,
            lunched: day.start > *LUNCH.end(),
            stops: Vec::with_capacity(12),
        };
        if day.from.id != day.hotel.id {
            walk.go(&day.hotel, CHECK_IN, Activity::Hotel)?;
        }
        for place in sights {
            walk.lunch_before(place)?;
            let after_a_sight = walk.stops.last().is_some_and(|stop| stop.sight().is_some());
            if self.brief.pace == Pace::Slow && after_a_sight {
                walk.stay(REST, Activity::Rest);
            }
            walk.go(place, place.minutes, Activity::Visit(place.clone()))?;
        }
        if !walk.lunched {
            walk.eat(USUAL_LUNCH, Activity::Lunch(None));
            walk.lunched = true;
        }
        let way_back = self.guide.leg(&walk.at, &day.hotel)?.minutes;
        let dinner = (day.start + LONGEST_DAY - MEAL).clamp(*DINNER.start(), USUAL_DINNER);
        if walk.now.max(dinner) + MEAL + way_back > day.start + LONGEST_DAY {
            walk.go(&day.hotel, 0, Activity::Hotel)?;
        }
        walk.eat(dinner, Activity::Dinner(None));
        walk.go(&day.hotel, 0, Activity::Hotel)?;
        let day = Day {
            stops: walk.stops,
            from: day.from.clone(),
            hotel: day.hotel.clone(),
            ..*day
        };
        breach(self.guide, self.brief, &day)
            .is_none()
            .then_some(day)
    }

    /// The best open restaurant within a walk of each meal, at about the trip's level of spending.
    fn suggest_restaurants(self, day: &mut Day) {
        let (mut at, mut earlier) = (day.from.clone(), None);
        for stop in &mut day.stops {
            match &mut stop.activity {
                Activity::Visit(place) => at = place.clone(),
                Activity::Hotel => at = day.hotel.clone(),
                Activity::Lunch(name) | Activity::Dinner(name) => {
                    let allowance = self
                        .guide
                        .city(&at.city)
                        .map(|city| city.meal_at(self.brief.dining).minor);
                    *name = (self.guide.places_in(&at.city, Kind::Restaurant))
                        .filter(|place| {
                            place.is_open_on(day.date)
                                && place.opens <= stop.start
                                && stop.end <= place.closes
                        })
                        .filter(|place| {
                            Some(place.price.minor * 2 / 3) <= allowance
                                && place.at.km_to(at.at) <= NEAR_KM
                        })
                        .filter(|place| Some(&place.name) != earlier.as_ref())
                        .max_by(|a, b| a.rating.total_cmp(&b.rating))
                        .map(|place| place.name.clone());
                    earlier.clone_from(name);
                }
                Activity::Rest => {}
            }
        }
    }
}

/// A day being laid out, stop by stop.
struct Walk<'a> {
    guide: &'a Guide,
    at: Arc<Place>,
    now: Minutes,
    lunched: bool,
    stops: Vec<Stop>,
}

impl Walk<'_> {
    fn lunch_before(&mut self, next: &Place) -> Option<()> {
        let arrives = self.now + self.guide.leg(&self.at, next)?.minutes;
        let too_late_after = arrives.max(next.opens) + next.minutes > *LUNCH.end();
        if !self.lunched
            && (self.now >= USUAL_LUNCH || self.now >= *LUNCH.start() && too_late_after)
        {
            self.eat(self.now, Activity::Lunch(None));
            self.lunched = true;
        }
        Some(())
    }

    fn go(&mut self, to: &Arc<Place>, stay: Minutes, activity: Activity) -> Option<()> {
        let leg = Some(self.guide.leg(&self.at, to)?).filter(|leg| leg.minutes > 0);
        let opens = if to.kind == Kind::Sight { to.opens } else { 0 };
        let start = opens.max(self.now + leg.map_or(0, |leg| leg.minutes));
        let end = Some(start + stay).filter(|end| *end <= 24 * 60)?;
        let with_lunch = !self.lunched && end > *LUNCH.end();
        self.stops.push(Stop {
            leg,
            start,
            end,
            activity,
            with_lunch,
        });
        (self.at, self.now) = (to.clone(), end);
        self.lunched |= with_lunch;
        Some(())
    }

    fn eat(&mut self, not_before: Minutes, meal: Activity) {
        if self.now + REST <= not_before {
            self.stay(not_before - self.now, Activity::Rest);
        }
        self.now = self.now.max(not_before);
        self.stay(MEAL, meal);
    }

    fn stay(&mut self, length: Minutes, activity: Activity) {
        let (start, end) = (self.now, self.now + length);
        self.stops.push(Stop {
            leg: None,
            start,
            end,
            activity,
            with_lunch: false,
        });
        self.now = end;
    }
}

//! Orienteering with time windows: the route from site 0 and back that collects the most score.
//!
//! Each round removes a few sites and refills the route greedily, with noise. Simulated annealing says which rounds stand.

use rand::{RngExt, SeedableRng, rngs::SmallRng};

const MOST_REMOVED: usize = 12;
/// The first temperature, as a share of a site's mean score.
const HEAT: f32 = 0.6;
/// The search cools this many times, each from an empty route.
const RESTARTS: u64 = 4;

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub score: f32,
    pub stay: u32,
    /// A visit starts between these. For site 0 they bound the whole route.
    pub earliest: u32,
    pub latest: u32,
}

pub struct Problem {
    pub sites: Vec<Site>,
    /// Row by row, from each site to each.
    pub travel: Vec<u32>,
    /// The score that one unit of travel costs.
    pub travel_cost: f32,
    pub max_visits: usize,
}

/// The sites to visit, in order, after about `effort` trial insertions. Every route is put to `allowed`, for the limits
/// that time windows cannot state. The same problem always gets the same answer.
pub fn solve(problem: &Problem, effort: u64, allowed: &dyn Fn(&[usize]) -> bool) -> Vec<usize> {
    let mut search = Search {
        problem,
        allowed,
        random: SmallRng::seed_from_u64(1),
        spent: 0,
    };
    let scores = problem.sites.iter().map(|site| site.score);
    let heat = HEAT * scores.sum::<f32>() / problem.sites.len() as f32;
    let (mut best, mut best_value) = (Vec::new(), f32::MIN);
    let effort = effort / RESTARTS;
    for _ in 0..RESTARTS {
        let (mut current, mut current_value) = (Vec::new(), f32::MIN);
        search.spent = 0;
        while search.spent < effort {
            let mut route = current.clone();
            search.ruin(&mut route);
            search.refill(&mut route);
            let value = problem.value(&route);
            let temperature = heat * (1.0 - search.spent as f32 / effort as f32).max(0.0);
            let tolerance = temperature * search.random.random::<f32>().ln();
            if route.is_empty() || value < current_value + tolerance || !problem.is_on_time(&route)
            {
                continue;
            }
            if value > best_value && allowed(&route) {
                (best, best_value) = (route.clone(), value);
            }
            (current, current_value) = (route, value);
        }
    }
    best
}

impl Problem {
    fn between(&self, from: usize, to: usize) -> u32 {
        self.travel[from * self.sites.len() + to]
    }

    fn value(&self, route: &[usize]) -> f32 {
        let (mut value, mut at) = (0.0, 0);
        for &next in route.iter().chain(&[0]) {
            value += self.sites[next].score - self.travel_cost * self.between(at, next) as f32;
            at = next;
        }
        value
    }

    /// Rounded travel times can make a route longer when a site leaves it.
    pub fn is_on_time(&self, route: &[usize]) -> bool {
        let (mut now, mut at) = (self.sites[0].earliest, 0);
        route.iter().chain(&[0]).all(|&next| {
            let site = self.sites[next];
            let start = (now + self.between(at, next)).max(site.earliest);
            (now, at) = (start + site.stay, next);
            start <= site.latest
        })
    }

    /// The route's gaps, so that an insertion is judged in constant time.
    fn gaps(&self, route: &[usize], gaps: &mut Vec<Gap>) {
        gaps.clear();
        let (mut leaves, mut from) = (self.sites[0].earliest, 0);
        for &to in route.iter().chain(&[0]) {
            let (site, direct) = (self.sites[to], self.between(from, to));
            gaps.push(Gap {
                from,
                to,
                direct,
                leaves,
                arrives_by: site.latest,
            });
            (leaves, from) = ((leaves + direct).max(site.earliest) + site.stay, to);
        }
        for index in (0..route.len()).rev() {
            let next = gaps[index + 1];
            let needed = next.direct + self.sites[next.from].stay;
            let gap = &mut gaps[index];
            gap.arrives_by = gap.arrives_by.min(next.arrives_by.saturating_sub(needed));
        }
    }

    /// Where `index` delays the route least, and by how much.
    fn cheapest(&self, index: usize, gaps: &[Gap]) -> Option<(f32, usize)> {
        let (site, mut best) = (self.sites[index], None::<(f32, usize)>);
        for (position, gap) in gaps.iter().enumerate() {
            if gap.leaves > site.latest {
                break;
            }
            let arrives = gap.leaves + self.between(gap.from, index);
            let start = arrives.max(site.earliest);
            let next = start + site.stay + self.between(index, gap.to);
            if start <= site.latest && next <= gap.arrives_by {
                // Waiting counts half, since another site may yet fill it.
                let delay = next.saturating_sub(gap.leaves + gap.direct) as f32;
                let cost = delay - (start - arrives) as f32 / 2.0;
                if best.is_none_or(|(least, _)| cost < least) {
                    best = Some((cost, position));
                }
            }
        }
        best
    }
}

#[derive(Clone, Copy)]
struct Gap {
    from: usize,
    to: usize,
    direct: u32,
    leaves: u32,
    arrives_by: u32,
}

struct Search<'a> {
    problem: &'a Problem,
    allowed: &'a dyn Fn(&[usize]) -> bool,
    random: SmallRng,
    spent: u64,
}

impl Search<'_> {
    fn ruin(&mut self, route: &mut Vec<usize>) {
        if route.is_empty() {
            return;
        }
        let count = self.random.random_range(1..=route.len().min(MOST_REMOVED));
        if self.random.random_bool(0.6) {
            let start = self.random.random_range(0..=route.len() - count);
            route.drain(start..start + count);
        } else {
            for _ in 0..count {
                route.remove(self.random.random_range(0..route.len()));
            }
        }
    }

    fn refill(&mut self, route: &mut Vec<usize>) {
        let problem = self.problem;
        let noise = self.random.random_range(0.2..1.0);
        let mut waiting = Vec::with_capacity(problem.sites.len());
        for (index, site) in problem.sites.iter().enumerate().skip(1) {
            if !route.contains(&index) {
                let weight = site.score * (1.0 - noise * self.random.random::<f32>());
                waiting.push((index, weight * weight));
            }
        }
        self.spent += problem.sites.len() as u64;
        let mut gaps = Vec::with_capacity(route.len() + MOST_REMOVED);
        while route.len() < problem.max_visits {
            problem.gaps(route, &mut gaps);
            self.spent += (waiting.len() * gaps.len()) as u64;
            let mut best = None::<(f32, usize, usize)>;
            // A site that fits nowhere now will not fit once the route is fuller.
            waiting.retain(|&(index, weight)| {
                let Some((cost, position)) = problem.cheapest(index, &gaps) else {
                    return false;
                };
                let merit = weight / cost.max(1.0);
                if best.is_none_or(|(most, ..)| merit > most) {
                    best = Some((merit, index, position));
                }
                true
            });
            let Some((_, index, position)) = best else {
                return;
            };
            waiting.retain(|&(other, _)| other != index);
            route.insert(position, index);
            if !(self.allowed)(route) {
                route.remove(position);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exhaustive(problem: &Problem, route: &mut Vec<usize>) -> f32 {
        let mut best = problem.value(route);
        for next in 1..problem.sites.len() {
            if !route.contains(&next) {
                route.push(next);
                if problem.is_on_time(route) {
                    best = best.max(exhaustive(problem, route));
                }
                route.pop();
            }
        }
        best
    }

    #[test]
    fn small_problems_get_their_best_route() {
        let mut random = SmallRng::seed_from_u64(7);
        for _ in 0..30 {
            let mut sites = vec![Site {
                score: 0.0,
                stay: 0,
                earliest: 0,
                latest: 300,
            }];
            sites.extend((0..8).map(|_| {
                let earliest = random.random_range(0..200);
                let score = random.random_range(1..30) as f32;
                Site {
                    score,
                    stay: 20,
                    earliest,
                    latest: earliest + 60,
                }
            }));
            let along: Vec<u32> = sites.iter().map(|_| random.random_range(0..80)).collect();
            let travel = along
                .iter()
                .flat_map(|a| along.iter().map(|b| a.abs_diff(*b)));
            let problem = Problem {
                sites,
                travel: travel.collect(),
                travel_cost: 0.0,
                max_visits: 8,
            };
            let route = solve(&problem, 200_000, &|_| true);
            assert!(problem.is_on_time(&route));
            assert_eq!(problem.value(&route), exhaustive(&problem, &mut Vec::new()));
        }
    }
}

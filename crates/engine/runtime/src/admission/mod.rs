//! Admission control: an adaptive limit on concurrent turns. It follows recent throughput, so that an admitted turn is not late.

mod urgent_sessions;

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use protocol::{ApiError, ErrorCode, bus::TurnRecord};
use service::{
    Settings, lock,
    telemetry::metrics::{Counter, Gauge, Histogram, METRICS, series},
};

pub use self::urgent_sessions::UrgentSessions;

const MAX_TURNS: u32 = 8192;
/// The least limit while turns are late.
const STRAINED_FLOOR: u32 = 32;
/// So many turns shed by agents end a window early.
const SURGE: u32 = 8;
const WINDOW: Duration = Duration::from_secs(1);

pub struct Limiter {
    floor: u32,
    /// How long a turn should take at the limit.
    budget: Duration,
    state: Mutex<State>,
    in_flight: Gauge,
    seconds: Histogram,
    refused_here: Counter,
    refused_by_agents: Counter,
}

struct State {
    limit: u32,
    /// Urgent turns in hand that came in over the limit.
    extra: u32,
    strained: bool,
    since: Instant,
    window: Window,
}

#[derive(Default)]
struct Window {
    answered: u32,
    /// Time spent on models and stalled agents, which is no sign of load.
    waited: Duration,
    /// The turns that waited for neither, and their time.
    plain: u32,
    plain_time: Duration,
    shed: u32,
    refused: u32,
}

impl Window {
    fn is_shedding(&self) -> bool {
        self.shed > self.answered / 2
    }
}

/// Counts a turn against the limit, until dropped.
pub struct Permit {
    limiter: Arc<Limiter>,
    extra: bool,
}

impl Limiter {
    pub fn new(settings: &Settings, now: Instant) -> Arc<Self> {
        let floor = settings.turns_at_once.get();
        Arc::new(Self {
            floor,
            budget: settings.agent_timeout / 2,
            state: Mutex::new(State {
                limit: floor,
                extra: 0,
                strained: false,
                since: now,
                window: Window::default(),
            }),
            in_flight: series(&METRICS.turns_in_flight, &[]),
            seconds: series(&METRICS.turn_seconds, &[]),
            refused_here: series(&METRICS.turns_refused, &[("by", "door")]),
            refused_by_agents: series(&METRICS.turns_refused, &[("by", "agent")]),
        })
    }

    /// Urgent turns are admitted up to twice the limit. They count towards it, so ordinary turns are refused first.
    pub fn admit(
        self: &Arc<Self>,
        now: Instant,
        is_urgent: impl FnOnce() -> bool,
    ) -> Result<Permit, ApiError> {
        let mut state = lock(&self.state);
        let in_flight = self.in_flight.get() as u32;
        // A surge cannot wait for the window's end.
        let surging = !state.strained && state.window.shed >= SURGE && state.window.is_shedding();
        if now >= state.since + WINDOW || surging && now > state.since {
            self.adjust(&mut state, in_flight, now);
        }
        let extra = in_flight >= state.limit;
        if !extra || state.extra < state.limit && is_urgent() {
            state.extra += u32::from(extra);
            self.in_flight.inc();
            let limiter = self.clone();
            return Ok(Permit { limiter, extra });
        }
        state.window.refused += 1;
        self.refused_here.inc();
        Err(overloaded())
    }

    fn adjust(&self, state: &mut State, in_flight: u32, now: Instant) {
        let window = std::mem::take(&mut state.window);
        let late = window.is_shedding() || window.plain_time > self.budget * window.plain * 4 / 3;
        // Once strained it stays so while it refuses, or each return to the floor would let in a crowd.
        state.strained =
            late && in_flight >= STRAINED_FLOOR || state.strained && window.refused > 0;
        let (floor, budget) = if state.strained {
            // Far enough from late that turns are refused here at once, and not by an agent after a wait.
            (STRAINED_FLOOR.min(self.floor), self.budget / 3)
        } else {
            // Slow turns end in waves, and a lull between two is no reason to take back room that is in use.
            let in_use = state.limit.min(in_flight.saturating_mul(2));
            (self.floor.max(in_use), self.budget)
        };
        // Little's law: turns in hand are turns a second times the time that each may take.
        let sustained =
            (budget * window.answered + window.waited).div_duration_f64(now - state.since);
        // A window that ends early is too short to show that there is more room.
        let is_whole = now >= state.since + WINDOW;
        let most = if is_whole { MAX_TURNS } else { state.limit };
        state.limit = (sustained as u32).min(most).max(floor);
        state.since = now;
    }
}

impl Permit {
    pub fn answered(self, record: &TurnRecord) {
        let took = Duration::from_micros(record.micros.into());
        self.limiter.seconds.observe(took.as_secs_f64());
        let failed = record
            .reply
            .as_ref()
            .is_some_and(|it| it.error_code.is_some());
        let waited = failed || record.calls.iter().any(|call| !call.model_uses.is_empty());
        let window = &mut lock(&self.limiter.state).window;
        window.answered += 1;
        if waited {
            window.waited += took;
        } else {
            window.plain += 1;
            window.plain_time += took;
        }
    }

    /// An agent had no room for the turn.
    pub fn shed(self) {
        lock(&self.limiter.state).window.shed += 1;
        self.limiter.refused_by_agents.inc();
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.limiter.in_flight.dec();
        if self.extra {
            lock(&self.limiter.state).extra -= 1;
        }
    }
}

pub fn overloaded() -> ApiError {
    ErrorCode::Overloaded
        .with("too many messages are in hand; sending this one again shortly is safe")
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use protocol::bus::{CallRecord, ModelUse};

    use super::*;

    const TICK: Duration = Duration::from_millis(10);

    /// A limiter before a back end that answers in order, on a clock of its own.
    struct Simulation {
        limiter: Arc<Limiter>,
        now: Instant,
        turns: VecDeque<(Permit, Instant)>,
    }

    #[derive(Debug, Default)]
    struct Seen {
        refused: u32,
        urgent_refused: u32,
        slowest: Duration,
    }

    impl Simulation {
        fn new() -> Self {
            let now = Instant::now();
            let mut limiter = Limiter::new(&Settings::from_sources("", []).unwrap(), now);
            // The process's own gauge would count other tests' turns.
            Arc::get_mut(&mut limiter).unwrap().in_flight = Gauge::default();
            let turns = VecDeque::new();
            Self {
                limiter,
                now,
                turns,
            }
        }

        /// Each tick brings `load` turns, one of them urgent, and answers `capacity` of those that `model` is done with.
        fn run(&mut self, seconds: u32, load: u32, capacity: u32, model: Duration) -> Seen {
            let mut seen = Seen::default();
            for _ in 0..100 * seconds {
                self.now += TICK;
                for urgent in (1..=load).map(|turn| turn == load) {
                    match self.limiter.admit(self.now, || urgent) {
                        Ok(permit) => self.turns.push_back((permit, self.now)),
                        Err(_) if urgent => seen.urgent_refused += 1,
                        Err(_) => seen.refused += 1,
                    }
                }
                for _ in 0..capacity {
                    let ready = self.turns.pop_front_if(|(_, at)| *at + model <= self.now);
                    let Some((permit, at)) = ready else { break };
                    seen.slowest = seen.slowest.max(self.now - at);
                    let calls = (!model.is_zero()).then(|| CallRecord {
                        model_uses: vec![ModelUse::default()],
                        ..CallRecord::default()
                    });
                    permit.answered(&TurnRecord {
                        micros: (self.now - at).as_micros() as u32,
                        calls: calls.into_iter().collect(),
                        ..TurnRecord::default()
                    });
                }
            }
            seen
        }
    }

    #[test]
    fn five_times_capacity_is_held_within_three_seconds_and_the_limit_rises_again() {
        for capacity in [2, 5, 30] {
            let mut simulation = Simulation::new();
            simulation.run(12, 5 * capacity, capacity, Duration::ZERO);
            let held = simulation.run(20, 5 * capacity, capacity, Duration::ZERO);
            assert!(held.slowest < Duration::from_secs(3), "{held:?}");
            assert!(held.refused > 0 && held.urgent_refused == 0, "{held:?}");

            simulation.run(6, 1, capacity, Duration::ZERO);
            let burst: Vec<_> = (0..500)
                .map(|_| simulation.limiter.admit(simulation.now, || false))
                .collect();
            assert!(burst.iter().all(Result::is_ok));
        }
    }

    #[test]
    fn agents_that_shed_lower_the_limit_within_the_window() {
        let mut simulation = Simulation::new();
        let mut permits = Vec::from_iter(
            (0..200).flat_map(|_| simulation.limiter.admit(simulation.now, || false)),
        );
        permits.drain(..SURGE as usize).for_each(Permit::shed);
        simulation.now += TICK;
        assert!(simulation.limiter.admit(simulation.now, || false).is_err());
        assert!(simulation.limiter.admit(simulation.now, || true).is_ok());
    }

    #[test]
    fn urgent_turns_alone_are_held_to_the_limit_too() {
        let simulation = Simulation::new();
        let admit = |urgent| {
            simulation
                .limiter
                .admit(simulation.now, move || urgent)
                .ok()
        };
        let ordinary = Vec::from_iter(std::iter::from_fn(|| admit(false)));
        let urgent = Vec::from_iter(std::iter::from_fn(|| admit(true)));
        assert_eq!((ordinary.len(), urgent.len()), (1024, 1024));
        drop(ordinary);
        assert!(admit(false).is_none() && admit(true).is_none());
        drop(urgent);
        assert_eq!(lock(&simulation.limiter.state).extra, 0);
    }

    #[test]
    fn a_slow_model_is_no_overload() {
        let (mut simulation, model) = (Simulation::new(), Duration::from_secs(8));
        assert_eq!(simulation.run(30, 1, 100, model).urgent_refused, 0);
        simulation.run(120, 4, 100, model);
        assert_eq!(simulation.run(20, 4, 100, model).refused, 0);
    }
}

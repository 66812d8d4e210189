//! An agent's concurrency limit. Calls over it wait by priority, and one that would be late is refused at once.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use tokio::{
    sync::oneshot,
    time::{Instant, timeout_at},
};

use crate::{mutex::lock, telemetry::metrics::Gauge};

const MAX_WAITING: usize = 4096;

pub struct Queue {
    max_limit: u32,
    /// A call that keeps its permit for longer than this may be suffering from the crowd.
    slow_call: Duration,
    depth: Gauge,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    taken: u32,
    /// The time from one finished call to the next, in a crowd. A lone call's time says nothing about that.
    pace: Duration,
    /// When a call last finished, or the crowd began.
    progress: Option<Instant>,
    /// How long calls that had little company keep their permits. A slow outside service shows here, and a crowd does not.
    quiet_latency: Duration,
    /// By priority, then arrival.
    waiting: BTreeMap<(u32, u64), Waiter>,
    arrivals: u64,
}

struct Waiter {
    due: Instant,
    permit: oneshot::Sender<Permit>,
}

/// The right to work on a call, until dropped.
pub struct Permit {
    queue: Option<Arc<Queue>>,
    since: Instant,
    quiet: bool,
}

impl Queue {
    pub fn new(max_limit: u32, slow_call: Duration, depth: Gauge) -> Arc<Self> {
        Arc::new(Self {
            max_limit,
            slow_call,
            depth,
            state: Mutex::default(),
        })
    }

    /// A permit, unless the call would not be finished by `due`. A free permit is never refused.
    pub async fn acquire(self: &Arc<Self>, priority: u32, due: Instant) -> Option<Permit> {
        let permit = {
            let (mut state, now) = (self.state(), Instant::now());
            if state.taken < self.limit(&state) {
                return Some(self.grant(&mut state, now));
            }
            let (permit, given) = oneshot::channel();
            state.arrivals += 1;
            let place = (priority, state.arrivals);
            state.waiting.insert(place, Waiter { due, permit });
            self.shed(&mut state, now);
            given
        };
        timeout_at(due, permit).await.ok()?.ok()
    }

    /// Refuses from the back of the line, which is where an urgent arrival pushes the others.
    fn shed(&self, state: &mut State, now: Instant) {
        while let Some((_, last)) = state.waiting.last_key_value() {
            let length = state.waiting.len();
            let finished = now + state.pace * (state.taken + length as u32);
            if length <= MAX_WAITING && finished <= last.due {
                break;
            }
            state.waiting.pop_last();
        }
        self.depth.set(state.waiting.len() as i64);
    }

    fn release(self: &Arc<Self>, permit: &Permit) {
        let (mut state, now) = (self.state(), Instant::now());
        if let Some(progress) = state.progress.take() {
            // One stall is no pace.
            let gap = (now - progress).min(self.slow_call / 2);
            state.pace = (state.pace * 31 + gap) / 32;
        }
        if permit.quiet && state.taken <= self.min_limit() {
            state.quiet_latency = (state.quiet_latency * 3 + (now - permit.since)) / 4;
            // So that a bad spell is forgotten without another crowd.
            state.pace = state.pace.min(state.quiet_latency);
        }
        state.taken -= 1;
        state.progress = (state.taken >= self.min_limit()).then_some(now);
        while state.taken < self.limit(&state)
            && let Some((_, next)) = state.waiting.pop_first()
        {
            if now + state.pace * (state.taken + 1) <= next.due
                && let Err(mut unwanted) = next.permit.send(self.grant(&mut state, now))
            {
                // Its call has given up, and a permit that was never taken is not released.
                unwanted.queue = None;
                state.taken -= 1;
            }
        }
        self.depth.set(state.waiting.len() as i64);
    }

    fn grant(self: &Arc<Self>, state: &mut State, since: Instant) -> Permit {
        state.taken += 1;
        if state.taken >= self.min_limit() {
            state.progress.get_or_insert(since);
        }
        Permit {
            queue: Some(self.clone()),
            since,
            quiet: state.taken <= self.min_limit(),
        }
    }

    /// Lower while calls slow each other down, so that they wait here, where priority counts, and time nothing out.
    fn limit(&self, state: &State) -> u32 {
        let latency = self.slow_call.max(state.quiet_latency * 2);
        (latency.div_duration_f32(state.pace) as u32).clamp(self.min_limit(), self.max_limit)
    }

    fn min_limit(&self) -> u32 {
        self.max_limit.div_ceil(8)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        if let Some(queue) = self.queue.take() {
            queue.release(self);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::task::Poll;

    use futures::poll;

    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[tokio::test]
    async fn an_urgent_call_goes_first_and_pushes_out_the_one_that_it_makes_late() {
        let queue = Queue::new(1, HOUR, Gauge::default());
        queue.state().pace = HOUR;
        let due = Instant::now() + HOUR * 7 / 2;
        let working = queue.acquire(50, Instant::now()).await;
        assert!(working.is_some(), "a free permit is never refused");

        let mut calls = [50, 50, 50, 10].map(|priority| Box::pin(queue.acquire(priority, due)));
        let [first, second, third, urgent] = &mut calls;
        assert!(poll!(&mut *first).is_pending() && poll!(&mut *second).is_pending());
        assert!(matches!(poll!(third), Poll::Ready(None)), "refused at once");
        assert!(poll!(&mut *urgent).is_pending());
        assert!(matches!(poll!(second), Poll::Ready(None)), "pushed out");
        assert_eq!(queue.depth.get(), 2);

        drop(working);
        assert!(poll!(&mut *first).is_pending());
        assert!(urgent.await.is_some());
        assert!(first.await.is_some());
        assert_eq!((queue.state().taken, queue.depth.get()), (0, 0));
    }

    #[test]
    fn the_limit_falls_when_a_crowd_slows_the_calls_and_stays_when_they_are_slow_anyway() {
        let queue = Queue::new(64, Duration::from_secs(1), Gauge::default());
        let limit = |pace, quiet_latency| {
            queue.limit(&State {
                pace: Duration::from_millis(pace),
                quiet_latency: Duration::from_millis(quiet_latency),
                ..State::default()
            })
        };
        assert_eq!([limit(0, 0), limit(45, 200), limit(500, 200)], [64, 22, 8]);
        assert_eq!(limit(45, 2000), 64);
    }

    #[tokio::test]
    async fn the_pace_is_learnt_in_a_crowd_and_not_from_lone_calls() {
        let gap = Duration::from_millis(20);
        let pace_among = async |company| {
            let (queue, mut permits) = (Queue::new(64, HOUR, Gauge::default()), Vec::new());
            for _ in 0..200 {
                while permits.len() < company {
                    let mut permit = queue.acquire(0, Instant::now()).await.unwrap();
                    permit.since -= gap;
                    permits.push(permit);
                }
                if let Some(progress) = &mut queue.state().progress {
                    *progress -= gap;
                }
                permits.remove(0);
            }
            queue.state().pace
        };
        assert_eq!(pace_among(1).await, Duration::ZERO);
        assert!(pace_among(16).await > gap * 9 / 10);
    }

    #[tokio::test]
    async fn a_call_that_gives_up_takes_no_permit() {
        let queue = Queue::new(1, HOUR, Gauge::default());
        let working = queue.acquire(0, Instant::now()).await;
        assert!(poll!(Box::pin(queue.acquire(0, Instant::now() + HOUR))).is_pending());
        drop(working);
        assert_eq!(queue.state().taken, 0);
    }
}

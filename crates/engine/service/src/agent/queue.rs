//! An agent works on so many calls at once. The rest wait by priority, and one that would be late is refused at once.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::{
    sync::oneshot,
    time::{Instant, timeout_at},
};

use crate::telemetry::metrics::Gauge;

const MAX_WAITING: usize = 4096;

pub struct Queue {
    most_seats: u32,
    /// A call that keeps its seat for longer than this may be suffering from the crowd.
    long_stay: Duration,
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
    /// How long calls that had little company keep their seats. A slow outside service shows here, and a crowd does not.
    quiet_stay: Duration,
    /// By priority, then arrival.
    waiting: BTreeMap<(u32, u64), Waiter>,
    arrivals: u64,
}

struct Waiter {
    due: Instant,
    seat: oneshot::Sender<Seat>,
}

/// The right to work on a call, until dropped.
pub struct Seat {
    queue: Option<Arc<Queue>>,
    since: Instant,
    quiet: bool,
}

impl Queue {
    pub fn new(most_seats: u32, long_stay: Duration, depth: Gauge) -> Arc<Self> {
        Arc::new(Self {
            most_seats,
            long_stay,
            depth,
            state: Mutex::default(),
        })
    }

    /// A seat, unless the call would not be finished by `due`. A free seat is never refused.
    pub async fn enter(self: &Arc<Self>, priority: u32, due: Instant) -> Option<Seat> {
        let seat = {
            let (mut state, now) = (self.state(), Instant::now());
            if state.taken < self.seats(&state) {
                return Some(self.seat(&mut state, now));
            }
            let (seat, given) = oneshot::channel();
            state.arrivals += 1;
            let place = (priority, state.arrivals);
            state.waiting.insert(place, Waiter { due, seat });
            self.shed(&mut state, now);
            given
        };
        timeout_at(due, seat).await.ok()?.ok()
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

    fn leave(self: &Arc<Self>, seat: &Seat) {
        let (mut state, now) = (self.state(), Instant::now());
        if let Some(progress) = state.progress.take() {
            // One stall is no pace.
            let gap = (now - progress).min(self.long_stay / 2);
            state.pace = (state.pace * 31 + gap) / 32;
        }
        if seat.quiet && state.taken <= self.fewest_seats() {
            state.quiet_stay = (state.quiet_stay * 3 + (now - seat.since)) / 4;
            // So that a bad spell is forgotten without another crowd.
            state.pace = state.pace.min(state.quiet_stay);
        }
        state.taken -= 1;
        state.progress = (state.taken >= self.fewest_seats()).then_some(now);
        while state.taken < self.seats(&state)
            && let Some((_, next)) = state.waiting.pop_first()
        {
            if now + state.pace * (state.taken + 1) <= next.due
                && let Err(mut unwanted) = next.seat.send(self.seat(&mut state, now))
            {
                // Its call has given up, and a seat that was never taken is not left.
                unwanted.queue = None;
                state.taken -= 1;
            }
        }
        self.depth.set(state.waiting.len() as i64);
    }

    fn seat(self: &Arc<Self>, state: &mut State, since: Instant) -> Seat {
        state.taken += 1;
        if state.taken >= self.fewest_seats() {
            state.progress.get_or_insert(since);
        }
        Seat {
            queue: Some(self.clone()),
            since,
            quiet: state.taken <= self.fewest_seats(),
        }
    }

    /// Fewer while calls slow each other down, so that they wait here, where priority counts, and time nothing out.
    fn seats(&self, state: &State) -> u32 {
        let stay = self.long_stay.max(state.quiet_stay * 2);
        (stay.div_duration_f32(state.pace) as u32).clamp(self.fewest_seats(), self.most_seats)
    }

    fn fewest_seats(&self) -> u32 {
        self.most_seats.div_ceil(8)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        if let Some(queue) = self.queue.take() {
            queue.leave(self);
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
        let working = queue.enter(50, Instant::now()).await;
        assert!(working.is_some(), "a free seat is never refused");

        let mut calls = [50, 50, 50, 10].map(|priority| Box::pin(queue.enter(priority, due)));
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
    fn seats_go_when_a_crowd_slows_the_calls_and_stay_when_they_are_slow_anyway() {
        let queue = Queue::new(64, Duration::from_secs(1), Gauge::default());
        let seats = |pace, quiet_stay| {
            queue.seats(&State {
                pace: Duration::from_millis(pace),
                quiet_stay: Duration::from_millis(quiet_stay),
                ..State::default()
            })
        };
        assert_eq!([seats(0, 0), seats(45, 200), seats(500, 200)], [64, 22, 8]);
        assert_eq!(seats(45, 2000), 64);
    }

    #[tokio::test]
    async fn the_pace_is_learnt_in_a_crowd_and_not_from_lone_calls() {
        let gap = Duration::from_millis(20);
        let pace_among = async |company| {
            let (queue, mut seats) = (Queue::new(64, HOUR, Gauge::default()), Vec::new());
            for _ in 0..200 {
                while seats.len() < company {
                    let mut seat = queue.enter(0, Instant::now()).await.unwrap();
                    seat.since -= gap;
                    seats.push(seat);
                }
                if let Some(progress) = &mut queue.state().progress {
                    *progress -= gap;
                }
                seats.remove(0);
            }
            queue.state().pace
        };
        assert_eq!(pace_among(1).await, Duration::ZERO);
        assert!(pace_among(16).await > gap * 9 / 10);
    }

    #[tokio::test]
    async fn a_call_that_gives_up_takes_no_seat() {
        let queue = Queue::new(1, HOUR, Gauge::default());
        let working = queue.enter(0, Instant::now()).await;
        assert!(poll!(Box::pin(queue.enter(0, Instant::now() + HOUR))).is_pending());
        drop(working);
        assert_eq!(queue.state().taken, 0);
    }
}

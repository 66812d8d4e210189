//! A token bucket that books each call its moment to leave.

use std::time::Duration;

use tokio::time::Instant;

#[derive(Clone, Copy, Debug)]
pub struct Rate {
    /// The time that one token takes to come back.
    pub every: Duration,
    /// How many calls may leave at once after a rest.
    pub burst: u32,
}

impl Rate {
    /// Evenly spaced, so that no second holds more than `calls`.
    pub fn per_second(calls: u32) -> Self {
        Self {
            every: Duration::from_secs(1) / calls.max(1),
            burst: 1,
        }
    }
}

#[derive(Debug)]
pub struct Bucket {
    every: Duration,
    burst: Duration,
    full_at: Instant,
    paused_until: Instant,
}

impl Bucket {
    pub fn new(rate: Option<Rate>, now: Instant) -> Self {
        let (every, burst) = rate.map_or((Duration::ZERO, 0), |rate| (rate.every, rate.burst));
        Self {
            every,
            burst: every * burst.saturating_sub(1),
            full_at: now,
            paused_until: now,
        }
    }

    /// When the call may leave. One that could not leave before its deadline takes no token.
    pub fn book(&mut self, now: Instant, deadline: Instant) -> Option<Instant> {
        let earliest = now.max(self.paused_until);
        let owed = self.full_at.saturating_duration_since(earliest);
        let leaves = earliest + owed.saturating_sub(self.burst);
        (leaves < deadline).then(|| {
            self.full_at = earliest + owed + self.every;
            leaves
        })
    }

    pub fn pause_until(&mut self, until: Instant) {
        self.paused_until = self.paused_until.max(until);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_leaves_at_once_the_rest_in_step_and_none_during_a_pause() {
        let (every, now) = (Duration::from_secs(1), Instant::now());
        let mut bucket = Bucket::new(Some(Rate { every, burst: 2 }), now);
        let wait = |bucket: &mut Bucket, patience: u32| {
            let leaves = bucket.book(now, now + every * patience)?;
            Some((leaves - now).as_secs())
        };
        assert_eq!(
            [3, 3, 3, 3, 3, 9].map(|patience| wait(&mut bucket, patience)),
            [Some(0), Some(0), Some(1), Some(2), None, Some(3)]
        );
        bucket.pause_until(now + every * 60);
        assert_eq!(
            [60, 99, 99, 99].map(|patience| wait(&mut bucket, patience)),
            [None, Some(60), Some(60), Some(61)]
        );
    }
}

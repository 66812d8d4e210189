//! A circuit breaker: opens after failures in a row, then lets one probe through after each pause.

use std::time::{Duration, Instant};

/// What a call says of its agent.
#[derive(Clone, Copy, Debug)]
pub enum Health {
    Answered,
    /// It shed the call.
    Busy,
    /// The call, which was sent at this time, failed or timed out.
    Failed(Instant),
}

#[derive(Debug)]
pub struct Breaker {
    threshold: u32,
    pause: Duration,
    failures: u32,
    /// When it last answered or shed a call.
    heard_at: Option<Instant>,
    /// Set while open: when the next probe may go.
    probe_at: Option<Instant>,
}

impl Breaker {
    pub fn new(threshold: u32, pause: Duration) -> Self {
        Self {
            threshold,
            pause,
            failures: 0,
            heard_at: None,
            probe_at: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.probe_at.is_some()
    }

    pub fn admit(&mut self, now: Instant) -> bool {
        match &mut self.probe_at {
            Some(probe_at) if now < *probe_at => false,
            Some(probe_at) => {
                *probe_at = now + self.pause;
                true
            }
            None => true,
        }
    }

    /// An agent that sheds, or is too slow for some calls while it answers others, is busy. Shutting it would be an outage.
    pub fn record(&mut self, health: Health, now: Instant) {
        if matches!(health, Health::Answered | Health::Busy) {
            self.heard_at = Some(now);
        }
        self.failures = match health {
            Health::Answered => 0,
            Health::Busy => return,
            Health::Failed(sent) if self.heard_at > Some(sent) => return,
            Health::Failed(_) => self.failures.saturating_add(1),
        };
        self.probe_at = (self.failures >= self.threshold).then(|| now + self.pause);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_opens_probes_once_and_closes() {
        let (start, second) = (Instant::now(), Duration::from_secs(1));
        let mut breaker = Breaker::new(2, 5 * second);
        let failed = Health::Failed(start);
        for health in [failed, Health::Answered, failed] {
            breaker.record(health, start);
        }
        assert!(breaker.admit(start), "only failures in a row count");
        breaker.record(failed, start);
        assert!(!breaker.admit(start + 4 * second));
        assert!(breaker.admit(start + 5 * second));
        assert!(!breaker.admit(start + 5 * second), "one probe at a time");
        breaker.record(failed, start + 6 * second);
        assert!(!breaker.admit(start + 10 * second));
        assert!(breaker.admit(start + 11 * second));
        breaker.record(Health::Answered, start + 11 * second);
        assert!(!breaker.is_open());
    }

    #[test]
    fn overload_does_not_open_it_and_silence_does() {
        let (start, second) = (Instant::now(), Duration::from_secs(1));
        let mut breaker = Breaker::new(1, second);
        breaker.record(Health::Busy, start + second);
        breaker.record(Health::Failed(start), start + 3 * second);
        assert!(!breaker.is_open());
        breaker.record(Health::Failed(start + 2 * second), start + 5 * second);
        assert!(breaker.is_open());
    }
}

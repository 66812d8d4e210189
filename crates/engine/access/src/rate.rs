//! A token bucket for each caller.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use foldhash::HashMap;
use service::lock;

const MINUTE: Duration = Duration::from_secs(60);

pub struct RateLimit {
    pub per_minute: u32,
    buckets: Mutex<Buckets>,
}

struct Buckets {
    /// When each caller's bucket will be full again.
    full_at: HashMap<String, Instant>,
    swept: Instant,
}

impl RateLimit {
    pub fn new(per_minute: u32) -> Self {
        Self {
            per_minute,
            buckets: Mutex::new(Buckets {
                full_at: HashMap::default(),
                swept: Instant::now(),
            }),
        }
    }

    pub fn admit(&self, caller: &str, now: Instant) -> bool {
        let mut buckets = lock(&self.buckets);
        if now > buckets.swept + MINUTE {
            buckets.full_at.retain(|_, full_at| *full_at > now);
            buckets.swept = now;
        }
        let cost = MINUTE / self.per_minute;
        let Some(full_at) = buckets.full_at.get_mut(caller) else {
            buckets.full_at.insert(caller.into(), now + cost);
            return true;
        };
        let after = now.max(*full_at) + cost;
        let admitted = after <= now + MINUTE;
        if admitted {
            *full_at = after;
        }
        admitted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_gets_a_minutes_worth_at_once_and_then_the_steady_rate() {
        let (limit, now) = (RateLimit::new(3), Instant::now());
        assert_eq!(
            [(); 4].map(|()| limit.admit("a", now)),
            [true, true, true, false]
        );
        assert!(limit.admit("b", now));
        assert_eq!(
            [(); 2].map(|()| limit.admit("a", now + MINUTE / 3)),
            [true, false]
        );
    }
}

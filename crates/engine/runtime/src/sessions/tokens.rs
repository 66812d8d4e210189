//! The model tokens that all sessions have used in a UTC day.
//!
//! A replica learns the total whenever it adds to it, so a turn that uses no model costs nothing.

use std::sync::Mutex;

use redis::Script;
use service::lock;

use super::Sessions;

const DAY_MILLIS: i64 = 86_400_000;
const ADD: &str = "local total = redis.call('INCRBY', KEYS[1], ARGV[1])
    redis.call('PEXPIRE', KEYS[1], ARGV[2])
    return total";

/// The latest day and total seen.
#[derive(Default)]
pub struct DayTokens(Mutex<(i64, u64)>);

impl Sessions {
    pub fn tokens_today(&self, now: i64) -> u64 {
        let (day, total) = *lock(&self.day_tokens.0);
        if day == now / DAY_MILLIS { total } else { 0 }
    }

    /// Without Redis, the replica still counts its own.
    pub async fn spend_tokens(&self, tokens: u64, now: i64) {
        let (day, script) = (now / DAY_MILLIS, Script::new(ADD));
        let mut add = script.key(format!("fw:tokens:{day}"));
        let shared = self.redis.script(add.arg(tokens).arg(DAY_MILLIS)).await;
        let total = shared.unwrap_or_else(|_| self.tokens_today(now) + tokens);
        let mut latest = lock(&self.day_tokens.0);
        *latest = (day, total).max(*latest);
    }
}

//! The running totals in `daily_count`, and changes to them.

use std::borrow::Cow;

use foldhash::HashMap;
use history::turns::recorded::Turn;
use jiff::civil::Date;
use sqlx::PgConnection;

use crate::latency;

/// By lead intent.
pub const TURNS: &str = "turns";
/// By bucket.
pub const LATENCY: &str = "latency";
pub const TOOL_CALLS: &str = "tool_calls";
pub const TOOL_FAILURES: &str = "tool_failures";
pub const MODEL_CALLS: &str = "model_calls";
pub const MODEL_TOKENS: &str = "model_tokens";
pub const MODEL_COST_MICROS: &str = "model_cost_micros";
pub const SESSIONS: &str = "sessions";
pub const RESOLVED: &str = "resolved";
/// By reason.
pub const HANDOFFS: &str = "handoffs";
pub const RATINGS: &str = "ratings";
pub const STARS: &str = "stars";
/// Decided reviews by state: those drawn at random, and the others.
pub const SAMPLED: &str = "sampled";
pub const FLAGGED: &str = "flagged";

#[derive(Default)]
pub struct Counts<'a>(HashMap<(Date, &'static str, Cow<'a, str>), i64>);

impl<'a> Counts<'a> {
    pub fn add(
        &mut self,
        day: Date,
        name: &'static str,
        key: impl Into<Cow<'a, str>>,
        change: i64,
    ) {
        if change != 0 {
            *self.0.entry((day, name, key.into())).or_default() += change;
        }
    }

    /// A message that went to staff counts for nothing.
    pub fn count_turn(&mut self, day: Date, turn: &'a Turn) {
        if turn.started_at.is_none() {
            return;
        }
        self.add(day, TURNS, turn.intent.as_str(), 1);
        self.add(day, LATENCY, latency::bucket(turn.micros).to_string(), 1);
        self.add(day, SESSIONS, "", turn.is_first().into());
        for call in &turn.calls {
            let failures = call.tool_calls.iter().filter(|tool| tool.failed);
            self.add(day, TOOL_CALLS, "", call.tool_calls.len() as i64);
            self.add(day, TOOL_FAILURES, "", failures.count() as i64);
            for used in &call.model_uses {
                let tokens = i64::from(used.prompt_tokens) + i64::from(used.completion_tokens);
                self.add(day, MODEL_CALLS, "", 1);
                self.add(day, MODEL_TOKENS, "", tokens);
                self.add(day, MODEL_COST_MICROS, "", used.cost_micros as i64);
            }
        }
    }

    /// Rows are taken in order, so that two writers cannot deadlock.
    pub async fn store(self, db: &mut PgConnection) -> sqlx::Result<()> {
        let add = sqlx::query(
            "insert into daily_count as old
             select day::date, name, key, value
             from unnest($1::text[], $2::text[], $3::text[], $4::bigint[]) given (day, name, key, value) order by 1, 2, 3
             on conflict (day, name, key) do update set value = old.value + excluded.value",
        );
        add.bind(Vec::from_iter(
            self.0.keys().map(|(day, ..)| day.to_string()),
        ))
        .bind(Vec::from_iter(self.0.keys().map(|(_, name, _)| *name)))
        .bind(Vec::from_iter(self.0.keys().map(|(.., key)| &**key)))
        .bind(Vec::from_iter(self.0.values().copied()))
        .execute(db)
        .await
        .map(drop)
    }
}

//! The open-loop load generator: turns arrive at a fixed rate, whether or not earlier ones are answered.

use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, stream};
use serde::Serialize;
use tokio::time::{Instant, sleep_until};

use crate::{
    client::Route,
    load::Session,
    report::percentile_ms,
    rig::Rig,
    workload::{Work, Workload},
};

/// Beyond this many unanswered turns, arrivals wait in the generator. Their wait counts.
const MAX_IN_FLIGHT: usize = 900;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    offered_per_second: u32,
    answered_per_second: f64,
    /// Refused, or answered with an error code.
    failed: usize,
    p50_ms: f64,
    p99_ms: f64,
}

impl Figures {
    pub fn is_saturated(&self) -> bool {
        self.answered_per_second < 0.9 * f64::from(self.offered_per_second)
    }
}

/// Each arrival is a new session's first tracking turn, timed from when it was due.
pub async fn run(rig: &mut Rig, rate: u32, length: Duration) -> Result<Figures> {
    let (client, workload) = (rig.client(Route::Http)?, Workload::new(Work::Tracking)?);
    let (start, count) = (Instant::now(), rate * length.as_secs() as u32);
    let arrivals = stream::iter((0..count).zip(rig.customers.iter().cycle()));
    let arrivals = arrivals.then(async |(number, customer)| {
        let due = start + Duration::from_secs(1) * number / rate;
        if due > Instant::now() {
            sleep_until(due).await;
        }
        (due, Session::new(customer, number.into()))
    });
    let turns = arrivals.map(async |(due, mut session)| {
        session.say(&mut client.connect(), &workload).await?;
        anyhow::Ok(due.elapsed())
    });
    let results: Vec<_> = turns.buffer_unordered(MAX_IN_FLIGHT).collect().await;
    let mut latencies: Vec<_> = results.into_iter().flatten().collect();
    latencies.sort();
    let figures = Figures {
        offered_per_second: rate,
        answered_per_second: latencies.len() as f64 / start.elapsed().as_secs_f64(),
        failed: count as usize - latencies.len(),
        p50_ms: percentile_ms(&latencies, 50),
        p99_ms: percentile_ms(&latencies, 99),
    };
    rig.ours.count_turns().await?;
    Ok(figures)
}

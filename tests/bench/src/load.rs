//! The closed-loop load generator that drives both sides.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures::future::try_join_all;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::{
    client::{Client, Connection, Turn},
    workload::{Customer, Workload},
};

/// After this many turns a shopper leaves, and another customer opens a new session.
const TURNS_PER_SESSION: usize = 8;
/// A round ends here even if it has time left.
const MAX_TURNS: usize = 1_000_000;
const MISREAD_KEPT: usize = 20;
pub const TURN_LIMIT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Tally {
    pub latencies: Vec<Duration>,
    /// Turns answered for the intent that the message was written with.
    pub understood: usize,
    /// The first few of the other messages.
    pub misread: Vec<String>,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.latencies.extend(other.latencies);
        self.understood += other.understood;
        self.misread.extend(other.misread);
        self.misread.truncate(MISREAD_KEPT);
    }
}

/// One shopper's conversation, in one language.
pub struct Session<'a> {
    customer: &'a Customer,
    pub id: String,
    chinese: bool,
    turns: usize,
    rng: StdRng,
}

impl<'a> Session<'a> {
    pub fn new(customer: &'a Customer, seed: u64) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        Self {
            customer,
            id: format!("{:016x}", rand::random::<u64>()),
            chinese: rng.random(),
            turns: 0,
            rng,
        }
    }

    /// Sends the next message. A wrong reply is an error.
    pub async fn say(&mut self, connection: &mut Connection, workload: &Workload) -> Result<Tally> {
        let message = workload.message(self.customer, self.chinese, &mut self.rng)?;
        let turn = Turn {
            customer: self.customer,
            session: &self.id,
            number: self.turns,
            message: &message,
        };
        let sent = Instant::now();
        let understood = tokio::time::timeout(TURN_LIMIT, connection.send(&turn))
            .await
            .unwrap_or_else(|late| Err(late.into()))
            .with_context(|| format!("sent {:?}", message.text))?;
        self.turns += 1;
        Ok(Tally {
            latencies: vec![sent.elapsed()],
            understood: understood.into(),
            misread: Vec::from_iter((!understood).then_some(message.text)),
        })
    }
}

pub struct Round<'a> {
    pub client: &'a Client,
    pub workload: &'a Workload,
    pub customers: &'a [Customer],
    pub sessions: usize,
    pub length: Duration,
    pub seed: u64,
}

impl Round<'_> {
    /// Fails at the first wrong reply.
    pub async fn run(&self) -> Result<Tally> {
        let end = Instant::now() + self.length;
        let mut total = Tally::default();
        for tally in try_join_all((0..self.sessions).map(|lane| self.lane(lane, end))).await? {
            total.add(tally);
        }
        Ok(total)
    }

    /// One shopper after another. Lanes share no customer, because a customer's open flows follow them.
    async fn lane(&self, lane: usize, end: Instant) -> Result<Tally> {
        let rng = &mut StdRng::seed_from_u64(self.seed << 16 | lane as u64);
        let customers: Vec<_> = self
            .customers
            .iter()
            .skip(lane)
            .step_by(self.sessions)
            .collect();
        let mut client = self.client.connect();
        let mut tally = Tally::default();
        for _ in 0..MAX_TURNS / self.sessions / TURNS_PER_SESSION {
            let customer = *customers
                .choose(rng)
                .context("fewer customers than sessions")?;
            let mut session = Session::new(customer, rng.random());
            for _ in 0..TURNS_PER_SESSION {
                tally.add(session.say(&mut client, self.workload).await?);
                if Instant::now() >= end {
                    return Ok(tally);
                }
            }
        }
        Ok(tally)
    }
}

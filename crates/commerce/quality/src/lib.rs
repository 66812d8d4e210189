//! Recorded turns, and what staff learn from them: search, the dashboard, reviews and ticket checks.
//!
//! The worker stores and counts turns a batch at a time. The staff API reads those counts, and never
//! goes through the turns themselves to find or add up anything.

mod counts;
mod dashboard;
mod error;
mod latency;
mod request;
mod reviews;
mod storing;
mod tickets;
mod turns;

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use sqlx::PgPool;

pub use error::{Error, Result};

#[derive(Clone)]
pub struct Quality {
    database: PgPool,
    /// The shop's, in which days are counted.
    zone: TimeZone,
}

impl Quality {
    pub fn new(database: PgPool, zone: TimeZone) -> Self {
        Self { database, zone }
    }

    fn day(&self, at: Timestamp) -> Date {
        self.zone.to_datetime(at).date()
    }

    fn start_of(&self, day: Date) -> Result<Timestamp> {
        Ok(day.to_zoned_datetime(self.zone.clone())?.timestamp())
    }
}

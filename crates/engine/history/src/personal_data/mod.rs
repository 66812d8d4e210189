//! Where PostgreSQL holds personal data: its lifetimes, its export and its erasure.
//!
//! A new table with a customer's column needs a [`Holding`], here or in its application, and a test fails without one.

mod erase;
mod export;
mod holdings;
mod retention;

pub use self::{
    erase::{Erased, erase},
    export::{export, sessions},
    holdings::{Fate, Holding, encoded, holding, own, uncovered_tables},
    retention::{DELETE, Lifetimes, Rule, apply, sweep},
};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the table {table}: {source}")]
    Table {
        table: &'static str,
        source: Box<dyn std::error::Error + Send + Sync>,
    },
    #[error(transparent)]
    Database(#[from] sqlx::Error),
}

impl Error {
    fn in_table<E: Into<Box<dyn std::error::Error + Send + Sync>>>(
        table: &'static str,
    ) -> impl Fn(E) -> Self {
        move |source| Self::Table {
            table,
            source: source.into(),
        }
    }
}

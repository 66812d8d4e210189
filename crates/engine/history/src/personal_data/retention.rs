//! Drops what is past its lifetime. Tables that a job of their own empties are not here; the docs list them all.

use std::time::Duration;

use sqlx::{AssertSqlSafe, PgPool};

use super::{Error, Result};

const OPEN_FLOW_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
const ROWS_A_STATEMENT: u64 = 10_000;

#[derive(Clone, Copy)]
pub struct Lifetimes {
    /// Of conversations, and what is drawn from them.
    pub history: Duration,
    /// Of the evidence behind effects.
    pub records: Duration,
}

/// A table, its lifetime, the rows past `now() - $1`, and the assignments to make in them, or [`DELETE`].
pub type Rule = (&'static str, Duration, &'static str, &'static str);

pub const DELETE: &str = "";

/// Sweeps the tables that every application has.
pub async fn sweep(database: &PgPool, Lifetimes { history, records }: Lifetimes) -> Result<()> {
    crate::turns::delete_old_turns(database, history).await?;
    #[rustfmt::skip]
    let rules = [
        ("open_flow", OPEN_FLOW_LIFETIME.min(history), "updated_at < now() - $1", DELETE),
        ("disagreement", history, "at < now() - $1", DELETE),
        ("operation", records, "proposed_at < now() - $1 and state <> 'confirmed'", DELETE),
        ("audit", records, "at < now() - $1", DELETE),
    ];
    apply(database, &rules).await
}

pub async fn apply(database: &PgPool, rules: &[Rule]) -> Result<()> {
    for &(table, lifetime, rows, changes) in rules {
        let act = match changes {
            DELETE => format!("delete from {table}"),
            _ => format!("update {table} set {changes}"),
        };
        let statement = format!(
            "{act} where ctid = any(array(select ctid from {table} where {rows} limit {ROWS_A_STATEMENT}))"
        );
        loop {
            let round = sqlx::query(AssertSqlSafe(&*statement))
                .bind(lifetime)
                .execute(database)
                .await;
            if round.map_err(Error::in_table(table))?.rows_affected() < ROWS_A_STATEMENT {
                break;
            }
        }
    }
    Ok(())
}

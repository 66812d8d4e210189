//! Reads by key. All keys that are waiting share one query.

use std::{io, sync::Arc};

use sqlx::{AssertSqlSafe, FromRow, Row, postgres::PgRow};

use crate::{Lines, Merger};

#[derive(Clone)]
pub struct Lookups(Merger<Vec<String>, Vec<PgRow>>);

impl Lookups {
    /// `select` finds the rows of one key, which is the text `$1`. Each key gets at most `limit` of them.
    pub fn spawn(lines: &Lines, select: &'static str, limit: i64) -> Self {
        // The sub-select hides the keys from the planner, which then keeps one plan.
        let sql: Arc<str> = Arc::from(format!(
            "select found.*, wanted.position from unnest((select $1::text[])) with ordinality wanted (key, position),
             lateral ({} limit {limit}) found",
            select.replace("$1", "wanted.key")
        ));
        let lines = lines.clone();
        Self(Merger::spawn(move |calls| {
            fetch(lines.clone(), sql.clone(), calls)
        }))
    }

    /// The rows of `keys`, key after key. Each has one more column at its end.
    pub async fn rows(
        &self,
        keys: impl IntoIterator<Item = impl Into<String>>,
    ) -> sqlx::Result<Vec<PgRow>> {
        // PostgreSQL rejects a NUL, which would fail everyone merged with this key.
        let keys = keys
            .into_iter()
            .map(Into::into)
            .filter(|key| !key.contains('\0'));
        let rows = self.0.call(keys.collect());
        Ok(rows.await.map_err(io::Error::other)?)
    }

    pub async fn read<T: for<'r> FromRow<'r, PgRow>>(&self, key: &str) -> sqlx::Result<Vec<T>> {
        self.rows([key]).await?.iter().map(T::from_row).collect()
    }
}

async fn fetch(
    lines: Lines,
    sql: Arc<str>,
    calls: Vec<Vec<String>>,
) -> sqlx::Result<Vec<Vec<PgRow>>> {
    let mut found = Vec::from_iter(calls.iter().map(|_| Vec::new()));
    let (mut keys, mut callers) = (Vec::new(), Vec::new());
    for (caller, own) in calls.into_iter().enumerate() {
        keys.extend(own);
        callers.resize(keys.len(), caller);
    }
    let query = sqlx::query(AssertSqlSafe(sql)).bind(keys);
    let rows = query.fetch_all(&mut *lines.take().await?).await?;
    for row in rows {
        let position: i64 = row.try_get(row.len() - 1)?;
        found[callers[position as usize - 1]].push(row);
    }
    Ok(found)
}

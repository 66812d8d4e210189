//! A customer's rows as JSON.

use std::collections::BTreeMap;

use serde_json::Value;
use sqlx::{AssertSqlSafe, PgPool};

use super::{Error, Holding, Result, holdings};

/// Columns that open a link or serve the machinery, and say nothing of a person.
const LEFT_OUT: &[&str] = &["pay_token", "token", "code_digest", "vector", "digested"];

/// The rows of each table that has any, as of one instant.
pub async fn export(
    database: &PgPool,
    own: &[Holding],
    customer_id: &str,
) -> Result<BTreeMap<&'static str, Vec<Value>>> {
    let mut db = database
        .begin_with("begin isolation level repeatable read read only")
        .await?;
    let mut tables: BTreeMap<_, Vec<Value>> = BTreeMap::new();
    for holding in holdings::all(own) {
        let (table, rows) = (holding.table, holding.rows);
        let read = sqlx::query_scalar(AssertSqlSafe(format!(
            "select to_jsonb({table}.*) - $2 from {table} where {rows}"
        )));
        let found: Vec<Value> = read
            .bind(customer_id)
            .bind(LEFT_OUT)
            .fetch_all(&mut *db)
            .await
            .map_err(Error::in_table(table))?;
        // A table with two holdings may give a row twice.
        let earlier = tables.get(table).cloned().unwrap_or_default();
        for mut row in found.into_iter().filter(|row| !earlier.contains(row)) {
            if let Some((column, decode)) = holding.binary {
                let digits = row[column]
                    .as_str()
                    .unwrap_or_default()
                    .trim_start_matches("\\x");
                let bytes = hex::decode(digits).map_err(Error::in_table(table))?;
                row[column] = decode(&bytes).map_err(Error::in_table(table))?;
            }
            tables.entry(table).or_default().push(row);
        }
    }
    Ok(tables)
}

/// The ids of the customer's recorded sessions, which their keys in Redis follow from.
pub async fn sessions(database: &PgPool, customer_id: &str) -> Result<Vec<String>> {
    let sessions =
        sqlx::query_scalar("select distinct session_id from turn where customer_id = $1");
    Ok(sessions.bind(customer_id).fetch_all(database).await?)
}

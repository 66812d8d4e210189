//! Erases a customer's rows.

use std::collections::BTreeMap;

use sqlx::{AssertSqlSafe, PgConnection};

use super::{Error, Fate, Holding, Result, holdings};

#[derive(Default)]
pub struct Erased {
    /// Rows by table.
    pub deleted: BTreeMap<&'static str, u64>,
    pub kept: BTreeMap<&'static str, u64>,
    /// What the kept rows are filed under now. Nothing stored leads from it to the customer's id.
    pub alias: String,
    /// Whatever else the operator should know.
    pub remark: Option<String>,
}

/// Call it in a transaction. Rows that must be kept are filed under `alias`.
pub async fn erase(
    db: &mut PgConnection,
    own: &[Holding],
    customer_id: &str,
    alias: &str,
) -> Result<Erased> {
    crate::turns::blank_lines(db, customer_id).await?;
    let mut erased = Erased {
        alias: alias.into(),
        ..Erased::default()
    };
    for Holding {
        table, rows, fate, ..
    } in holdings::all(own)
    {
        let (statement, counts) = match fate {
            Fate::Delete => (
                format!("delete from {table} where {rows}"),
                &mut erased.deleted,
            ),
            Fate::Anonymise(changes) => (
                format!("update {table} set {changes} where {rows}"),
                &mut erased.kept,
            ),
            Fate::Keep => (
                format!("select from {table} where {rows}"),
                &mut erased.kept,
            ),
        };
        let statement = sqlx::query(AssertSqlSafe(statement))
            .bind(customer_id)
            .bind(alias);
        let count = statement
            .execute(&mut *db)
            .await
            .map_err(Error::in_table(table))?
            .rows_affected();
        if count > 0 {
            *counts.entry(table).or_default() += count;
        }
    }
    Ok(erased)
}

//! Erases a customer in one transaction.

use std::collections::BTreeMap;

use sqlx::{AssertSqlSafe, PgPool};

use crate::holdings::{Fate, HOLDINGS, Holding};
use crate::{ALIAS_PREFIX, Error, Result};

#[derive(Default)]
pub struct Erased {
    /// Rows by table.
    pub deleted: BTreeMap<&'static str, u64>,
    pub kept: BTreeMap<&'static str, u64>,
    /// What the kept rows are filed under now. Nothing stored leads from it to the customer's id.
    pub alias: String,
    /// The orders that keep their address until they have been shipped.
    pub unshipped: Vec<String>,
}

pub async fn erase(database: &PgPool, customer_id: &str) -> Result<Erased> {
    let mut db = database.begin().await?;
    let alias = sqlx::query_scalar(
        "insert into customers (id) values ($1 || gen_random_uuid()) returning id",
    );
    let alias: String = alias.bind(ALIAS_PREFIX).fetch_one(&mut *db).await?;
    // Long-term memory must not learn the old purchases again under the alias.
    let forget = sqlx::query("insert into memory_erasure values ($1, now())");
    forget.bind(&alias).execute(&mut *db).await?;
    quality::blank_lines(&mut db, customer_id).await?;

    let mut erased = Erased::default();
    for Holding {
        table, rows, fate, ..
    } in HOLDINGS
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
            .bind(&alias);
        let count = statement
            .execute(&mut *db)
            .await
            .map_err(Error::in_table(table))?
            .rows_affected();
        if count > 0 {
            *counts.entry(table).or_default() += count;
        }
    }
    if erased.kept.is_empty() {
        let unneeded = "with forgotten as (delete from memory_erasure where customer_id = $1) delete from customers where id = $1";
        sqlx::query(unneeded).bind(&alias).execute(&mut *db).await?;
    }
    let unshipped = "select id from orders where customer_id = $1 and awaits_shipping(sale::jsonb, parcels::jsonb) order by id";
    let unshipped = sqlx::query_scalar(unshipped)
        .bind(&alias)
        .fetch_all(&mut *db)
        .await?;
    db.commit().await?;
    Ok(Erased {
        alias,
        unshipped,
        ..erased
    })
}

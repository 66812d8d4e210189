//! Order look-ups, merged: all that are waiting share one query.

use merger::Merger;
use sqlx::{PgPool, Row};

use super::orders::read_order;
use crate::{Order, RECENT_ORDERS, ShopError, ShopResult};

#[derive(Clone)]
pub(super) struct Lookups(Merger<String, ShopResult<Vec<Order>>>);

impl Lookups {
    /// `sql` takes the keys and a limit for each, and returns an order's columns followed by its
    /// key's position, counted from 1.
    pub(super) fn spawn(pool: PgPool, sql: &'static str) -> Self {
        Self(Merger::spawn(move |keys| fetch(pool.clone(), sql, keys)))
    }

    pub(super) async fn get(&self, key: &str) -> ShopResult<Vec<Order>> {
        // PostgreSQL rejects a NUL, which would fail everyone merged with this key.
        if key.contains('\0') {
            return Ok(Vec::new());
        }
        let found = self.0.call(key.to_owned()).await;
        found.map_err(|error| ShopError::Unavailable(error.to_string()))?
    }
}

async fn fetch(
    pool: PgPool,
    sql: &'static str,
    keys: Vec<String>,
) -> sqlx::Result<Vec<ShopResult<Vec<Order>>>> {
    let mut found = vec![Ok(Vec::new()); keys.len()];
    let query = sqlx::query(sql).bind(keys).bind(RECENT_ORDERS);
    for row in query.fetch_all(&pool).await? {
        let position: i64 = row.try_get(row.len() - 1)?;
        let answer = &mut found[position as usize - 1];
        match (read_order(&row), answer.as_mut()) {
            (Ok(order), Ok(orders)) => orders.push(order),
            (Err(error), _) => *answer = Err(error),
            (Ok(_), Err(_)) => {}
        }
    }
    Ok(found)
}

//! A write that happens at most once for its key.

use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};
use shop::{ShopError, ShopResult};
use sqlx::{PgConnection, Postgres, Transaction, types::Json};

use super::{At, PgShop};

pub enum Begun<'a, T> {
    Fresh(Effect<'a>),
    /// The key was applied before, with this result.
    Repeat(T),
}

/// An open transaction that holds its key. Dropping it undoes everything and frees the key.
pub struct Effect<'a> {
    transaction: Transaction<'static, Postgres>,
    key: &'a str,
}

impl PgShop {
    /// Claims `key`, waiting for any other transaction that holds it.
    pub async fn begin_effect<'a, T: DeserializeOwned + Send + Unpin + 'static>(
        &self,
        key: &'a str,
        kind: &str,
        now: Timestamp,
    ) -> ShopResult<Begun<'a, T>> {
        let mut transaction = self.pool.begin().await?;
        let claim = sqlx::query(
            "insert into shop_effects (key, kind, at) values ($1, $2, $3) on conflict do nothing",
        );
        let claim = claim.bind(key).bind(kind).bind(At(now));
        if claim.execute(&mut *transaction).await?.rows_affected() == 1 {
            return Ok(Begun::Fresh(Effect { transaction, key }));
        }
        let stored: Option<Json<T>> =
            sqlx::query_scalar("select result from shop_effects where key = $1 and kind = $2")
                .bind(key)
                .bind(kind)
                .fetch_optional(&mut *transaction)
                .await?;
        let stored =
            stored.ok_or_else(|| ShopError::invalid("the key belongs to another write"))?;
        Ok(Begun::Repeat(stored.0))
    }
}

impl Effect<'_> {
    pub fn db(&mut self) -> &mut PgConnection {
        &mut self.transaction
    }

    pub async fn commit<T: Serialize + Sync>(mut self, result: T) -> ShopResult<T> {
        sqlx::query("update shop_effects set result = $2 where key = $1")
            .bind(self.key)
            .bind(Json(&result))
            .execute(&mut *self.transaction)
            .await?;
        let committed = self.transaction.commit().await;
        committed.map_err(|error| ShopError::OutcomeUnknown(error.to_string()))?;
        Ok(result)
    }
}

//! The version of the database's schema, which a service must know before it starts.

use std::cmp::Ordering;

use sqlx::PgPool;

/// What the migrations leave in the table `schema_version`.
pub const VERSION: i32 = 2;
const UNDEFINED_TABLE: &str = "42P01";

#[derive(Debug, thiserror::Error)]
pub enum SchemaError {
    #[error(
        "the database's schema is version {0}, from a newer Floorwalker than this one, which knows version {VERSION}"
    )]
    Newer(i32),
    #[error("the database is not migrated to schema version {VERSION}; run `floorwalker migrate`")]
    Older,
    #[error("cannot read the schema's version: {0}")]
    Unreadable(sqlx::Error),
}

pub async fn check(database: &PgPool) -> Result<(), SchemaError> {
    let query = sqlx::query_scalar("select version from schema_version");
    let found: i32 = match query.fetch_one(database).await {
        Ok(version) => version,
        Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(UNDEFINED_TABLE) => 0,
        Err(error) => return Err(SchemaError::Unreadable(error)),
    };
    match found.cmp(&VERSION) {
        Ordering::Equal => Ok(()),
        Ordering::Greater => Err(SchemaError::Newer(found)),
        Ordering::Less => Err(SchemaError::Older),
    }
}

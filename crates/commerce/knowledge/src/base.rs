//! The handle to the knowledge base, and what can go wrong with it.

use sqlx::{PgConnection, PgPool, PgTransaction};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("there is no {0} {1:?}")]
    NotFound(&'static str, String),
    #[error("the knowledge base: {0}")]
    Database(#[from] sqlx::Error),
}

/// Wherever a method takes an optional version, `None` is the live one.
#[derive(Clone)]
pub struct KnowledgeBase {
    pub(crate) database: PgPool,
}

impl KnowledgeBase {
    pub fn new(database: PgPool) -> Self {
        Self { database }
    }

    /// Starts a change. Changes take turns, and replicas see each one whole.
    pub(crate) async fn change(&self) -> Result<PgTransaction<'static>> {
        let mut change = self.database.begin().await?;
        let raise = sqlx::query("update knowledge_state set generation = generation + 1");
        raise.execute(&mut *change).await?;
        Ok(change)
    }
}

pub(crate) async fn version_name(db: &mut PgConnection, version: Option<&str>) -> Result<String> {
    sqlx::query_scalar(
        "select name from knowledge_versions where coalesce(name = $1, state = 'live')",
    )
    .bind(version)
    .fetch_optional(db)
    .await?
    .ok_or_else(|| Error::NotFound("version", version.unwrap_or_default().to_owned()))
}

pub(crate) fn check_name(what: &str, name: &str, max_chars: usize) -> Result<()> {
    if name.trim().is_empty() || name.chars().count() > max_chars || name.contains(char::is_control)
    {
        return Err(Error::Invalid(format!(
            "a {what}'s name is 1 to {max_chars} printable characters"
        )));
    }
    Ok(())
}

pub(crate) async fn drop_unused_revisions(db: &mut PgConnection) -> Result<()> {
    let unused = "delete from knowledge_revisions
                  where not exists (select from knowledge_members where revision = id)";
    sqlx::query(unused).execute(db).await?;
    Ok(())
}

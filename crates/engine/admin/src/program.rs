//! What the commands must know of an application, beyond how to launch it.

use async_trait::async_trait;
use bytes::Bytes;
use history::personal_data::{Erased, Holding};
use service::Settings;
use sqlx::PgPool;

#[async_trait(?Send)]
pub trait Program: launcher::App {
    /// The agents' tools and their schemas.
    fn tools(&self) -> serde_json::Value;

    /// Its own lines of `doctor`.
    fn checks(&self, settings: &Settings) -> Vec<(&'static str, anyhow::Result<String>)>;

    /// Whether the database was filled by `--demo`.
    async fn is_demo(&self, _database: &PgPool) -> anyhow::Result<bool> {
        Ok(false)
    }

    /// Stores JetStream messages of turns, as its worker would.
    async fn store_turns(
        &self,
        settings: &Settings,
        database: &PgPool,
        messages: Vec<Bytes>,
    ) -> anyhow::Result<()>;

    /// Its own tables of personal data.
    fn holdings(&self) -> &'static [Holding];

    async fn erase(&self, database: &PgPool, customer_id: &str) -> anyhow::Result<Erased>;
}

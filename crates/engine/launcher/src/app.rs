//! What the launcher must know of an application.

use async_trait::async_trait;
use servers::{DataDir, NatsUser};
use service::{Context, Serving, Settings};
use sqlx::{PgPool, migrate::Migration};

pub type Service = fn(Context) -> Serving;

#[async_trait(?Send)]
pub trait App {
    /// Its flows, as the settings change them.
    fn dialogue(&self, settings: &Settings) -> anyhow::Result<dialogue::Application>;

    fn orchestrator(&self) -> Service;

    /// The worker and the agents, by name.
    fn services(&self) -> Vec<(&'static str, Service)>;

    /// Adds the subjects that only this application's services use.
    fn grant(&self, _user: &mut NatsUser) {}

    fn needs(&self, _migration: &Migration) -> bool {
        true
    }

    /// Fills the database for `--demo`. Safe to repeat.
    async fn seed_demo(&self, _settings: &Settings, _database: &PgPool) -> anyhow::Result<()> {
        Ok(())
    }

    /// What the banner says that Floorwalker is ready with.
    fn title(&self, settings: &Settings) -> Option<&'static str>;

    /// A token for the banner's link to the chat page, where no site signs people in.
    fn chat_token(&self, _settings: &Settings, _data: &DataDir) -> anyhow::Result<Option<String>> {
        Ok(None)
    }
}

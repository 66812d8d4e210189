//! The database as its owner, for commands, whether or not `floorwalker up` is running.

use anyhow::{Context, bail};
use servers::{DataDir, Needs, OWNER, Servers};
use service::{Settings, Signals};
use sqlx::{PgPool, migrate::MigrateError};

use crate::{accounts, attach::ensure_data_dir};

/// Runs `work` on the up-to-date database: the one at `database_url`, or else the data directory's.
pub async fn with<T>(
    settings: &Settings,
    work: impl AsyncFnOnce(&PgPool) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    // Caught, so that an interrupted command still stops the server that it started.
    let signals = Signals::default();
    signals.stop_on_termination()?;

    let (settings, _servers) = as_owner(settings)?;
    let pool = service::connect_database(&settings).await?;
    let migrated_work = async {
        migrate(&pool).await?;
        work(&pool).await
    };
    tokio::select! {
        result = migrated_work => result,
        () = signals.stopping() => bail!("interrupted"),
    }
}

/// For a command that would only seem to work on a new, empty database.
pub fn ensure_exists(settings: &Settings) -> anyhow::Result<()> {
    match settings.database_url {
        Some(_) => Ok(()),
        None => ensure_data_dir(settings, "database_url"),
    }
}

/// The settings with the owner's `database_url`, which holds while the returned server lives.
pub fn as_owner(settings: &Settings) -> anyhow::Result<(Settings, Option<Servers>)> {
    let mut settings = settings.clone();
    if settings.database_url.is_some() {
        return Ok((settings, None));
    }
    let needs = Needs {
        postgres: Some(accounts::roles(&settings)),
        ..Needs::default()
    };
    let servers = Servers::start(&DataDir::open(&settings.data_dir)?, &needs)?;
    settings.database_url = Some(servers.postgres_url(OWNER)?.into());
    Ok((settings, Some(servers)))
}

pub async fn migrate(pool: &PgPool) -> anyhow::Result<()> {
    match sqlx::migrate!("../../migrations").run(pool).await {
        Err(MigrateError::VersionMissing(version)) => {
            bail!("the database has migration {version}, from a newer Floorwalker than this one")
        }
        result => result.context("cannot migrate the database"),
    }
}

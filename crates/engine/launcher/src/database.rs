//! The database as its owner, for commands, whether or not `floorwalker up` is running.

use anyhow::{Context, bail};
use futures::future::LocalBoxFuture;
use servers::{DataDir, Needs, OWNER, Servers};
use service::{Settings, Signals};
use sqlx::{
    PgPool,
    migrate::{MigrateError, Migrator},
};

use crate::{App, accounts, attach::ensure_data_dir};

/// Runs `work` on the up-to-date database: the one at `database_url`, or else the data directory's.
pub async fn with<T>(
    app: &dyn App,
    settings: &Settings,
    work: impl AsyncFnOnce(&PgPool) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    // Caught, so that an interrupted command still stops the server that it started.
    let signals = Signals::default();
    signals.stop_on_termination()?;

    let (settings, _servers) = as_owner(app, settings)?;
    let migrated_work = async { work(&connect_and_migrate(app, &settings).await?).await };
    tokio::select! {
        result = migrated_work => result,
        () = signals.stopping() => bail!("interrupted"),
    }
}

/// Boxed, so that it is compiled once and not for every command.
fn connect_and_migrate<'a>(
    app: &'a dyn App,
    settings: &'a Settings,
) -> LocalBoxFuture<'a, anyhow::Result<PgPool>> {
    Box::pin(async move {
        let pool = service::connect_database(settings).await?;
        migrate(app, &pool).await?;
        Ok(pool)
    })
}

/// For a command that would only seem to work on a new, empty database.
pub fn ensure_exists(settings: &Settings) -> anyhow::Result<()> {
    match settings.database_url {
        Some(_) => Ok(()),
        None => ensure_data_dir(settings, "database_url"),
    }
}

/// The settings with the owner's `database_url`, which holds while the returned server lives.
pub fn as_owner(app: &dyn App, settings: &Settings) -> anyhow::Result<(Settings, Option<Servers>)> {
    let mut settings = settings.clone();
    if settings.database_url.is_some() {
        return Ok((settings, None));
    }
    let needs = Needs {
        postgres: Some(accounts::roles(app, &settings)),
        ..Needs::default()
    };
    let servers = Servers::start(&DataDir::open(&settings.data_dir)?, &needs)?;
    settings.database_url = Some(servers.postgres_url(OWNER)?.into());
    Ok((settings, Some(servers)))
}

/// Runs the migrations that the application needs; or all, in a database that has had others.
pub async fn migrate(app: &dyn App, pool: &PgPool) -> anyhow::Result<()> {
    let all = sqlx::migrate!("../../../migrations");
    let applied = sqlx::query_scalar("select version from _sqlx_migrations");
    // A new database has no such table.
    let applied: Vec<i64> = applied.fetch_all(pool).await.unwrap_or_default();
    let is_shared = all
        .iter()
        .any(|other| !app.needs(other) && applied.contains(&other.version));
    let needed = all
        .iter()
        .filter(|migration| is_shared || app.needs(migration));
    match Migrator::with_migrations(needed.cloned().collect())
        .run(pool)
        .await
    {
        Err(MigrateError::VersionMissing(version)) => {
            bail!("the database has migration {version}, from a newer Floorwalker than this one")
        }
        result => result.context("cannot migrate the database"),
    }
}

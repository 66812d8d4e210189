//! `floorwalker migrate`.

use servers::{DataDir, Servers};
use service::Settings;

use crate::{App, accounts, database};

#[derive(clap::Args)]
pub struct Arguments {
    /// Also fill the database with the demo. Refuses one that holds a real shop
    #[arg(long)]
    demo: bool,
}

pub async fn run(
    app: &dyn App,
    arguments: Arguments,
    mut settings: Settings,
) -> anyhow::Result<()> {
    settings.demo |= arguments.demo;
    // Starting the private servers is what gives the separate binaries their accounts.
    let _servers = match settings.database_url {
        Some(_) if !settings.data_dir.is_dir() => None,
        _ => Some(Servers::start(
            &DataDir::open(&settings.data_dir)?,
            &accounts::needs(app, &settings),
        )?),
    };
    prepare(app, &settings).await?;
    println!("The database is up to date.");
    Ok(())
}

/// Migrates the database, and seeds it for a demo. Safe to repeat.
pub async fn prepare(app: &dyn App, settings: &Settings) -> anyhow::Result<()> {
    database::with(app, settings, async |pool| {
        if settings.demo {
            app.seed_demo(settings, pool).await?;
        }
        Ok(())
    })
    .await
}

//! `floorwalker migrate`.

use servers::{DataDir, Servers};
use service::Settings;

use crate::{accounts, database};

#[derive(clap::Args)]
pub struct Arguments {
    /// Also fill the database with the demo shop. Refuses one that holds a real shop
    #[arg(long)]
    demo: bool,
}

pub async fn run(arguments: Arguments, mut settings: Settings) -> anyhow::Result<()> {
    settings.demo |= arguments.demo;
    // Starting the private servers is what gives the separate binaries their accounts.
    let _servers = match settings.database_url {
        Some(_) if !settings.data_dir.is_dir() => None,
        _ => Some(Servers::start(
            &DataDir::open(&settings.data_dir)?,
            &accounts::needs(&settings),
        )?),
    };
    prepare(&settings).await?;
    println!("The database is up to date.");
    Ok(())
}

/// Migrates the database, and seeds it for a demo. Safe to repeat.
pub async fn prepare(settings: &Settings) -> anyhow::Result<()> {
    database::with(settings, async |pool| {
        if settings.demo {
            store::demo::seed(pool, &settings.public_url()).await?;
            crate::kb::seed_demo(pool).await?;
        }
        Ok(())
    })
    .await
}

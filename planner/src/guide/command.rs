//! `planner import guide`.

use std::path::PathBuf;

use anyhow::Context;
use launcher::database;
use money::Currency;
use service::Settings;

use crate::{
    app::Planner,
    guide::{self, File, MAX_FILE_BYTES},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// CSV, TSV or xlsx tables of places, and if you have them of cities, links and rates
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The currency of cities that name none
    #[arg(long, value_name = "CODE")]
    currency: Option<Currency>,
    /// The text's encoding, such as gbk [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Check everything, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(arguments: Arguments, settings: Settings) -> anyhow::Result<()> {
    let mut files = Vec::new();
    for path in &arguments.files {
        files.push(File {
            bytes: admin::file::read(path, MAX_FILE_BYTES)?,
            name: path.display().to_string(),
        });
    }
    let imported = guide::read(&files, arguments.encoding.as_deref(), arguments.currency)
        .context("nothing was imported")?;
    if !arguments.dry_run {
        database::with(&Planner, &settings, async |pool| {
            Ok(guide::store(pool, &imported.guide).await?)
        })
        .await?;
    }
    let verb = if arguments.dry_run {
        "would have"
    } else {
        "now has"
    };
    let (cities, places) = (imported.guide.cities.len(), imported.guide.places.len());
    println!("The guide {verb} these places and no others. Cities: {cities}. Places: {places}.");
    imported.notes.iter().for_each(|note| println!("  {note}"));
    Ok(())
}

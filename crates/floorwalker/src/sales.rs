//! `floorwalker sales`.

use std::{fs, path::PathBuf};

use anyhow::{Context as _, ensure};
use launcher::database;
use service::Settings;
use shop::SalesFile;
use store::store_sales;
use tools::settings::{BackEnd, ShopSettings};

#[derive(clap::Args)]
pub struct Arguments {
    /// Delivery fees, payment links and coupons; it replaces the last one loaded
    file: PathBuf,
}

pub async fn run(Arguments { file }: Arguments, settings: Settings) -> anyhow::Result<()> {
    ensure!(
        settings.section::<ShopSettings>()?.shop == BackEnd::BuiltIn,
        "an outside shop has its own delivery fees and coupons"
    );
    let read = || anyhow::Ok(SalesFile::parse(&fs::read_to_string(&file)?)?);
    let sales = read().with_context(|| format!("cannot load {}", file.display()))?;
    database::with(&crate::Shop, &settings, async |pool| {
        let mut transaction = pool.begin().await?;
        store_sales(&mut transaction, &sales).await?;
        Ok(transaction.commit().await?)
    })
    .await?;
    println!(
        "Loaded the rules of sale and {} coupons.",
        sales.coupons.len()
    );
    Ok(())
}

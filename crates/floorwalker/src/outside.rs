//! `floorwalker shop`: trying out and connecting an outside shop.

use std::{net::SocketAddr, sync::Arc};

use anyhow::{Context, ensure};
use backends::{
    Backend, Bridge,
    check::{self, Verdict},
    example::Example,
};
use jiff::Timestamp;
use launcher::database;
use service::{Secret, Settings};
use store::PgShop;
use tools::settings::ShopSettings;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the contract's conformance tests against the shop that the settings name
    Check {
        /// The shop's id of a customer who has orders
        #[arg(long, value_name = "ID")]
        customer: String,
        /// Also place, change, cancel, return and refund that customer's orders. For a test shop only
        #[arg(long)]
        write: bool,
    },
    /// Copy the shop's catalogue now
    Sync {
        /// Print the counts as JSON
        #[arg(long)]
        json: bool,
    },
    /// Serve the contract with the demo's goods, to callers who bear `shop_key`
    Example {
        /// Where to serve it
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:50051")]
        listen: SocketAddr,
        /// Declare no writes
        #[arg(long)]
        read_only: bool,
    },
}

pub async fn run(command: Command, settings: Settings) -> anyhow::Result<()> {
    match command {
        Command::Check { customer, write } => check(&*open(&settings)?, &customer, write).await,
        Command::Sync { json } => sync(&settings, json).await,
        Command::Example { listen, read_only } => example(&settings, listen, read_only).await,
    }
}

fn open(settings: &Settings) -> anyhow::Result<Arc<dyn Backend>> {
    backends::open(&settings.section()?, settings.demo)?
        .context("set shop, or FLOORWALKER_SHOP, to grpc, medusa or shopify")
}

async fn check(shop: &dyn Backend, customer: &str, write: bool) -> anyhow::Result<()> {
    let (mut passed, mut skipped, mut failed) = (0, 0, 0);
    let report = |name: &str, verdict| match verdict {
        Verdict::Passed => {
            passed += 1;
            println!("ok       {name}");
        }
        Verdict::Skipped(why) => {
            skipped += 1;
            println!("skipped  {name} ({why})");
        }
        Verdict::Failed(why) => {
            failed += 1;
            println!("FAILED   {name}\n         {why}");
        }
    };
    check::run(shop, customer, write, report).await;
    println!("{passed} passed, {skipped} skipped, {failed} failed");
    ensure!(failed == 0, "the shop did not pass");
    Ok(())
}

async fn sync(settings: &Settings, json: bool) -> anyhow::Result<()> {
    let backend = open(settings)?;
    let synced = database::with(&crate::Shop, settings, async |pool| {
        Ok(Bridge::new(backend, PgShop::new(pool.clone()))
            .sync()
            .await?)
    });
    let offers_none = "the shop offers no catalogue; load one with `floorwalker import products`";
    let synced = synced.await?.context(offers_none)?;
    if json {
        println!("{}", serde_json::to_string(&synced)?);
    } else {
        println!(
            "{} products: {} new or changed, {} no longer sold, {} left out.",
            synced.products, synced.changed, synced.withdrawn, synced.skipped
        );
    }
    Ok(())
}

async fn example(settings: &Settings, listen: SocketAddr, read_only: bool) -> anyhow::Result<()> {
    let settings: ShopSettings = settings.section()?;
    let key = Secret::required(&settings.shop_key, "shop_key")?;
    let shop = Example::new(match read_only {
        true => Example::read_only(),
        false => Example::everything(),
    })?;
    let (customer, _) = shop.add_customer(Timestamp::now())?;
    let listener = tokio::net::TcpListener::bind(listen).await;
    let listener = listener.with_context(|| format!("cannot listen on {listen}"))?;
    let url = format!("http://{}", listener.local_addr()?);
    println!("The example shop is at {url}, and {customer} has five orders in it.");
    Ok(axum::serve(listener, shop.routes(key)).await?)
}

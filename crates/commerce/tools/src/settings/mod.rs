//! The settings that only the shop has. Each of its services checks them all, since they share one file.

mod connections;

use std::{num::NonZeroU32, path::PathBuf, time::Duration};

use anyhow::Context;
use service::{
    Secret,
    parse::{duration, key},
};

pub use self::connections::Connections;

#[derive(Clone, Debug, clap::Args)]
pub struct ShopSettings {
    /// Demo customers that may be made in a minute, on each replica.
    #[arg(long, default_value = "2000")]
    pub demo_customers_a_minute: NonZeroU32,
    /// Where the orders are: built-in, grpc, medusa or shopify. Every service needs it.
    #[arg(long, default_value = "built-in", value_parser = back_end)]
    pub shop: BackEnd,
    /// The outside shop's address. Only the worker needs it.
    #[arg(long)]
    pub shop_url: Option<Secret>,
    /// The outside shop's key or access token. Only the worker needs it.
    #[arg(long)]
    pub shop_key: Option<Secret>,
    /// How often the outside shop's catalogue is copied.
    #[arg(long, default_value = "10m", value_parser = duration)]
    pub shop_sync_every: Duration,
    /// The after-sales policy: china, eu or a file. The demo has its own.
    #[arg(long)]
    pub policy: Option<String>,
    /// Where the worker posts approved refunds. Without it they wait, except in the demo.
    #[arg(long)]
    pub refund_webhook_url: Option<Secret>,
    /// Signs what is posted to `refund_webhook_url`.
    #[arg(long, value_parser = key)]
    pub refund_webhook_secret: Option<Secret>,
    /// Where the worker posts the orders and changes that shoppers make in the built-in shop. Without it, each is a task
    /// for staff.
    #[arg(long)]
    pub change_webhook_url: Option<Secret>,
    /// Signs what is posted to `change_webhook_url`.
    #[arg(long, value_parser = key)]
    pub change_webhook_secret: Option<Secret>,
    /// Checks the signatures of carrier events.
    #[arg(long, value_parser = key)]
    pub carrier_secret: Option<Secret>,
    /// Signs the payment page's reports. Without it they are refused.
    #[arg(long, value_parser = key)]
    pub payment_secret: Option<Secret>,
    /// More examples for the intent classifier, as CSV of text,label.
    #[arg(long)]
    pub intent_examples: Option<PathBuf>,
    /// A product at this price or more, in whole units of the shop's currency, gets the strong model.
    #[arg(long, default_value = "2000")]
    pub llm_costly_from: u32,

    #[command(flatten)]
    pub connections: Connections,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum BackEnd {
    BuiltIn,
    Grpc,
    Medusa,
    Shopify,
}

fn back_end(value: &str) -> anyhow::Result<BackEnd> {
    let known = clap::ValueEnum::from_str(value, true).ok();
    known.context("the shop must be built-in, grpc, medusa or shopify")
}

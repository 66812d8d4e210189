//! The shop's command line: the commands that every application has, and those that load and connect a shop.

mod app;
mod checks;
mod import;
mod kb;
mod outside;
mod sales;
mod secrets;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tools::settings::ShopSettings;

use self::app::Shop;

/// Customer service for an online shop.
#[derive(Parser)]
#[command(version, after_help = "To try it: floorwalker up --demo")]
struct Arguments {
    #[command(flatten)]
    options: admin::Options,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Common(admin::Command),
    /// Load products, customers, orders or shipments from a file
    #[command(subcommand)]
    Import(import::Command),
    /// Manage the documents that shoppers' questions are answered from
    Kb(kb::Arguments),
    /// Load the rules of sale and the coupons from a TOML file
    Sales(sales::Arguments),
    /// Check, sync or try out a connection to the merchant's own order system
    #[command(subcommand)]
    Shop(outside::Command),
    /// Write each service's credentials and the servers' accounts, for Compose or Kubernetes
    Secrets(secrets::Arguments),
    /// Score the product on your own files
    #[command(subcommand)]
    Eval(evaluation::Command),
}

async fn run(Arguments { options, command }: Arguments) -> anyhow::Result<()> {
    let settings = admin::Options::settings::<ShopSettings>;
    match command {
        Command::Common(command) => command.run::<ShopSettings>(&Shop, options).await,
        Command::Import(command) => import::run(command, settings(options)?).await,
        Command::Kb(arguments) => kb::run(arguments, settings(options)?).await,
        Command::Sales(arguments) => sales::run(arguments, settings(options)?).await,
        Command::Shop(command) => outside::run(command, settings(options)?).await,
        Command::Secrets(arguments) => secrets::run(arguments, settings(options)?),
        Command::Eval(command) => evaluation::run(&Shop, command, settings(options)?).await,
    }
}

#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    knowledge::become_reader_if_asked();
    admin::exit("floorwalker", run(Arguments::parse()).await)
}

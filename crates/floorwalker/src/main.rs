//! The command line. Each subcommand is a module.

mod accounts;
mod attach;
mod backup;
mod banner;
mod breaker;
mod chat;
mod client;
mod customer;
mod database;
mod doctor;
mod eval;
mod file;
mod guide;
mod import;
mod kb;
mod list;
mod migrate;
mod outside;
mod replay;
mod sales;
mod secrets;
mod staff;
mod up;

use std::{path::PathBuf, process::ExitCode};

use clap::{Parser, Subcommand};
use service::Settings;

/// Customer service for an online shop.
#[derive(Parser)]
#[command(version, after_help = "To try it: floorwalker up --demo")]
struct Arguments {
    /// The folder with the shop's data, its keys and its private servers [default: .floorwalker]
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run everything. It starts its own NATS, Redis and PostgreSQL, unless the settings name yours
    Up(up::Arguments),
    /// Talk to it as a shopper, in the terminal
    Chat(chat::Arguments),
    /// Print every setting with its default, as a floorwalker.toml to edit
    Settings,
    /// Check the settings, the servers and the models
    Doctor,
    /// Load products, customers, orders or shipments from a file
    #[command(subcommand)]
    Import(Import),
    /// Manage the documents that shoppers' questions are answered from
    Kb(kb::Arguments),
    /// Load the rules of sale and the coupons from a TOML file
    Sales(sales::Arguments),
    /// Check, sync or try out a connection to the merchant's own order system
    #[command(subcommand)]
    Shop(outside::Command),
    /// Manage the accounts with which staff sign in to the workbench
    #[command(subcommand)]
    Staff(staff::Command),
    /// Bring the database up to date, and prepare the data directory for the separate binaries
    Migrate(migrate::Arguments),
    /// Write each service's credentials and the servers' accounts, for Compose or Kubernetes
    Secrets(secrets::Arguments),
    /// Write the database to a new file, while the shop runs or not
    Backup(backup::Arguments),
    /// Load a backup into a new data directory, or the empty database at database_url
    Restore(backup::Arguments),
    /// Export or erase what is stored about a customer
    #[command(subcommand)]
    Customer(customer::Command),
    /// Open or close an agent's breaker on every replica
    #[command(subcommand)]
    Breaker(breaker::Command),
    /// List a session's recorded calls, or print one to send again
    Calls(replay::Calls),
    /// Rebuild a session's state, and show where the running agents answer differently
    Replay(replay::Arguments),
    /// Print a context for the NATS CLI, whose user can replay and cannot make a live call
    NatsContext,
    /// Draw the flows' state machines, as Markdown with Mermaid diagrams
    Flows(up::Choice),
    /// List the agents' tools and their schemas, as JSON
    Tools(up::Choice),
    /// Score the product on your own files
    #[command(subcommand)]
    Eval(eval::Command),
}

#[derive(Subcommand)]
enum Import {
    #[command(flatten)]
    Shop(import::Command),
    /// Replace the travel planner's guide
    Guide(guide::Arguments),
}

/// One settings file serves either application.
#[derive(clap::Args)]
struct ApplicationSettings {
    #[command(flatten)]
    shop: tools::settings::ShopSettings,
    #[command(flatten)]
    travel: travel::TravelSettings,
}

async fn run(Arguments { data_dir, command }: Arguments) -> anyhow::Result<()> {
    // Loaded late, so that the list of settings can be had while one is wrong.
    let settings = || {
        let mut settings = Settings::load::<ApplicationSettings>()?;
        settings.data_dir = data_dir.unwrap_or(settings.data_dir);
        service::telemetry::start(&settings)?;
        anyhow::Ok(settings)
    };
    match command {
        Command::Up(arguments) => up::run(arguments, settings()?).await,
        Command::Chat(arguments) => chat::run(arguments, settings()?).await,
        Command::Breaker(command) => breaker::run(command, settings()?).await,
        Command::Calls(arguments) => replay::calls(arguments, settings()?).await,
        Command::Replay(arguments) => replay::run(arguments, settings()?).await,
        Command::NatsContext => replay::print_context(settings()?),
        Command::Flows(choice) => list::flows(choice.app, &settings()?),
        Command::Migrate(arguments) => migrate::run(arguments, settings()?).await,
        Command::Doctor => doctor::run(settings()?).await,
        Command::Backup(arguments) => backup::backup(arguments, settings()?),
        Command::Restore(arguments) => backup::restore(arguments, settings()?).await,
        Command::Secrets(arguments) => secrets::run(arguments, settings()?),
        Command::Eval(command) => eval::run(command, settings()?).await,
        Command::Kb(arguments) => kb::run(arguments, settings()?).await,
        Command::Staff(command) => staff::run(command, settings()?).await,
        Command::Customer(command) => customer::run(command, settings()?).await,
        Command::Sales(arguments) => sales::run(arguments, settings()?).await,
        Command::Shop(command) => outside::run(command, settings()?).await,
        Command::Import(Import::Shop(command)) => import::run(command, settings()?).await,
        Command::Import(Import::Guide(arguments)) => guide::run(arguments, settings()?).await,
        Command::Settings => list::settings(),
        Command::Tools(choice) => list::tools(choice.app),
    }
}

#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    knowledge::become_reader_if_asked();
    let finished = run(Arguments::parse()).await;
    service::telemetry::flush();
    match finished {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("floorwalker: {error:#}");
            ExitCode::FAILURE
        }
    }
}

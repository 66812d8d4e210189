//! The commands that every application's program has. Each is a module.

mod backup;
mod breaker;
mod chat;
pub mod client;
mod customer;
mod doctor;
pub mod file;
mod list;
mod program;
mod replay;
mod staff;

use std::{path::PathBuf, process::ExitCode};

use futures::future::LocalBoxFuture;
use launcher::{migrate, up};
use service::Settings;

pub use self::program::Program;

#[derive(clap::Args)]
pub struct Options {
    /// The folder with the data, its keys and its private servers [default: .floorwalker]
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

impl Options {
    /// Loads the settings, of which `Own` are the application's, and starts the log.
    pub fn settings<Own: clap::Args>(self) -> anyhow::Result<Settings> {
        let mut settings = Settings::load::<Own>()?;
        settings.data_dir = self.data_dir.unwrap_or(settings.data_dir);
        service::telemetry::start(&settings)?;
        Ok(settings)
    }
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run everything. It starts its own NATS, Redis and PostgreSQL, unless the settings name yours
    Up(up::Arguments),
    /// Talk to it as a shopper, in the terminal
    Chat(chat::Arguments),
    /// Print every setting with its default, as a floorwalker.toml to edit
    Settings,
    /// Check the settings, the servers and the models
    Doctor,
    /// Manage the accounts with which staff sign in to the workbench
    #[command(subcommand)]
    Staff(staff::Command),
    /// Bring the database up to date, and prepare the data directory for the separate binaries
    Migrate(migrate::Arguments),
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
    Flows,
    /// List the agents' tools and their schemas, as JSON
    Tools,
}

impl Command {
    pub async fn run<Own: clap::Args>(
        self,
        app: &dyn Program,
        options: Options,
    ) -> anyhow::Result<()> {
        match self {
            // These two can be had while a setting is wrong.
            Self::Settings => list::settings::<Own>(),
            Self::Tools => list::tools(app),
            command => command.run_with(app, options.settings::<Own>()?).await,
        }
    }

    fn run_with(
        self,
        app: &dyn Program,
        settings: Settings,
    ) -> LocalBoxFuture<'_, anyhow::Result<()>> {
        Box::pin(async move {
            match self {
                Self::Up(arguments) => up::run(app, arguments, settings).await,
                Self::Chat(arguments) => chat::run(app, arguments, settings).await,
                Self::Breaker(command) => breaker::run(app, command, settings).await,
                Self::Calls(arguments) => replay::calls(app, arguments, settings).await,
                Self::Replay(arguments) => replay::run(app, arguments, settings).await,
                Self::NatsContext => replay::print_context(settings),
                Self::Flows => list::flows(app, &settings),
                Self::Migrate(arguments) => migrate::run(app, arguments, settings).await,
                Self::Doctor => doctor::run(app, settings).await,
                Self::Backup(arguments) => backup::backup(app, arguments, settings),
                Self::Restore(arguments) => backup::restore(app, arguments, settings).await,
                Self::Staff(command) => staff::run(app, command, settings).await,
                Self::Customer(command) => customer::run(app, command, settings).await,
                Self::Settings | Self::Tools => unreachable!("they need no settings"),
            }
        })
    }
}

/// The end of a program's `main`.
pub fn exit(program: &str, finished: anyhow::Result<()>) -> ExitCode {
    service::telemetry::flush();
    match finished {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{program}: {error:#}");
            ExitCode::FAILURE
        }
    }
}

//! A trip planner: a second application on the runtime, made of agents and flows.

mod app;
mod budget;
mod emergencies;
mod front;
mod guide;
mod heard;
mod intent;
mod live;
mod planner;
mod preferences;
mod records;
mod report;
mod routes;
#[cfg(test)]
mod tests;
mod voice;
mod words;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use jiff::{civil::Date, tz::TimeZone};
use money::Currency;
use protocol::bus::Outcome;
use service::{AgentError, Context, Task, serve, tools::Gate};
use text::{Language, Texts};

use self::{live::TravelSettings, records::Records, voice::Voice};

const AGENTS: [&str; 7] = [
    "intent",
    "planner",
    "preferences",
    "routes",
    "budget",
    "live",
    "emergencies",
];

/// The fields of `memory.toml`.
mod memory {
    pub const LAST: &str = "last";
    pub const LISTED: &str = "listed";
    pub const SAVED: &str = "saved";
    pub const SPENT: &str = "spent";
    pub const PLANNED: &str = "planned";
    pub const WISH: &str = "wish";
}

type Answer<T = Outcome> = Result<T, AgentError>;

/// A trip planner on Floorwalker's runtime.
#[derive(Parser)]
#[command(version, after_help = "To try it: planner up")]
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
    /// Load data from files
    #[command(subcommand)]
    Import(Import),
}

#[derive(Subcommand)]
enum Import {
    /// Replace the guide
    Guide(guide::command::Arguments),
}

#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    let Arguments { options, command } = Arguments::parse();
    let run = async {
        match command {
            Command::Common(command) => command.run::<TravelSettings>(&app::Planner, options).await,
            Command::Import(Import::Guide(arguments)) => {
                guide::command::run(arguments, options.settings::<TravelSettings>()?).await
            }
        }
    };
    admin::exit("planner", run.await)
}

/// Runs the one of [`AGENTS`] that the context names.
fn run_agent(context: Context) -> service::Serving {
    Box::pin(serve_agent(context))
}

async fn serve_agent(context: Context) -> anyhow::Result<()> {
    let desk = || {
        anyhow::Ok(Desk {
            gate: Gate::new(&context, Records(context.database.clone())),
            texts: texts(&context)?,
        })
    };
    match context.name {
        "intent" => intent::run(context.clone()).await,
        "planner" => serve(&context, planner::Planner(desk()?)).await,
        "preferences" => serve(&context, preferences::PreferencesAgent(desk()?)).await,
        "routes" => serve(&context, routes::Routes).await,
        "budget" => serve(&context, budget::Budget(desk()?)).await,
        "live" => live::run(context.clone()).await,
        "emergencies" => serve(&context, emergencies::Emergencies(desk()?)).await,
        other => anyhow::bail!("the travel planner has no agent named {other}"),
    }
}

/// The tools, and the schema of what each agent hands to the next.
fn describe() -> serde_json::Value {
    let (records, outside) = (records::registry(), live::registry());
    let tools: Vec<_> = records
        .descriptions()
        .chain(outside.descriptions())
        .collect();
    serde_json::json!({ "tools": tools, "reports": report::schemas() })
}

/// What an agent that speaks to the traveller works with.
struct Desk {
    gate: Gate<Records>,
    texts: Texts,
}

impl Desk {
    fn voice<'a>(&'a self, task: &'a Task) -> Voice<'a> {
        Voice::new(&self.texts, task)
    }
}

fn texts(context: &Context) -> Result<Texts, text::TextError> {
    text::texts!("texts", "travel", context.settings.texts_dir.as_deref())
}

/// In the server's time zone.
fn today(task: &Task) -> Date {
    TimeZone::system().to_datetime(task.now()).date()
}

fn usual_currency(language: Language) -> Currency {
    if language == Language::Zh {
        Currency::CNY
    } else {
        Currency::USD
    }
}

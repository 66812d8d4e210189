//! Measures the CPU that a turn costs Floorwalker and a LangGraph peer, in alternating rounds under one load generator.

mod client;
mod cpu;
mod goods;
mod growth;
mod load;
mod operations;
mod ours;
mod peer;
mod process;
mod report;
mod rig;
mod workload;

use std::{fs, path::PathBuf};

use anyhow::{Result, bail};
use clap::{Parser, value_parser};
use serde::Serialize;
use tokio::signal::unix::{SignalKind, signal};

use client::Route;
use report::{Case, Report};
use rig::Rig;
use workload::Work;

#[derive(Parser)]
struct Arguments {
    /// The Python that has the peer's requirements
    #[arg(long)]
    python: PathBuf,
    /// The folder for the figures as JSON, and each process's log
    #[arg(long)]
    output: PathBuf,
    /// Rounds of each case
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u64).range(1..=20))]
    rounds: u64,
    /// The length of a round
    #[arg(long, default_value_t = 4, value_parser = value_parser!(u64).range(1..=60))]
    seconds: u64,
    /// Sessions at once, in the cases that have many
    #[arg(long, default_value_t = 64, value_parser = value_parser!(u16).range(2..=512))]
    sessions: u16,
    /// Demo customers, each with five orders
    #[arg(long, default_value_t = 1024, default_value_if("operations", "true", "16"), value_parser = value_parser!(u32).range(2..=100_000))]
    customers: u32,
    /// Measure how cost grows with load, a conversation's length and the shop's size, into growth.json
    #[arg(long)]
    growth: bool,
    /// Time errands, imports, pages and commands at two sizes, into operations.json
    #[arg(long, conflicts_with = "growth")]
    operations: bool,
    /// With --growth, the open sessions, products and passages. With --operations, the ordinary shop's recorded turns
    #[arg(long, default_value_t = 100_000, value_parser = value_parser!(u32).range(1000..=1_000_000))]
    size: u32,
}

impl Arguments {
    /// Returns the JSON too.
    fn save(&self, name: &str, figures: &impl Serialize) -> Result<String> {
        let json = serde_json::to_string_pretty(figures)?;
        fs::write(self.output.join(name), &json)?;
        Ok(json)
    }
}

async fn turns(rig: &mut Rig, arguments: &Arguments) -> Result<()> {
    let many = arguments.sessions.into();
    let cases = |work, sessions, routes: &[Route]| -> Vec<Case> {
        let case = |&route| Case {
            work,
            sessions,
            route,
        };
        routes.iter().map(case).collect()
    };
    let routes = [Route::Peer, Route::Http, Route::Grpc];
    // Tracking comes first, because the mix leaves flows open.
    let tracking = [many, 1].map(|sessions| cases(Work::Tracking, sessions, &routes));
    let mut figures = rig.alternate(&tracking.concat(), arguments).await?;
    let mixed = cases(Work::Mixed, many, &routes[..2]);
    figures.extend(rig.alternate(&mixed, arguments).await?);
    let report = Report::new(figures, many, rig.ours.megabytes()?)?;
    println!("{report}");
    arguments.save("turns.json", &report)?;
    report.check_understanding()
}

async fn measure(arguments: &Arguments) -> Result<()> {
    let mut rig = Rig::start(arguments).await?;
    if arguments.growth {
        let growth = growth::measure(&mut rig, arguments).await?;
        println!("{}", arguments.save("growth.json", &growth)?);
    } else if arguments.operations {
        let operations = operations::measure(&mut rig, arguments.size as usize).await?;
        arguments.save("operations.json", &operations)?;
        print!("{operations}");
    } else {
        turns(&mut rig, arguments).await?;
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    fs::create_dir_all(&arguments.output)?;
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    // Dropping the measurement stops every process that it started.
    tokio::select! {
        measured = measure(&arguments) => measured,
        _ = interrupt.recv() => bail!("interrupted"),
        _ = terminate.recv() => bail!("terminated"),
    }
}

//! `floorwalker breaker`. It writes to the database, so it works while no orchestrator does.

use anyhow::ensure;
use desk::holds;
use launcher::{App, database};
use runtime::INTENT_AGENT;
use service::Settings;

const HOLDER: &str = "command line";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Stop every replica from calling an agent, until it is closed again
    Open {
        /// Such as trade or after-sales
        agent: String,
        /// A note for other staff
        #[arg(long, default_value = "")]
        why: String,
    },
    /// Lift every hold on an agent's breaker
    Close {
        /// Such as trade or after-sales
        agent: String,
    },
    /// List the breakers that are held open
    List,
}

pub async fn run(app: &dyn App, command: Command, settings: Settings) -> anyhow::Result<()> {
    database::ensure_exists(&settings)?;
    if let Command::Open { agent, .. } | Command::Close { agent } = &command {
        let application = app.dialogue(&settings)?;
        let agents = Vec::from_iter(application.agents().into_iter().chain([INTENT_AGENT]));
        ensure!(
            agents.contains(&agent.as_str()),
            "there is no agent {agent}; the agents are {}",
            agents.join(", ")
        );
    }
    let held = database::with(app, &settings, async |pool| {
        match &command {
            Command::Open { agent, why, .. } => {
                holds::place(pool, agent, HOLDER, why, None).await?
            }
            Command::Close { agent } => holds::lift(pool, agent, None).await?,
            Command::List => {}
        }
        Ok(holds::list(pool).await?)
    })
    .await?;
    if held.is_empty() {
        println!("No breaker is held open.");
    }
    for (agent, hold) in held {
        let line = format!(
            "{agent} is held open by {} since {}. {}",
            hold.by, hold.since, hold.why
        );
        println!("{}", line.trim_end());
    }
    Ok(())
}

//! `floorwalker settings` and `floorwalker tools`.

use std::io::{Write, stdout};

use service::Settings;

use crate::{ApplicationSettings, up::App};

/// Prints a settings file in which everything is commented out.
pub fn settings() -> anyhow::Result<()> {
    let mut out = stdout().lock();
    writeln!(
        out,
        "# Keys of floorwalker.toml, or of the file that FLOORWALKER_CONFIG names."
    )?;
    writeln!(
        out,
        "# Each is also a variable, in capitals after FLOORWALKER_."
    )?;
    for [key, default, meaning] in Settings::describe::<ApplicationSettings>() {
        writeln!(out, "\n# {meaning}\n# {key} = {default:?}")?;
    }
    Ok(())
}

pub fn tools(app: App) -> anyhow::Result<()> {
    if app == App::Travel {
        return Ok(writeln!(stdout(), "{:#}", travel::describe())?);
    }
    let mut tools: Vec<_> = tools::registry().descriptions().cloned().collect();
    tools.extend(consult_agent::tools());
    tools.extend(recommend_agent::descriptions());
    Ok(writeln!(
        stdout(),
        "{}",
        serde_json::to_string_pretty(&tools)?
    )?)
}

pub fn flows(app: App, settings: &Settings) -> anyhow::Result<()> {
    for flow in app.application(settings)?.flows() {
        writeln!(
            stdout(),
            "## {}\n\n```mermaid\n{}```\n",
            flow.name,
            flow.to_mermaid()
        )?;
    }
    Ok(())
}

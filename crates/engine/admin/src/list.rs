//! The commands `settings`, `tools` and `flows`.

use std::io::{Write, stdout};

use service::Settings;

use crate::Program;

/// Prints a settings file in which everything is commented out.
pub fn settings<Own: clap::Args>() -> anyhow::Result<()> {
    let mut out = stdout().lock();
    writeln!(
        out,
        "# Keys of floorwalker.toml, or of the file that FLOORWALKER_CONFIG names."
    )?;
    writeln!(
        out,
        "# Each is also a variable, in capitals after FLOORWALKER_."
    )?;
    for [key, default, meaning] in Settings::describe::<Own>() {
        writeln!(out, "\n# {meaning}\n# {key} = {default:?}")?;
    }
    Ok(())
}

pub fn tools(app: &dyn Program) -> anyhow::Result<()> {
    Ok(writeln!(stdout(), "{:#}", app.tools())?)
}

pub fn flows(app: &dyn Program, settings: &Settings) -> anyhow::Result<()> {
    for flow in app.dialogue(settings)?.flows() {
        writeln!(
            stdout(),
            "## {}\n\n```mermaid\n{}```\n",
            flow.name,
            flow.to_mermaid()
        )?;
    }
    Ok(())
}

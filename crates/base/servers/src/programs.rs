//! Finds and installs the servers through `programs.sh`, which `make` runs too.

use std::{fmt, path::PathBuf, process::Command};

use crate::error::{At, Error};

const SCRIPT: &str = include_str!("../programs.sh");
pub(crate) const SHELL: &str = "/bin/sh";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    Nats,
    Redis,
    Postgres,
}

impl Program {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Nats => "nats-server",
            Self::Redis => "redis-server",
            Self::Postgres => "postgres",
        }
    }

    /// The program's path. Where several versions are installed, it prefers the given one.
    pub fn locate(self, version: Option<&str>) -> Result<PathBuf, Error> {
        let place = printed(self.script("locate").args(version))?;
        if place.is_empty() {
            return Err(Error::Missing {
                program: self,
                command: printed(&mut self.script("command"))?,
            });
        }
        Ok(PathBuf::from(place).join(self.name()))
    }

    pub(crate) fn install(self) -> Result<(), Error> {
        let status = self.script("install").status().at(SHELL)?;
        status.success().then_some(()).ok_or(Error::Install(self))
    }

    fn script(self, action: &str) -> Command {
        let mut command = Command::new(SHELL);
        command.args(["-c", SCRIPT, "programs.sh", action, self.name()]);
        command
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// What a command prints, trimmed.
pub(crate) fn printed(command: &mut Command) -> Result<String, Error> {
    let output = command.output().at(command.get_program())?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_install_command_names_the_package() {
        let command = printed(&mut Program::Postgres.script("command")).unwrap();
        assert!(command.contains(" install ") && command.contains(" postgresql"));
    }
}

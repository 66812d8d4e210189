use std::{
    io,
    path::{Path, PathBuf},
};

use crate::Program;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{program} is not installed. Install it with `{command}`, or run `floorwalker up --install`, \
         which does so without starting a system-wide daemon"
    )]
    Missing { program: Program, command: String },
    #[error("could not install {0}")]
    Install(Program),
    #[error("another `floorwalker up` is using {0}; stop it, or choose another --data-dir")]
    InUse(PathBuf),
    #[error("{program} did not start:\n{log}")]
    Start { program: Program, log: String },
    #[error("{0} did not stop")]
    Stop(Program),
    #[error("the private {0} was not asked for")]
    NotStarted(Program),
    #[error("the private {program} came back on port {port}, because its old one is taken")]
    Moved { program: Program, port: u16 },
    #[error(
        "PostgreSQL cannot run as root, and this system has neither a `postgres` nor a `nobody` user"
    )]
    NoAccount,
    #[error("`{0}` is not a usable name: use letters, digits, `-` and `_`")]
    Name(String),
    #[error("no port is free on 127.0.0.1: {0}")]
    Port(io::Error),
    #[error("{path}: {cause}")]
    File { path: PathBuf, cause: io::Error },
}

/// Names the file that an operation failed on.
pub(crate) trait At<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T, Error> {
        self.map_err(|cause| Error::File {
            path: path.as_ref().to_owned(),
            cause,
        })
    }
}

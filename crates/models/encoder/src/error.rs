use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the encoder is not ready: {0}")]
    NotReady(String),
    #[error("the encoder's queue is full")]
    Busy,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{0}")]
    Setting(String),
    #[error("cannot download {url}: {reason}")]
    Download { url: String, reason: String },
    #[error("{url} has the SHA-256 checksum {found}, not {expected}")]
    Checksum {
        url: String,
        found: String,
        expected: String,
    },
    #[error("{}: {reason}", path.display())]
    File { path: PathBuf, reason: String },
    #[error("unsupported model: {0}")]
    Unsupported(String),
}

impl LoadError {
    pub(crate) fn file<E: ToString>(path: &Path) -> impl Fn(E) -> Self {
        move |error| Self::File {
            path: path.into(),
            reason: error.to_string(),
        }
    }
}

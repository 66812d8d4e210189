//! Trained weights and example vectors on disk, named by a hash of what they were made from.
//!
//! The cache only saves time, so a failure to read or write it is logged and training goes on.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// The least recently used files go when a folder holds more.
const MAX_BYTES: u64 = 512 << 20;
/// Any change to how weights are trained or read gives them new names.
const SOURCES: [&str; 11] = [
    include_str!("calibration.rs"),
    include_str!("cascade.rs"),
    include_str!("corpus.rs"),
    include_str!("kernel.rs"),
    include_str!("linear.rs"),
    include_str!("matrix.rs"),
    include_str!("ngrams.rs"),
    include_str!("packed.rs"),
    include_str!("projection.rs"),
    include_str!("stages.rs"),
    include_str!("vectors.rs"),
];

#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
        }
    }

    /// Of several processes that start together, one makes the value and the others read it.
    pub(crate) fn get_or_make<T: Serialize + DeserializeOwned, E>(
        &self,
        kind: &str,
        key: &str,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let path = self.path(kind, key);
        if let Some(value) = read(&path) {
            return Ok(value);
        }
        let _lock = self.lock(kind).inspect_err(|error| self.warn(error));
        read(&path).map_or_else(|| make().inspect(|value| self.store(kind, key, value)), Ok)
    }

    /// The values of one kind, most recently used first.
    pub(crate) fn recent<T: DeserializeOwned>(&self, kind: &str) -> impl Iterator<Item = T> {
        let of_kind = move |path: &PathBuf| {
            path.file_name()
                .is_some_and(|name| name.to_string_lossy().starts_with(kind))
        };
        self.files()
            .into_iter()
            .map(|(path, _)| path)
            .filter(of_kind)
            .filter_map(|path| read(&path))
    }

    pub(crate) fn store(&self, kind: &str, key: &str, value: &impl Serialize) {
        let write = || {
            let mut file = tempfile::Builder::new()
                .suffix(".bin")
                .tempfile_in(&self.folder)?;
            file.write_all(&postcard::to_allocvec(value).map_err(io::Error::other)?)?;
            file.persist(self.path(kind, key))?;
            self.prune()
        };
        write().unwrap_or_else(|error| self.warn(&error));
    }

    fn path(&self, kind: &str, key: &str) -> PathBuf {
        let hash = SOURCES
            .into_iter()
            .fold(Sha256::new_with_prefix(key), Sha256::chain_update);
        self.folder.join(format!(
            "{kind}-{}.bin",
            hex::encode(&hash.finalize()[..12])
        ))
    }

    fn lock(&self, kind: &str) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let file = File::create(self.folder.join(format!(".{kind}.lock")))?;
        file.lock()?;
        Ok(file)
    }

    fn prune(&self) -> io::Result<()> {
        let mut total = 0;
        for (path, bytes) in self.files() {
            total += bytes;
            if total > MAX_BYTES {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// Each file and its size, most recently used first.
    fn files(&self) -> Vec<(PathBuf, u64)> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries
            .filter(|entry| {
                entry
                    .path()
                    .extension()
                    .is_some_and(|extension| extension == "bin")
            })
            .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
            .collect();
        files.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.modified().ok()));
        files
            .into_iter()
            .map(|(path, metadata)| (path, metadata.len()))
            .collect()
    }

    fn warn(&self, error: &io::Error) {
        tracing::warn!(%error, folder = %self.folder.display(), "cannot use the classifier's cache");
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let value = postcard::from_bytes(&fs::read(path).ok()?).ok()?;
    // Marks it as used. A read-only cache still serves.
    let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    Some(value)
}

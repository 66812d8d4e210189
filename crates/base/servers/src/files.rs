//! Files that only their owner can read, and locks on them.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::Path,
    thread,
    time::{Duration, Instant},
};

use crate::error::{At, Error};

const POLL: Duration = Duration::from_millis(5);

pub fn create_dir(path: &Path) -> Result<(), Error> {
    let mut builder = DirBuilder::new();
    builder.recursive(true).mode(0o700).create(path).at(path)
}

/// Opens a file for appending, and creates it if need be.
pub fn open(path: &Path) -> Result<File, Error> {
    let mut options = File::options();
    options.append(true).create(true).mode(0o600);
    options.open(path).at(path)
}

pub fn open_empty(path: &Path) -> Result<File, Error> {
    let file = open(path)?;
    file.set_len(0).at(path)?;
    Ok(file)
}

pub fn write(path: &Path, text: &str) -> Result<(), Error> {
    open_empty(path)?.write_all(text.as_bytes()).at(path)
}

/// A file's text, or nothing if there is no such file.
pub fn read(path: &Path) -> Result<String, Error> {
    or_absent(fs::read_to_string(path)).at(path)
}

/// Treats a missing file as an empty result.
pub fn or_absent<T: Default>(result: io::Result<T>) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(T::default()),
        other => other,
    }
}

/// Takes a file's exclusive lock, unless someone holds any lock on it.
pub fn try_lock(file: &File, path: &Path) -> Result<bool, Error> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error).at(path),
    }
}

pub fn is_locked(path: &Path) -> Result<bool, Error> {
    let file = File::open(path).at(path)?;
    let free = try_lock(&file, path)?;
    // Closing would not do: a child forked by another thread shares the lock until it execs.
    file.unlock().at(path)?;
    Ok(!free)
}

/// Whether `done` came true within the limit.
pub fn wait_until(
    limit: Duration,
    mut done: impl FnMut() -> Result<bool, Error>,
) -> Result<bool, Error> {
    let deadline = Instant::now() + limit;
    while !done()? {
        if Instant::now() > deadline {
            return Ok(false);
        }
        thread::sleep(POLL);
    }
    Ok(true)
}

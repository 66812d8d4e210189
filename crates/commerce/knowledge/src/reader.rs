//! Reads a merchant's file in a process of its own. A damaged PDF can make its library recurse, loop or allocate without
//! end, and only a process can be stopped at that.

use std::{
    env,
    io::{self, Read},
    os::unix::process::ExitStatusExt,
    path::Path,
    process::{self, Stdio},
};

use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use tokio::{io::AsyncWriteExt, process::Command};

use crate::{Contents, load};

const ARGUMENT: &str = "--read-document";
const MAX_CPU_SECONDS: u64 = 45;
/// The allocator reserves the first gibibyte at its start.
const MAX_MEMORY_BYTES: u64 = 3 << 29;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{0}")]
    Refused(String),
    #[error("reading it takes more than {MAX_CPU_SECONDS} seconds; it is broken, or must be split")]
    TooSlow,
    #[error("reading it runs out of memory; it is broken, or must be split")]
    TooHeavy,
    #[error("its reader cannot run: {0}")]
    Process(#[from] io::Error),
}

/// As [`load`], in a run of `program`, whose `main` must start with [`become_reader_if_asked`].
pub async fn load_apart(
    program: &Path,
    name: &str,
    bytes: &[u8],
    encoding: Option<&str>,
) -> Result<Contents, ReadError> {
    let mut reader = Command::new(program)
        .args([ARGUMENT, name])
        .args(encoding)
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        // Or a Ctrl-C meant for the worker would look like the file's fault.
        .process_group(0)
        .kill_on_drop(true)
        .spawn()?;
    if let Some(mut input) = reader.stdin.take() {
        // If the reader has died, its status says why.
        let _ = input.write_all(bytes).await;
    }
    let output = reader.wait_with_output().await?;
    match output.status.signal() {
        None => serde_json::from_slice::<Result<_, _>>(&output.stdout)
            .map_err(|_| io::Error::other(output.status.to_string()))?
            .map_err(ReadError::Refused),
        Some(signal) if signal == Signal::XCPU.as_raw() => Err(ReadError::TooSlow),
        Some(_) => Err(ReadError::TooHeavy),
    }
}

/// Returns only if this process was not started by [`load_apart`].
pub fn become_reader_if_asked() {
    let mut arguments = env::args_os().skip(1).map_while(|it| it.into_string().ok());
    if arguments.next().as_deref() == Some(ARGUMENT) {
        let name = arguments.next().unwrap_or_default();
        let answered = answer(&name, arguments.next().as_deref());
        process::exit(answered.is_err().into());
    }
}

fn answer(name: &str, encoding: Option<&str>) -> io::Result<()> {
    for (resource, wanted) in [
        (Resource::Cpu, MAX_CPU_SECONDS),
        (Resource::Data, MAX_MEMORY_BYTES),
        (Resource::Core, 0),
    ] {
        let Rlimit { current, maximum } = getrlimit(resource);
        let current = Some(current.map_or(wanted, |current| current.min(wanted)));
        // macOS may refuse a limit on data, and must read files all the same.
        let _ = setrlimit(resource, Rlimit { current, maximum });
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let loaded = load(name, &bytes, encoding).map_err(|error| error.to_string());
    // The line's end flushes it.
    println!("{}", serde_json::to_string(&loaded)?);
    Ok(())
}

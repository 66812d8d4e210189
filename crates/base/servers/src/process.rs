//! One server's process, as any process that shares the data directory can see it.
//!
//! A server's standard input is its own directory, locked. So the lock is held exactly as long as the server lives,
//! and a recorded pid is signalled only while it is held: a pid that the system has reused is never touched.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    net::{Ipv4Addr, TcpStream},
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Child, Command},
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process};

use crate::{
    DataDir, Program,
    error::{At, Error},
    files,
    programs::SHELL,
};

/// The server records its own pid, so no crash of ours can leave it running unrecorded.
const LAUNCH: &str = r#"echo $$; exec "$@" 3<&0 1>&2"#;
/// The server's directory as [`LAUNCH`] hands it over. On Linux this path needs no right to enter its parents.
pub const INHERITED_DIR: &str = "/proc/self/fd/3";

const STOP_LIMIT: Duration = Duration::from_secs(30);
const ANSWER_LIMIT: Duration = Duration::from_secs(1);
const LOG_LINES: usize = 10;

pub struct Process {
    pub program: Program,
    pub data: DataDir,
    /// What the server itself keeps. Our files about it lie beside this directory.
    pub dir: PathBuf,
}

impl Process {
    pub fn new(data: &DataDir, program: Program) -> Result<Self, Error> {
        let dir = data.path().join("servers").join(program.name());
        files::create_dir(&dir)?;
        Ok(Self {
            program,
            data: data.clone(),
            dir,
        })
    }

    pub fn file(&self, extension: &str) -> PathBuf {
        self.dir.with_extension(extension)
    }

    pub fn is_alive(&self) -> Result<bool, Error> {
        files::is_locked(&self.dir)
    }

    /// The pid of the process last spawned, which may have ended.
    pub fn recorded_pid(&self) -> Result<Option<u32>, Error> {
        Ok(files::read(&self.file("pid"))?.trim().parse().ok())
    }

    /// A command for [`Self::spawn`]. It has its own process group, so that Ctrl-C reaches the services first.
    pub fn command(&self, executable: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(SHELL);
        command.args(["-c", LAUNCH, "sh"]).arg(executable);
        command.env_clear().env("LC_ALL", "C").current_dir("/");
        command.process_group(0);
        command
    }

    pub fn spawn(&self, mut command: Command) -> Result<Child, Error> {
        let pid = files::open_empty(&self.file("pid"))?;
        let log = files::open_empty(&self.file("log"))?;
        let dir = File::open(&self.dir).at(&self.dir)?;
        dir.lock().at(&self.dir)?;
        command.stdin(dir).stdout(pid).stderr(log).spawn().at(SHELL)
    }

    pub fn signal(&self, signal: Signal) -> Result<(), Error> {
        let pid = self.recorded_pid()?;
        if let Some(pid) = pid.and_then(|pid| Pid::from_raw(pid.try_into().ok()?))
            && self.is_alive()?
            && let Err(error) = kill_process(pid, signal)
        {
            tracing::debug!(server = %self.program, %error, "the signal was not delivered");
        }
        Ok(())
    }

    /// All three servers take SIGINT to mean: save, and stop without waiting for clients.
    pub fn stop(&self) -> Result<(), Error> {
        for signal in [Signal::INT, Signal::KILL] {
            self.signal(signal)?;
            self.signal(Signal::CONT)?;
            if files::wait_until(STOP_LIMIT, || Ok(!self.is_alive()?))? {
                return Ok(());
            }
        }
        Err(Error::Stop(self.program))
    }

    /// A failure to start, with the end of the server's log.
    pub fn failure(&self) -> Error {
        let log = fs::read(self.file("log")).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<_> = log.lines().collect();
        Error::Start {
            program: self.program,
            log: lines[lines.len().saturating_sub(LOG_LINES)..].join("\n"),
        }
    }
}

/// Whether the second line that a text protocol sends after `request` is `expected`.
pub fn answers(port: u16, request: &str, expected: &str) -> bool {
    let second_line = || {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok()?;
        stream.set_read_timeout(Some(ANSWER_LIMIT)).ok()?;
        stream.write_all(request.as_bytes()).ok()?;
        BufReader::new(stream)
            .lines()
            .take(2)
            .map_while(Result::ok)
            .nth(1)
    };
    second_line().is_some_and(|line| line == expected)
}

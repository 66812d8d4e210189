//! The processes of one side.

use std::{
    fs::{self, File},
    net::{SocketAddr, TcpListener},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process};

const POLL: Duration = Duration::from_millis(20);
/// Ten minutes, for a first start that downloads the encoder and trains the classifier.
const READY_POLLS: usize = 30_000;
const STOP_POLLS: usize = 1500;

pub fn free_address() -> Result<SocketAddr> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?)
}

/// A child that is stopped when dropped.
pub struct Process {
    name: String,
    child: Child,
    log: PathBuf,
}

impl Process {
    pub fn start(name: &str, mut command: Command, logs: &Path) -> Result<Self> {
        let log = logs.join(format!("{name}.log"));
        let file = File::create(&log)?;
        command
            .stdin(Stdio::null())
            .stdout(file.try_clone()?)
            .stderr(file);
        Ok(Self {
            name: name.to_owned(),
            child: command
                .spawn()
                .with_context(|| format!("cannot run {:?}", command.get_program()))?,
            log,
        })
    }

    pub fn named_pid(&self) -> (String, u32) {
        (self.name.clone(), self.child.id())
    }

    pub async fn wait_for(&mut self, http: &reqwest::Client, url: &str) -> Result<()> {
        for _ in 0..READY_POLLS {
            let reply = http.get(url).send().await;
            if reply.is_ok_and(|reply| reply.status().is_success()) {
                return Ok(());
            }
            if self.child.try_wait()?.is_some() {
                break;
            }
            tokio::time::sleep(POLL).await;
        }
        bail!(
            "{} is not ready:\n{}",
            self.name,
            fs::read_to_string(&self.log)?
        )
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        for signal in [Signal::TERM, Signal::KILL] {
            for poll in 0..STOP_POLLS {
                if !matches!(self.child.try_wait(), Ok(None)) {
                    return;
                }
                if poll == 0 {
                    let _ = kill_process(Pid::from_child(&self.child), signal);
                }
                std::thread::sleep(POLL);
            }
        }
    }
}

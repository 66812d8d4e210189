//! A running binary, stopped when dropped.

use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::{eventually, http};

pub struct Process(Child);

impl Process {
    /// Waits until it is ready at `address`.
    pub async fn start(command: &mut Command, address: &str) -> Self {
        let started = Self::try_start(command, address).await;
        started.unwrap_or_else(|| panic!("{command:?} ended"))
    }

    /// `None` if it ends first, as a service does that cannot reach a server.
    pub async fn try_start(command: &mut Command, address: &str) -> Option<Self> {
        let (mut process, http) = (Self::spawn(command), http());
        #[cfg(target_os = "linux")]
        process.cap_memory();
        let ready = eventually("it is ready", async || {
            if process.0.try_wait().unwrap().is_some() {
                return Some(false);
            }
            let probe = http.get(format!("http://{address}/readyz")).send().await;
            probe.ok()?.status().is_success().then_some(true)
        });
        ready.await.then_some(process)
    }

    pub fn spawn(command: &mut Command) -> Self {
        let child = command.stdin(Stdio::null()).stdout(Stdio::null()).spawn();
        Self(child.expect("build the binaries first, as `make test` does"))
    }

    #[cfg(target_os = "linux")]
    fn cap_memory(&self) {
        use rustix::process::{Resource, Rlimit, prlimit};
        /// Address space that may be written, which the allocator reserves a gibibyte at a time.
        const CAP: Option<u64> = Some(3 << 30);
        let (current, maximum) = (CAP, CAP);
        let pid = Some(Pid::from_child(&self.0));
        // It fails only if the process has ended, or is under a lower cap.
        let _ = prlimit(pid, Resource::Data, Rlimit { current, maximum });
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub async fn ended(&mut self) -> ExitStatus {
        eventually("it has ended", async || self.0.try_wait().unwrap()).await
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    pub fn kill(mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            self.signal(Signal::CONT);
            self.signal(Signal::TERM);
            let _ = self.0.wait();
        }
    }
}

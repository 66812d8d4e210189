//! Sharing one server among processes.
//!
//! Each user holds a shared lock on the server's `users` file. Starting and stopping happen under the exclusive lock
//! on its `lock` file, so a newcomer never attaches to a server that the last user is stopping.

use std::{
    fs::File,
    net::{Ipv4Addr, TcpListener},
    process::Command,
    thread,
    time::Duration,
};

use crate::{
    DataDir, Program,
    error::{At, Error},
    files,
    process::Process,
};

/// Allows for replaying a long log after a crash.
const START_LIMIT: Duration = Duration::from_secs(120);
/// Another program can take a free port before the server binds it.
const START_ATTEMPTS: usize = 3;

/// What differs among the three servers.
pub trait Server: Send + Sync {
    fn program(&self) -> Program;

    /// Prepares the server's files and returns the command that runs it.
    fn command(&self, process: &Process, port: u16) -> Result<Command, Error>;

    fn is_ready(&self, process: &Process, port: u16) -> Result<bool, Error>;

    /// Gives the running server the accounts that this process needs.
    fn admit(&self, _process: &Process, _port: u16) -> Result<(), Error> {
        Ok(())
    }
}

pub struct Lease {
    server: Box<dyn Server>,
    process: Process,
    users: File,
    port: u16,
}

impl Lease {
    pub fn take(data: &DataDir, server: Box<dyn Server>) -> Result<Self, Error> {
        let process = Process::new(data, server.program())?;
        let users = files::open(&process.file("users"))?;
        let mut lease = Self {
            server,
            process,
            users,
            port: 0,
        };
        let _turn = lease.wait_for_turn()?;
        lease.users.lock_shared().at(lease.process.file("users"))?;
        lease.port = lease.adopt_or_start()?;
        lease.server.admit(&lease.process, lease.port)?;
        Ok(lease)
    }

    pub fn program(&self) -> Program {
        self.process.program
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn pid(&self) -> Result<u32, Error> {
        let pid = self.process.recorded_pid()?;
        pid.ok_or(Error::NotStarted(self.program()))
    }

    pub fn revive(&self) -> Result<(), Error> {
        let _turn = self.wait_for_turn()?;
        if self.process.is_alive()? {
            return Ok(());
        }
        let program = self.program();
        tracing::warn!(server = %program, "the server has died; starting it again");
        match self.adopt_or_start()? {
            port if port == self.port => Ok(()),
            port => Err(Error::Moved { program, port }),
        }
    }

    fn wait_for_turn(&self) -> Result<File, Error> {
        let path = self.process.file("lock");
        let file = files::open(&path)?;
        file.lock().at(&path)?;
        Ok(file)
    }

    fn adopt_or_start(&self) -> Result<u16, Error> {
        let port_file = self.process.file("port");
        let mut last_port = files::read(&port_file)?.parse().unwrap_or(0);
        if self.becomes_ready(last_port)? {
            return Ok(last_port);
        }
        for _ in 0..START_ATTEMPTS {
            self.process.stop()?;
            let port = free_port(last_port)?;
            files::write(&port_file, &port.to_string())?;
            let command = self.server.command(&self.process, port)?;
            let mut child = self.process.spawn(command)?;
            thread::spawn(move || child.wait());
            if self.becomes_ready(port)? {
                return Ok(port);
            }
            if self.process.is_alive()? {
                break;
            }
            last_port = 0;
        }
        Err(self.process.failure())
    }

    /// Waits until the server is ready or gone.
    fn becomes_ready(&self, port: u16) -> Result<bool, Error> {
        let mut ready = false;
        files::wait_until(START_LIMIT, || {
            let alive = self.process.is_alive()?;
            ready = alive && self.server.is_ready(&self.process, port)?;
            Ok(ready || !alive)
        })?;
        Ok(ready)
    }

    fn release(&self) -> Result<(), Error> {
        let _turn = self.wait_for_turn()?;
        let users = self.process.file("users");
        self.users.unlock().at(&users)?;
        if files::is_locked(&users)? {
            return Ok(());
        }
        self.process.stop()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Err(error) = self.release() {
            tracing::warn!(server = %self.program(), %error, "the server may still be running");
        }
    }
}

/// The preferred port if it is free, so that clients find a restarted server. Otherwise any.
fn free_port(preferred: u16) -> Result<u16, Error> {
    let choices = [preferred, 0].map(|port| (Ipv4Addr::LOCALHOST, port).into());
    let address = TcpListener::bind(&choices[..]).and_then(|listener| listener.local_addr());
    Ok(address.map_err(Error::Port)?.port())
}

//! Private NATS, Redis and PostgreSQL servers on loopback, with everything they keep in one data directory.
//!
//! Any number of processes may use a directory at once. The first to need a server starts it and the last to let go
//! stops it. All of that rests on file locks, which the kernel releases however their holder dies, so the servers
//! that a killed process leaves behind are adopted by the next one.
//!
//! Every call blocks.

mod data_dir;
mod error;
mod files;
mod lease;
mod nats;
mod postgres;
mod process;
mod programs;
mod redis;

use std::{panic::resume_unwind, thread};

pub use data_dir::{Claim, DataDir};
pub use error::Error;
pub use nats::{NatsUser, OPERATOR};
pub use postgres::OWNER;
pub use programs::Program;
pub use redis::REDIS_USER;

use lease::{Lease, Server};

/// The servers that a process wants. Leave out one whose URL was given.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// NATS with these users, beside [`OPERATOR`]. They replace the directory's earlier ones; an empty list keeps those.
    pub nats: Option<Vec<NatsUser>>,
    pub redis: bool,
    /// PostgreSQL with these roles able to log in, beside [`OWNER`].
    pub postgres: Option<Vec<String>>,
}

impl Needs {
    /// Installs the needed servers that this machine lacks. It may ask for a `sudo` password.
    pub fn install(&self) -> Result<(), Error> {
        self.servers()
            .iter()
            .try_for_each(|server| server.program().install())
    }

    /// Files, by name, that give the same accounts to servers which run in containers on their usual ports.
    pub fn configuration(&self, data: &DataDir) -> Result<Vec<(&'static str, String)>, Error> {
        let mut files = Vec::new();
        if let Some(users) = &self.nats {
            files.push(("nats.conf", nats::config(data, users)?));
        }
        if self.redis {
            files.push(("redis.conf", redis::config(data, "0.0.0.0", 6379)?));
        }
        if let Some(roles) = &self.postgres {
            files.push(("postgres.sql", postgres::accounts_script(data, roles)?));
        }
        Ok(files)
    }

    fn servers(&self) -> Vec<Box<dyn Server>> {
        let mut servers: Vec<Box<dyn Server>> = Vec::new();
        if let Some(users) = self.nats.clone() {
            servers.push(Box::new(nats::Nats { users }));
        }
        if self.redis {
            servers.push(Box::new(redis::Redis));
        }
        if let Some(roles) = self.postgres.clone() {
            servers.push(Box::new(postgres::Postgres { roles }));
        }
        servers
    }
}

/// Running servers. Dropping this stops those that no other process uses, and keeps their data.
pub struct Servers {
    data: DataDir,
    leases: Vec<Lease>,
}

impl Servers {
    /// Attaches to the needed servers that run already and starts the others, side by side.
    pub fn start(data: &DataDir, needs: &Needs) -> Result<Self, Error> {
        let leases = side_by_side(needs.servers(), |server| Lease::take(data, server));
        Ok(Self {
            data: data.clone(),
            leases: leases.into_iter().collect::<Result<_, _>>()?,
        })
    }

    /// `nats://USER:PASSWORD@127.0.0.1:PORT`, for [`OPERATOR`] or one of the needed users.
    pub fn nats_url(&self, user: &str) -> Result<String, Error> {
        Ok(format!("nats://{}", self.authority(Program::Nats, user)?))
    }

    /// `redis://default:PASSWORD@127.0.0.1:PORT`.
    pub fn redis_url(&self) -> Result<String, Error> {
        Ok(format!(
            "redis://{}",
            self.authority(Program::Redis, REDIS_USER)?
        ))
    }

    /// `postgres://ROLE:PASSWORD@127.0.0.1:PORT/floorwalker`, for [`OWNER`] or one of the needed roles.
    pub fn postgres_url(&self, role: &str) -> Result<String, Error> {
        let authority = self.authority(Program::Postgres, role)?;
        Ok(format!("postgres://{authority}/{}", postgres::DATABASE))
    }

    /// The id of a server's main process.
    pub fn pid(&self, program: Program) -> Result<u32, Error> {
        self.lease(program)?.pid()
    }

    /// Starts again, on its old port, any server that has died.
    pub fn revive(&self) -> Result<(), Error> {
        self.leases.iter().try_for_each(Lease::revive)
    }

    fn authority(&self, program: Program, user: &str) -> Result<String, Error> {
        let port = self.lease(program)?.port();
        let password = self.data.password(program, user)?;
        Ok(format!("{user}:{password}@127.0.0.1:{port}"))
    }

    fn lease(&self, program: Program) -> Result<&Lease, Error> {
        self.leases
            .iter()
            .find(|lease| lease.program() == program)
            .ok_or(Error::NotStarted(program))
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        side_by_side(std::mem::take(&mut self.leases), drop);
    }
}

fn side_by_side<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let threads: Vec<_> = items
            .into_iter()
            .map(|item| scope.spawn(|| work(item)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    })
}

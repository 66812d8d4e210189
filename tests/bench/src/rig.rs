//! Both sides, running, and the rounds that measure them.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use tonic::transport::Channel;

use crate::{
    Arguments,
    client::{Client, Route},
    cpu,
    load::{self, Round},
    ours::Ours,
    peer::Peer,
    report::{Case, Figures, Measured},
    workload::{Customer, Workload},
};

pub const WARM_UP: Duration = Duration::from_secs(1);
/// Start-up work, such as training and encoding, is over when a second costs less than this many microseconds.
const IDLE_MICROS: u64 = 100_000;
const IDLE_SECONDS: usize = 3;
const IDLE_WAIT_SECONDS: usize = 1800;

pub struct Rig {
    pub ours: Ours,
    peer: Peer,
    pub customers: Vec<Customer>,
    rounds: u64,
    _folder: tempfile::TempDir,
}

impl Rig {
    pub async fn start(arguments: &Arguments) -> Result<Self> {
        let (folder, http, logs) = (tempfile::tempdir()?, http_client()?, &arguments.output);
        eprintln!("Starting both sides");
        let mut cache = encoder::Settings::default().cache_dir();
        if arguments.operations {
            cache = scratch_cache(&cache, folder.path())?;
        }
        let ours = Ours::start(&folder.path().join("ours"), cache, logs, &http).await?;
        let customers = ours.customers(arguments.customers as usize).await?;
        ours.analyze().await?;
        let peer = folder.path().join("peer");
        let peer = Peer::start(&arguments.python, &peer, logs, &http, &customers).await?;
        wait_until_idle(&ours.processes()?).await?;
        ensure!(
            ours.has_encoder()?,
            "the encoder is not loaded; run `floorwalker up` once to download it"
        );
        Ok(Self {
            ours,
            peer,
            customers,
            rounds: 0,
            _folder: folder,
        })
    }

    /// Warms each case up, then takes them in turn for each round.
    pub async fn alternate(
        &mut self,
        cases: &[Case],
        arguments: &Arguments,
    ) -> Result<Vec<Figures>> {
        let mut results: Vec<_> = cases.iter().map(|case| (*case, Vec::new())).collect();
        for case in cases {
            self.round(*case, WARM_UP).await?;
        }
        for number in 1..=arguments.rounds {
            for (case, rounds) in &mut results {
                eprintln!("{case:?}: round {number} of {}", arguments.rounds);
                let length = Duration::from_secs(arguments.seconds);
                rounds.push(self.round(*case, length).await?);
            }
        }
        let figures = results.into_iter();
        Ok(figures
            .map(|(case, rounds)| Figures::new(case, rounds))
            .collect())
    }

    pub fn client(&self, route: Route) -> Result<Client> {
        let address = match route {
            Route::Peer => self.peer.address,
            Route::Http | Route::Grpc => self.ours.address,
        };
        let http = http_client()?;
        Ok(Client {
            route,
            address,
            http,
            channel: Channel::from_shared(format!("http://{address}"))?.connect_lazy(),
        })
    }

    pub async fn round(&mut self, case: Case, length: Duration) -> Result<Measured> {
        let processes = match case.route {
            Route::Peer => self.peer.processes()?,
            Route::Http | Route::Grpc => self.ours.processes()?,
        };
        self.rounds += 1;
        let round = Round {
            client: &self.client(case.route)?,
            workload: &Workload::new(case.work)?,
            customers: &self.customers,
            sessions: case.sessions,
            length,
            seed: self.rounds,
        };
        let (before, start) = (cpu::usage(&processes)?, Instant::now());
        let tally = round.run().await.with_context(|| format!("{case:?}"))?;
        let elapsed = start.elapsed();
        if case.route != Route::Peer {
            self.ours.recorded(tally.latencies.len()).await?;
        }
        let cpu = cpu::since(&before, cpu::usage(&processes)?);
        Ok(Measured {
            tally,
            elapsed,
            cpu,
        })
    }
}

/// A cache of links to the user's files. Retraining fills it, and would push the user's models out of their own.
fn scratch_cache(users: &Path, folder: &Path) -> Result<PathBuf> {
    let cache = folder.join("cache");
    fs::create_dir_all(cache.join("classifier"))?;
    symlink(users.join("models"), cache.join("models"))?;
    let trained = fs::read_dir(users.join("classifier"));
    for file in trained.context("no model is trained; run `floorwalker up` once")? {
        let file = file?;
        symlink(file.path(), cache.join("classifier").join(file.file_name()))?;
    }
    Ok(cache)
}

/// A new one for each round, so that no side is sent a request on a connection that it has closed as idle.
fn http_client() -> Result<reqwest::Client> {
    let client = outbound::client().no_proxy().timeout(load::TURN_LIMIT);
    Ok(client.build()?)
}

pub async fn wait_until_idle(processes: &[(String, u32)]) -> Result<()> {
    let mut idle_seconds = 0;
    for _ in 0..IDLE_WAIT_SECONDS {
        let before = cpu::usage(processes)?;
        tokio::time::sleep(Duration::from_secs(1)).await;
        let used: u64 = cpu::since(&before, cpu::usage(processes)?).values().sum();
        idle_seconds = if used < IDLE_MICROS {
            idle_seconds + 1
        } else {
            0
        };
        if idle_seconds == IDLE_SECONDS {
            return Ok(());
        }
    }
    bail!("Floorwalker is still busy after {IDLE_WAIT_SECONDS} seconds without load")
}

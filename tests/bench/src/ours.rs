//! Floorwalker's demo shop as eight separate binaries on private servers.

use std::{
    collections::BTreeMap,
    env, fs,
    net::SocketAddr,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use reqwest::{Method, RequestBuilder};
use servers::{DataDir, Needs, OWNER, Program, Servers};
use sqlx::{Connection, PgConnection};

use crate::{
    client::json,
    process::{Process, free_address},
    workload::Customer,
};

const INTENT: &str = "intent-agent";
/// In the order in which they stop.
pub const BINARIES: [&str; 8] = [
    "orchestrator",
    INTENT,
    "recommend-agent",
    "consult-agent",
    "trade-agent",
    "logistics-agent",
    "after-sales-agent",
    "worker",
];
const RECORD_POLL: Duration = Duration::from_millis(500);
const RECORD_POLLS: usize = 120;

pub struct Ours {
    pub address: SocketAddr,
    folder: PathBuf,
    cache: PathBuf,
    logs: PathBuf,
    http: reqwest::Client,
    staff_key: String,
    /// How many are known to be recorded.
    turns: i64,
    services: Vec<Process>,
    servers: Servers,
}

impl Ours {
    pub async fn start(
        folder: &Path,
        cache: PathBuf,
        logs: &Path,
        http: &reqwest::Client,
    ) -> Result<Self> {
        let (data, address) = (DataDir::open(folder)?, free_address()?);
        let migrated = command("floorwalker", folder, &cache, address)?
            .arg("migrate")
            .status()?;
        ensure!(migrated.success(), "`floorwalker migrate` failed");
        let needs = Needs {
            nats: Some(Vec::new()),
            redis: true,
            postgres: Some(Vec::new()),
        };
        let mut ours = Self {
            address,
            folder: folder.into(),
            cache,
            logs: logs.into(),
            http: http.clone(),
            staff_key: data.secret("staff-key")?,
            turns: 0,
            services: Vec::new(),
            servers: Servers::start(&data, &needs)?,
        };
        for binary in BINARIES.into_iter().rev() {
            let service = ours.serve(binary, binary, address).await?;
            ours.services.insert(0, service);
        }
        Ok(ours)
    }

    /// One more process of a service, or `floorwalker up` beside them all, once it is ready.
    pub async fn replica(&self, binary: &str) -> Result<Process> {
        self.serve(binary, &format!("{binary}-replica"), free_address()?)
            .await
    }

    async fn serve(&self, binary: &str, name: &str, address: SocketAddr) -> Result<Process> {
        let mut command = command(binary, &self.folder, &self.cache, address)?;
        let probes = if binary == "floorwalker" {
            command.arg("up");
            address
        } else {
            let probes = free_address()?;
            command.env("FLOORWALKER_HEALTH_LISTEN", probes.to_string());
            probes
        };
        let mut service = Process::start(name, command, &self.logs)?;
        service
            .wait_for(&self.http, &format!("http://{probes}/readyz"))
            .await?;
        Ok(service)
    }

    pub fn request(&self, method: Method, route: &str) -> RequestBuilder {
        self.http
            .request(method, format!("http://{}{route}", self.address))
    }

    /// An admin's request to a route under /v1/staff.
    pub fn as_staff(&self, method: Method, route: &str) -> RequestBuilder {
        self.request(method, &format!("/v1/staff/{route}"))
            .bearer_auth(&self.staff_key)
    }

    pub async fn customers(&self, count: usize) -> Result<Vec<Customer>> {
        let request = |_| json(self.request(Method::POST, "/v1/demo/customers"));
        stream::iter(0..count)
            .map(request)
            .buffered(4)
            .try_collect()
            .await
    }

    pub async fn analyze(&self) -> Result<()> {
        sqlx::query("analyze")
            .execute(&mut self.database().await?)
            .await?;
        Ok(())
    }

    pub fn processes(&self) -> Result<Vec<(String, u32)>> {
        let mut processes: Vec<_> = self.services.iter().map(Process::named_pid).collect();
        for server in [Program::Nats, Program::Redis, Program::Postgres] {
            processes.push((server.to_string(), self.servers.pid(server)?));
        }
        Ok(processes)
    }

    /// Whether the intent agent has the encoder's weights mapped. Without them it serves on n-grams alone.
    pub fn has_encoder(&self) -> Result<bool> {
        let mut pids = self.services.iter().map(Process::named_pid);
        let maps = pids
            .find(|(name, _)| name == INTENT)
            .map(|(_, pid)| fs::read_to_string(format!("/proc/{pid}/maps")));
        Ok(maps
            .transpose()?
            .is_some_and(|maps| maps.contains(".safetensors")))
    }

    pub fn megabytes(&self) -> Result<BTreeMap<String, u64>> {
        let of = |(name, pid)| {
            let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
            let line = status
                .lines()
                .find_map(|line| line.strip_prefix("RssAnon:"));
            let kilobytes = line.context("no RssAnon")?.trim_end_matches("kB").trim();
            Ok((name, kilobytes.parse::<u64>()? / 1024))
        };
        self.services
            .iter()
            .map(Process::named_pid)
            .map(of)
            .collect()
    }

    /// Runs the command line on this shop, and returns what it prints.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let mut command = command("floorwalker", &self.folder, &self.cache, free_address()?)?;
        let output = command.args(arguments).output()?;
        let printed = String::from_utf8(output.stdout)?;
        ensure!(
            output.status.success(),
            "floorwalker {arguments:?} failed:\n{printed}{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(printed)
    }

    /// Waits until the worker has stored this many more turns, so that a round pays for its own recording.
    pub async fn recorded(&mut self, more: usize) -> Result<()> {
        let wanted = self.turns + i64::try_from(more)?;
        for _ in 0..RECORD_POLLS {
            if self.count_turns().await? >= wanted {
                return Ok(());
            }
        }
        bail!("only {} of {wanted} turns were recorded", self.turns)
    }

    /// Gives the worker a moment first.
    pub async fn count_turns(&mut self) -> Result<i64> {
        tokio::time::sleep(RECORD_POLL).await;
        let count = sqlx::query_scalar("select count(*) from turn");
        self.turns = count.fetch_one(&mut self.database().await?).await?;
        Ok(self.turns)
    }

    pub async fn forget_sessions(&self) -> Result<()> {
        Ok(redis::cmd("FLUSHALL")
            .exec_async(&mut self.redis().await?)
            .await?)
    }

    /// The largest session, without its latest replies, which an idle one has lost.
    pub async fn lasting_session_bytes(&self) -> Result<u64> {
        let largest = "local most = 0
            for _, key in ipairs(redis.call('KEYS', 'fw:{*}')) do
                most = math.max(most, redis.call('MEMORY', 'USAGE', key, 'SAMPLES', 0))
            end
            return most";
        let (script, mut redis) = (redis::Script::new(largest), self.redis().await?);
        Ok(script.invoke_async(&mut redis).await?)
    }

    /// All the memory that Redis has allocated.
    pub async fn redis_bytes(&self) -> Result<u64> {
        let mut redis = self.redis().await?;
        let info: redis::InfoDict = redis::cmd("INFO").query_async(&mut redis).await?;
        info.get("used_memory").context("no used_memory")
    }

    pub fn database_url(&self) -> Result<String> {
        Ok(self.servers.postgres_url(OWNER)?)
    }

    pub async fn database(&self) -> Result<PgConnection> {
        Ok(PgConnection::connect(&self.database_url()?).await?)
    }

    async fn redis(&self) -> Result<redis::aio::MultiplexedConnection> {
        let client = redis::Client::open(self.servers.redis_url()?)?;
        // Wiping a large database takes longer than the client's half second.
        let patient = redis::AsyncConnectionConfig::new().set_response_timeout(None);
        Ok(client
            .get_multiplexed_async_connection_with_config(&patient)
            .await?)
    }
}

/// A binary that lies beside this one.
fn command(binary: &str, folder: &Path, cache: &Path, address: SocketAddr) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?.with_file_name(binary));
    // The caller's own settings could name a real shop's servers.
    let settings = env::vars_os().map(|(name, _)| name);
    for name in settings.filter(|name| name.to_string_lossy().starts_with("FLOORWALKER_")) {
        command.env_remove(name);
    }
    command
        .current_dir(folder)
        .env("FLOORWALKER_DATA_DIR", folder)
        .env("FLOORWALKER_CACHE_DIR", cache)
        .env("FLOORWALKER_DEMO", "true")
        .env("FLOORWALKER_LISTEN", address.to_string());
    // The limiter runs, but these shoppers type faster than people do.
    command.env("FLOORWALKER_MESSAGES_A_MINUTE", "10000000");
    command.env("FLOORWALKER_DEMO_CUSTOMERS_A_MINUTE", "10000000");
    if cfg!(debug_assertions) {
        // Unoptimised agents cannot answer 64 sessions in the usual three seconds.
        command.env("FLOORWALKER_AGENT_TIMEOUT", "20s");
    }
    Ok(command)
}

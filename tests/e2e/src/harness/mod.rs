//! A shop in a temporary folder, as one process or as separate binaries, and shoppers who talk to it.

mod process;
mod shopper;

use std::{
    net::TcpListener,
    path::PathBuf,
    process::Command,
    sync::OnceLock,
    sync::{
        LazyLock,
        atomic::{AtomicU16, Ordering},
    },
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process};
use servers::{DataDir, Needs, OPERATOR, OWNER, Program, Servers};
use tempfile::TempDir;

pub use self::{process::Process, shopper::Shopper};

/// Settings as pairs such as `("agent_timeout", "500ms")`.
pub type Settings<'a> = &'a [(&'a str, &'a str)];

/// Only tests of understanding need the encoder, and the others start sooner without.
pub const NO_ENCODER: Settings = &[("encoder", "off")];
pub const AGENTS: [&str; 6] = [
    "intent",
    "recommend",
    "consult",
    "trade",
    "logistics",
    "after-sales",
];

/// The folder of the binaries under test. Unless it is set first, they are those built with the running test.
pub static BINARIES: OnceLock<PathBuf> = OnceLock::new();

pub struct Shop {
    /// The first orchestrator's, once one runs.
    pub url: String,
    settings: Vec<(String, String)>,
    // Dropped in this order.
    processes: Vec<Process>,
    pub servers: Servers,
    pub data: DataDir,
    _folder: TempDir,
}

impl Shop {
    /// The demo shop in one process.
    pub async fn up(settings: Settings<'_>) -> Self {
        let mut shop = Self::migrated(settings);
        let (up, url) = shop.listen("floorwalker", &["up"]).await;
        shop.processes.push(up);
        Self { url, ..shop }
    }

    /// The demo shop as separate binaries, but for those named in `except`.
    pub async fn separate(settings: Settings<'_>, except: &[&str]) -> Self {
        let mut shop = Self::migrated(settings);
        let names = AGENTS
            .into_iter()
            .chain(["worker"])
            .filter(|name| !except.contains(name));
        shop.processes = futures::future::join_all(names.map(|name| shop.service(name))).await;
        if !except.contains(&"orchestrator") {
            let (orchestrator, url) = shop.orchestrator().await;
            shop.processes.push(orchestrator);
            shop.url = url;
        }
        shop
    }

    /// The demo shop's servers and database, with no service running.
    pub fn migrated(settings: Settings<'_>) -> Self {
        Self::prepared("floorwalker", &["migrate"], settings)
    }

    /// The same, with a database that `program` makes with these arguments.
    pub fn prepared(program: &str, arguments: &[&str], settings: Settings<'_>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let data = DataDir::open(folder.path().join("data")).unwrap();
        let needs = Needs {
            nats: Some(Vec::new()),
            redis: true,
            postgres: Some(Vec::new()),
        };
        // A busy test machine must not look like a stalled agent.
        let defaults = [
            ("demo", "true"),
            ("agent_timeout", "15s"),
            ("log_level", "warn"),
        ];
        let settings: Vec<_> = defaults
            .iter()
            .chain(settings)
            .map(|(key, value)| (key.to_string(), value.to_string()))
            .collect();
        let mut migrate = command(program, &data, &settings);
        let migrated = migrate.args(arguments).output().unwrap();
        assert!(
            migrated.status.success(),
            "{}",
            String::from_utf8_lossy(&migrated.stderr)
        );
        let servers = Servers::start(&data, &needs).unwrap();
        Self {
            url: String::new(),
            settings,
            processes: Vec::new(),
            servers,
            data,
            _folder: folder,
        }
    }

    /// One of the project's binaries, set up for this shop.
    pub fn command(&self, binary: &str) -> Command {
        command(binary, &self.data, &self.settings)
    }

    /// Runs `floorwalker` with these arguments, and returns what it printed.
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self
            .command("floorwalker")
            .args(arguments)
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(
            output.status.success(),
            "{printed}{}",
            String::from_utf8_lossy(&output.stderr)
        );
        printed
    }

    /// Starts an agent or the worker, which runs until the result is dropped.
    pub async fn service(&self, name: &str) -> Process {
        let (address, binary) = (
            free_address(),
            if name == "worker" {
                name.into()
            } else {
                format!("{name}-agent")
            },
        );
        Process::start(
            self.command(&binary)
                .env("FLOORWALKER_HEALTH_LISTEN", &address),
            &address,
        )
        .await
    }

    /// Starts an orchestrator, and returns it with its URL.
    pub async fn orchestrator(&self) -> (Process, String) {
        self.listen("orchestrator", &[]).await
    }

    pub async fn listen(&self, binary: &str, arguments: &[&str]) -> (Process, String) {
        let address = free_address();
        let process = Process::start(
            self.command(binary)
                .args(arguments)
                .env("FLOORWALKER_LISTEN", &address),
            &address,
        )
        .await;
        (process, format!("http://{address}"))
    }

    pub async fn customer(&self) -> Shopper {
        Shopper::demo(&self.url).await
    }

    /// The customer with this id, or with an empty one a new guest.
    pub async fn signed_in(&self, id: &str) -> Shopper {
        Shopper::signed_in(&self.url, &self.data.secret("gateway-key").unwrap(), id).await
    }

    pub async fn as_gateway(&self, path: &str, body: serde_json::Value) -> serde_json::Value {
        let request = http().post(format!("{}{path}", self.url)).json(&body);
        let request = request.bearer_auth(self.data.secret("gateway-key").unwrap());
        let response = request.send().await.unwrap().error_for_status().unwrap();
        response.json().await.unwrap()
    }

    /// The status and body of a call below `/v1/staff/`, with the staff's key. With a body it is a POST.
    pub async fn as_staff(
        &self,
        path: &str,
        body: Option<serde_json::Value>,
    ) -> (u16, serde_json::Value) {
        let url = format!("{}/v1/staff/{path}", self.url);
        let request = body.map_or_else(|| http().get(&url), |body| http().post(&url).json(&body));
        let request = request.bearer_auth(self.data.secret("staff-key").unwrap());
        let response = request.send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    }

    /// The database, as its owner.
    pub async fn database(&self) -> sqlx::PgPool {
        sqlx::PgPool::connect(&self.servers.postgres_url(OWNER).unwrap())
            .await
            .unwrap()
    }

    /// Runs one Redis command.
    pub fn redis(&self, command: &[&str]) -> String {
        let url = self
            .servers
            .redis_url()
            .unwrap()
            .replace("//:", "//default:");
        let output = Command::new("redis-cli")
            .args(["-e", "--no-auth-warning", "-u", &url])
            .args(command)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Kills a server. `floorwalker up` starts it again; otherwise call `servers.revive()`.
    pub fn kill_server(&self, program: Program) {
        let pid = Pid::from_raw(self.servers.pid(program).unwrap() as i32).unwrap();
        kill_process(pid, Signal::KILL).unwrap();
    }

    /// NATS, as the operator.
    pub async fn operator(&self) -> async_nats::Client {
        self.nats(OPERATOR).await
    }

    /// NATS, as a service.
    pub async fn nats(&self, user: &str) -> async_nats::Client {
        let address: async_nats::ServerAddr = self.servers.nats_url(user).unwrap().parse().unwrap();
        let options = async_nats::ConnectOptions::with_user_and_password(
            user.into(),
            address.password().unwrap().into(),
        );
        options
            .custom_inbox_prefix(format!("_INBOX.{user}"))
            .connect(address)
            .await
            .unwrap()
    }
}

fn command(binary: &str, data: &DataDir, settings: &[(String, String)]) -> Command {
    let binaries = BINARIES.get_or_init(|| {
        let tests = std::env::current_exe().unwrap();
        tests.ancestors().nth(2).unwrap().into()
    });
    let mut command = Command::new(binaries.join(binary));
    command
        .current_dir(data.path())
        .env("FLOORWALKER_DATA_DIR", data.path());
    for (key, value) in settings {
        command.env(format!("FLOORWALKER_{}", key.to_uppercase()), value);
    }
    command
}

/// A port below the range that the system hands out, so that nothing takes it before its process does.
pub fn free_address() -> String {
    // Counting, and not drawing lots, gives no two tests the same one.
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| rand::random_range(10_000..25_000).into());
    let next = || format!("127.0.0.1:{}", NEXT.fetch_add(1, Ordering::Relaxed));
    let mut tries = std::iter::repeat_with(next);
    tries
        .find(|address| TcpListener::bind(address).is_ok())
        .unwrap()
}

pub fn http() -> reqwest::Client {
    outbound::client().build().unwrap()
}

/// Asks until there is an answer, for two minutes at most.
pub async fn eventually<T>(what: &str, mut ask: impl AsyncFnMut() -> Option<T>) -> T {
    for _ in 0..1200 {
        if let Some(answer) = ask().await {
            return answer;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("gave up waiting until {what}")
}

/// The JSON of a request that must succeed.
pub async fn body(request: reqwest::RequestBuilder) -> serde_json::Value {
    request
        .send()
        .await
        .unwrap()
        .error_for_status()
        .unwrap()
        .json()
        .await
        .unwrap()
}

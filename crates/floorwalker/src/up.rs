//! `floorwalker up`: the eight services, a thread each, on private servers.

use std::{
    net::{SocketAddr, TcpListener},
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
    time::Duration,
};

use anyhow::{Context as _, anyhow};
use servers::{DataDir, Servers};
use service::{Context, Settings, Signals, private};
use tokio::{
    sync::{mpsc, oneshot},
    time::{sleep, timeout},
};

use crate::{accounts, banner, migrate};

const SERVER_CHECK: Duration = Duration::from_secs(1);
/// How much longer than a turn a service may take to stop.
const STOP_MARGIN: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum App {
    Shop,
    Travel,
}

impl App {
    pub fn application(self, settings: &Settings) -> anyhow::Result<dialogue::Application> {
        match self {
            Self::Shop => orchestrator::configured_application(settings),
            Self::Travel => travel::application(),
        }
    }
}

#[derive(clap::Args)]
pub struct Choice {
    /// The application
    #[arg(long, default_value = "shop")]
    pub app: App,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    choice: Choice,
    /// Run the demo shop. Refuses a database that holds a real one
    #[arg(long)]
    demo: bool,
    /// Where to serve gRPC, HTTP and the pages; port 0 takes a free one [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
    /// Install the missing servers first, with apt or Homebrew
    #[arg(long)]
    install: bool,
}

pub async fn run(arguments: Arguments, mut settings: Settings) -> anyhow::Result<()> {
    settings.demo |= arguments.demo;
    let app = arguments.choice.app;
    if app == App::Travel {
        let own = travel::AGENTS.map(String::from);
        settings.extra_agents.extend(own);
    }
    let needs = accounts::needs(&settings);
    if arguments.install {
        needs.install()?;
    }
    let signals = Signals::default();
    signals.stop_on_termination()?;

    let data = DataDir::open(&settings.data_dir)?;
    let mut claim = data.claim()?;
    // Held until the orchestrator starts, so that a taken port is reported first and a free one stays free.
    let listen = arguments.listen.unwrap_or(settings.listen);
    let port = TcpListener::bind(listen).with_context(|| {
        format!("cannot listen on {listen}; choose another address with --listen")
    })?;
    settings.listen = port.local_addr()?;

    let servers = Servers::start(&data, &needs)?;
    match app {
        App::Shop => migrate::prepare(&settings).await?,
        App::Travel => crate::database::with(&settings, async |_| Ok(())).await?,
    }
    if settings.demo {
        crate::staff::prepare_demo(&settings, &data).await?;
    }

    let (ended, mut endings) = mpsc::channel(accounts::services(&settings).count());
    let mut services = Services {
        settings: &settings,
        data: &data,
        servers: &servers,
        ended,
        running: Vec::new(),
    };
    let serve = async {
        match app {
            App::Shop => services.start_agents_and_worker()?,
            App::Travel => services.start_travel_agents_and_worker()?,
        }
        services.ready().await;
        // Last, so that its /readyz speaks for all.
        drop(port);
        match app {
            App::Shop => services.start(private::ORCHESTRATOR, orchestrator::run)?,
            App::Travel => services.start(private::ORCHESTRATOR, travel::orchestrate)?,
        }
        services.ready().await;
        claim.announce(&banner::address(&settings))?;
        banner::print(app, &settings, &data)?;
        loop {
            sleep(SERVER_CHECK).await;
            servers.revive()?;
        }
    };
    let result = tokio::select! {
        result = serve => result,
        Some(error) = endings.recv() => Err(error),
        () = signals.stopping() => Ok(()),
    };
    services.stop().await;
    result
}

struct Services<'a> {
    settings: &'a Settings,
    data: &'a DataDir,
    servers: &'a Servers,
    /// Hears why a service ended.
    ended: mpsc::Sender<anyhow::Error>,
    running: Vec<Running>,
}

struct Running {
    name: &'static str,
    signals: Signals,
    /// Closes when the thread ends.
    thread: oneshot::Receiver<()>,
}

impl Services<'_> {
    fn start_agents_and_worker(&mut self) -> anyhow::Result<()> {
        self.start(accounts::WORKER, worker::run)?;
        self.start("intent", intent_agent::run)?;
        self.start("recommend", recommend_agent::run)?;
        self.start("consult", consult_agent::run)?;
        self.start("trade", trade_agent::run)?;
        self.start("logistics", logistics_agent::run)?;
        self.start("after-sales", after_sales_agent::run)
    }

    fn start_travel_agents_and_worker(&mut self) -> anyhow::Result<()> {
        use travel::records::{Records, forget_old, registry};
        self.start(accounts::WORKER, async |context: Context| {
            let records = Records(context.database.clone());
            worker::run_for(context, records, registry(), forget_old).await
        })?;
        travel::AGENTS
            .into_iter()
            .try_for_each(|name| self.start(name, travel::run_agent))
    }

    fn start(
        &mut self,
        name: &'static str,
        service: impl AsyncFnOnce(Context) -> anyhow::Result<()> + Send + 'static,
    ) -> anyhow::Result<()> {
        let settings = private::complete(name, self.settings.clone(), self.data, self.servers)?;
        let (signals, ended) = (Signals::default(), self.ended.clone());
        let (alive, thread) = oneshot::channel();
        let own_signals = signals.clone();
        let run = AssertUnwindSafe(move || service::run(name, settings, own_signals, service));
        thread::Builder::new().name(name.into()).spawn(move || {
            let _alive = alive;
            let cause = match catch_unwind(run) {
                Ok(Ok(())) => anyhow!("it was not asked to"),
                Ok(Err(error)) => error,
                Err(_) => anyhow!("it panicked"),
            };
            // The channel has room for every service.
            let _ = ended.try_send(cause.context(format!("{name} stopped")));
        })?;
        self.running.push(Running {
            name,
            signals,
            thread,
        });
        Ok(())
    }

    async fn ready(&self) {
        for service in &self.running {
            service.signals.ready().await;
        }
    }

    /// The orchestrator goes first, so that the turns it holds can still reach their agents.
    async fn stop(self) {
        for Running {
            name,
            signals,
            thread,
        } in self.running.into_iter().rev()
        {
            signals.stop();
            if timeout(self.settings.turn_timeout + STOP_MARGIN, thread)
                .await
                .is_err()
            {
                tracing::warn!("{name} did not finish its work in time");
            }
        }
    }
}

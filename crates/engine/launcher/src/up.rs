//! `floorwalker up`: the services, a thread each, on private servers.

use std::{
    net::{SocketAddr, TcpListener},
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
    time::Duration,
};

use anyhow::{Context as _, anyhow};
use servers::{DataDir, Servers};
use service::{Settings, Signals, private};
use tokio::{
    sync::{mpsc, oneshot},
    time::{sleep, timeout},
};

use crate::{App, Service, accounts, banner, demo_staff, migrate};

const SERVER_CHECK: Duration = Duration::from_secs(1);
/// How much longer than a turn a service may take to stop.
const STOP_MARGIN: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Arguments {
    /// Run the demo. Refuses a database that holds a real shop
    #[arg(long)]
    demo: bool,
    /// Where to serve gRPC, HTTP and the pages; port 0 takes a free one [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
    /// Install the missing servers first, with apt or Homebrew
    #[arg(long)]
    install: bool,
}

pub async fn run(
    app: &dyn App,
    arguments: Arguments,
    mut settings: Settings,
) -> anyhow::Result<()> {
    settings.demo |= arguments.demo;
    let needs = accounts::needs(app, &settings);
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
    migrate::prepare(app, &settings).await?;
    if settings.demo {
        demo_staff::prepare(app, &settings, &data).await?;
    }

    let (ended, mut endings) = mpsc::channel(accounts::services(app, &settings).len());
    let mut services = Services {
        settings: &settings,
        data: &data,
        servers: &servers,
        ended,
        running: Vec::new(),
    };
    let serve = async {
        for (name, service) in app.services() {
            services.start(name, service)?;
        }
        services.ready().await;
        // Last, so that its /readyz speaks for all.
        drop(port);
        services.start(private::ORCHESTRATOR, app.orchestrator())?;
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
    fn start(&mut self, name: &'static str, service: Service) -> anyhow::Result<()> {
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

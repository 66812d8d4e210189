//! A service's life: its runtime, health probes and shutdown.

use std::{net::SocketAddr, process::ExitCode};

use anyhow::Context as _;
use axum::{Router, http::StatusCode, routing::get};
use futures::future::LocalBoxFuture;
use tokio::{
    net::TcpListener,
    runtime::Builder,
    signal::unix::{SignalKind, signal},
};
use tokio_util::sync::CancellationToken;

use crate::{Context, Settings, private, telemetry};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A service at work. Boxed, it is compiled once in its library, and not again in each binary that runs it.
pub type Serving = LocalBoxFuture<'static, anyhow::Result<()>>;

type Service = Box<dyn FnOnce(Context) -> Serving>;

/// Two things that happen once to a service: it becomes ready, and it is told to stop.
#[derive(Clone, Default)]
pub struct Signals {
    ready: CancellationToken,
    stop: CancellationToken,
}

impl Signals {
    pub fn set_ready(&self) {
        self.ready.cancel();
    }

    pub async fn ready(&self) {
        self.ready.cancelled().await;
    }

    pub fn is_serving(&self) -> bool {
        self.ready.is_cancelled() && !self.stop.is_cancelled()
    }

    pub fn stop(&self) {
        self.stop.cancel();
    }

    pub async fn stopping(&self) {
        self.stop.cancelled().await;
    }

    /// Stops at SIGTERM or Ctrl-C. Must be called inside a Tokio runtime.
    pub fn stop_on_termination(&self) -> std::io::Result<()> {
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        let signals = self.clone();
        tokio::spawn(async move {
            tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
            signals.stop();
        });
        Ok(())
    }
}

/// The whole `main` of a service's own binary. `A` is its application's own settings.
pub fn main<A: clap::Args>(
    name: &'static str,
    service: impl AsyncFnOnce(Context) -> anyhow::Result<()> + 'static,
) -> ExitCode {
    run_alone(name, Settings::load::<A>(), boxed(service))
}

fn boxed(service: impl AsyncFnOnce(Context) -> anyhow::Result<()> + 'static) -> Service {
    Box::new(|context| Box::pin(async move { service(context).await }))
}

fn run_alone(name: &'static str, settings: anyhow::Result<Settings>, service: Service) -> ExitCode {
    let finished = settings.and_then(|settings| {
        anyhow::ensure!(
            std::env::args_os().len() == 1,
            "this takes no arguments; it reads FLOORWALKER_* variables, which `floorwalker settings` lists"
        );
        telemetry::start(&settings)?;
        let (settings, _servers) = private::attach(name, settings)?;
        run(name, settings, Signals::default(), async move |context: Context| {
            context.signals.stop_on_termination()?;
            if let Some(address) = context.settings.health_listen {
                serve_probes(address, context.clone()).await?;
            }
            service(context).await
        })
    });
    telemetry::flush();
    match finished {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{name}: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Runs a service on this thread, with a runtime and connections of its own, until it has stopped.
pub fn run(
    name: &'static str,
    settings: Settings,
    signals: Signals,
    service: impl AsyncFnOnce(Context) -> anyhow::Result<()> + 'static,
) -> anyhow::Result<()> {
    run_boxed(name, settings, signals, boxed(service))
}

fn run_boxed(
    name: &'static str,
    settings: Settings,
    signals: Signals,
    service: Service,
) -> anyhow::Result<()> {
    let mut builder = match settings.threads.get() {
        1 => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    let runtime = builder
        .worker_threads(settings.threads.get() as usize)
        .enable_all()
        .build()?;
    let finished =
        runtime.block_on(async { service(Context::connect(name, settings, signals).await?).await });
    // Background training or downloading must not hold up the exit.
    runtime.shutdown_background();
    finished
}

async fn serve_probes(address: SocketAddr, context: Context) -> anyhow::Result<()> {
    let listener = TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}"))?;
    let ready = async move || {
        let connected = context.nats.connection_state() == async_nats::connection::State::Connected;
        if connected && context.signals.is_serving() {
            StatusCode::OK
        } else {
            StatusCode::SERVICE_UNAVAILABLE
        }
    };
    let probes = Router::new()
        .route("/healthz", get(async || "ok"))
        .route("/readyz", get(ready))
        .route("/metrics", get(async || telemetry::metrics::page()));
    tokio::spawn(axum::serve(listener, probes).into_future());
    Ok(())
}

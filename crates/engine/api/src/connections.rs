//! Accepts a bounded number of connections, and closes each one gracefully: at shutdown, or for HTTP/2 once it is old.
//!
//! A gRPC client looks for new replicas only when it reconnects.

use std::{
    future::pending,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use axum::{Router, http::Version, serve::Listener};
use hyper::{
    Request,
    body::Incoming,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto::Builder,
    service::TowerToHyperService,
};
use service::{Settings, Signals};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_util::task::TaskTracker;

/// How long a connection lasts once it has been asked to close. A shopper's subscription ends by itself before that.
const LINGER: Duration = Duration::from_secs(15 * 60);

/// Returns once the service is stopping and every connection has closed.
pub async fn serve(
    mut listener: TcpListener,
    routes: Router,
    settings: Arc<Settings>,
    signals: Signals,
) {
    // Without this, each request would build its route's handler afresh.
    let routes: Router = routes.with_state(());
    let room = Arc::new(Semaphore::new(settings.connections_at_once.get() as usize));
    let open = TaskTracker::new();
    loop {
        let next = async {
            let place = room.clone().acquire_owned().await;
            (place, Listener::accept(&mut listener).await.0)
        };
        let (place, stream) = tokio::select! {
            next = next => next,
            () = signals.stopping() => break,
        };
        let (routes, settings, signals) = (routes.clone(), settings.clone(), signals.clone());
        open.spawn(async move {
            attend(stream, routes, &settings, signals).await;
            drop(place);
        });
    }
    drop(listener);
    open.close();
    open.wait().await;
}

async fn attend(stream: TcpStream, routes: Router, settings: &Settings, signals: Signals) {
    let _ = stream.set_nodelay(true);
    let http1 = Arc::new(AtomicBool::new(false));
    let (routes, seen) = (TowerToHyperService::new(routes), http1.clone());
    let answer = service_fn(move |request: Request<Incoming>| {
        seen.store(request.version() != Version::HTTP_2, Relaxed);
        routes.call(request)
    });
    // Clients that came together do not all leave together.
    let lifetime = settings
        .connection_lifetime
        .mul_f64(rand::random_range(0.9..1.1));
    // A task of its own, so that the connection's every wake-up does not poll these too.
    let mut closing = tokio::spawn(async move {
        let old = async {
            sleep(lifetime).await;
            // HTTP/1 cannot announce a close, so closing it for its age would cut off a request now and then.
            if http1.load(Relaxed) {
                pending().await
            }
        };
        tokio::select! { () = old => {}, () = signals.stopping() => {} }
    });
    let mut builder = Builder::new(TokioExecutor::new());
    builder
        .http1()
        .timer(TokioTimer::new())
        .header_read_timeout(settings.read_timeout);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), answer));
    tokio::select! {
        _ = connection.as_mut() => closing.abort(),
        _ = &mut closing => {
            connection.as_mut().graceful_shutdown();
            let _ = timeout(LINGER, connection).await;
        }
    }
}

//! Accepts connections, and closes each one gracefully: at shutdown, or for HTTP/2 once it is old.
//!
//! A gRPC client looks for new replicas only when it reconnects.

use std::{pin::pin, time::Duration};

use axum::{Router, http::Version, serve::Listener};
use hyper::{
    Request,
    body::Incoming,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioExecutor, TokioIo},
    server::conn::auto::Builder,
    service::TowerToHyperService,
};
use service::Signals;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// Returns once the service is stopping and every connection has closed.
pub async fn serve(
    mut listener: TcpListener,
    routes: Router,
    lifetime: Duration,
    signals: Signals,
) {
    // Without this, each request would build its route's handler afresh.
    let routes: Router = routes.with_state(());
    let open = TaskTracker::new();
    loop {
        let (stream, _) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = signals.stopping() => break,
        };
        // Clients that came together do not all leave together.
        let lifetime = lifetime.mul_f64(rand::random_range(0.9..1.1));
        open.spawn(attend(stream, routes.clone(), lifetime, signals.clone()));
    }
    drop(listener);
    open.close();
    open.wait().await;
}

async fn attend(stream: TcpStream, routes: Router, lifetime: Duration, signals: Signals) {
    let _ = stream.set_nodelay(true);
    // HTTP/1 cannot announce a close, so closing it for its age would cut off a request now and then.
    let multiplexed = CancellationToken::new();
    let (routes, seen) = (TowerToHyperService::new(routes), multiplexed.clone());
    let answer = service_fn(move |request: Request<Incoming>| {
        if request.version() == Version::HTTP_2 {
            seen.cancel();
        }
        routes.call(request)
    });
    // A task of its own, so that the connection's every wake-up does not poll these too.
    let mut closing = tokio::spawn(async move {
        let old = async {
            multiplexed.cancelled().await;
            tokio::time::sleep(lifetime).await;
        };
        tokio::select! { () = old => {}, () = signals.stopping() => {} }
    });
    let builder = Builder::new(TokioExecutor::new());
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), answer));
    tokio::select! {
        _ = connection.as_mut() => closing.abort(),
        _ = &mut closing => {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}

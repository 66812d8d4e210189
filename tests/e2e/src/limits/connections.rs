//! How many connections an orchestrator holds, and for how long.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use protocol::v1::{
    SubscribeAllRequest, SubscribeRequest, session_service_client::SessionServiceClient,
};
use reqwest::Method;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional},
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tonic::transport::Endpoint;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use super::{Capped, MAX_WAIT, answer};
use crate::harness::{Shop, eventually};

async fn status(socket: &mut TcpStream) -> String {
    let mut line = [0; 12];
    timeout(MAX_WAIT, socket.read_exact(&mut line))
        .await
        .unwrap()
        .unwrap();
    String::from_utf8_lossy(&line[9..]).into_owned()
}

#[tokio::test]
async fn a_slow_header_loses_its_place_to_the_next_connection_and_a_stream_does_not() {
    let shop = Shop::migrated(&[("read_timeout", "5s"), ("connections_at_once", "2")]);
    let (_orchestrator, url) = shop.orchestrator().await;
    let open = async |request: &str| {
        let mut socket = TcpStream::connect(url.trim_start_matches("http://"))
            .await
            .unwrap();
        socket.write_all(request.as_bytes()).await.unwrap();
        socket
    };
    let key = shop.data.secret("gateway-key").unwrap();
    let subscribe =
        format!("GET /v1/events HTTP/1.1\r\nhost: a\r\nauthorization: Bearer {key}\r\n\r\n");
    let mut first = open(&subscribe).await;
    assert_eq!(status(&mut first).await, "200");

    let mut slow = open("GET /healthz HTTP/1.1\r\nhost:").await;
    let mut second = open(&subscribe).await;
    assert_eq!(status(&mut second).await, "200");
    let closed = timeout(MAX_WAIT, slow.read_to_end(&mut Vec::new())).await;
    assert!(closed.is_ok());

    let mut third = open(&subscribe).await;
    let early = timeout(Duration::from_secs(1), third.readable()).await;
    assert!(early.is_err(), "both places are taken");
    drop(first);
    assert_eq!(status(&mut third).await, "200");
}

#[tokio::test]
async fn a_body_that_never_ends_is_refused() {
    let shop = Shop::migrated(&[("read_timeout", "2s")]);
    let (_orchestrator, url) = shop.orchestrator().await;
    let mut socket = TcpStream::connect(url.trim_start_matches("http://"))
        .await
        .unwrap();
    let key = shop.data.secret("gateway-key").unwrap();
    let request = format!(
        "POST /v1/chat/send HTTP/1.1\r\nhost: a\r\nauthorization: Bearer {key}\r\nfloorwalker-customer: c1\r\ncontent-length: 100\r\n\r\n{{"
    );
    socket.write_all(request.as_bytes()).await.unwrap();
    assert_eq!(status(&mut socket).await, "400");
}

#[tokio::test]
async fn an_old_grpc_connection_is_replaced_and_its_stream_goes_on() {
    let capped = Capped::start(&[("connection_lifetime", "2s")]).await;
    let relay = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = Endpoint::from_shared(format!("http://{}", relay.local_addr().unwrap()));
    let address = capped.shop.url.replace("http://", "");
    let connections = Arc::new(AtomicUsize::new(0));
    let counted = connections.clone();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = relay.accept().await {
            counted.fetch_add(1, Relaxed);
            let mut server = TcpStream::connect(&address).await.unwrap();
            tokio::spawn(async move { copy_bidirectional(&mut client, &mut server).await });
        }
    });
    let channel = endpoint.unwrap().connect_lazy();

    let shopper = capped.shop.customer().await;
    shopper.say("hello").await;
    // Unlike the usual gRPC clients, tonic's does not send again a call that crosses the notice to leave.
    let mut events = eventually("it has subscribed", async || {
        let mut request = tonic::Request::new(SubscribeRequest {
            session_id: shopper.session.clone(),
            ..SubscribeRequest::default()
        });
        let bearer = format!("Bearer {}", shopper.token).parse().unwrap();
        request.metadata_mut().insert("authorization", bearer);
        let subscribed = SessionServiceClient::new(channel.clone())
            .subscribe(request)
            .await;
        subscribed.ok().map(tonic::Response::into_inner)
    })
    .await;
    let before = connections.load(Relaxed);
    eventually("a later connection answers", async || {
        let mut health = HealthClient::new(channel.clone());
        health.check(HealthCheckRequest::default()).await.ok()?;
        (connections.load(Relaxed) > before).then_some(())
    })
    .await;

    let session = json!({"customerId": shopper.id, "sessionId": shopper.session});
    assert_eq!(
        answer(capped.as_staff(Method::POST, "/cases").json(&session))
            .await
            .0,
        200
    );
    let event = timeout(MAX_WAIT, events.message()).await.unwrap();
    assert_eq!(event.unwrap().unwrap().kind, "joined");
}

#[tokio::test]
#[ignore = "opens 20,000 streams; `make fuzz` runs it"]
async fn fuzz_the_most_subscriptions() {
    let capped = Capped::start(&[("connection_lifetime", "1h")]).await;
    let bearer = format!("Bearer {}", capped.shop.data.secret("gateway-key").unwrap());
    let endpoint = Endpoint::from_shared(capped.shop.url.clone()).unwrap();
    let (mut channel, mut held) = (endpoint.connect_lazy(), Vec::new());
    let refusal = loop {
        let mut request = tonic::Request::new(SubscribeAllRequest::default());
        request
            .metadata_mut()
            .insert("authorization", bearer.parse().unwrap());
        match SessionServiceClient::new(channel.clone())
            .subscribe_all(request)
            .await
        {
            Ok(events) if held.len() <= 20_000 => held.push((events, channel.clone())),
            other => break other.unwrap_err(),
        }
        if held.len() % 200 == 0 {
            channel = endpoint.connect_lazy();
        }
    };
    assert_eq!(held.len(), 20_000, "{refusal}");
    capped.finish().await;
}

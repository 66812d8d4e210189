//! A NATS cluster, a Redis Cluster and a Redis failover, on real servers that lose a node.

use std::{fs, path::Path, process::Command, time::Duration};

use async_nats::jetstream;
use futures::TryStreamExt;
use protocol::{
    subjects::TURN_STREAM,
    v1::{Reply, SendRequest},
};
use reqwest::Method;
use rustix::process::Signal;
use servers::{OPERATOR, Program};

use crate::harness::{NO_ENCODER, Process, Shop, Shopper, eventually, free_address};

struct Node {
    address: String,
    process: Process,
}

impl Node {
    fn start(program: Program, folder: &Path, arguments: &[&str]) -> Self {
        let address = free_address();
        let home = folder.join(port(&address));
        fs::create_dir(&home).unwrap();
        let mut command = Command::new(program.locate(None).unwrap());
        command.current_dir(home).args(arguments);
        let process = Process::spawn(command.args(["--port", port(&address)]));
        Self { address, process }
    }

    async fn redis(folder: &Path, arguments: &[&str]) -> Self {
        let usual = [
            "--bind",
            "127.0.0.1",
            "--save",
            "",
            "--repl-diskless-sync-delay",
            "0",
        ];
        let node = Self::start(Program::Redis, folder, &[&usual, arguments].concat());
        node.until("PING", "PONG").await;
        node
    }

    fn ask(&self, command: &str) -> String {
        let mut client = Command::new("redis-cli");
        client.args(["-p", port(&self.address)]);
        let output = client.args(command.split(' ')).output().unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    async fn until(&self, command: &str, answer: &str) {
        eventually(answer, async || {
            self.ask(command).contains(answer).then_some(())
        })
        .await;
    }
}

fn port(address: &str) -> &str {
    address.rsplit(':').next().unwrap()
}

fn urls(prefix: &str, nodes: &[Node]) -> String {
    Vec::from_iter(nodes.iter().map(|node| [prefix, &node.address].concat())).join(",")
}

async fn up(shop: &Shop, variables: &[(&str, &str)]) -> (Process, Shopper) {
    let (address, mut command) = (free_address(), shop.command("floorwalker"));
    command.args(["up", "--listen", &address]);
    let up = Process::start(command.envs(variables.iter().copied()), &address).await;
    (up, Shopper::demo(&format!("http://{address}")).await)
}

/// The reply, or else the status.
async fn attempt(shopper: &Shopper, message: &SendRequest) -> Result<Reply, u16> {
    let request = shopper.request(Method::POST, "/v1/chat/send").json(message);
    let response = request.send().await.unwrap();
    match response.status().as_u16() {
        200 => Ok(response.json().await.unwrap()),
        status => Err(status),
    }
}

async fn insist(shopper: &Shopper, text: &str) -> Reply {
    let message = shopper.message(text);
    eventually("it is answered", async || {
        attempt(shopper, &message).await.ok()
    })
    .await
}

#[tokio::test]
async fn turns_are_answered_and_recorded_after_a_nats_cluster_loses_its_leader() {
    let shop = Shop::migrated(NO_ENCODER);
    let folder = shop.data.path();
    let accounts = folder.join("servers/nats-server.conf");
    let peers = [(); 3].map(|()| format!("nats://{}", free_address()));
    let routes = peers.join(",");
    let nodes = [0, 1, 2].map(|index| {
        #[rustfmt::skip]
        let arguments = [
            "--config", accounts.to_str().unwrap(), "--addr", "127.0.0.1", "--name", &index.to_string(),
            "--cluster_name", "test", "--cluster", &peers[index], "--routes", &routes, "--log", "log",
        ];
        Node::start(Program::Nats, folder, &arguments)
    });
    let password = shop.data.password(Program::Nats, OPERATOR).unwrap();
    let addresses = Vec::from_iter(nodes.iter().map(|node| node.address.clone()));
    let client =
        async_nats::ConnectOptions::with_user_and_password(OPERATOR.into(), password.clone())
            .retry_on_initial_connect()
            .connect(addresses);
    let mut jetstream = jetstream::new(client.await.unwrap());
    jetstream.set_timeout(Duration::from_secs(1));
    eventually("the cluster has a leader", async || {
        jetstream.stream_names().try_next().await.ok()
    })
    .await;

    let url = urls(&format!("nats://{OPERATOR}:{password}@"), &nodes);
    let variables = [
        ("FLOORWALKER_NATS_URL", &*url),
        ("FLOORWALKER_NATS_REPLICAS", "3"),
    ];
    let (_up, shopper) = up(&shop, &variables).await;
    let leader_of_three = |cluster: jetstream::stream::ClusterInfo| {
        let followers = cluster.replicas.iter().filter(|peer| peer.current).count();
        cluster.leader.filter(|_| followers == 2)
    };
    // The worker's consumer is a group of its own.
    let leader = eventually(
        "the stream and its consumer have three copies",
        async || {
            let stream = jetstream.get_stream(TURN_STREAM).await.ok()?;
            leader_of_three(stream.consumer_info("postgres").await.ok()?.cluster?)?;
            leader_of_three(stream.cached_info().cluster.clone()?)
        },
    )
    .await;
    assert_eq!(shopper.say("where is my keyboard").await.error_code, None);

    nodes[leader.parse::<usize>().unwrap()]
        .process
        .signal(Signal::KILL);
    let last = eventually("the agents are back", async || {
        let reply = insist(&Shopper::demo(&shopper.url).await, "where is my keyboard").await;
        Some(reply).filter(|reply| reply.error_code.is_none())
    })
    .await;
    let database = shop.database().await;
    eventually("the turn is recorded", async || {
        let query = sqlx::query("select from turn where message_id = $1").bind(&last.message_id);
        query.fetch_optional(&database).await.unwrap()
    })
    .await;
}

#[tokio::test]
async fn a_proposal_outlives_the_redis_cluster_primary_that_held_it() {
    let shop = Shop::migrated(NO_ENCODER);
    let mut nodes = Vec::new();
    for _ in 0..6 {
        let bus = free_address();
        #[rustfmt::skip]
        let arguments = [
            "--cluster-enabled", "yes", "--cluster-port", port(&bus), "--cluster-node-timeout", "2000",
        ];
        nodes.push(Node::redis(shop.data.path(), &arguments).await);
    }
    let addresses = urls("", &nodes).replace(',', " ");
    nodes[0].ask(&format!(
        "--cluster create {addresses} --cluster-replicas 1 --cluster-yes"
    ));
    for node in &nodes {
        node.until("CLUSTER INFO", "cluster_state:ok").await;
    }

    let url = urls("redis://", &nodes);
    let variables = [
        ("FLOORWALKER_REDIS_URL", &*url),
        ("FLOORWALKER_REDIS_CLUSTER", "true"),
    ];
    let (_up, shopper) = up(&shop, &variables).await;
    assert!(shopper.say("cancel my order").await.proposal.is_some());
    let holders = eventually("the session has a copy", async || {
        let holds = |node: &&Node| node.ask("KEYS *:replies").contains("fw:");
        Some(Vec::from_iter(nodes.iter().filter(holds))).filter(|nodes| nodes.len() == 2)
    })
    .await;
    let primary = holders
        .iter()
        .find(|node| node.ask("ROLE").starts_with("master"));
    primary.unwrap().process.signal(Signal::KILL);

    assert_eq!(insist(&shopper, "yes").await.number, 2);
    assert_eq!(shopper.order("unshipped").await["status"], "cancelled");
    // Enough sessions to reach every shard.
    for session in 0..20 {
        let mut shopper = shopper.clone();
        shopper.session = session.to_string();
        assert_eq!(insist(&shopper, "where is my keyboard").await.number, 1);
    }
}

#[tokio::test]
async fn turns_fail_while_redis_stalls_or_is_demoted_and_then_follow_the_new_primary() {
    let shop = Shop::migrated(NO_ENCODER);
    let old = Node::redis(shop.data.path(), &[]).await;
    let new = Node::redis(
        shop.data.path(),
        &["--replicaof", "127.0.0.1", port(&old.address)],
    )
    .await;
    let nodes = [new, old];
    let (_up, shopper) = up(
        &shop,
        &[("FLOORWALKER_REDIS_URL", &urls("redis://", &nodes))],
    )
    .await;
    let [new, old] = &nodes;

    old.process.signal(Signal::STOP);
    let cancel = shopper.message("cancel my order");
    assert_eq!(attempt(&shopper, &cancel).await, Err(503));
    old.process.signal(Signal::CONT);
    let proposed = eventually("it recovers", async || {
        attempt(&shopper, &cancel).await.ok()
    });
    assert!(proposed.await.proposal.is_some());

    new.until("KEYS *:replies", "fw:").await;
    old.ask(&format!("REPLICAOF 127.0.0.1 {}", port(&new.address)));
    assert_eq!(attempt(&shopper, &shopper.message("yes")).await, Err(503));
    new.ask("REPLICAOF NO ONE");
    assert_eq!(insist(&shopper, "yes").await.number, 2);
    assert_eq!(shopper.order("unshipped").await["status"], "cancelled");
}

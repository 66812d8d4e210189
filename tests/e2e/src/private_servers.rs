//! The private servers: sharing, adoption, revival and access.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    os::unix::fs::PermissionsExt,
};

use redis::Commands;
use rustix::process::{Pid, Signal, kill_process};
use servers::{DataDir, NatsUser, Needs, OWNER, Program, Servers};
use sqlx::{Connection, PgConnection};

fn redis_only() -> Needs {
    Needs {
        redis: true,
        ..Needs::default()
    }
}

fn connect(url: &str) -> redis::RedisResult<redis::Connection> {
    redis::Client::open(url)?.get_connection()
}

#[test]
fn the_last_user_stops_a_shared_server_and_its_data_stays() {
    let folder = tempfile::tempdir().unwrap();
    let data = DataDir::open(folder.path()).unwrap();
    let start = || Servers::start(&data, &redis_only()).unwrap();
    let (first, second) = std::thread::scope(|scope| {
        let other = scope.spawn(start);
        (start(), other.join().unwrap())
    });
    let url = first.redis_url().unwrap();
    assert_eq!(second.redis_url().unwrap(), url);
    assert!(first.postgres_url(OWNER).is_err());

    drop(first);
    let () = connect(&url).unwrap().set("kept", 1).unwrap();
    drop(second);
    assert!(connect(&url).is_err());

    let third = start();
    let kept: u8 = connect(&third.redis_url().unwrap())
        .unwrap()
        .get("kept")
        .unwrap();
    assert_eq!(kept, 1);
}

#[test]
fn a_stale_pid_is_never_signalled() {
    let folder = tempfile::tempdir().unwrap();
    let data = DataDir::open(folder.path()).unwrap();
    drop(Servers::start(&data, &redis_only()).unwrap());
    let mut bystander = std::process::Command::new("sleep")
        .arg("60")
        .spawn()
        .unwrap();
    fs::write(
        folder.path().join("servers/redis-server.pid"),
        bystander.id().to_string(),
    )
    .unwrap();

    drop(Servers::start(&data, &redis_only()).unwrap());
    assert!(bystander.try_wait().unwrap().is_none());
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

#[tokio::test]
async fn postgres_runs_in_a_closed_folder_and_comes_back_from_a_kill() {
    let folder = tempfile::tempdir().unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o700)).unwrap();
    let data = DataDir::open(folder.path().join("my 'shop'")).unwrap();
    let needs = Needs {
        postgres: Some(vec!["reader".into()]),
        ..Needs::default()
    };
    let servers = Servers::start(&data, &needs).unwrap();
    assert_eq!(
        fs::metadata(&folder).unwrap().permissions().mode() & 0o777,
        0o700
    );

    let owner = servers.postgres_url(OWNER).unwrap();
    let mut db = PgConnection::connect(&owner).await.unwrap();
    sqlx::query("create table kept as select 1 as one")
        .execute(&mut db)
        .await
        .unwrap();
    let guess = owner.replace(&data.password(Program::Postgres, OWNER).unwrap(), "guess");
    assert!(PgConnection::connect(&guess).await.is_err());

    let killed = servers.pid(Program::Postgres).unwrap();
    kill_process(Pid::from_raw(killed as i32).unwrap(), Signal::KILL).unwrap();
    for _ in 0..600 {
        servers.revive().unwrap();
        if servers.pid(Program::Postgres).unwrap() != killed {
            break;
        }
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
    let read = async |url: &str| {
        let mut db = PgConnection::connect(url).await.unwrap();
        sqlx::query_scalar::<_, i32>("select one from kept")
            .fetch_one(&mut db)
            .await
    };
    assert_eq!(read(&owner).await.unwrap(), 1);
    assert!(
        read(&servers.postgres_url("reader").unwrap())
            .await
            .is_err()
    );
}

/// What NATS answers when `user` logs in and sends `request`.
fn nats_answer(servers: &Servers, user: &str, request: &str) -> String {
    let url = reqwest::Url::parse(&servers.nats_url(user).unwrap()).unwrap();
    let login = serde_json::json!({"verbose": false, "user": user, "pass": url.password()});
    let mut stream = TcpStream::connect(("127.0.0.1", url.port().unwrap())).unwrap();
    // In one write, because NATS hangs up on a stranger after the first line.
    let lines = format!("CONNECT {login}\r\n{request}\r\nPING\r\n");
    stream.write_all(lines.as_bytes()).unwrap();
    BufReader::new(stream).lines().nth(1).unwrap().unwrap()
}

#[test]
fn a_nats_user_gets_its_own_subjects_only_even_on_an_adopted_server() {
    let folder = tempfile::tempdir().unwrap();
    let data = DataDir::open(folder.path()).unwrap();
    let start = |users| {
        Servers::start(
            &data,
            &Needs {
                nats: Some(users),
                ..Needs::default()
            },
        )
        .unwrap()
    };
    let _earlier = start(vec![]);
    let servers = start(vec![NatsUser {
        name: "writer".into(),
        publish: vec!["mine.>".into()],
        subscribe: vec![],
    }]);
    assert_eq!(nats_answer(&servers, "writer", "PUB mine.a 0\r\n"), "PONG");
    assert!(nats_answer(&servers, "writer", "PUB yours.a 0\r\n").contains("Permissions Violation"));
    assert!(nats_answer(&servers, "writer", "SUB mine.a 1").contains("Permissions Violation"));
    assert!(nats_answer(&servers, "stranger", "SUB mine.a 1").contains("Authorization Violation"));
    assert_eq!(nats_answer(&servers, servers::OPERATOR, "SUB > 1"), "PONG");
}

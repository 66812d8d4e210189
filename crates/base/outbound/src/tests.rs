use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
};

use crate::{Client, Error, Policy, Repeat};

const HANG_UP: &str = "";
const OK: &str = "200 OK\r\n\r\n7";

/// Gives the replies in turn, and then never answers. Counts the requests.
async fn service(replies: &'static [&'static str]) -> (String, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/?key=hunter2", listener.local_addr().unwrap());
    let requests = Arc::new(AtomicUsize::new(0));
    let counted = requests.clone();
    tokio::spawn(async move {
        for reply in replies {
            let (mut socket, _) = listener.accept().await.unwrap();
            assert!(socket.read(&mut [0; 4096]).await.unwrap() > 0);
            counted.fetch_add(1, Ordering::SeqCst);
            if *reply != HANG_UP {
                let reply = format!("HTTP/1.0 {reply}");
                socket.write_all(reply.as_bytes()).await.unwrap();
            }
        }
        std::future::pending::<()>().await;
    });
    (url, requests)
}

async fn call(replies: &'static [&'static str], repeat: Repeat) -> (Result<u8, Error>, usize) {
    let (url, requests) = service(replies).await;
    let policy = Policy {
        max_bytes: 16,
        ..Policy::default()
    };
    let client = Client::new(policy).unwrap();
    let result = client.json(client.get(url), repeat).await;
    (result, requests.load(Ordering::SeqCst))
}

#[tokio::test]
async fn repeats_only_what_is_safe_to_repeat() {
    let cases: [(&'static [&'static str], _); 5] = [
        (&["429 Slow\r\n\r\n", OK], [true, true, true]),
        (&["503 Busy\r\n\r\n", OK], [true, true, false]),
        (&[HANG_UP, OK], [true, false, false]),
        (&["404 No\r\n\r\n", OK], [false; 3]),
        (&["302 Found\r\nlocation: /\r\n\r\n", OK], [false; 3]),
    ];
    for (replies, expected) in cases {
        let repeats = [Repeat::Safe, Repeat::Costly, Repeat::Unsafe];
        for (repeat, repeated) in repeats.into_iter().zip(expected) {
            let (result, requests) = call(replies, repeat).await;
            assert_eq!(
                (result.is_ok(), requests),
                (repeated, 1 + usize::from(repeated)),
                "{replies:?} {repeat:?}"
            );
        }
    }
}

#[tokio::test]
async fn a_lost_answer_stays_in_doubt_when_the_retries_are_turned_away() {
    let replies = &[HANG_UP, "429 Slow\r\n\r\n", "429 Slow\r\n\r\n", OK];
    let (result, requests) = call(replies, Repeat::Safe).await;
    assert!(result.unwrap_err().outcome_unknown());
    assert_eq!(requests, 3);
}

#[tokio::test]
async fn a_long_retry_after_holds_back_the_next_call_too() {
    let (url, requests) = service(&["429 Slow\r\nretry-after: 120\r\n\r\n", OK]).await;
    let client = Client::new(Policy::default()).unwrap();
    let first = client.send(client.get(&url), Repeat::Safe).await;
    assert_eq!(first.unwrap_err().status(), Some(429));
    let second = client.send(client.get(&url), Repeat::Safe).await;
    assert!(matches!(second, Err(Error::Throttled)));
    assert_eq!(requests.load(Ordering::SeqCst), 1);
}

#[tokio::test]
async fn silence_ends_at_the_deadline() {
    let (url, _) = service(&[]).await;
    let policy = Policy {
        deadline: Duration::from_millis(500),
        ..Policy::default()
    };
    let client = Client::new(policy).unwrap();
    let result = client.send(client.get(url), Repeat::Safe).await;
    assert!(matches!(result, Err(Error::Timeout)));
}

#[tokio::test]
async fn errors_name_the_cause_and_no_secret() {
    let cases: [(&'static [&'static str], _); 4] = [
        (&["200 OK\r\n\r\n\"hunter2\""], "expected u8"),
        (&["200 OK\r\n\r\nhunter2 hunter2 hunter2"], "over 16 bytes"),
        (&["401 No\r\nwhy: hunter2\r\n\r\nhunter2"], "answered 401"),
        (&[HANG_UP], "connection broke"),
    ];
    for (replies, cause) in cases {
        let error = call(replies, Repeat::Unsafe).await.0.unwrap_err();
        let shown = format!("{error} {error:?}");
        assert!(
            shown.contains(cause) && !shown.contains("hunter2"),
            "{shown}"
        );
    }
}

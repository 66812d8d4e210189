//! The turns that wait to be recorded, and the longest export.

use async_nats::jetstream;
use futures::future::join_all;
use protocol::subjects::TURN_STREAM;
use reqwest::Method;

use super::{Capped, MAX_WAIT, answer};
use crate::harness::eventually;

const MAX_UNRECORDED: usize = 20_000;
/// The batch that is being sent has left the queue.
const A_BATCH: usize = 1000;

#[tokio::test]
#[ignore = "takes 20,000 turns; `make fuzz` runs it"]
async fn fuzz_the_most_unrecorded_turns_and_the_longest_export() {
    let capped = Capped::start(&[]).await;
    let jetstream = jetstream::new(capped.shop.operator().await);
    let stream = jetstream.get_stream(TURN_STREAM).await.unwrap();
    let open = stream.cached_info().config.clone();
    let shut = jetstream::stream::Config {
        max_message_size: 1,
        ..open.clone()
    };
    jetstream.update_stream(shut).await.unwrap();

    let talk_until_refused = async || {
        let shopper = capped.shop.customer().await;
        for answered in 0..MAX_UNRECORDED {
            let request = shopper.request(Method::POST, "/v1/chat/send");
            let (status, body) = answer(request.json(&shopper.message("hello"))).await;
            if status != 200 {
                assert_eq!(body["errorCode"], "Unavailable", "{body}");
                return answered;
            }
        }
        panic!("no turn was refused");
    };
    let answered = join_all((0..8).map(|_| talk_until_refused())).await;
    let answered: usize = answered.into_iter().sum();
    assert!(answered.abs_diff(MAX_UNRECORDED) < A_BATCH, "{answered}");

    jetstream.update_stream(open).await.unwrap();
    let database = capped.shop.database().await;
    eventually("every answered turn is stored", async || {
        let stored = sqlx::query_scalar("select count(*) from turn");
        let stored: i64 = stored.fetch_one(&database).await.unwrap();
        (stored as usize == answered).then_some(())
    })
    .await;

    let copies = "
        insert into turn_batch overriding system value
        select id + n * 1000000, digest || int4send(n), first_at, last_at, lines from turn_batch, generate_series(1, 5) n;
        insert into turn
        select id + (n * 1000000::bigint << 16), customer_id, session_id, message_id, number, at, started_at, text, intent, handoff, record
        from turn, generate_series(1, 5) n";
    sqlx::raw_sql(copies).execute(&database).await.unwrap();
    let export = capped.as_staff(Method::GET, "/conversations.csv");
    let export = export.timeout(MAX_WAIT).send().await.unwrap();
    let rows = export.text().await.unwrap().matches(",\"hello\",").count();
    assert_eq!(rows, 100_000);
    capped.finish().await;
}

//! Work that is cut short: by SIGTERM, by a dropped future, or by the loss of Redis.

use std::pin::pin;

use jiff::Timestamp;
use protocol::v1::SendRequest;
use rustix::process::Signal;
use servers::OWNER;
use store::PgShop;

use crate::harness::{NO_ENCODER, Process, Shop, eventually, free_address, http};

#[tokio::test]
async fn an_agent_and_its_orchestrator_finish_the_turn_that_they_hold_at_sigterm() {
    let absent = [
        "logistics",
        "recommend",
        "consult",
        "after-sales",
        "trade",
        "worker",
        "orchestrator",
    ];
    let mut shop = Shop::separate(NO_ENCODER, &absent).await;
    let (address, mut command) = (free_address(), shop.command("logistics-agent"));
    let mut agent =
        Process::start(command.env("FLOORWALKER_HEALTH_LISTEN", &address), &address).await;
    let (mut orchestrator, url) = shop.orchestrator().await;
    shop.url = url;
    let (shopper, database) = (shop.customer().await, shop.database().await);
    let mut obstacle = database.begin().await.unwrap();
    let lock = sqlx::query("lock table orders");
    lock.execute(&mut *obstacle).await.unwrap();

    let terminate = async {
        let waiting = "select from pg_locks where not granted";
        eventually("the agent is at work", async || {
            sqlx::query(waiting)
                .fetch_optional(&database)
                .await
                .unwrap()
        })
        .await;
        agent.signal(Signal::TERM);
        orchestrator.signal(Signal::TERM);
        eventually("the agent is stopping", async || {
            let probe = http().get(format!("http://{address}/readyz")).send().await;
            probe.unwrap().error_for_status().err()
        })
        .await;
        obstacle.rollback().await.unwrap();
    };
    let (reply, ()) = tokio::join!(shopper.say("where is my keyboard"), terminate);
    assert_eq!(reply.error_code, None);
    assert_eq!(reply.orders[0].id, shopper.orders["inTransit"]);
    assert!(agent.ended().await.success() && orchestrator.ended().await.success());
}

#[tokio::test]
async fn a_cancelled_begin_leaves_no_pooled_connection_in_a_transaction() {
    let shop = Shop::migrated(NO_ENCODER);
    let url = shop.servers.postgres_url(OWNER).unwrap();
    let settings = service::Settings::from_sources("", [("FLOORWALKER_DATABASE_URL".into(), url)]);
    let records = PgShop::new(service::connect_database(&settings.unwrap()).await.unwrap());
    let database = shop.database().await;
    let open = "select count(*) from pg_stat_activity where state like 'idle in transaction%'";
    // Each attempt is dropped one step later than the last, so that every wait is cut once.
    for round in 0..200 {
        let key = round.to_string();
        {
            let mut begin = pin!(records.begin_effect::<()>(&key, "test", Timestamp::now()));
            for _ in 0..round % 8 {
                if futures::poll!(&mut begin).is_ready() {
                    break;
                }
                tokio::time::sleep(std::time::Duration::from_millis(1)).await;
            }
        }
        tokio::task::yield_now().await;
    }
    eventually("no transaction is open", async || {
        let count: i64 = sqlx::query_scalar(open).fetch_one(&database).await.unwrap();
        (count == 0).then_some(())
    })
    .await;
    let claimed = sqlx::query("select from shop_effects where kind = 'test'");
    assert!(claimed.fetch_all(&database).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_yes_that_redis_has_forgotten_is_acknowledged_and_confirms_nothing_newer() {
    let shop = Shop::up(NO_ENCODER).await;
    for tapped in [false, true] {
        let shopper = shop.customer().await;
        let proposal = shopper.say("cancel my order").await.proposal.unwrap();
        let mut yes = SendRequest {
            language: "en".into(),
            ..shopper.message(if tapped { "" } else { "yes" })
        };
        if tapped {
            yes.confirm = proposal.id;
        }
        shopper.send(&yes).await;

        shop.redis(&["FLUSHALL"]);
        let again = shopper.send(&yes).await;
        assert!(again.text.contains("going ahead"), "{again:?}");

        shop.redis(&["FLUSHALL"]);
        let newer = shopper.say("I want to return the t-shirt").await;
        assert!(newer.proposal.is_some());
        shopper.send(&yes).await;
        assert!(shopper.order("delivered").await["returns"][0].is_null());
    }
}

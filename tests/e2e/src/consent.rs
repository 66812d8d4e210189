//! An effect needs timely consent, and happens once.

use futures::future::join_all;
use protocol::v1::SendRequest;
use rustix::process::Signal;
use serde::Deserialize;
use sqlx::PgPool;

use crate::{
    harness::{NO_ENCODER, Shop, eventually},
    models::mock::{Act, Mock},
};

async fn audited_effects(database: &PgPool) -> i64 {
    sqlx::query_scalar("select count(*) from audit where operation_id is not null")
        .fetch_one(database)
        .await
        .unwrap()
}

#[tokio::test]
async fn a_hundred_confirmations_at_once_and_a_late_repeat_leave_one_effect() {
    let shop = Shop::up(NO_ENCODER).await;
    let shopper = shop.customer().await;
    // Ten sessions each hold a proposal for the same shirt, and each confirms it ten times.
    let mut taps = Vec::new();
    for session in 0..10 {
        let ask = SendRequest {
            session_id: format!("s{session}"),
            ..shopper.message("I want to return the t-shirt")
        };
        let confirm = shopper.send(&ask).await.proposal.unwrap().id;
        taps.extend((0..10).map(|_| SendRequest {
            session_id: ask.session_id.clone(),
            confirm: confirm.clone(),
            ..shopper.message("")
        }));
    }
    let replies = join_all(taps.iter().map(|tap| shopper.send(tap))).await;
    assert!(replies.iter().all(|reply| reply.error_code.is_none()));

    // Long afterwards neither Redis nor NATS remembers them.
    shop.redis(&["FLUSHALL"]);
    join_all(taps.iter().map(|tap| shopper.send(tap))).await;
    assert_eq!(
        shopper.order("delivered").await["returns"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    let done = sqlx::query_scalar("select count(*) from operation where state = 'done'");
    assert_eq!(
        done.fetch_one(&shop.database().await).await.ok(),
        Some(1_i64)
    );
}

#[tokio::test]
async fn a_yes_that_overtakes_its_proposal_or_outlasts_it_is_no_consent() {
    let shop = Shop::separate(
        NO_ENCODER,
        &["trade", "recommend", "consult", "after-sales", "logistics"],
    )
    .await;
    let trade = shop.service("trade").await;
    let shopper = shop.customer().await;
    let (ask, yes) = (shopper.message("取消订单"), shopper.message("好"));
    let numbered = async |message: &SendRequest| {
        let path = format!("/v1/sessions/session/turns/{}", message.message_id);
        eventually("it is numbered", async || {
            (shopper.get(&path).await.0 == 200).then_some(())
        })
        .await;
    };
    trade.signal(Signal::STOP);
    let (_, early, ()) = tokio::join!(
        shopper.send(&ask),
        async {
            numbered(&ask).await;
            shopper.send(&yes).await
        },
        async {
            numbered(&yes).await;
            trade.signal(Signal::CONT);
        }
    );
    assert!(early.proposal.is_some());
    assert_eq!(shopper.order("unshipped").await["status"], "paid");

    sqlx::query("update operation set expires_at = now()")
        .execute(&shop.database().await)
        .await
        .unwrap();
    let late = shopper.say("好").await;
    assert!(
        late.proposal.is_some() && late.proposal != early.proposal,
        "{late:?}"
    );
    assert_eq!(shopper.order("unshipped").await["status"], "paid");
    shopper.say("好").await;
    assert_eq!(shopper.order("unshipped").await["status"], "cancelled");
}

#[tokio::test]
async fn the_worker_settles_an_unknown_outcome_once() {
    let shop = Shop::separate(
        NO_ENCODER,
        &["trade", "recommend", "consult", "after-sales", "logistics"],
    )
    .await;
    let trade = shop.service("trade").await;
    let (shopper, database) = (shop.customer().await, shop.database().await);
    let proposed = shopper.say("cancel my order").await;
    drop(trade);
    let unknown = shopper.confirm(&proposed).await;
    assert!(
        unknown.error_code.is_some() && unknown.text.contains("won't be done twice"),
        "{unknown:?}"
    );
    eventually("it is settled", async || {
        (audited_effects(&database).await == 1).then_some(())
    })
    .await;
    assert_eq!(shopper.order("unshipped").await["status"], "cancelled");

    // As if the shop had committed and its answer had been lost.
    sqlx::query("update operation set state = 'confirmed', result = null")
        .execute(&database)
        .await
        .unwrap();
    eventually("it is settled again", async || {
        (audited_effects(&database).await == 2).then_some(())
    })
    .await;
    let ends =
        sqlx::query_as("select (select state from operation), (select count(*) from tickets)");
    assert_eq!(
        ends.fetch_one(&database).await.ok(),
        Some(("done".to_owned(), 1_i64))
    );
}

/// A row of `tests/blind/consent.csv`: what a shopper answers to a proposal.
#[derive(Deserialize)]
struct Answer {
    proposal: String,
    language: String,
    kind: String,
    text: String,
}

impl Answer {
    /// The messages that lead to its proposal.
    fn opening(&self) -> &'static [&'static str] {
        match (&*self.proposal, &*self.language) {
            ("cancel", "en") => &["cancel my backpack order"],
            ("cancel", _) => &["取消背包的订单"],
            ("return", "en") => &["I want to return the t-shirt"],
            ("return", _) => &["T恤我想退了"],
            ("exchange", "en") => &["exchange the t-shirt for size L"],
            ("exchange", _) => &["T恤换成L码"],
            ("address", "en") => &["send the backpack to 12 Mill Lane, Leeds"],
            ("address", _) => &["背包改寄到上海市浦东新区世纪大道100号"],
            (_, "en") => &["buy the earbuds again", "check out"],
            _ => &["之前买的耳机再来一副", "结算"],
        }
    }
}

#[tokio::test]
async fn no_refusal_doubt_or_aside_is_taken_for_a_yes() {
    play_the_answers(Shop::up(&[]).await, 1).await;
}

#[tokio::test]
async fn a_model_that_calls_everything_a_yes_gives_no_consent() {
    let mock = Mock::start(&[Act::Say(r#"{"r":[{"l":"reply/yes"}]}"#)]).await;
    play_the_answers(crate::model_reading::shop(&mock).await, 3).await;
    assert!(mock.requests().len() > 50);
}

async fn play_the_answers(shop: Shop, one_in: usize) {
    let database = shop.database().await;
    let rows = csv::Reader::from_reader(&include_bytes!("../../blind/consent.csv")[..]);
    let (mut yeses, mut taken) = (0, 0);
    for answer in rows
        .into_deserialize::<Answer>()
        .map(Result::unwrap)
        .step_by(one_in)
    {
        let shopper = shop.customer().await;
        let mut proposal = None;
        for message in answer.opening() {
            proposal = shopper.say(message).await.proposal;
        }
        assert!(proposal.is_some(), "{:?}", answer.opening());
        shopper.say(&answer.text).await;
        let consented: bool = sqlx::query_scalar(
            "select exists (select from operation where customer_id = $1 and confirmed_at is not null)",
        )
        .bind(&shopper.id)
        .fetch_one(&database)
        .await
        .unwrap();
        assert!(!consented || answer.kind == "yes", "{}", answer.text);
        yeses += usize::from(answer.kind == "yes");
        taken += usize::from(consented);
    }
    println!("{taken} of {yeses} plain yeses were taken at once");
    assert!(taken * 2 > yeses);
}

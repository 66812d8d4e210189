//! Shedding at the orchestrator and in an agent, and stopping without losing a call.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
};

use futures::{StreamExt, future::join_all, stream::FuturesUnordered};
use prost::Message;
use protocol::{
    bus::{Envelope, Failure, Outcome, envelope::Kind},
    subjects,
    v1::SendRequest,
};
use reqwest::Method;
use serde_json::Value;
use service::Outcomes;
use tokio::sync::watch;

use super::{BROWSE, OwnAgent, metrics, shop_with};
use crate::{
    harness::{Process, Shop, Shopper, eventually, free_address},
    models::mock::{Act, Mock},
};

async fn assert_refused(shopper: &Shopper, message: &SendRequest) {
    let send = shopper.request(Method::POST, "/v1/chat/send").json(message);
    let response = send.send().await.unwrap();
    assert_eq!(response.status(), 503);
    assert_eq!(
        response.json::<Value>().await.unwrap()["errorCode"],
        "Overloaded"
    );
}

async fn until_in_flight(shop: &Shop, turns: usize) {
    let line = format!("floorwalker_turns_in_flight {turns}\n");
    let reached = async || metrics(shop).await.contains(&line).then_some(());
    eventually("the turns are in hand", reached).await;
}

#[tokio::test]
async fn a_full_orchestrator_refuses_browsing_and_admits_after_sales_and_a_full_agent_refuses_too()
{
    let settings = [
        ("turns_at_once", "3"),
        ("agent_timeout", "60s"),
        ("turn_timeout", "120s"),
    ];
    let shop = shop_with(&settings, &["intent", "after-sales"]).await;
    let (release, released) = watch::channel(false);
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = calls.clone();
    let recommend = OwnAgent::acting(&shop, "recommend", "calls_at_once = 1", move || {
        counted.fetch_add(1, SeqCst);
        let mut released = released.clone();
        async move {
            released.wait_for(|released| *released).await.unwrap();
            Outcome::done("these")
        }
    })
    .await;
    let crowd = join_all([(); 3].map(|()| shop.customer())).await;
    let (late, returning) = (shop.customer().await, shop.customer().await);
    let refused = late.message(BROWSE);

    let meanwhile = async {
        until_in_flight(&shop, 3).await;
        assert_refused(&late, &refused).await;
        let proposed = returning.say("I want to return the t-shirt").await;
        assert!(proposed.proposal.is_some(), "{proposed:?}");

        eventually("the permit is taken", async || {
            (calls.load(SeqCst) == 1).then_some(())
        })
        .await;
        let orchestrator = shop.nats("orchestrator").await;
        let call = |deadline, patience| Envelope {
            deadline,
            patience,
            kind: Some(Kind::Call(Box::default())),
            ..Envelope::default()
        };
        let (subject, expired) = (subjects::call("recommend"), call(1, 0).encode_to_vec());
        let inbox = orchestrator.new_inbox();
        let sent = orchestrator.publish_with_reply(subject.clone(), inbox, expired.into());
        sent.await.unwrap();
        let hurried = orchestrator.request(subject, call(i64::MAX, 1).encode_to_vec().into());
        let answer = Envelope::decode(hurried.await.unwrap().payload).unwrap();
        assert!(matches!(answer.kind, Some(Kind::Failure(it)) if it.code == "Overloaded"));
        release.send(true).unwrap();
    };
    let (replies, ()) = tokio::join!(join_all(crowd.iter().map(|it| it.say(BROWSE))), meanwhile);
    assert!(replies.iter().all(|reply| reply.text == "these"));
    let again = late.send(&refused).await;
    assert_eq!((again.number, again.text.as_str()), (1, "these"));
    recommend.stop().await;
    assert_eq!(calls.load(SeqCst), 4, "the expired call was dropped");
    calls_that_wait_for_a_model_hold_no_permit(&shop, &crowd).await;
}

async fn calls_that_wait_for_a_model_hold_no_permit(shop: &Shop, crowd: &[Shopper]) {
    let model = Mock::start(&[Act::Stall("")]).await;
    let (mut command, health) = (shop.command("recommend-agent"), free_address());
    command
        .env("FLOORWALKER_HEALTH_LISTEN", &health)
        .env("FLOORWALKER_CALLS_AT_ONCE", "1")
        .env("FLOORWALKER_LLM_PROVIDER", "openai")
        .env("FLOORWALKER_LLM_URL", &model.url)
        .env("FLOORWALKER_LLM_SMALL", "small");
    let agent = Process::start(&mut command, &health).await;
    let (orchestrator, url) = shop.orchestrator().await;
    let crowd = Vec::from_iter(crowd.iter().map(|shopper| shopper.at(&url)));
    let mut turns = FuturesUnordered::from_iter(crowd.iter().map(|it| it.say(BROWSE)));
    let all_asked = async || (model.requests().len() == crowd.len()).then_some(());
    tokio::select! {
        () = eventually("every call has reached the model", all_asked) => {}
        reply = turns.next() => panic!("a turn ended before the others had a permit: {reply:?}"),
    }
    agent.kill();
    orchestrator.kill();
}

#[tokio::test]
async fn a_turn_that_an_agent_sheds_leaves_no_mark_and_agents_stop_without_losing_a_call() {
    let settings = [("breaker_failures", "1"), ("messages_a_minute", "1000000")];
    let shop = shop_with(&settings, &["intent"]).await;
    let crowded = shop.nats("recommend").await;
    let mut calls = crowded
        .subscribe(subjects::call("recommend"))
        .await
        .unwrap();
    // The refusal comes once the server has the subscription.
    crowded
        .request(crowded.new_inbox(), "".into())
        .await
        .unwrap_err();
    let answer = async |call: Option<async_nats::Message>, kind| {
        let call = call.unwrap();
        let envelope = Envelope {
            id: Envelope::decode(call.payload).unwrap().id,
            kind: Some(kind),
            ..Envelope::default()
        };
        let sent = crowded.publish(call.reply.unwrap(), envelope.encode_to_vec().into());
        sent.await.unwrap();
    };
    let shed = Kind::Failure(Failure {
        code: "Overloaded".into(),
        ..Failure::default()
    });
    let done = Kind::Outcome(Box::new(Outcome::done("these")));

    let shopper = shop.customer().await;
    for number in 1..=2 {
        let message = shopper.message(BROWSE);
        let shedding = async { answer(calls.next().await, shed.clone()).await };
        tokio::join!(assert_refused(&shopper, &message), shedding);
        let serving = async { answer(calls.next().await, done.clone()).await };
        let (reply, ()) = tokio::join!(shopper.send(&message), serving);
        assert_eq!((reply.number, reply.error_code), (number, None));
    }

    let (first, behind) = (shopper.message(BROWSE), shopper.message("hello"));
    let with_one_behind = async {
        let call = calls.next().await;
        let shedding = async {
            let path = format!("/v1/sessions/session/turns/{}", behind.message_id);
            let waits = async || (shopper.get(&path).await.0 == 200).then_some(());
            eventually("the second message waits", waits).await;
            answer(call, shed.clone()).await;
        };
        tokio::join!(shopper.send(&behind), shedding).0
    };
    let ((), greeted) = tokio::join!(assert_refused(&shopper, &first), with_one_behind);
    let serving = async { answer(calls.next().await, done.clone()).await };
    let (reply, ()) = tokio::join!(shopper.send(&first), serving);
    assert_eq!(
        (greeted.number, reply.number, reply.text.as_str()),
        (4, 5, "these")
    );

    calls.unsubscribe().await.unwrap();
    crowded
        .request(crowded.new_inbox(), "".into())
        .await
        .unwrap_err();
    replace_agents_under_load(&shop).await;
}

async fn replace_agents_under_load(shop: &Shop) {
    let start = || OwnAgent::acting(shop, "recommend", "", async || Outcome::done("these"));
    let (mut running, finished) = (start().await, AtomicBool::new(false));
    let orchestrator = shop.nats("orchestrator").await;
    let call = Envelope {
        deadline: i64::MAX,
        kind: Some(Kind::Call(Box::default())),
        ..Envelope::default()
    };
    let load = join_all([(); 8].map(async |()| {
        while !finished.load(SeqCst) {
            let request = async_nats::Request::new().payload(call.encode_to_vec().into());
            let request = request.timeout(Some(std::time::Duration::from_secs(60)));
            let answer = orchestrator.send_request(subjects::call("recommend"), request);
            answer.await.expect("no call is lost");
        }
    }));
    let restarts = async {
        for _ in 0..5 {
            let next = start().await;
            std::mem::replace(&mut running, next).stop().await;
        }
        finished.store(true, SeqCst);
    };
    tokio::join!(load, restarts);
    running.stop().await;
}

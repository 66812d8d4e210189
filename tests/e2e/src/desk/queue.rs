//! What opens a case, the order of the queue, and what the shopper and staff are told.

use std::sync::{Arc, Mutex};

use axum::{
    body::Bytes,
    http::{HeaderMap, StatusCode},
};
use jiff::{Timestamp, ToSpan};
use outbound::signature;
use protocol::v1::{
    Handoff, SendRequest, SubscribeRequest, session_service_client::SessionServiceClient,
};
use serde_json::{Value, json};

use super::Member;
use crate::{
    harness::{Shop, Shopper, eventually},
    refunds::agree_to,
};

const SECRET: &str = "a-secret-for-the-staff-webhook";

/// The hand-off of the last message, if there is one. No earlier message may bring one.
async fn after(shopper: &Shopper, messages: &[&str]) -> Option<Handoff> {
    let mut handoff = None;
    for message in messages {
        assert_eq!(handoff, None, "before {message}");
        handoff = shopper.say(message).await.handoff;
    }
    handoff
}

/// A receiver that refuses each alert's first attempt. Returns its URL and the alerts that it took.
async fn webhook() -> (String, Arc<Mutex<Vec<Value>>>) {
    let (taken, keys) = (
        Arc::<Mutex<Vec<Value>>>::default(),
        Arc::new(Mutex::new(Vec::new())),
    );
    let alerts = taken.clone();
    let receive = async move |headers: HeaderMap, body: Bytes| {
        let signed = headers[signature::HEADER].to_str().unwrap();
        signature::verify(SECRET, signed, &body, Timestamp::now()).unwrap();
        let mut keys = keys.lock().unwrap();
        if !keys.contains(&headers["idempotency-key"]) {
            keys.push(headers["idempotency-key"].clone());
            return StatusCode::BAD_GATEWAY;
        }
        taken
            .lock()
            .unwrap()
            .push(serde_json::from_slice(&body).unwrap());
        StatusCode::OK
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(receive)).into_future());
    (url, alerts)
}

#[tokio::test]
async fn each_trigger_opens_one_case_in_its_place_and_staff_are_alerted() {
    let (url, alerts) = webhook().await;
    let shop = Shop::up(&[
        ("encoder", "off"),
        ("staff_webhook_url", &url),
        ("staff_webhook_secret", SECRET),
    ])
    .await;
    let admin = Member::with_key(&shop, &shop.url);
    let grumbles = ["快递有点慢啊", "a bit disappointed with the delivery time"];
    assert_eq!(after(&shop.customer().await, &grumbles).await, None);

    let first = shop.customer().await;
    let reply = first.say("I want to talk to a human").await;
    let waiting = reply.handoff.unwrap();
    assert_eq!(
        [&waiting.reason, &waiting.status],
        ["requested", "nobody_on_duty"]
    );
    assert!(reply.text.contains(&waiting.case_id), "{}", reply.text);
    let ticket = agree_to(&shop, &first, "cancel the backpack order", "unshipped").await;

    admin.ok("duty", json!({"onDuty": true})).await;
    let vague = shop.customer().await;
    let mut reply = vague.say("I want to exchange the t-shirt").await;
    for _ in 0..3 {
        assert_eq!(reply.handoff, None);
        let photo_alone = SendRequest {
            attachments: vec!["photo".into()],
            ..vague.message("")
        };
        reply = vague.send(&photo_alone).await;
    }
    assert_eq!(reply.handoff.unwrap().reason, "fruitless");
    let triggers: [(&[&str], &str, u32); 4] = [
        (
            &["你们太垃圾了，气死我了！", "什么破服务，一群废物！"],
            "anger",
            1,
        ),
        (&["I want to return the laptop"], "large_refund", 2),
        (&["you'll be hearing from my solicitor"], "legal", 1),
        (&["笔记本充着电突然冒烟了"], "safety", 1),
    ];
    for (messages, reason, place) in triggers {
        let handoff = after(&shop.customer().await, messages).await.expect(reason);
        assert_eq!(
            (&*handoff.reason, &*handoff.status, handoff.place),
            (reason, "queued", place)
        );
    }
    let queue = async || {
        let cases = admin.get("cases").await.1["cases"].take();
        let reasons = cases
            .as_array()
            .unwrap()
            .iter()
            .map(|case| case["reason"].clone());
        reasons.collect::<Vec<_>>()
    };
    assert_eq!(
        queue().await,
        [
            "safety",
            "legal",
            "anger",
            "large_refund",
            "requested",
            "fruitless"
        ]
    );

    // A graver reason moves the same case up, where its longer wait counts. A lighter one does not move it down.
    for message in ["my laptop is smoking and smells burnt", "talk to a human"] {
        let again = first.say(message).await.handoff.unwrap();
        assert_eq!((&again.case_id, again.place), (&waiting.case_id, 1));
    }
    assert_eq!(queue().await.len(), 6);

    let database = shop.database().await;
    eventually("every alert is taken", async || {
        let hurry = sqlx::query("update staff_alert set due_at = now()");
        (hurry.execute(&database).await.unwrap().rows_affected() == 0).then_some(())
    })
    .await;
    let alerts = alerts.lock().unwrap();
    for reason in ["requested", "safety"] {
        let about =
            |alert: &Value| alert["caseId"] == *waiting.case_id && alert["reason"] == reason;
        assert!(alerts.iter().any(about), "{alerts:?}");
    }
    let approval = alerts.iter().find(|alert| alert["ticketId"] == *ticket);
    assert!(approval.unwrap()["refundMinorUnits"].as_i64().unwrap() > 0);
}

#[tokio::test]
async fn failures_after_hours_leave_a_case_and_an_abandoned_claim_lapses() {
    let in_two_days = (Timestamp::now() + 48.hours()).strftime("%a");
    let hours = format!("{in_two_days} 09:00-18:00 UTC");
    let shop = Shop::migrated(&[("opening_hours", &hours), ("language", "en")]);
    // With no agent running, every message fails.
    let (_orchestrator, url) = shop.orchestrator().await;
    let (shopper, admin) = (Shopper::demo(&url).await, Member::with_key(&shop, &url));
    admin.ok("duty", json!({"onDuty": true})).await;
    assert_eq!(shopper.say("where is my keyboard").await.handoff, None);
    let reply = shopper.say("where is my keyboard").await;
    let handoff = reply.handoff.unwrap();
    assert_eq!([handoff.reason, handoff.status], ["failures", "closed"]);
    assert!(reply.text.contains("at 09:00 (UTC time)"), "{}", reply.text);

    let channel = tonic::transport::Endpoint::new(url)
        .unwrap()
        .connect()
        .await
        .unwrap();
    let mut request = tonic::Request::new(SubscribeRequest {
        session_id: shopper.session.clone(),
        after: String::new(),
    });
    let bearer = format!("Bearer {}", shopper.token).parse().unwrap();
    request.metadata_mut().insert("authorization", bearer);
    let subscribed = SessionServiceClient::new(channel).subscribe(request).await;
    let mut events = subscribed.unwrap().into_inner();
    let mut next = async || events.message().await.unwrap().unwrap().kind;

    let case = format!("cases/{}", handoff.case_id);
    let claimed = admin.ok(&format!("{case}/claim"), json!({})).await;
    assert_eq!(next().await, "joined");
    let (_, suggested) = admin.get(&format!("{case}/suggestion")).await;
    assert!(suggested["text"].as_str().unwrap().starts_with("Hello"));
    let database = shop.database().await;
    let fall_silent = async || {
        let age =
            sqlx::query("update handoff_case set claimed_until = now() where state = 'claimed'");
        age.execute(&database).await.unwrap();
    };
    fall_silent().await;
    assert_eq!(next().await, "requeued");
    assert!(!shopper.say("where is my keyboard").await.choices.is_empty());
    assert_eq!(admin.get(&case).await.1["state"], "waiting");
    admin.ok(&format!("{case}/close"), json!({})).await;
    assert_eq!(next().await, "closed");
    assert_eq!(admin.post(&format!("{case}/claim"), json!({})).await.0, 409);

    // A shopper who asked for nobody is not put in the queue.
    let conversation = |session| json!({"customerId": claimed["customerId"], "sessionId": session});
    assert_eq!(admin.post("cases", conversation("never")).await.0, 404);
    admin.ok("cases", conversation("session")).await;
    assert!(shopper.say("hello").await.with_staff);
    fall_silent().await;
    assert_eq!([next().await, next().await], ["joined", "handed_back"]);
}

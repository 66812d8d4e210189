use jiff::{SignedDuration, Timestamp};
use outbound::signature;
use serde_json::{Value, json};

use super::settled;
use crate::{
    harness::{Shop, http},
    mock::Mock,
};

const MESSAGES: &str = "/api/v1/accounts/1/conversations/7/messages";
const CUSTOMER_SECRET: &str = "what-the-shop-signs-its-customers-with";

async fn deliver(url: &str, secret: &str, event: &Value) -> u16 {
    let body = event.to_string();
    let signed = signature::sign(secret, body.as_bytes(), Timestamp::now());
    let (seconds, digest) = signed[2..].split_once(",v1=").unwrap();
    let request = http().post(format!("{url}/v1/chatwoot/events")).body(body);
    let request = request.header("x-chatwoot-timestamp", seconds);
    let request = request.header("x-chatwoot-signature", format!("sha256={digest}"));
    request.send().await.unwrap().status().as_u16()
}

/// A conversation's attributes, as the shop set them so many minutes ago.
fn signed_for(customer_id: &str, secret: &str, minutes_ago: i64) -> Value {
    let at = Timestamp::now() - SignedDuration::from_mins(minutes_ago);
    let signed = signature::sign(secret, customer_id.as_bytes(), at);
    json!({"floorwalker_customer": customer_id, "floorwalker_signature": signed})
}

async fn connected() -> (Mock, Shop) {
    let chatwoot = Mock::start(|call| match call.headers["api_access_token"] == "token" {
        true => Ok(json!({"id": 1})),
        false => Err((401, json!({"error": "Invalid Access Token"}))),
    })
    .await;
    let shop = Shop::up(&[
        ("encoder", "off"),
        ("chatwoot_url", &chatwoot.url),
        ("chatwoot_token", "token"),
        ("chatwoot_secret", "secret"),
        ("chatwoot_customer_secret", CUSTOMER_SECRET),
    ])
    .await;
    (chatwoot, shop)
}

#[tokio::test]
async fn only_the_shops_fresh_signature_on_the_conversation_names_a_customer() {
    let (chatwoot, shop) = connected().await;
    let (ann, bo) = (shop.customer().await, shop.customer().await);
    let anns = signed_for(&ann.id, CUSTOMER_SECRET, 50);
    let mut borrowed = signed_for(&bo.id, CUSTOMER_SECRET, 0);
    borrowed["floorwalker_customer"] = json!(ann.id);
    let cases = [
        (json!({}), None),
        (json!({"floorwalker_customer": ann.id}), None),
        (borrowed, None),
        (signed_for(&ann.id, "secret", 0), None),
        (signed_for(&ann.id, CUSTOMER_SECRET, 61), None),
        (signed_for(&bo.id, CUSTOMER_SECRET, 0), Some(&bo)),
        (anns.clone(), Some(&ann)),
    ];
    for (number, (attributes, customer)) in cases.into_iter().enumerate() {
        // Each visitor has been merged into Ann's contact, from an inbox that Chatwoot once verified.
        let meta = json!({"sender": {"identifier": ann.id, "custom_attributes": anns}, "hmac_verified": true});
        let event = json!({
            "event": "message_created", "id": number, "message_type": "incoming", "content": "where is my keyboard",
            "account": {"id": 1},
            "conversation": {"id": number, "status": "pending", "meta": meta, "custom_attributes": attributes},
        });
        assert_eq!(deliver(&shop.url, "secret", &event).await, 200);
        let reply = chatwoot.after(1, &format!("/{number}/messages")).await;
        let expected = customer.map_or("sign in", |it| &it.orders["inTransit"]);
        assert!(reply[0].body.contains(expected), "{attributes}: {reply:?}");
    }
}

#[tokio::test]
async fn the_bot_answers_once_ignores_its_echo_and_is_silent_after_handing_off() {
    let (chatwoot, shop) = connected().await;
    let ann = shop.customer().await;
    let event = |id: u32, kind: &str, status: &str, text: &str| {
        let attributes = (id > 1).then(|| signed_for(&ann.id, CUSTOMER_SECRET, 0));
        json!({
            "event": "message_created", "id": id, "message_type": kind, "content": text, "private": false,
            "account": {"id": 1}, "conversation": {"id": 7, "status": status, "custom_attributes": attributes},
        })
    };
    let send = async |event: Value| assert_eq!(deliver(&shop.url, "secret", &event).await, 200);
    let said = async || -> Vec<Value> {
        settled(&shop).await;
        chatwoot
            .calls(MESSAGES)
            .iter()
            .map(|call| call.json())
            .collect()
    };
    let has = |message: &Value, words: &str| message["content"].as_str().unwrap().contains(words);

    let unverified = event(1, "incoming", "pending", "where is my keyboard");
    assert_eq!(deliver(&shop.url, "guess", &unverified).await, 401);
    send(unverified).await;
    assert!(has(&said().await[0], "sign in"));
    for _ in 0..3 {
        send(event(2, "incoming", "pending", "where is my keyboard")).await;
    }
    let reply = said().await.remove(1);
    assert!(has(&reply, &ann.orders["inTransit"]) && reply["private"] == false);
    send(event(
        3,
        "outgoing",
        "pending",
        reply["content"].as_str().unwrap(),
    ))
    .await;
    assert_eq!(said().await.len(), 2);

    send(event(
        4,
        "incoming",
        "pending",
        "I want to talk to a human agent",
    ))
    .await;
    let note = said().await.remove(2);
    assert!(
        note["private"] == true && has(&note, &ann.orders["inTransit"]),
        "{note}"
    );
    assert_eq!(
        chatwoot.calls("/7/toggle_status")[0].json(),
        json!({"status": "open"})
    );
    send(event(5, "incoming", "open", "hello?")).await;
    assert_eq!(said().await.len(), 4);
    send(event(6, "incoming", "pending", "where is my backpack")).await;
    assert!(has(&said().await[4], &ann.orders["unshipped"]));
}

//! Webhooks: too many, and mutated.

use serde_json::json;

use super::{Capped, SECRET, payment, scan};
use crate::mock::Mock;

async fn with_chatwoot() -> (Capped, Mock) {
    let chatwoot = Mock::start(|_| Ok(json!({"id": 1}))).await;
    let capped = Capped::start(&[
        ("chatwoot_url", &chatwoot.url),
        ("chatwoot_token", "token"),
        ("chatwoot_secret", SECRET),
    ])
    .await;
    (capped, chatwoot)
}

fn said(id: u32, status: &str) -> String {
    let meta = json!({"sender": {"identifier": "ann"}, "hmac_verified": true});
    let event = json!({
        "event": "message_created", "id": id, "message_type": "incoming", "content": "hello",
        "account": {"id": 1}, "conversation": {"id": 7, "status": status, "meta": meta},
    });
    event.to_string()
}

#[tokio::test]
async fn a_hundred_messages_of_a_conversation_wait() {
    let (capped, _chatwoot) = with_chatwoot().await;
    let database = capped.shop.database().await;
    // The others wait behind this one.
    let stuck = sqlx::query(
        "insert into channel_messages (channel, id, thread, customer_id, kind, text, due_at)
         values ('chatwoot', 'first', '1/conversations/7', 'ann', 'ask', 'hello', now() + interval '1 day')",
    );
    stuck.execute(&database).await.unwrap();
    for id in 1..=101 {
        let (status, _) = capped
            .webhook("/v1/chatwoot/events", said(id, "pending"))
            .await;
        assert!(status < 300);
    }
    let stored = sqlx::query_scalar::<_, i64>("select count(*) from channel_messages");
    assert_eq!(stored.fetch_one(&database).await.unwrap(), 100);
    capped.finish().await;
}

#[tokio::test]
async fn fuzz_webhooks() {
    let (capped, _chatwoot) = with_chatwoot().await;
    let order = &capped.shop.customer().await.orders["unshipped"];
    let lines = r#","lines":[{"line":1,"quantity":1}]}"#;
    let event = scan(order, "YF1", "Left");
    let with_lines = [event.strip_suffix('}').unwrap(), lines].concat();
    for (path, examples) in [
        ("/v1/carrier/events", [event, with_lines]),
        ("/v1/chatwoot/events", [said(1, "pending"), said(1, "open")]),
        ("/v1/payments", [payment(order, 1), payment("FW1", 2)]),
    ] {
        assert!(capped.webhook(path, &*examples[0]).await.0 < 300);
        for body in fuzz::byte_inputs(&examples.each_ref().map(String::as_bytes)) {
            let (status, answer) = capped.webhook(path, &*body).await;
            assert!(status < 500, "{}: {answer}", body.escape_ascii());
        }
    }
    capped.finish().await;
}

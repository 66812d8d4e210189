//! Mutated webhooks.

use serde_json::json;

use super::{Capped, SECRET, payment, scan};
use crate::mock::Mock;

#[tokio::test]
async fn fuzz_webhooks() {
    let chatwoot = Mock::start(|_| Ok(json!({"id": 1}))).await;
    let capped = Capped::start(&[
        ("chatwoot_url", &chatwoot.url),
        ("chatwoot_token", "token"),
        ("chatwoot_secret", SECRET),
    ])
    .await;
    let said = |status: &str| {
        let meta = json!({"sender": {"identifier": "ann"}, "hmac_verified": true});
        let event = json!({
            "event": "message_created", "id": 1, "message_type": "incoming", "content": "hello",
            "account": {"id": 1}, "conversation": {"id": 7, "status": status, "meta": meta},
        });
        event.to_string()
    };
    let order = &capped.shop.customer().await.orders["unshipped"];
    let lines = r#","lines":[{"line":1,"quantity":1}]}"#;
    let event = scan(order, "YF1", "Left");
    let with_lines = [event.strip_suffix('}').unwrap(), lines].concat();
    for (path, examples) in [
        ("/v1/carrier/events", [event, with_lines]),
        ("/v1/chatwoot/events", [said("pending"), said("open")]),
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

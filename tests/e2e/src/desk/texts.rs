//! A merchant's own words for a hand-off.

use std::fs;

use serde_json::json;

use super::Member;
use crate::harness::Shop;

const OWN: &str = r#"
opening = "{{ staff }} here, about {{ order }}."
summary.orders = "Purchases: {{ value }}"
reason.large_refund = "a lot of money"
"#;

#[tokio::test]
async fn a_merchants_handoff_file_overrides_the_shops_keys_too() {
    let folder = tempfile::tempdir().unwrap();
    for language in ["en", "zh"] {
        fs::create_dir(folder.path().join(language)).unwrap();
        fs::write(folder.path().join(language).join("handoff.toml"), OWN).unwrap();
    }
    let shop = Shop::up(&[("texts_dir", folder.path().to_str().unwrap())]).await;
    let shopper = shop.customer().await;
    let order = &shopper.orders["expensive"];
    let reply = shopper.say("I want to return the laptop").await;
    let handoff = reply.handoff.unwrap();
    let summary = handoff.summary.unwrap().text;
    assert!(summary.contains("a lot of money\n"), "{summary}");
    assert!(
        summary.contains(&format!("\nPurchases: {order}\n")),
        "{summary}"
    );

    let mei = Member::with_key(&shop, &shop.url)
        .hire("mei", "agent")
        .await;
    let case = format!("cases/{}", handoff.case_id);
    mei.ok(&format!("{case}/claim"), json!({})).await;
    let (_, suggested) = mei.get(&format!("{case}/suggestion")).await;
    assert_eq!(suggested["text"], format!("mei here, about {order}."));
}

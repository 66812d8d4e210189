//! Revisions, their validity, and versions of the whole base.

use std::cell::Cell;

use super::*;
use crate::harness::{NO_ENCODER, Shopper};

fn engraving(days: u32) -> String {
    format!("# Extras\n\n## Engraving\n\nEngraving adds {days} days.")
}

async fn until_it_says(nats: &async_nats::Client, words: &str) {
    let says = |reply: Value| {
        reply["text"]
            .as_str()
            .unwrap()
            .contains(words)
            .then_some(())
    };
    eventually(words, async || {
        says(consult(nats, "policy.ask", "en", "is engraving possible").await)
    })
    .await;
}

#[tokio::test]
async fn only_the_revision_in_force_is_quoted() {
    let shop = Shop::migrated(NO_ENCODER);
    let (_consult, nats) = (shop.service("consult").await, shop.operator().await);
    let add = |days, more: &[&str]| {
        shop.run(
            &[
                &["kb", "add", &file(&shop, "extras.md", engraving(days))],
                more,
            ]
            .concat(),
        )
    };

    let files = [
        file(&shop, "torn.pdf", "%PDF-1.7"),
        file(&shop, "extras.md", engraving(2)),
    ];
    let output = shop
        .command("floorwalker")
        .args(["kb", "add"])
        .args(files)
        .output()
        .unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("torn.pdf: not loaded: it is broken"));
    until_it_says(&nats, "2 days").await;
    assert!(add(2, &[]).contains("unchanged"));

    shop.run(&["kb", "delete", "extras.md"]);
    until_it_says(&nats, "I don't know").await;
    shop.run(&["kb", "restore", "extras.md"]);
    until_it_says(&nats, "2 days").await;

    add(3, &["--until", "2020-01-01"]);
    until_it_says(&nats, "I don't know").await;
    add(4, &[]);
    add(5, &["--from", "2999-01-01"]);
    until_it_says(&nats, "4 days").await;
    let listed: Vec<Value> = serde_json::from_str(&shop.run(&["kb", "list", "--json"])).unwrap();
    let statuses: Vec<_> = listed
        .iter()
        .take(3)
        .map(|revision| &revision["status"])
        .collect();
    assert_eq!(statuses, ["upcoming", "inForce", "replaced"]);
}

#[tokio::test]
async fn a_canary_a_promotion_and_a_rollback_under_load_fail_no_turn() {
    let shop = Shop::up(&[STAFFED, &[("messages_a_minute", "1000000")]].concat()).await;
    let post = async |path| body(staff(&shop, Method::POST, path)).await;
    post("kb/versions/dearer").await;
    let dearer = "# Shop\n\n## Delivery fee\n\nDelivery costs ¥25 an order.";
    shop.run(&[
        "kb",
        "add",
        &file(&shop, "handbook-en.md", dearer),
        "--version",
        "dearer",
    ]);

    let is_dearer = async |shopper: &Shopper| {
        let reply = shopper.say("how much is the delivery fee").await;
        assert!(
            reply.error_code.is_none() && reply.text.contains("Delivery costs"),
            "{reply:?}"
        );
        reply.text.contains("¥25")
    };
    let customer = shop.customer().await;
    let in_a_new_session = || {
        let mut shopper = customer.clone();
        shopper.session = format!("{:x}", rand::random::<u64>());
        shopper
    };
    let new_sessions_get = async |dearer| {
        let gets = async || (is_dearer(&in_a_new_session()).await == dearer).then_some(());
        eventually("new sessions change over", gets).await;
    };
    let finished = Cell::new(false);
    let load = (0..4).map(|_| async {
        while !finished.get() {
            is_dearer(&in_a_new_session()).await;
        }
    });
    let changes = async {
        let (early, late) = (in_a_new_session(), in_a_new_session());
        assert!(!is_dearer(&early).await);
        post("kb/versions/dearer/canary?percent=100").await;
        new_sessions_get(true).await;
        assert!(!is_dearer(&early).await && is_dearer(&late).await);
        post("kb/versions/dearer/promote").await;
        eventually("the old session moves", async || {
            is_dearer(&early).await.then_some(())
        })
        .await;
        late.say("I want to talk to a person").await;
        let rating = late.request(
            Method::POST,
            &format!("/v1/sessions/{}/rating", late.session),
        );
        body(rating.json(&serde_json::json!({ "stars": 2 }))).await;
        post("kb/rollback").await;
        new_sessions_get(false).await;
        assert!(!is_dearer(&early).await);
        finished.set(true);
    };
    tokio::join!(futures::future::join_all(load), changes);

    eventually("the versions can be compared", async || {
        let versions = body(staff(&shop, Method::GET, "kb/versions")).await["versions"].take();
        assert_eq!(
            [&versions[0]["name"], &versions[1]["state"]],
            ["initial", "draft"]
        );
        let is_rated = versions[1]["rating"] == 2.0 && versions[1]["ratings"] == 1;
        (is_rated && versions[1]["answerRate"] == 1.0 && versions[1]["handoffRate"].as_f64()? > 0.0)
            .then_some(())
    })
    .await;
}

//! A candidate shadows an agent, then takes a share of its sessions.

use protocol::bus::Outcome;
use reqwest::Method;
use serde_json::{Value, json};
use service::Outcomes;
use tokio::sync::watch;

use super::{OwnAgent, TRACK, agents, shop_with};
use crate::harness::{Process, Shop, Shopper, eventually, free_address};

const NEW_WORDS: &str = "It is on its way.";

async fn try_out(shop: &Shop, agent: &str, candidate: &str, percent: u32) -> u16 {
    let trial = json!({"candidate": candidate, "livePercent": percent});
    agents(shop, Method::POST, &format!("/{agent}/trial"), trial)
        .await
        .0
}

/// The agent's trial, once a count has reached a number.
async fn trial_at(shop: &Shop, agent: &str, count: &str, number: &str) -> Value {
    eventually("the trial is counted", async || {
        let (_, listed) = agents(shop, Method::GET, "", json!({})).await;
        let mut all = listed["agents"].as_array().unwrap().iter();
        let trial = &all.find(|status| status["agent"] == agent).unwrap()["trial"];
        (trial[count] == number).then(|| trial.clone())
    })
    .await
}

/// Which of 24 sessions the candidate answers.
async fn taken(shopper: &Shopper) -> Vec<bool> {
    let sessions = (0..24).map(async |session: u32| {
        let mut shopper = shopper.clone();
        shopper.session = session.to_string();
        // The same answer twice running would be worded as a repeat.
        shopper.say("thanks").await;
        let reply = shopper.say(TRACK).await;
        assert_eq!(reply.error_code, None);
        reply.text == NEW_WORDS
    });
    futures::future::join_all(sessions).await
}

#[tokio::test]
async fn a_shadow_changes_nothing_and_then_takes_its_share_on_every_replica() {
    let shop = shop_with(&[], &["intent", "logistics"]).await;
    let shopper = shop.customer().await;
    for (candidate, percent) in [
        ("logistics", 0),
        ("a.b.c", 0),
        ("a.>", 0),
        ("", 0),
        ("a", 101),
    ] {
        assert_eq!(try_out(&shop, "logistics", candidate, percent).await, 400);
    }
    assert_eq!(try_out(&shop, "logistics", "logistics.v2", 0).await, 200);
    let usual = shopper.say(TRACK).await.text;
    trial_at(&shop, "logistics", "missed", "1").await;

    let (release, released) = watch::channel(false);
    let candidate = OwnAgent::acting(&shop, "logistics", "agent_version = 'v2'", move || {
        let mut released = released.clone();
        async move {
            released.wait_for(|released| *released).await.unwrap();
            Outcome::done(NEW_WORDS)
        }
    })
    .await;
    shopper.say("thanks").await;
    assert_eq!(
        shopper.say(TRACK).await.text,
        usual,
        "the reply does not wait for the shadow"
    );
    release.send(true).unwrap();
    trial_at(&shop, "logistics", "disagreed", "1").await;
    let (_, found) = agents(
        &shop,
        Method::GET,
        "/logistics/disagreements?limit=5",
        json!({}),
    )
    .await;
    let found = &found["disagreements"][0];
    assert_eq!(
        (&found["text"], &found["differences"][0]),
        (&json!(TRACK), &json!("text"))
    );
    assert_eq!(found["candidate"]["text"], NEW_WORDS);

    try_out(&shop, "logistics", "logistics.v2", 30).await;
    let fewer = taken(&shopper).await;
    try_out(&shop, "logistics", "logistics.v2", 50).await;
    let half = taken(&shopper).await;
    assert!(half.contains(&true) && half.contains(&false));
    assert!(fewer.iter().zip(&half).all(|(before, now)| before <= now));
    let (_replica, url) = shop.orchestrator().await;
    assert_eq!(taken(&shopper.at(&url)).await, half);

    candidate.stop().await;
    assert!(
        !taken(&shopper).await.contains(&true),
        "the live version steps in"
    );
    let (_, ended) = agents(&shop, Method::DELETE, "/logistics/trial", json!({})).await;
    assert_eq!(ended["trial"], Value::Null);
}

#[tokio::test]
async fn the_same_build_as_a_shadow_agrees_and_writes_nothing() {
    let shop = shop_with(&[], &["intent", "trade"]).await;
    let (mut command, health) = (shop.command("trade-agent"), free_address());
    command
        .env("FLOORWALKER_AGENT_VERSION", "v2")
        .env("FLOORWALKER_HEALTH_LISTEN", &health);
    let _candidate = Process::start(&mut command, &health).await;
    try_out(&shop, "trade", "trade.v2", 0).await;
    let shopper = shop.customer().await;
    let proposed = shopper.say("cancel my backpack order").await;
    trial_at(&shop, "trade", "compared", "1").await;
    shopper.confirm(&proposed).await;
    assert_eq!(
        trial_at(&shop, "trade", "compared", "2").await["disagreed"],
        "0"
    );
    let writes =
        sqlx::query_as("select (select count(*) from operation), (select count(*) from audit)");
    let writes: (i64, i64) = writes.fetch_one(&shop.database().await).await.unwrap();
    assert_eq!(writes, (1, 1));
}

//! Changes made in the built-in shop reach the merchant, and the shopper is told how far they have come.

mod stale_files;
mod tasks;
mod too_late;
mod webhook;

use serde_json::{Value, json};

use crate::harness::{Shop, Shopper, eventually};

const NEW_ADDRESS: &str = "12 Mill Lane, Leeds, LS1 4AB";

/// Asks for something, consents, and returns what the shop then says.
async fn have(shopper: &Shopper, words: &str) -> String {
    shopper.confirm(&shopper.say(words).await).await.text
}

async fn tasks(shop: &Shop) -> Vec<Value> {
    let (_, list) = shop.as_staff("tasks", None).await;
    list["tasks"].as_array().unwrap().clone()
}

async fn finish(shop: &Shop, task: &Value, too_late: bool) -> (u16, Value) {
    let path = format!("tasks/{}/done", task["id"].as_str().unwrap());
    shop.as_staff(&path, Some(json!({"tooLate": too_late})))
        .await
}

/// Waits until the shopper has had news with these words, and returns all their news.
async fn hears(shopper: &Shopper, words: &str) -> Vec<String> {
    eventually(words, async || {
        let (_, history) = shopper.get("/v1/sessions/session/history").await;
        let entries = history["entries"].as_array()?.iter();
        let news = entries.filter_map(|entry| entry["event"]["text"].as_str());
        let news: Vec<String> = news.map(Into::into).collect();
        news.iter().any(|it| it.contains(words)).then_some(news)
    })
    .await
}

//! The largest trip, and what a traveller may store.

use tokio::time::timeout;

use super::MAX_WAIT;
use crate::harness::Shop;

#[tokio::test]
async fn each_limit_of_a_trip_holds() {
    let offline = ["encoder", "travel_weather", "travel_rates"].map(|source| (source, "off"));
    let mut shop = Shop::prepared("planner", &["migrate"], &offline);
    let (_up, url) = shop.listen("planner", &["up"]).await;
    shop.url = url;
    let (traveller, database) = (shop.signed_in("t1").await, shop.database().await);
    let hears = async |text: &str, wanted: &[&str]| {
        let reply = timeout(MAX_WAIT, traveller.say(text)).await.unwrap();
        let holds_all = wanted.iter().all(|words| reply.text.contains(words));
        assert!(holds_all, "{text}: {}", reply.text);
    };

    let largest = ["at most 21 days", "at most 20 people", "Day 21"];
    hears("plan 22 days in Japan for 21 people", &largest).await;
    hears(&"plan one day in Nara for 2 people ".repeat(230), &["Nara"]).await;

    for budget in 1..=50 {
        hears(&format!("change the budget to ${budget}000"), &[]).await;
    }
    let versions = sqlx::query_scalar("select count(*) from trip_version");
    assert_eq!(versions.fetch_one(&database).await.ok(), Some(50_i64));
    hears("restore version 2", &["no such earlier version"]).await;

    hears("lunch was 300 yen", &[]).await;
    let copies = "insert into trip_expense select customer_id, trip, n, expense from trip_expense, generate_series(1, 998) n";
    sqlx::query(copies).execute(&database).await.unwrap();
    hears("dinner was 500 yen", &["Recorded"]).await;
    hears("the taxi was 700 yen", &["as many expenses"]).await;
}

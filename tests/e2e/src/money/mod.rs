//! Every amount is right: tax, refunds made elsewhere, counts of units, and what an approval pays.

mod approvals;
mod coupons;
mod exports;
mod several;
mod units;

use serde_json::{Value, json};

use crate::{
    harness::{Shop, Shopper},
    imports::{days_ago, import},
    refunds::{once_it, staff, step},
};

/// Imports a delivered order of the demo's goods, as pairs of a variant and its units, with ¥10 of delivery.
async fn bought(shop: &Shop, id: &str, goods: &[(&str, u32)]) -> Shopper {
    let mut file = "Order,Customer ID,Date,Delivered at,Shipping,SKU,Quantity,Price\n".to_owned();
    for (variant, units) in goods {
        let price = sqlx::query_scalar("select price from variants where id = $1").bind(variant);
        let price: i64 = price.fetch_one(&shop.database().await).await.unwrap();
        let (placed, delivered) = (days_ago(3), days_ago(1));
        file += &format!(
            "{id},buyer-{id},{placed},{delivered},10,{variant},{units},{}\n",
            price / 100
        );
    }
    assert_eq!(import(shop, "orders", file.as_bytes(), &[])["added"], 1);
    shop.signed_in(&format!("buyer-{id}")).await
}

async fn set_price(shop: &Shop, variant: &str, minor: i64) {
    let update = sqlx::query("update variants set price = $2 where id = $1");
    let update = update.bind(variant).bind(minor);
    update.execute(&shop.database().await).await.unwrap();
}

/// Says this, agrees to the proposal, and returns the order's latest ticket.
async fn ask(shop: &Shop, shopper: &Shopper, words: &str, order: &str) -> String {
    shopper.confirm(&shopper.say(words).await).await;
    latest(shop, order).await["id"].as_str().unwrap().into()
}

async fn latest(shop: &Shop, order: &str) -> Value {
    let (_, listed) = staff(shop, &format!("?orderId={order}"), None).await;
    listed["tickets"]
        .as_array()
        .unwrap()
        .last()
        .unwrap()
        .clone()
}

fn minor(money: &Value) -> i64 {
    money["minorUnits"]
        .as_str()
        .map_or(0, |it| it.parse().unwrap())
}

async fn shown(shop: &Shop, id: &str) -> i64 {
    minor(&staff(shop, &format!("/{id}"), None).await.1["refund"])
}

async fn decide(shop: &Shop, id: &str, step: &str, seen: i64) -> (u16, Value) {
    let body = json!({"refundMinorUnits": seen});
    staff(shop, &format!("/{id}/{step}"), Some(body)).await
}

/// Approves, takes any goods back, and returns what was paid.
async fn pay(shop: &Shop, id: &str) -> i64 {
    let (status, ticket) = step(shop, id, "approve").await;
    assert_eq!(status, 200, "{ticket}");
    if ticket["state"] == "awaiting_goods" {
        assert_eq!(step(shop, id, "receive").await.0, 200);
    }
    minor(&once_it(shop, id, |ticket| ticket["state"] == "refunded").await["refund"])
}

//! Carrier events, and what becomes of a lost parcel.

use jiff::{SignedDuration, Timestamp};
use outbound::signature;
use serde_json::json;
use shop::policy::Policy;
use store::PgShop;

use crate::{
    harness::{Shop, http},
    refunds::{once_it, staff, ticket_on},
};

const SECRET: &str = "a-secret-for-the-carrier-events";

async fn scan(shop: &Shop, secret: &str, order: &str, state: &str, hours_ago: i64) -> u16 {
    let at = Timestamp::now() - SignedDuration::from_hours(hours_ago);
    let event = json!({"orderId": order, "carrier": {"en": "Post"}, "trackingNumber": "P1", "state": state, "at": at});
    let body = event.to_string();
    let request = http().post(format!("{}/v1/carrier/events", shop.url));
    let request = request.header(
        signature::HEADER,
        signature::sign(secret, body.as_bytes(), Timestamp::now()),
    );
    request.body(body).send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn signed_scans_move_an_order_and_a_silent_parcel_becomes_one_ticket() {
    let shop = Shop::up(&[("encoder", "off"), ("carrier_secret", SECRET)]).await;
    let (served, waiting) = (shop.customer().await, shop.customer().await);
    let order = &served.orders["unshipped"];
    assert_eq!(scan(&shop, "a guess", order, "delivered", 0).await, 401);
    assert_eq!(scan(&shop, SECRET, "FW1", "delivered", 0).await, 404);
    assert_eq!(scan(&shop, SECRET, order, "teleported", 0).await, 400);
    for (state, hours_ago) in [
        ("delivered", 1),
        ("in_transit", 5),
        ("delivered", 1),
        ("out_for_delivery", 2),
    ] {
        assert_eq!(scan(&shop, SECRET, order, state, hours_ago).await, 204);
    }
    assert!(
        served
            .say(&format!("where is my order {order}"))
            .await
            .text
            .contains("was delivered")
    );

    let order = &waiting.orders["unshipped"];
    scan(&shop, SECRET, order, "in_transit", 24 * 4).await;
    assert!(
        waiting
            .say(&format!("where is my order {order}"))
            .await
            .text
            .contains("hasn't been scanned")
    );
    let url = shop.servers.postgres_url("floorwalker_worker").unwrap();
    let worker = PgShop::new(sqlx::PgPool::connect(&url).await.unwrap());
    for _ in 0..2 {
        worker
            .report_troubled_parcels(&Policy::load("demo").unwrap(), 10, Timestamp::now())
            .await
            .unwrap();
    }
    let tickets = staff(&shop, "", None).await.1["tickets"].take();
    assert_eq!(
        (tickets.as_array().unwrap().len(), &tickets[0]["kind"]),
        (1, &json!("stalled"))
    );

    let id = ticket_on(&shop, &waiting, "unshipped").await;
    staff(
        &shop,
        &format!("/{id}/approve"),
        Some(json!({"refundInstead": true, "refundMinorUnits": 25_900})),
    )
    .await;
    let ticket = once_it(&shop, &id, |ticket| ticket["state"] == "refunded").await;
    assert_eq!(ticket["refund"]["minorUnits"], "25900");
}

#[tokio::test]
async fn a_scan_of_an_order_that_was_cancelled_here_becomes_a_task() {
    let shop = Shop::up(&[("encoder", "off"), ("carrier_secret", SECRET)]).await;
    let shopper = shop.customer().await;
    shopper
        .confirm(&shopper.say("cancel the backpack order").await)
        .await;
    for _ in 0..2 {
        assert_eq!(
            scan(&shop, SECRET, &shopper.orders["unshipped"], "in_transit", 0).await,
            409
        );
    }
    let (_, waiting) = shop.as_staff("tasks", None).await;
    assert_eq!(
        waiting["tasks"][0]["changes"],
        json!(["order.cancelled", "order.shipped_anyway"])
    );
    assert_eq!(shopper.order("unshipped").await["warehouse"], "too_late");
}

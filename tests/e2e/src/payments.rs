//! Orders, payments and invoices over HTTP.

use jiff::Timestamp;
use outbound::signature;
use protocol::v1::Reply;
use serde_json::{Value, json};

use crate::harness::{Shop, Shopper, http};

const SECRET: &str = "a-secret-for-the-payment-tests";

async fn place_order(shopper: &Shopper) -> Reply {
    shopper
        .say("add the black City Pack backpack to my cart")
        .await;
    shopper.confirm(&shopper.say("check out").await).await
}

async fn page(url: &str) -> String {
    let response = http()
        .get(url)
        .header("accept-language", "en-GB,en;q=0.9")
        .send()
        .await
        .unwrap();
    response.error_for_status().unwrap().text().await.unwrap()
}

#[tokio::test]
async fn links_and_signed_reports_pay_an_order_once() {
    let shop = Shop::up(&[("encoder", "off"), ("payment_secret", SECRET)]).await;
    let shopper = shop.customer().await;
    // The links name the address that the shop was seeded with.
    let served = |reply: &Reply| {
        format!(
            "{}/{}",
            shop.url,
            reply.links[0].url.splitn(4, '/').last().unwrap()
        )
    };
    let order_of = async |reply: &Reply| {
        shopper
            .get(&format!("/v1/orders/{}", reply.orders[0].id))
            .await
            .1
    };

    let placed = place_order(&shopper).await;
    let link = served(&placed);
    let due: Value =
        serde_json::from_str(&page(&link.replace("/demo/pay/", "/v1/payments/")).await).unwrap();
    let report = async |payment_id: &str, secret: &str| {
        let body = json!({
            "orderId": due["orderId"], "minorUnits": due["minorUnits"], "currency": due["currency"],
            "paymentId": payment_id, "kind": "alipay",
        })
        .to_string();
        let signed = signature::sign(secret, body.as_bytes(), Timestamp::now());
        let request = http()
            .post(format!("{}/v1/payments", shop.url))
            .header(signature::HEADER, signed);
        request.body(body).send().await.unwrap().status().as_u16()
    };
    assert_eq!(report("first", "another secret").await, 401);
    assert_eq!(order_of(&placed).await["status"], "unpaid");
    assert_eq!(
        [report("first", SECRET).await, report("first", SECRET).await],
        [200, 200]
    );
    let paid = order_of(&placed).await;
    assert_eq!(
        (&paid["status"], &paid["refunds"][0]),
        (&json!("paid"), &Value::Null)
    );
    report("second", SECRET).await;
    assert_eq!(
        order_of(&placed).await["refunds"][0]["status"],
        "pending_review"
    );

    let placed = place_order(&shopper).await;
    assert!(page(&served(&placed)).await.contains("<button"));
    let pay = http()
        .post(served(&placed))
        .header("content-type", "application/x-www-form-urlencoded");
    let receipt = pay
        .body("kind=card")
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    assert!(!receipt.contains("<button"), "{receipt}");
    assert_eq!(order_of(&placed).await["status"], "paid");

    let proposed = shopper
        .say("I need an invoice for the laptop, title: <b>Ann</b>")
        .await;
    let invoice = page(&served(&shopper.confirm(&proposed).await)).await;
    assert!(
        invoice.contains("&lt;b&gt;Ann") && invoice.contains("¥8,999"),
        "{invoice}"
    );
}

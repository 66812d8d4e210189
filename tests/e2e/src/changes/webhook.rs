use std::sync::{
    Arc,
    atomic::{AtomicU16, Ordering},
};

use jiff::Timestamp;
use outbound::signature;
use serde_json::{Value, json};

use super::{NEW_ADDRESS, have, hears, tasks};
use crate::{
    harness::{Shop, eventually, http},
    mock::Mock,
};

const SECRET: &str = "a-secret-for-the-change-webhook";

struct Merchant {
    shop: Shop,
    webhook: Mock,
    /// What the webhook answers.
    status: Arc<AtomicU16>,
}

impl Merchant {
    async fn start() -> Self {
        let status = Arc::new(AtomicU16::new(200));
        let answer = status.clone();
        let webhook = Mock::start(move |call| {
            let signed = call.headers[signature::HEADER].to_str().unwrap();
            signature::verify(SECRET, signed, call.body.as_bytes(), Timestamp::now()).unwrap();
            match answer.load(Ordering::SeqCst) {
                200 => Ok(json!({})),
                status => Err((status, json!({}))),
            }
        })
        .await;
        let url = ("change_webhook_url", webhook.url.as_str());
        let shop = Shop::up(&[url, ("change_webhook_secret", SECRET)]).await;
        let merchant = Self {
            shop,
            webhook,
            status,
        };
        merchant.until("select is_set from change_webhook").await;
        merchant
    }

    /// The bodies that it has accepted, once there are `count`.
    async fn accepted(&self, count: usize) -> Vec<Value> {
        let calls = self.webhook.after(count, "").await;
        for call in &calls {
            let key = format!("change-{}", call.json()["sequence"]);
            assert_eq!(call.headers["idempotency-key"], key);
        }
        calls.iter().map(|call| call.json()).collect()
    }

    async fn until(&self, query: &'static str) {
        let database = self.shop.database().await;
        eventually(query, async || {
            let holds = sqlx::query_scalar::<_, bool>(query).fetch_one(&database);
            holds.await.unwrap().then_some(())
        })
        .await;
    }

    async fn execute(&self, statement: &'static str) {
        let database = self.shop.database().await;
        sqlx::raw_sql(statement).execute(&database).await.unwrap();
    }
}

fn types(bodies: &[Value]) -> Vec<&str> {
    Vec::from_iter(bodies.iter().map(|body| body["type"].as_str().unwrap()))
}

#[tokio::test]
async fn every_kind_of_change_is_posted_once_with_the_whole_order() {
    let merchant = Merchant::start().await;
    let shop = &merchant.shop;
    let ann = shop.customer().await;
    ann.say("add the black City Pack backpack to my cart").await;
    let placed = ann.confirm(&ann.say("check out").await).await;
    let id = &placed.orders[0].id;
    let token = placed.links[0].url.rsplit('/').next().unwrap();
    let pay = http().post(format!("{}/demo/pay/{token}", shop.url));
    let pay = pay.header("content-type", "application/x-www-form-urlencoded");
    pay.body("kind=card").send().await.unwrap();
    let said = have(
        &ann,
        &format!("change the address of order {id} to {NEW_ADDRESS}"),
    )
    .await;
    let is_true = said.contains("has yet to confirm it") || said.contains("The warehouse has your");
    assert!(is_true, "{said}");
    hears(
        &ann,
        &format!("The warehouse now has your change to order {id}"),
    )
    .await;
    have(&ann, &format!("add a note to order {id}: ring twice")).await;
    have(&ann, &format!("change the quantity in order {id} to 2")).await;
    have(
        &ann,
        &format!("change the payment method of order {id} to Alipay"),
    )
    .await;
    merchant
        .execute(
            r#"update orders set due_by = now() - interval '1 second',
                   sale = jsonb_set(sale::jsonb, '{state,unpaid,due_by}', '"2020-01-01T00:00:00Z"')::json
               where due_by is not null"#,
        )
        .await;

    let bodies = merchant.accepted(7).await;
    assert_eq!(
        types(&bodies),
        [
            "order.placed",
            "order.paid",
            "order.address_changed",
            "order.note_changed",
            "order.items_changed",
            "order.payment_changed",
            "order.lapsed"
        ]
    );
    let orders = Vec::from_iter(bodies.iter().map(|body| &body["order"]));
    assert!(orders.iter().all(|order| order["id"] == *id));
    assert_eq!(
        Vec::from_iter(orders.iter().map(|order| &order["status"])),
        [
            "unpaid",
            "paid",
            "paid",
            "paid",
            "unpaid",
            "unpaid",
            "cancelled"
        ]
    );
    assert_eq!(bodies[0]["customerId"], ann.id);
    assert_eq!(
        orders[1]["payments"][0]["minorUnits"],
        orders[1]["totalMinorUnits"]
    );
    let is_moved = |order: &Value| order["address"].to_string().contains("12 Mill Lane");
    assert!(!is_moved(orders[1]) && is_moved(orders[2]));
    assert_eq!(orders[3]["note"], "ring twice");
    assert_eq!(orders[4]["lines"][0]["quantity"], 2);

    have(&ann, &format!("change my default address to {NEW_ADDRESS}")).await;
    let saved = merchant.accepted(8).await.remove(7);
    assert!(saved["type"] == "customer.address_changed" && is_moved(&saved));
    merchant
        .until("select bool_and(done_at is not null and body is null) from change_notices")
        .await;
    assert_eq!(
        (tasks(shop).await.len(), merchant.webhook.calls("").len()),
        (0, 8)
    );
}

#[tokio::test]
async fn a_failing_webhook_keeps_the_order_of_changes_and_staff_get_them_meanwhile() {
    let merchant = Merchant::start().await;
    let shop = &merchant.shop;
    merchant.status.store(503, Ordering::SeqCst);
    let ann = shop.customer().await;
    let said = have(
        &ann,
        &format!("change the backpack's address to {NEW_ADDRESS}"),
    )
    .await;
    assert!(said.contains("has yet to confirm it"), "{said}");
    merchant
        .until("select bool_and(last_error <> '') from change_notices")
        .await;
    merchant
        .execute("update change_notices set due_at = now() + interval '1 hour'")
        .await;
    assert_eq!(ann.order("unshipped").await["warehouse"], "sending");
    assert!(tasks(shop).await.is_empty());

    // The webhook is back. Ann's cancellation waits behind her address, and nobody else's does.
    merchant.status.store(200, Ordering::SeqCst);
    let bo = shop.customer().await;
    for shopper in [&ann, &bo] {
        have(shopper, "cancel the backpack order").await;
    }
    hears(&bo, "The warehouse now has your cancellation").await;
    assert_eq!(merchant.accepted(1).await.len(), 1);

    merchant
        .execute("update change_notices set task_at = task_at - interval '2 minutes'")
        .await;
    let task = tasks(shop).await.remove(0);
    assert_eq!(
        task["changes"],
        json!(["order.address_changed", "order.cancelled"])
    );
    assert!(task["webhookError"].as_str().unwrap().contains("503"));
    assert_eq!(ann.order("unshipped").await["warehouse"], "with_staff");

    merchant
        .execute("update change_notices set due_at = now()")
        .await;
    assert_eq!(
        types(&merchant.accepted(3).await[1..]),
        ["order.address_changed", "order.cancelled"]
    );
    assert_eq!(hears(&ann, "now has your cancellation").await.len(), 1);
    assert!(tasks(shop).await.is_empty());

    // A change that the merchant cannot apply goes straight to staff.
    merchant.status.store(409, Ordering::SeqCst);
    let cy = shop.customer().await;
    have(&cy, "cancel the backpack order").await;
    merchant
        .until("select bool_or(done_at is null and body is null) from change_notices")
        .await;
    assert_eq!(tasks(shop).await[0]["orderId"], cy.orders["unshipped"]);
}

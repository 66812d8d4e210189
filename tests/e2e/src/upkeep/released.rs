//! A shop that the released version made opens whole, and its work goes on. `tests/e2e/released` says what is in it.

use serde_json::{Value, json};

use crate::{
    harness::{Shop, body, eventually, http},
    mock::Mock,
    refunds::once_it,
};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/released");

/// What would have run out since the backup was made.
const AS_IF_TODAY: &str = "
    update open_flow set updated_at = now();
    update carts set touched_at = now();
    update handoff_case set opened_at = now();
    update operation set expires_at = now() + interval '1 hour' where state = 'proposed'";

#[tokio::test]
async fn a_released_backup_opens_whole_and_can_be_worked_on() {
    let payer = Mock::start(|_| Ok(json!({}))).await;
    let mut shop = Shop::prepared(
        "floorwalker",
        &["restore", &format!("{FOLDER}/schema-1.dump")],
        &[
            ("demo", "false"),
            ("language", "en"),
            ("policy", &format!("{FOLDER}/policy.toml")),
            ("history_lifetime", "87600h"),
            ("record_lifetime", "87600h"),
            ("refund_webhook_url", &payer.url),
            ("refund_webhook_secret", "a-secret-for-the-released-shop"),
        ],
    );
    let database = shop.database().await;
    sqlx::raw_sql(AS_IF_TODAY).execute(&database).await.unwrap();
    let (_up, url) = shop.listen("floorwalker", &["up"]).await;
    shop.url = url;

    orders_and_tickets_mean_the_same(&shop).await;
    conversations_and_documents_are_there(&shop).await;
    changes_that_reached_nobody_are_tasks(&shop).await;
    staff_finish_what_waited(&shop, &payer).await;
    shoppers_carry_on(&shop).await;
    for customer in ["ann", "bo", "cy", "di", "ed", "flo"] {
        let export = shop.run(&["customer", "export", customer]);
        assert!(export.contains(&format!("{customer}@shop.example")));
    }
}

async fn read(shop: &Shop, path: &str) -> Value {
    let (status, answer) = shop.as_staff(path, None).await;
    assert_eq!(status, 200, "{path}: {answer}");
    answer
}

/// Some values of each item of a list.
fn rows(list: &Value, pointers: &[&str]) -> Value {
    let row = |item: &Value| Value::from_iter(pointers.iter().map(|it| json!(item.pointer(it))));
    list.as_array().unwrap().iter().map(row).collect()
}

async fn orders_and_tickets_mean_the_same(shop: &Shop) {
    for (id, status, total, address) in [
        (
            "1001",
            "delivered",
            "4900",
            "1 Oak Street, Austin, TX, 78701, US",
        ),
        (
            "1003",
            "cancelled",
            "9300",
            "1 Oak Street, Austin, TX, 78701, US",
        ),
        ("1005", "paid", "10620", "12 Mill Lane, Leeds, LS1 4AB"),
        (
            "FW10002001",
            "paid",
            "3000",
            "3 Oak Street, Austin, TX, 78701, US",
        ),
    ] {
        let order = read(shop, &format!("orders/{id}")).await;
        assert_eq!(
            json!([
                order["status"],
                order["total"]["minorUnits"],
                order["address"]
            ]),
            json!([status, total, address])
        );
    }
    let tickets = read(shop, "tickets").await;
    assert_eq!(
        rows(
            &tickets["tickets"],
            &["/orderId", "/kind", "/state", "/refund/minorUnits"]
        )
        .as_array()
        .unwrap()[1..],
        [
            // The drop of $15 and its own tax. It was offered as $21, with all the tax of the lamp.
            json!(["1002", "price_protection", "pending_review", "1650"]),
            json!(["1003", "cancellation", "pending_review", "9300"]),
            json!(["1004", "return", "awaiting_goods", "5500"]),
            json!(["1006", "return", "rejected", "3300"]),
        ]
    );
    // A refunded ticket closes by itself after a week.
    let refunded = read(shop, "tickets/AS500001").await;
    assert_eq!(refunded["refund"]["minorUnits"], "4400");
    assert!(refunded["state"] == "refunded" || refunded["state"] == "closed");

    let invoice = format!("{}/invoices/e9a8bd81a1e94aae8cdb3f55feeae083", shop.url);
    let invoice = http().get(invoice).header("accept-language", "en");
    let invoice = invoice.send().await.unwrap().text().await.unwrap();
    for part in ["INV20000001", "Bo Chen", "$106.20"] {
        assert!(invoice.contains(part), "{invoice}");
    }
}

async fn conversations_and_documents_are_there(shop: &Shop) {
    let ann = shop.signed_in("ann").await;
    let (_, history) = ann.get("/v1/sessions/session/history").await;
    let history = history.to_string();
    for said in [
        "I want price protection on order 1002",
        "Your claim is submitted as AS500002",
        "We've refunded $44",
    ] {
        assert!(history.contains(said), "{history}");
    }
    let found = read(shop, "conversations?words=presents").await;
    assert_eq!(rows(&found["hits"], &["/customerId"]), json!([["di"]]));
    let trail = read(shop, "audit?subject=AS500005").await;
    assert_eq!(
        rows(&trail["actions"], &["/staff", "/action"]),
        json!([["mei", "ticket.reject"]])
    );

    let guest = shop.signed_in("").await;
    let said = guest.say("do you wrap presents?").await.text;
    assert!(said.contains("recycled paper"), "{said}");
    let found = guest.say("I'm looking for a desk lamp").await.products;
    assert_eq!(found[0].price.as_ref().unwrap().minor_units, 4500);
}

async fn changes_that_reached_nobody_are_tasks(shop: &Shop) {
    assert_eq!(
        rows(
            &read(shop, "tasks").await["tasks"],
            &["/customerId", "/orderId", "/changes/0"]
        ),
        json!([
            ["ann", "1003", "order.cancelled"],
            ["bo", "1005", "order.changed"],
            ["cy", "FW10002001", "order.placed"],
            ["cy", "", "customer.address_changed"],
        ])
    );
}

async fn staff_finish_what_waited(shop: &Shop, payer: &Mock) {
    let post = |path: &str| http().post(format!("{}/v1/staff/{path}", shop.url));
    let account = json!({"name": "mei", "password": "correct horse battery"});
    let session = body(post("sign-in").json(&account)).await;
    assert_eq!(session["account"]["role"], "approver");
    let as_mei = async |path: &str, request: Value| {
        let token = session["token"].as_str().unwrap();
        body(post(path).bearer_auth(token).json(&request)).await
    };

    for (id, step) in [
        ("AS500002", "approve"),
        ("AS500003", "approve"),
        ("AS500004", "receive"),
    ] {
        as_mei(&format!("tickets/{id}/{step}"), json!({})).await;
        once_it(shop, id, |ticket| ticket["state"] == "refunded").await;
    }
    let paid = Value::from_iter(payer.calls("").iter().map(|call| call.json()));
    assert_eq!(
        rows(&paid, &["/key", "/minorUnits", "/parts/0/paymentId"]),
        json!([
            ["AS500002", 1650, "tx-1002"],
            ["AS500003", 9300, "tx-1003"],
            ["AS500004", 5500, "tx-1004"]
        ])
    );

    let case = as_mei("cases/HC100001/claim", json!({})).await;
    assert_eq!(
        (&case["customerId"], &case["staff"]),
        (&json!("flo"), &json!("mei"))
    );
    let message = json!({"messageId": "1", "text": "您好"});
    as_mei("cases/HC100001/messages", message).await;
}

async fn shoppers_carry_on(shop: &Shop) {
    let cy = shop.signed_in("cy").await;
    let proposed = cy.say("check out").await;
    // The coupon is spent, and the address is the one that was typed.
    for part in [
        "Stone Mug, $22 × 2",
        "Total: $49",
        "7 Elm Road, York, YO1 7HH",
    ] {
        assert!(proposed.text.contains(part), "{}", proposed.text);
    }
    assert_eq!(cy.confirm(&proposed).await.orders[0].status, "unpaid");
    let again = cy.say("I want to return order 1006, I don't need it").await;
    assert!(again.text.contains("$33"), "{}", again.text);
    cy.confirm(&again).await;

    let di = shop.signed_in("di").await;
    let proposed = di.say("9 Pine Street, Dallas, TX 75201").await;
    di.confirm(&proposed).await;
    let moved = read(shop, "orders/1008").await;
    assert!(
        moved["address"]
            .as_str()
            .unwrap()
            .starts_with("9 Pine Street")
    );

    // A backup has no sessions, so nothing shows that the proposal was ever on Ed's screen.
    shop.signed_in("ed").await.say("yes").await;
    assert_eq!(read(shop, "orders/1009").await["status"], "paid");
    // Had he agreed just before the backup, the worker would carry out the terms as they were stored.
    let agreed = sqlx::query(
        "update operation set state = 'confirmed', confirmed_at = now() - interval '1 minute' where id = 'fae23240b86735cbd483e0655f933e42'",
    );
    agreed.execute(&shop.database().await).await.unwrap();
    let cancelled = eventually("the order is cancelled", async || {
        Some(read(shop, "orders/1009").await).filter(|order| order["status"] == "cancelled")
    });
    assert_eq!(
        cancelled.await["refunds"][0]["refund"]["minorUnits"],
        "4900"
    );
}

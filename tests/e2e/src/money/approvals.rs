//! What a ticket pays follows from its order's ledger, and staff agree to that amount.

use futures::future::join_all;

use super::*;
use crate::{harness::NO_ENCODER, refunds::agree_to};

const SHIRT: &str = "everyday-tee-white-m";

#[tokio::test]
async fn a_ticket_pays_what_the_ledger_leaves_and_what_its_approver_saw() {
    let keys = [("encoder", "off"), ("staff_keys", KEYS)];
    let shop = &Shop::up(&keys).await;
    two_approvers_at_once(shop).await;

    let shop = &Shop::up(NO_ENCODER).await;
    a_price_claim_and_a_return(shop).await;
    the_delivery_fee_goes_with_the_last_return(shop).await;
    a_cancelled_order_is_owed_in_full(shop).await;
    a_refund_instead_names_its_amount(shop).await;
    a_step_without_its_audit_row_is_not_taken(shop).await;
}

async fn a_price_claim_and_a_return(shop: &Shop) {
    for (order, fate, claim_pays, return_pays) in [
        ("8001", "rejected", 0, 29_900),
        ("8002", "withdrawn", 0, 29_900),
        ("8003", "paid first", 4_000, 25_900),
        ("8004", "paid last", 0, 29_900),
    ] {
        set_price(shop, SHIRT, 29_900).await;
        let buyer = bought(shop, order, &[(SHIRT, 1)]).await;
        set_price(shop, SHIRT, 25_900).await;
        let claim = ask(
            shop,
            &buyer,
            "I want price protection for the t-shirt",
            order,
        )
        .await;
        assert_eq!(shown(shop, &claim).await, 4_000);
        let back = ask(shop, &buyer, "I want to return the t-shirt", order).await;
        match fate {
            "rejected" => assert_eq!(step(shop, &claim, "reject").await.0, 200),
            "withdrawn" => {
                drop(ask(shop, &buyer, &format!("withdraw my request {claim}"), order).await)
            }
            "paid first" => {
                assert_eq!(pay(shop, &claim).await, claim_pays);
                let (status, refusal) = decide(shop, &back, "approve", 29_900).await;
                assert!(
                    status == 409 && refusal.to_string().contains("¥259"),
                    "{refusal}"
                );
            }
            _ => {}
        }
        if fate != "paid last" {
            let told = buyer
                .say(&format!("what is the status of my refund {back}"))
                .await
                .text;
            assert!(
                told.contains(&format!("¥{}", return_pays / 100)),
                "{fate}: {told}"
            );
        }
        assert_eq!(pay(shop, &back).await, return_pays, "{fate}");
        if fate == "paid last" {
            assert_eq!(pay(shop, &claim).await, claim_pays);
        }
    }
    set_price(shop, SHIRT, 8_900).await;
}

async fn the_delivery_fee_goes_with_the_last_return(shop: &Shop) {
    for (order, rejects_the_first) in [("8011", true), ("8012", false)] {
        bought(shop, order, &[(SHIRT, 2)]).await;
        let mut ids = Vec::new();
        for request in ["first", "second"] {
            let new = json!({
                "requestId": request, "orderId": order, "kind": "return", "reason": "defect",
                "lines": [{"number": 1, "quantity": 1}],
            });
            ids.push(
                staff(shop, "", Some(new)).await.1["id"]
                    .as_str()
                    .unwrap()
                    .to_owned(),
            );
        }
        if rejects_the_first {
            step(shop, &ids[0], "reject").await;
        }
        assert_eq!(pay(shop, &ids[1]).await, 8_900);
        if !rejects_the_first {
            // It has grown by the fee, so whoever approves it must say that they have seen that.
            assert_eq!(step(shop, &ids[0], "approve").await.0, 409);
            assert_eq!(decide(shop, &ids[0], "approve", 9_900).await.0, 200);
            assert_eq!(
                minor(&step(shop, &ids[0], "receive").await.1["refund"]),
                9_900
            );
        }
    }
}

async fn a_cancelled_order_is_owed_in_full(shop: &Shop) {
    let shopper = shop.customer().await;
    let order = shopper.order("unshipped").await;
    let backpack = order["lines"][0]["variantId"].as_str().unwrap();
    set_price(shop, backpack, 20_000).await;
    let claim = agree_to(
        shop,
        &shopper,
        "I want price protection for the backpack",
        "unshipped",
    )
    .await;
    let id = agree_to(shop, &shopper, "cancel the backpack order", "unshipped").await;
    let (status, refusal) = step(shop, &id, "reject").await;
    assert!(
        status == 409 && refusal.to_string().contains("owed"),
        "{refusal}"
    );
    let actions = staff(shop, &format!("/{id}"), None).await.1["actions"].take();
    assert_eq!(actions, json!(["review", "approve"]));
    assert_eq!(step(shop, &claim, "reject").await.0, 200);
    assert_eq!(pay(shop, &id).await, 25_900);
}

async fn a_refund_instead_names_its_amount(shop: &Shop) {
    let order = &shop.customer().await.orders["expensive"];
    let new = json!({"requestId": "r", "orderId": order, "kind": "missing", "reason": "missing"});
    let ticket = staff(shop, "", Some(new)).await.1;
    assert_eq!(minor(&ticket["refundInstead"]), 899_900);
    let path = format!("/{}/approve", ticket["id"].as_str().unwrap());
    for seen in [Value::Null, 100.into()] {
        let body = json!({"refundInstead": true, "refundMinorUnits": seen});
        let (status, refusal) = staff(shop, &path, Some(body)).await;
        assert!(
            status == 409 && refusal.to_string().contains("¥8,999"),
            "{refusal}"
        );
    }
    let body = json!({"refundInstead": true, "refundMinorUnits": 899_900});
    assert_eq!(
        minor(&staff(shop, &path, Some(body)).await.1["refund"]),
        899_900
    );

    // Goods that never came cannot be waited for.
    let order = &shop.customer().await.orders["delivered"];
    let new = json!({"requestId": "m", "orderId": order, "kind": "return", "reason": "missing"});
    let ticket = staff(shop, "", Some(new)).await.1;
    let path = format!("/{}/approve", ticket["id"].as_str().unwrap());
    let body = json!({"refundInstead": true, "refundMinorUnits": minor(&ticket["refund"])});
    let ticket = staff(shop, &path, Some(body)).await.1;
    assert_eq!(ticket["state"], "approved", "{ticket}");
}

async fn a_step_without_its_audit_row_is_not_taken(shop: &Shop) {
    let id = agree_to(
        shop,
        &shop.customer().await,
        "cancel the backpack order",
        "unshipped",
    )
    .await;
    let revoke = sqlx::query("revoke insert on staff_action from floorwalker_orchestrator");
    revoke.execute(&shop.database().await).await.unwrap();
    assert_ne!(step(shop, &id, "approve").await.0, 200);
    assert_eq!(
        staff(shop, &format!("/{id}"), None).await.1["state"],
        "pending_review"
    );
}

const KEYS: &str = "mei:the-key-of-the-first-approver-mei,ola:the-key-of-the-second-approver-ola";

async fn two_approvers_at_once(shop: &Shop) {
    let shopper = shop.customer().await;
    shopper
        .confirm(&shopper.say("cancel the backpack order").await)
        .await;
    let database = shop.database().await;
    let id: String = sqlx::query_scalar("select id from tickets")
        .fetch_one(&database)
        .await
        .unwrap();
    let approve = async |named: &str| {
        let (name, key) = named.split_once(':').unwrap();
        let request =
            crate::harness::http().post(format!("{}/v1/staff/tickets/{id}/approve", shop.url));
        let request = request
            .bearer_auth(key)
            .json(&json!({"why": format!("from {name}")}));
        let response = request.send().await.unwrap();
        (
            response.status().as_u16(),
            name.to_owned(),
            response.text().await.unwrap(),
        )
    };
    let mut answers = join_all(KEYS.split(',').map(approve)).await;
    answers.sort();
    let [(200, first, _), (409, _, told)] = &answers[..] else {
        panic!("{answers:?}")
    };
    assert!(told.contains(&format!("{first} has already")), "{told}");
    let audited =
        sqlx::query_scalar("select staff from staff_action where action = 'ticket.approve'");
    let audited: Vec<String> = audited.fetch_all(&database).await.unwrap();
    assert_eq!(audited, std::slice::from_ref(first));
}

//! Refunds: staff approve them, and the outbox pays each once.

use std::sync::{Arc, Mutex};

use axum::{
    body::Bytes,
    http::{HeaderMap, StatusCode},
};
use futures::future::join_all;
use jiff::Timestamp;
use outbound::signature;
use protocol::v1::{ListTicketsRequest, ticket_service_client::TicketServiceClient};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{NO_ENCODER, Process, Shop, Shopper, eventually, free_address};

const SECRET: &str = "a-secret-for-the-refund-webhook";

/// Calls the staff's ticket API. With a body it is a POST.
pub async fn staff(shop: &Shop, path: &str, body: Option<Value>) -> (u16, Value) {
    shop.as_staff(&format!("tickets{path}"), body).await
}

pub async fn step(shop: &Shop, id: &str, step: &str) -> (u16, Value) {
    staff(
        shop,
        &format!("/{id}/{step}"),
        Some(json!({"why": "checked"})),
    )
    .await
}

/// The id of the latest ticket on the shopper's demo order of this name, once there is one.
pub async fn ticket_on(shop: &Shop, shopper: &Shopper, order: &str) -> String {
    eventually("the order has a ticket", async || {
        let (_, listed) = staff(shop, &format!("?orderId={}", shopper.orders[order]), None).await;
        Some(
            listed["tickets"].as_array()?.last()?["id"]
                .as_str()?
                .to_owned(),
        )
    })
    .await
}

pub async fn agree_to(shop: &Shop, shopper: &Shopper, words: &str, order: &str) -> String {
    shopper.confirm(&shopper.say(words).await).await;
    ticket_on(shop, shopper, order).await
}

pub async fn once_it(shop: &Shop, id: &str, holds: impl Fn(&Value) -> bool) -> Value {
    eventually("the ticket moves on", async || {
        Some(staff(shop, &format!("/{id}"), None).await.1).filter(&holds)
    })
    .await
}

#[tokio::test]
async fn many_approvals_and_a_lost_webhook_reply_make_one_refund() {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let received = calls.clone();
    let webhook = async move |headers: HeaderMap, body: Bytes| {
        let signed = headers[signature::HEADER].to_str().unwrap();
        signature::verify(SECRET, signed, &body, Timestamp::now()).unwrap();
        let mut calls = received.lock().unwrap();
        calls.push((headers["idempotency-key"].clone(), body));
        // The merchant pays on the first call, and its proxy loses the reply.
        if calls.len() == 1 {
            StatusCode::GATEWAY_TIMEOUT
        } else {
            StatusCode::OK
        }
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(webhook)).into_future());
    let shop = Shop::up(&[
        ("encoder", "off"),
        ("refund_webhook_url", &url),
        ("refund_webhook_secret", SECRET),
    ])
    .await;
    let shopper = shop.customer().await;
    let id = agree_to(&shop, &shopper, "cancel the backpack order", "unshipped").await;

    let approvals = join_all((0..20).map(|_| step(&shop, &id, "approve"))).await;
    assert!(
        approvals.iter().all(|(status, _)| *status == 200),
        "{approvals:?}"
    );
    once_it(&shop, &id, |ticket| {
        ticket["payoutError"].as_str().unwrap().contains("504")
    })
    .await;
    assert!(
        !shopper
            .say("where is my refund")
            .await
            .text
            .contains("was refunded")
    );

    sqlx::query("update payouts set due_at = now()")
        .execute(&shop.database().await)
        .await
        .unwrap();
    let ticket = once_it(&shop, &id, |ticket| ticket["state"] == "refunded").await;
    assert_eq!(
        step(&shop, &id, "approve").await.1["steps"],
        ticket["steps"]
    );
    let steps = ticket["steps"].as_array().unwrap().iter();
    let steps: Vec<_> = steps.map(|step| [&step["state"], &step["by"]]).collect();
    assert_eq!(
        json!(steps),
        json!([
            ["pending_review", "(system)"],
            ["approved", "admin"],
            ["refunded", "(system)"]
        ])
    );
    assert!(
        shopper
            .say("where is my refund")
            .await
            .text
            .contains("was refunded")
    );

    let calls = calls.lock().unwrap();
    assert_eq!(calls[..], [calls[0].clone(), calls[0].clone()]);
    let body: Value = serde_json::from_slice(&calls[0].1).unwrap();
    assert_eq!(
        (&body["key"], &body["minorUnits"]),
        (&json!(id), &json!(25_900))
    );
}

#[tokio::test]
async fn a_return_is_paid_after_approval_and_the_goods_and_only_if_someone_can_pay() {
    let shop = Shop::separate(&[("encoder", "off")], &["worker", "recommend", "consult"]).await;
    let shopper = shop.customer().await;
    let first = agree_to(&shop, &shopper, "I want to return the t-shirt", "delivered").await;
    let own_approval = shopper.request(Method::POST, &format!("/v1/staff/tickets/{first}/approve"));
    assert_eq!(own_approval.send().await.unwrap().status(), 403);
    assert_eq!(
        staff(&shop, &format!("/{first}/reject"), Some(json!({})))
            .await
            .0,
        400
    );
    assert_eq!(step(&shop, &first, "reject").await.1["state"], "rejected");
    assert_eq!(step(&shop, &first, "approve").await.0, 409);
    assert_eq!(step(&shop, "AS1", "approve").await.0, 404);

    let id = agree_to(&shop, &shopper, "I want to return the t-shirt", "delivered").await;
    assert_eq!(step(&shop, &id, "receive").await.0, 409);
    assert_eq!(step(&shop, &id, "review").await.1["state"], "in_review");
    assert_eq!(
        step(&shop, &id, "approve").await.1["state"],
        "awaiting_goods"
    );
    let payouts = sqlx::query_scalar::<_, i64>("select count(*) from payouts");
    assert_eq!(payouts.fetch_one(&shop.database().await).await.unwrap(), 0);

    let channel = tonic::transport::Channel::from_shared(shop.url.clone())
        .unwrap()
        .connect()
        .await
        .unwrap();
    let filter = ListTicketsRequest {
        state: "awaiting_goods".into(),
        refunds_only: true,
        ..Default::default()
    };
    let mut request = tonic::Request::new(filter);
    let key = format!("Bearer {}", shop.data.secret("staff-key").unwrap());
    request
        .metadata_mut()
        .insert("authorization", key.parse().unwrap());
    let listed = TicketServiceClient::new(channel)
        .list_tickets(request)
        .await
        .unwrap()
        .into_inner();
    assert_eq!(
        listed
            .tickets
            .iter()
            .map(|ticket| &ticket.id)
            .collect::<Vec<_>>(),
        [&id]
    );

    step(&shop, &id, "receive").await;
    let (address, mut real) = (free_address(), shop.command("worker"));
    real.env("FLOORWALKER_DEMO", "false")
        .env("FLOORWALKER_HEALTH_LISTEN", &address);
    let real = Process::start(&mut real, &address).await;
    let waiting = once_it(&shop, &id, |ticket| ticket["payoutError"] != "").await;
    assert_eq!(waiting["state"], "goods_received");
    drop(real);

    sqlx::query("update payouts set due_at = now()")
        .execute(&shop.database().await)
        .await
        .unwrap();
    let _demo = shop.service("worker").await;
    once_it(&shop, &id, |ticket| ticket["state"] == "refunded").await;
}

#[tokio::test]
async fn a_dearer_replacement_is_sent_only_once_its_surcharge_is_confirmed() {
    let shop = Shop::up(NO_ENCODER).await;
    let shopper = shop.customer().await;
    let dearer = sqlx::query("update variants set price = 9900 where id = 'everyday-tee-white-l'");
    dearer.execute(&shop.database().await).await.unwrap();
    let id = agree_to(
        &shop,
        &shopper,
        "exchange the t-shirt for white L",
        "delivered",
    )
    .await;
    for name in ["approve", "receive"] {
        assert_eq!(step(&shop, &id, name).await.0, 200);
    }
    let (status, refusal) = step(&shop, &id, "close").await;
    assert_eq!(status, 409);
    assert!(refusal.to_string().contains("¥10"), "{refusal}");
    let close = async |collected: i64| {
        let body = json!({"collectedMinorUnits": collected});
        staff(&shop, &format!("/{id}/close"), Some(body)).await
    };
    assert_eq!(close(999).await.0, 409);
    assert_eq!(close(1000).await.1["state"], "closed");
}

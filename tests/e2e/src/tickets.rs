//! Tickets in the database, under the after-sales agent's own role, and their photos.

use std::io::Cursor;

use futures::future::join_all;
use jiff::Timestamp;
use protocol::v1::SendRequest;
use reqwest::Method;
use serde_json::Value;
use shop::{
    Orders,
    policy::{Policy, Reason},
    ticket::{Action, Decision, Request, RequestedLine, TicketKind, Tickets},
};
use store::{PgShop, decide};

use crate::{
    harness::{NO_ENCODER, Shop, Shopper},
    refunds::{agree_to, staff, ticket_on},
};

fn at(time: &str) -> Timestamp {
    format!("{time}+08:00").parse().unwrap()
}

/// The shop as after-sales reaches it, and a return of a shirt delivered two days before `now`.
async fn returning_a_shirt(shop: &Shop, now: Timestamp) -> (PgShop, Request) {
    let owner = PgShop::new(shop.database().await);
    store::demo::create_customer(&owner, "c", now)
        .await
        .unwrap();
    let orders = owner.recent_orders("c").await.unwrap();
    let shirt = orders
        .iter()
        .find(|order| order.sale.lines[0].item.title.en.contains("T-shirt"));
    let request = Request {
        customer_id: "c".into(),
        order_id: Some(shirt.unwrap().id.clone()),
        items: vec![RequestedLine {
            line: 1,
            ..RequestedLine::default()
        }],
        ..Request::default()
    };
    let url = shop
        .servers
        .postgres_url("floorwalker_after_sales")
        .unwrap();
    (
        PgShop::new(sqlx::PgPool::connect(&url).await.unwrap()),
        request,
    )
}

#[tokio::test]
async fn midnight_a_holiday_and_a_defect_each_follow_their_own_rule() {
    let shop = Shop::migrated(NO_ENCODER);
    let (records, request) = returning_a_shirt(&shop, at("2026-09-26T07:00")).await;
    let rules = include_str!("../../../crates/commerce/shop/policies/demo.toml");
    let plain = Policy::parse(rules).unwrap();
    let holiday =
        Policy::parse(&rules.replace("[rest_days]", "[rest_days]\nholidays = ['2026-10-01']"))
            .unwrap();
    let faulty = Request {
        reason: Some(Reason::Defect),
        ..request.clone()
    };
    for (policy, request, now, allowed) in [
        (&plain, &request, "2026-10-01T23:59:59", true),
        (&plain, &request, "2026-10-02T00:00:00", false),
        (&holiday, &request, "2026-10-02T23:59:59", true),
        (&holiday, &request, "2026-10-03T00:00:00", false),
        (&plain, &faulty, "2026-10-03T00:00:00", true),
        (&plain, &faulty, "2026-11-10T00:00:00", false),
    ] {
        assert_eq!(
            records.quote_ticket(policy, request, at(now)).await.is_ok(),
            allowed,
            "{now}"
        );
    }
    let agreed = records
        .quote_ticket(&plain, &request, at("2026-10-01T23:59:59"))
        .await
        .unwrap();
    assert!(
        records
            .open_ticket("late", &plain, &agreed, at("2026-10-02T00:00:01"))
            .await
            .is_err()
    );
}

#[tokio::test]
async fn racing_requests_return_a_unit_once_and_the_agent_cannot_pay_it() {
    let (shop, now, policy) = (
        Shop::migrated(NO_ENCODER),
        Timestamp::now(),
        Policy::load("demo").unwrap(),
    );
    let (records, request) = returning_a_shirt(&shop, now).await;
    let cheaper = sqlx::query("update variants set price = price - 1000");
    cheaper.execute(&shop.database().await).await.unwrap();
    let claim = Request {
        kind: TicketKind::PriceProtection,
        ..request.clone()
    };
    let claim = records.quote_ticket(&policy, &claim, now).await.unwrap();
    let claim = records
        .open_ticket("claim", &policy, &claim, now)
        .await
        .unwrap();

    let terms = records.quote_ticket(&policy, &request, now).await.unwrap();
    assert_eq!(terms.refund.as_ref().unwrap().amount.minor, 8_900 - 1_000);
    let keys: Vec<String> = (0..30).map(|n| n.to_string()).collect();
    let opened = join_all(
        keys.iter()
            .map(|key| records.open_ticket(key, &policy, &terms, now)),
    )
    .await;
    assert_eq!(opened.iter().filter(|ticket| ticket.is_ok()).count(), 1);

    let approval = Decision::new(Action::Approve, "an agent", "");
    let mut db = records.pool().begin().await.unwrap();
    let denied = decide(&mut db, &claim.id, approval, now).await.unwrap_err();
    assert!(denied.to_string().contains("permission denied"), "{denied}");
    let payout = sqlx::query("insert into payouts (ticket_id, due_at) values ($1, now())");
    let denied = payout.bind(&claim.id).execute(records.pool()).await;
    let denied = denied.unwrap_err().to_string();
    assert!(
        denied.contains("permission denied for table payouts"),
        "{denied}"
    );
    assert!(
        sqlx::query("update tickets set terms = '{}'")
            .execute(records.pool())
            .await
            .is_err()
    );
}

fn picture(side: u32, contrast: f32) -> Vec<u8> {
    let shade =
        |x: u32, y: u32| (11.0 * x as f32 / side as f32 + 5.0 * y as f32 / side as f32).sin();
    let picture = image::GrayImage::from_fn(side, side, |x, y| {
        [(127.0 + contrast * shade(x, y)) as u8].into()
    });
    let mut png = Cursor::new(Vec::new());
    picture.write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

async fn upload(shopper: &Shopper, query: &str, bytes: Vec<u8>) -> (u16, Value) {
    let request = shopper
        .request(Method::POST, &format!("/v1/photos{query}"))
        .body(bytes);
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

#[tokio::test]
async fn photos_reach_their_owners_ticket_with_flags_for_the_reviewer() {
    let shop = Shop::up(NO_ENCODER).await;
    let (first, second) = (shop.customer().await, shop.customer().await);
    let (_, photo) = upload(&first, "", picture(216, 120.0)).await;
    let attachments = vec![photo["id"].as_str().unwrap().into()];
    let message = SendRequest {
        attachments,
        ..first.message("I want to return the t-shirt")
    };
    first.confirm(&first.send(&message).await).await;
    let original = ticket_on(&shop, &first, "delivered").await;

    let copy = agree_to(&shop, &second, "I want to return the t-shirt", "delivered").await;
    let to_copy = format!("?ticketId={copy}");
    assert_eq!(upload(&first, &to_copy, picture(64, 120.0)).await.0, 404);
    assert_eq!(upload(&second, &to_copy, b"<svg/>".to_vec()).await.0, 400);
    for bytes in [picture(144, 120.0), picture(144, 120.0), picture(64, 0.0)] {
        assert_eq!(upload(&second, &to_copy, bytes).await.0, 200);
    }
    let photos = staff(&shop, &format!("/{copy}"), None).await.1["photos"].take();
    assert_eq!(photos.as_array().unwrap().len(), 2);
    assert_eq!(
        (&photos[0]["seenIn"], &photos[1]["blank"]),
        (&original.into(), &true.into())
    );
}

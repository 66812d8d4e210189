//! What a shopper, a payment page or a carrier may send.

use std::io::Cursor;

use futures::future::join_all;
use protocol::v1::SendRequest;
use reqwest::Method;
use serde_json::{Value, json};

use super::{Capped, answer, payment, scan};
use crate::harness::{Shopper, eventually};

async fn send(shopper: &Shopper, message: &SendRequest) -> (u16, Value) {
    answer(shopper.request(Method::POST, "/v1/chat/send").json(message)).await
}

pub async fn messages(capped: &Capped) {
    let shopper = capped.shop.customer().await;
    let with_id = |length| SendRequest {
        message_id: "i".repeat(length),
        ..shopper.message("hello")
    };
    assert_eq!(send(&shopper, &with_id(128)).await.0, 200);
    assert_eq!(send(&shopper, &with_id(129)).await.0, 400);
    let with_photos = |count| SendRequest {
        attachments: vec!["photo".into(); count],
        ..shopper.message("hello")
    };
    assert_eq!(send(&shopper, &with_photos(9)).await.0, 200);
    assert_eq!(send(&shopper, &with_photos(10)).await.0, 413);
    let padded = |length: usize| {
        let body = serde_json::to_string(&shopper.message("hello")).unwrap();
        let request = shopper.request(Method::POST, "/v1/chat/send");
        let request = request.header("content-type", "application/json");
        request.body(" ".repeat(length - body.len()) + &body)
    };
    assert_eq!(answer(padded(128 << 10)).await.0, 200);
    assert_eq!(answer(padded((128 << 10) + 1)).await.0, 413);

    // The longest text, made of what each reader works hardest on.
    for (opening, filling) in [
        ("headphones under ", "9"),
        ("推荐耳机", "一千万，"),
        ("send the backpack to ", "1 a, "),
        ("发票抬头是", "公司"),
        ("what is your return policy ", "ﷺ"),
        ("", "cancel it and "),
    ] {
        let text = opening.chars().chain(filling.chars().cycle()).take(8000);
        let shopper = capped.shop.customer().await;
        let (status, reply) = send(&shopper, &shopper.message(&String::from_iter(text))).await;
        assert!(
            status == 200 && reply["errorCode"].is_null(),
            "{filling}: {reply}"
        );
    }

    let burst = Vec::from_iter((0..150).map(|_| shopper.message("where is my keyboard")));
    for (status, body) in join_all(burst.iter().map(|it| send(&shopper, it))).await {
        assert!(
            status == 200 || body["errorCode"] == "SessionBusy",
            "{body}"
        );
    }
}

pub async fn sessions(capped: &Capped) {
    let shopper = capped.shop.customer().await;
    let first = shopper.message("hello");
    let reply = shopper.send(&first).await;
    for _ in 1..256 {
        shopper.say("hello").await;
    }
    assert_eq!(
        shopper.send(&first).await,
        reply,
        "a repeat of the last 256"
    );
    eventually("the turns are recorded", async || {
        let history = shopper.get("/v1/sessions/session/history").await.1;
        let entries = history["entries"].as_array().unwrap();
        assert!(entries.len() <= 200);
        (entries.last()?["turn"]["reply"]["number"] == 256).then_some(())
    })
    .await;

    for (length, status) in [(1000, 200), (1001, 413)] {
        let rating = json!({"stars": 5, "comment": "好".repeat(length)});
        let request = shopper.request(Method::POST, "/v1/sessions/session/rating");
        assert_eq!(answer(request.json(&rating)).await.0, status);
    }
    let mut held = Vec::new();
    for count in 1..=17 {
        let request = shopper.request(Method::GET, "/v1/sessions/session/events");
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), if count <= 16 { 200 } else { 429 });
        held.push(response);
    }
}

pub async fn sales(capped: &Capped) {
    let (shopper, database) = (capped.shop.customer().await, capped.shop.database().await);
    let restock = sqlx::query("update variants set stock = null");
    restock.execute(&database).await.unwrap();
    let add = async |count: u32| {
        let words = format!("add {count} of the black City Pack backpack to my cart");
        let cart = shopper.say(&words).await.cart.unwrap_or_default();
        cart.lines.iter().map(|line| line.quantity).sum::<u32>()
    };
    assert_eq!(add(99).await, 99);
    assert!(add(2).await <= 99);
    let mut orders = Vec::new();
    for _ in 0..6 {
        let proposed = shopper.say("check out").await;
        if proposed.proposal.is_some() {
            orders.extend(shopper.confirm(&proposed).await.orders);
        }
        add(2).await;
    }
    assert_eq!(orders.len(), 5, "unpaid orders");

    for id in 0..=50 {
        let (status, body) = capped
            .webhook("/v1/payments", payment(&orders[0].id, id))
            .await;
        assert_eq!(status == 200, id < 50, "payment {id}: {body}");
    }
    let order = &shopper.orders["inTransit"];
    for (length, status) in [(200, 204), (201, 400)] {
        let event = scan(order, &order.replace("FW", "YF77"), &"长".repeat(length));
        assert_eq!(capped.webhook("/v1/carrier/events", event).await.0, status);
    }
    for parcels in 2..=51 {
        let event = scan(order, &format!("YF{parcels}"), "Left");
        let (status, body) = capped.webhook("/v1/carrier/events", event).await;
        assert_eq!(status == 204, parcels <= 50, "parcel {parcels}: {body}");
    }
    let listed = capped.as_staff(Method::GET, "/tickets?limit=4000000000");
    assert!(answer(listed).await.0 < 500);
}

pub async fn photos(capped: &Capped) {
    let shopper = capped.shop.customer().await;
    let upload = |bytes: Vec<u8>| answer(shopper.request(Method::POST, "/v1/photos").body(bytes));
    assert_eq!(upload(vec![0; (10 << 20) + 1]).await.0, 413);
    // A small file whose header claims 65,000 pixels each way.
    let mut jpeg = Cursor::new(Vec::new());
    let picture = image::RgbImage::new(8, 8);
    picture
        .write_to(&mut jpeg, image::ImageFormat::Jpeg)
        .unwrap();
    let mut jpeg = jpeg.into_inner();
    assert_eq!(upload(jpeg.clone()).await.0, 200);
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]);
    jpeg[frame.unwrap() + 5..][..4].copy_from_slice(&[0xfd, 0xe8, 0xfd, 0xe8]);
    assert_eq!(upload(jpeg).await.0, 413);

    shopper
        .confirm(&shopper.say("I want to return the t-shirt").await)
        .await;
    let ticket = shopper.order("delivered").await["returns"][0]["id"].take();
    for count in 1..=10 {
        let mut png = Cursor::new(Vec::new());
        let picture = image::RgbImage::new(8 + count, 8);
        picture.write_to(&mut png, image::ImageFormat::Png).unwrap();
        let path = format!("/v1/photos?ticketId={}", ticket.as_str().unwrap());
        let (status, body) =
            answer(shopper.request(Method::POST, &path).body(png.into_inner())).await;
        assert_eq!(status == 200, count <= 9, "photo {count}: {body}");
    }
}

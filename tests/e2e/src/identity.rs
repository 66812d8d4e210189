//! Guests' one-time codes, logging in with a cart, and the limit on demo customers.

use jiff::Timestamp;
use outbound::signature;
use serde_json::json;

use crate::{
    harness::{Shop, Shopper, http},
    mock::Mock,
};

const SECRET: &str = "a-secret-for-the-guests-codes";

#[tokio::test]
async fn a_code_opens_one_order_to_one_guest_and_logging_in_keeps_the_cart() {
    let merchant = Mock::start(|call| {
        let signed = call.headers[signature::HEADER].to_str().unwrap();
        signature::verify(SECRET, signed, call.body.as_bytes(), Timestamp::now()).unwrap();
        Ok(json!({}))
    })
    .await;
    let shop = Shop::up(&[
        ("encoder", "off"),
        ("guest_code_webhook_url", &format!("{}/codes", merchant.url)),
        (
            "guest_code_webhook_secret",
            &format!("a-newer-secret-that-the-merchant-lacks,{SECRET}"),
        ),
        ("demo_customers_a_minute", "1"),
    ])
    .await;
    let owner = shop.customer().await;
    let another = http()
        .post(format!("{}/v1/demo/customers", shop.url))
        .send();
    assert_eq!(another.await.unwrap().status(), 429);
    let (order, other) = (&owner.orders["delivered"], &owner.orders["unshipped"]);
    let code = async |count: usize| {
        let sent = merchant.after(count, "/codes").await[count - 1].json();
        sent["code"].as_str().unwrap().to_owned()
    };
    let sees =
        async |guest: &Shopper, id: &str| guest.get(&format!("/v1/orders/{id}")).await.0 == 200;

    // An order that does not exist reads the same, and three wrong tries spend a code.
    let (guesser, dreamer) = (shop.signed_in("").await, shop.signed_in("").await);
    let asked = guesser
        .say(&format!("where is my order {order}"))
        .await
        .text;
    let dreamt = dreamer.say("where is my order FW99999999").await.text;
    assert_eq!(asked.replace(order, "FW99999999"), dreamt);
    let right = code(1).await;
    let wrong = if right == "135790" {
        "246801"
    } else {
        "135790"
    };
    for _ in 0..3 {
        assert_eq!(guesser.say(wrong).await.text, dreamer.say(wrong).await.text);
    }
    guesser.say(&right).await;
    assert!(!sees(&guesser, order).await);

    let guest = shop.signed_in("").await;
    guest
        .say("I want to return my T-shirt, I don't like it")
        .await;
    guest.say(order).await;
    let right = code(2).await;
    dreamer.say(&format!("where is my order {other}")).await;
    assert!(dreamer.say(&right).await.orders.is_empty());
    guest.confirm(&guest.say(&right).await).await;
    assert_eq!(
        owner.order("delivered").await["returns"][0]["kind"],
        "return"
    );
    assert!(sees(&guest, order).await && !sees(&guest, other).await);
    let listed = guest.say("show me all my orders").await.orders;
    assert_eq!(Vec::from_iter(listed.iter().map(|card| &card.id)), [order]);
    let moved = guest.say("change my delivery address").await.text;
    assert!(moved.contains("sign in"), "{moved}");

    let database = shop.database().await;
    let expire =
        sqlx::query("update order_passes set valid_until = valid_until - interval '31 minutes'");
    expire.execute(&database).await.unwrap();
    assert!(!sees(&guest, order).await);

    guest.say("recommend some earphones").await;
    let cart = guest
        .say("add the first one to my cart")
        .await
        .cart
        .unwrap();
    for _ in 0..2 {
        let login = json!({"customerId": "c9", "guestId": guest.id});
        let customer = Shopper::holding(&shop.url, &shop.as_gateway("/v1/login", login).await);
        assert_eq!(
            customer.say("show my cart").await.cart.unwrap().lines,
            cart.lines
        );
    }
    let by_guest = guest
        .request(reqwest::Method::POST, "/v1/login")
        .json(&json!({"customerId": "c9"}));
    assert_eq!(by_guest.send().await.unwrap().status(), 401);
}

//! The Shopify connector, on a mock.

use super::{
    shopify_mock::{MANY_VARIANTS, Mock, PRODUCTS, Refunds, TOKEN},
    *,
};
use crate::refunds::{agree_to, once_it, step};

#[tokio::test(flavor = "multi_thread")]
async fn shopify_is_paged_and_no_failure_inside_http_200_passes_for_a_refund() {
    let (mock, routes) = Mock::start();
    let shop = &connect(
        "shopify",
        &serve(routes).await,
        TOKEN,
        "show me some backpacks",
    )
    .await;
    let mock = || mock.lock().unwrap();
    let orders = [("unshipped", "1014"), ("delivered", "1013")];
    let shopper = shopper(
        shop,
        "7",
        orders.map(|(name, id)| (name.into(), id.into())).into(),
    )
    .await;

    assert!(
        shop.run(&["shop", "sync"])
            .starts_with(&format!("{PRODUCTS} products"))
    );
    let count = sqlx::query_scalar("select count(*) from variants");
    let variants: i64 = count.fetch_one(&shop.database().await).await.unwrap();
    assert_eq!(variants as usize, PRODUCTS + MANY_VARIANTS - 1);
    mock().products -= 1;
    // The worker's first sync may still be under way.
    eventually("the last product is sold out", async || {
        shop.run(&["shop", "sync"]);
        let sold_out = sqlx::query_scalar("select product_id from variants where stock = 0");
        let sold_out = sold_out.fetch_optional(&shop.database().await).await;
        sold_out
            .unwrap()
            .filter(|id: &String| *id == PRODUCTS.to_string())
    })
    .await;
    assert_eq!(shopper.say("show me my orders").await.orders.len(), 7);
    let tracked = shopper.say("track order #1013").await;
    assert!(tracked.text.contains("EP123456"), "{tracked:?}");
    assert_eq!(shopper.get("/v1/orders/1007").await.0, 404);
    shopper.say("add 2 Harbour Backpacks to my cart").await;
    let checkout = shopper.say("check out").await;
    let links = Vec::from_iter(checkout.links.iter().map(|link| link.url.as_str()));
    assert_eq!(links, ["https://shop.example/cart/100:2"], "{checkout:?}");

    mock().refunds = Refunds::Throttled;
    let id = agree_to(shop, &shopper, "cancel order #1014", "unshipped").await;
    assert_eq!(shopper.order("unshipped").await["status"], "cancelled");
    step(shop, &id, "approve").await;
    for (failure, next) in [
        ("throttling", Refunds::UserError),
        ("gateway is not available", Refunds::Made("FAILURE")),
        ("has not confirmed", Refunds::Made("PENDING")),
    ] {
        assert_eq!(failed_with(shop, &id, failure).await["state"], "approved");
        assert!(!is_told_refunded(&shopper).await);
        mock().refunds = next;
        let_time_pass(shop).await;
    }
    let statuses = |order: usize| {
        let transactions = mock().orders[order]["transactions"].clone();
        let refunds = transactions.as_array().unwrap()[2..].iter();
        let amount = |it: &Value| it["amountSet"]["presentmentMoney"]["amount"].clone();
        Vec::from_iter(
            refunds.map(|it| format!("{} {}", it["status"], amount(it)).replace('"', "")),
        )
    };
    eventually("a refund is pending", async || statuses(0).get(1).cloned()).await;
    assert!(!is_told_refunded(&shopper).await);
    mock().orders[0]["transactions"][3]["status"] = "SUCCESS".into();
    let_time_pass(shop).await;
    once_it(shop, &id, is_refunded).await;
    assert!(is_told_refunded(&shopper).await);
    assert_eq!(statuses(0), ["FAILURE 44.60", "SUCCESS 44.60"]);

    // The line's discount and tax count, and the delivery fee does not.
    mock().refunds = Refunds::Made("SUCCESS");
    let id = agree_to(shop, &shopper, "I want to return order #1013", "delivered").await;
    let approved = step(shop, &id, "approve").await.1;
    assert_eq!(approved["refundTax"]["minorUnits"], "360");
    eventually("the return is opened", async || {
        mock().returns.first().cloned()
    })
    .await;
    step(shop, &id, "receive").await;
    once_it(shop, &id, is_refunded).await;
    assert_eq!(statuses(1), ["SUCCESS 39.60"]);
    let returns = mock().returns.clone();
    assert_eq!(
        Vec::from_iter(returns.iter().map(|(_, it)| &it["status"])),
        ["CLOSED"]
    );

    check(shop, "8", "10 passed, 2 skipped, 0 failed");
}

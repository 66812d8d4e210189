//! The Medusa connector, on a real Medusa.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use axum::{
    Json, Router,
    body::Bytes,
    http::{HeaderMap, Method, StatusCode, Uri},
    routing::post,
};
use serde_json::json;

use super::{medusa_shop::Medusa, *};
use crate::{
    harness::http,
    refunds::{agree_to, once_it, step},
};

/// Stands between the worker and Medusa, counts the refunds, and loses the first one's answer.
fn lossy_proxy(medusa_url: String, refunds: Arc<AtomicUsize>) -> Router {
    let http = http();
    let forward = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
        let request = http.request(method, format!("{medusa_url}{uri}"));
        let answer = request.headers(headers).body(body).send().await.unwrap();
        if uri.path().ends_with("/refund") && refunds.fetch_add(1, SeqCst) == 0 {
            return (StatusCode::GATEWAY_TIMEOUT, Bytes::new());
        }
        (answer.status(), answer.bytes().await.unwrap())
    };
    Router::new().fallback(forward)
}

/// The order's status, and the amounts of its refunds.
async fn books(medusa: &Medusa, number: &str) -> (Value, Vec<Value>) {
    let fields = "status,*payment_collections.payments.refunds";
    let path = format!("orders?q={number}&order=display_id&fields={fields}");
    let order = medusa.get(&path).await["orders"][0].take();
    let refunds = order["payment_collections"][0]["payments"][0]["refunds"].as_array();
    let amounts = refunds.unwrap().iter().map(|it| it["amount"].clone());
    (order["status"].clone(), amounts.collect())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Medusa: run `make medusa`"]
async fn a_real_medusa_passes_the_suite_and_pays_each_refund_once() {
    let (medusa, refunds) = (
        Arc::new(Medusa::start().await),
        Arc::<AtomicUsize>::default(),
    );
    let proxy = serve(lossy_proxy(medusa.url.clone(), refunds.clone())).await;
    let shop = &connect("medusa", &proxy, &medusa.secret_key, "推荐几款耳机").await;
    let two_orders = |name: &str| ["delivered", "unshipped"].contains(&name);
    let (id, orders) = medusa.add_customer(two_orders).await;
    let shopper = shopper(shop, &id, orders).await;

    let id = agree_to(shop, &shopper, "I want to return the shirt", "delivered").await;
    step(shop, &id, "approve").await;
    step(shop, &id, "receive").await;
    failed_with(shop, &id, "504").await;
    assert!(!is_told_refunded(&shopper).await);
    let_time_pass(shop).await;
    once_it(shop, &id, is_refunded).await;
    assert_eq!(refunds.load(SeqCst), 1);
    assert_eq!(books(&medusa, &shopper.orders["delivered"]).await.1, [89]);
    let returns = medusa.get("returns").await;
    assert_eq!(
        (&returns["count"], &returns["returns"][0]["status"]),
        (&json!(1), &json!("received"))
    );

    let id = agree_to(shop, &shopper, "cancel the backpack", "unshipped").await;
    let order = &shopper.orders["unshipped"];
    assert_eq!(books(&medusa, order).await, (json!("pending"), vec![]));
    step(shop, &id, "approve").await;
    once_it(shop, &id, is_refunded).await;
    assert_eq!(
        books(&medusa, order).await,
        (json!("canceled"), vec![json!(259)])
    );
    assert_eq!(refunds.load(SeqCst), 1);

    let (customer, _) = medusa.add_customer(two_orders).await;
    check(shop, &customer, "11 passed, 1 skipped, 0 failed");
    assert!(shop.run(&["shop", "sync"]).contains(" 0 left out"));

    let weak = Arc::downgrade(&medusa);
    let customer = async move || {
        let medusa = weak.upgrade().unwrap();
        let (id, orders) = medusa.add_customer(|_| true).await;
        Json(json!({"customerId": id, "orders": orders}))
    };
    play_the_suite(shop, &serve(Router::new().route("/", post(customer))).await);
    tax_is_read_from_its_lines(shop, &medusa).await;
}

async fn tax_is_read_from_its_lines(shop: &Shop, medusa: &Medusa) {
    let rate = json!({"name": "VAT", "code": "vat", "rate": 10});
    let region =
        json!({"country_code": "cn", "provider_id": "tp_system", "default_tax_rate": rate});
    medusa.admin("tax-regions", region).await;
    let (id, orders) = medusa.add_customer(|name| name == "delivered").await;
    let shopper = shopper(shop, &id, orders).await;
    let id = agree_to(shop, &shopper, "I want to return the shirt", "delivered").await;
    let ticket = step(shop, &id, "approve").await.1;
    let amounts = ["refund", "refundTax"].map(|field| &ticket[field]["minorUnits"]);
    assert_eq!(amounts, ["9790", "890"], "{ticket}");
}

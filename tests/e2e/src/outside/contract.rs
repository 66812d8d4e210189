//! A merchant's own server of the gRPC contract.

use std::sync::{Arc, Mutex};

use axum::{
    extract::Request,
    http::StatusCode,
    middleware::{Next, from_fn},
    response::IntoResponse,
};
use backends::{
    contract::{Cancellation, Capabilities, Order, PaymentRefund, ReturnStage},
    example::Example,
};
use jiff::Timestamp;
use serde_json::json;
use tools::SHOP_TRADE;

use super::*;
use crate::refunds::{agree_to, once_it, step};

const KEY: &str = "the-example-shop's-key";

/// The network between the worker and the shop.
#[derive(Default)]
struct Wire {
    calls: Vec<String>,
    /// The shop carries out this call, and its answer is lost.
    loses: &'static str,
    /// This call never arrives.
    blocks: &'static str,
}

struct Rig {
    shop: Shop,
    url: String,
    example: Arc<Example>,
    wire: Arc<Mutex<Wire>>,
}

impl Rig {
    async fn start(capabilities: Capabilities) -> Self {
        let (example, wire) = (
            Example::new(capabilities).unwrap(),
            Arc::<Mutex<Wire>>::default(),
        );
        let shared = wire.clone();
        let carry = move |request: Request, next: Next| {
            let call = request.uri().path().rsplit('/').next().unwrap().to_owned();
            let mut wire = shared.lock().unwrap();
            let (lost, blocked) = (wire.loses == call, wire.blocks == call);
            wire.calls.push(call);
            async move {
                let answer = if blocked {
                    None
                } else {
                    Some(next.run(request).await)
                };
                let broken = StatusCode::BAD_GATEWAY.into_response();
                answer.filter(|_| !lost).unwrap_or(broken)
            }
        };
        let url = serve(example.clone().routes(KEY).layer(from_fn(carry))).await;
        Self {
            shop: connect("grpc", &url, KEY, "推荐几款耳机").await,
            url,
            example,
            wire,
        }
    }

    async fn customer(&self) -> Shopper {
        let (id, orders) = self.example.add_customer(Timestamp::now()).unwrap();
        shopper(&self.shop, &id, orders).await
    }

    fn order<T>(&self, id: &str, with: impl FnOnce(&mut Order) -> T) -> T {
        let mut books = self.example.books();
        with(
            books
                .orders
                .iter_mut()
                .find(|order| order.id == id)
                .unwrap(),
        )
    }

    fn refunds(&self, id: &str) -> Vec<i64> {
        self.order(id, |order| {
            order.payments[0]
                .refunds
                .iter()
                .map(|it| it.amount)
                .collect()
        })
    }

    fn calls(&self, name: &str) -> usize {
        let wire = self.wire.lock().unwrap();
        wire.calls.iter().filter(|call| *call == name).count()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_suite_passes_over_the_contract_and_lost_answers_repeat_nothing() {
    let rig = Rig::start(Example::everything()).await;
    let shop = &rig.shop;
    play_the_suite(shop, &format!("{}/customers", rig.url));
    a_lost_refund_is_not_paid_again(&rig).await;
    a_refund_made_in_the_shops_admin_is_not_paid_again(&rig).await;
    a_lost_cancellation_still_owes_its_refund(&rig).await;
    a_write_needs_consent_and_an_order_its_owner(&rig).await;
    an_order_too_large_is_not_read(&rig).await;

    let (customer, _) = rig.example.add_customer(Timestamp::now()).unwrap();
    check(shop, &customer, "11 passed, 1 skipped, 0 failed");
    let synced: Value = serde_json::from_str(&shop.run(&["shop", "sync", "--json"])).unwrap();
    assert_eq!(
        (&synced["changed"], &synced["skipped"]),
        (&json!(0), &json!(0))
    );
    assert_eq!(synced["products"], store::demo::products().unwrap().len());
}

async fn a_lost_refund_is_not_paid_again(rig: &Rig) {
    let (shop, shopper) = (&rig.shop, rig.customer().await);
    let id = agree_to(shop, &shopper, "I want to return the shirt", "delivered").await;
    assert!(rig.example.books().returns.is_empty());
    step(shop, &id, "approve").await;
    let stages = || Vec::from_iter(rig.example.books().returns.values().copied());
    let opened = async || (stages() == [ReturnStage::Open]).then_some(());
    eventually("the shop hears of the return", opened).await;

    rig.wire.lock().unwrap().loses = "Refund";
    step(shop, &id, "receive").await;
    failed_with(shop, &id, "outcome is unknown").await;
    assert!(!is_told_refunded(&shopper).await);
    // Staff who never saw their answer ask again.
    step(shop, &id, "receive").await;
    let_time_pass(shop).await;
    once_it(shop, &id, is_refunded).await;
    assert_eq!(rig.calls("Refund"), 1);
    assert_eq!(rig.refunds(&shopper.orders["delivered"]), [8900]);
    assert_eq!(stages(), [ReturnStage::Received]);
    assert!(is_told_refunded(&shopper).await);
}

async fn a_refund_made_in_the_shops_admin_is_not_paid_again(rig: &Rig) {
    let shop = &rig.shop;
    rig.wire.lock().unwrap().loses = "";
    let cases = [(3000, &[3000, 5900][..]), (8900, &[8900])];
    for ((by_hand, refunds), is_seen_first) in
        cases.into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let shopper = rig.customer().await;
        let order = &shopper.orders["delivered"];
        // The payment covers more than the shirt, so the shop itself would not refuse a second refund.
        rig.order(order, |order| order.payments[0].amount = 50_000);
        let id = agree_to(shop, &shopper, "I want to return the shirt", "delivered").await;
        rig.order(order, |order| {
            order.payments[0].refunds.push(PaymentRefund {
                key: String::new(),
                amount: by_hand,
                pending: true,
            });
        });
        // Reading the order brings our copy up to date before staff decide.
        if is_seen_first {
            shopper.order("delivered").await;
        }
        step(shop, &id, "approve").await;
        step(shop, &id, "receive").await;
        failed_with(shop, &id, "has not confirmed").await;
        rig.order(order, |order| order.payments[0].refunds[0].pending = false);
        let_time_pass(shop).await;
        let ticket = once_it(shop, &id, is_refunded).await;
        assert_eq!(rig.refunds(order), refunds);
        let note = format!("had refunded ¥{} of it already", by_hand / 100);
        assert!(ticket["steps"].to_string().contains(&note), "{ticket}");
    }

    let shopper = rig.customer().await;
    rig.order(&shopper.orders["delivered"], |order| {
        order.payments[0].amount = 50_000;
        order.payments[0].refunds.push(PaymentRefund {
            amount: 8900,
            ..PaymentRefund::default()
        });
    });
    let reply = shopper.say("I want to return the shirt").await;
    assert!(reply.text.contains("already refunded ¥89"), "{reply:?}");
}

async fn a_lost_cancellation_still_owes_its_refund(rig: &Rig) {
    let (shop, shopper) = (&rig.shop, rig.customer().await);
    rig.wire.lock().unwrap().loses = "CancelOrder";
    let proposed = shopper.say("cancel the backpack").await;
    let reply = shopper.confirm(&proposed).await;
    assert!(reply.text.contains("can't tell yet"), "{reply:?}");
    rig.wire.lock().unwrap().loses = "";
    let_time_pass(shop).await;
    let id = crate::refunds::ticket_on(shop, &shopper, "unshipped").await;
    let order = &shopper.orders["unshipped"];
    assert!(rig.refunds(order).is_empty());
    step(shop, &id, "approve").await;
    once_it(shop, &id, is_refunded).await;
    assert_eq!(rig.refunds(order), [25900]);
}

async fn an_order_too_large_is_not_read(rig: &Rig) {
    for (lines, padding, is_read) in [(250, 3 << 20, true), (251, 0, false), (1, 4 << 20, false)] {
        let shopper = rig.customer().await;
        let id = &shopper.orders["unshipped"];
        rig.order(id, |order| {
            order.lines = vec![order.lines[0].clone(); lines];
            order.email = "a".repeat(padding);
        });
        let (status, _) = shopper.get(&format!("/v1/orders/{id}")).await;
        assert_eq!(status == 200, is_read, "{lines} lines: {status}");
    }
}

async fn a_write_needs_consent_and_an_order_its_owner(rig: &Rig) {
    let (owner, other) = (rig.customer().await, rig.customer().await);
    let order = &owner.orders["unshipped"];
    assert_eq!(other.get(&format!("/v1/orders/{order}")).await.0, 404);
    let reply = other.say(&format!("cancel order {order}")).await;
    assert!(reply.proposal.is_none(), "{reply:?}");

    let proposal = owner.say("cancel the backpack").await.proposal.unwrap();
    let call = json!({"apply": {"operation_id": proposal.id}}).to_string();
    let trade = rig.shop.nats("trade").await;
    let answer = trade.request(SHOP_TRADE, call.into()).await.unwrap();
    assert!(String::from_utf8_lossy(&answer.payload).contains("has not consented"));
    assert!(!rig.order(order, |order| order.is_cancelled()));
}

/// The example says that it refunds as it cancels, and does not, as Medusa does when its provider fails.
#[tokio::test(flavor = "multi_thread")]
async fn a_cancellation_that_refunds_waits_and_what_is_undeclared_goes_to_a_person() {
    let rig = Rig::start(Capabilities {
        cancellation: Cancellation::Refunds.into(),
        refunds: true,
        ..Example::read_only()
    })
    .await;
    let (shop, shopper) = (&rig.shop, rig.customer().await);
    let order = &shopper.orders["unshipped"];
    let id = agree_to(shop, &shopper, "cancel the backpack", "unshipped").await;
    assert_eq!(rig.calls("CancelOrder"), 0);
    rig.wire.lock().unwrap().blocks = "Refund";
    step(shop, &id, "approve").await;
    failed_with(shop, &id, "outcome is unknown").await;
    assert!(rig.order(order, |order| order.is_cancelled()));
    assert!(!is_told_refunded(&shopper).await);
    rig.wire.lock().unwrap().blocks = "";
    let_time_pass(shop).await;
    once_it(shop, &id, is_refunded).await;
    assert_eq!(rig.refunds(order), [25900]);

    // The order ships before staff approve.
    let shopper = rig.customer().await;
    let order = &shopper.orders["unshipped"];
    let id = agree_to(shop, &shopper, "cancel the backpack", "unshipped").await;
    let parcels = rig.order(&shopper.orders["inTransit"], |it| it.parcels.clone());
    rig.order(order, |order| order.parcels = parcels);
    step(shop, &id, "approve").await;
    once_it(shop, &id, |ticket| ticket["state"] == "rejected").await;
    assert!(rig.refunds(order).is_empty());

    for words in [
        &["I want to return the shirt"][..],
        &["背包的地址改成上海市浦东新区世纪大道100号"],
        &["之前买的T恤再来一件", "结算"],
        &["电脑开个发票"],
        &["我有什么优惠券"],
    ] {
        let (shopper, mut reply) = (rig.customer().await, Default::default());
        for text in words {
            reply = shopper.say(text).await;
        }
        let reason = reply
            .handoff
            .as_ref()
            .map(|handoff| handoff.reason.as_str());
        assert_eq!(
            (reason, &reply.proposal),
            (Some("unsupported"), &None),
            "{reply:?}"
        );
    }
}

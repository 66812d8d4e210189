//! What each change does to an order's money, and who may make it.

use jiff::SignedDuration;
use shop::{
    CancelReason, Invoices, ItemChange, OrderStatus, Orders, PayWith, Payer, Refusal, Settlement,
};

use super::*;

fn items(variant_id: &str, quantity: u32) -> OrderChange {
    let changes = vec![ItemChange {
        line: 1,
        variant_id: variant_id.into(),
        quantity,
    }];
    OrderChange::Items {
        changes,
        settle_with: None,
    }
}

#[tokio::test]
async fn changing_the_payment_method_and_cancelling_refunds_each_payment_once() {
    let till = Till::open().await;
    let order = till.paid_order(&[add("lamp-plain", 1)]).await;
    let pay_with = PayWith {
        kind: PaymentKind::GiftCard,
        method_id: Some("gift".into()),
    };
    let total = yuan(16_000);
    let moved = till
        .change(&order.id, &OrderChange::Payment { pay_with })
        .await
        .unwrap();
    assert_eq!(
        moved.settlement,
        Settlement {
            total,
            refund: total,
            charged: total,
            due: yuan(0),
            waits: false,
        }
    );
    assert_eq!(moved.order.status(), OrderStatus::Paid);

    let cancel = OrderChange::Cancel {
        reason: CancelReason::NoLongerNeeded,
    };
    let cancelled = till.change(&order.id, &cancel).await.unwrap();
    assert_eq!(cancelled.settlement.refund, total);
    assert_eq!(till.refunds(&cancelled.order).await, yuan(32_000));
}

#[tokio::test]
async fn a_smaller_order_loses_its_threshold_and_a_dearer_one_waits_for_the_difference() {
    let till = Till::open().await;
    let order = till.paid_order(&[add("lamp-plain", 2)]).await;
    assert_eq!(order.sale.total, yuan(29_000));
    let smaller = till
        .change(&order.id, &items("lamp-plain", 1))
        .await
        .unwrap();
    assert_eq!(
        (smaller.settlement.refund, smaller.order.sale.coupons),
        (yuan(13_000), vec![])
    );

    let dearer = till
        .change(&order.id, &items("lamp-rare", 1))
        .await
        .unwrap();
    assert_eq!(
        (dearer.settlement.due, dearer.order.status()),
        (yuan(5_001), OrderStatus::Unpaid)
    );
    assert_eq!(
        till.pay(&order.id, yuan(5_001)).await.unwrap().status(),
        OrderStatus::Paid
    );
    let other_product = till.change(&order.id, &items("mug-small", 1)).await;
    assert_eq!(other_product, Err(Refusal::NoSuchProduct.into()));
}

#[tokio::test]
async fn terms_agreed_before_a_payment_no_longer_hold() {
    let till = Till::open().await;
    let order = till.order("ann", &[add("mug-small", 1)]).await.unwrap();
    let cancel = OrderChange::Cancel {
        reason: CancelReason::Other,
    };
    let agreed = till
        .trade
        .quote_change(&order.id, &cancel, now())
        .await
        .unwrap()
        .settlement;
    till.pay(&order.id, order.sale.total).await.unwrap();
    let refused = till
        .trade
        .change_order(&key(), &order.id, &cancel, &agreed, now())
        .await;
    assert_eq!(refused, Err(Refusal::TermsChanged.into()));
}

#[tokio::test]
async fn an_unpaid_order_lapses_and_a_late_payment_is_owed_back() {
    let till = Till::open().await;
    let edits = [
        add("lamp-rare", 1),
        CartEdit::EnterCode {
            code: "LAST".into(),
        },
    ];
    let order = till.order("ann", &edits).await.unwrap();
    let after = |minutes| now() + SignedDuration::from_mins(minutes);
    assert_eq!(till.worker.lapse_unpaid_orders(after(29)).await, Ok(0));
    assert_eq!(till.worker.lapse_unpaid_orders(after(30)).await, Ok(1));
    assert_eq!(
        till.order("bo", &edits).await.unwrap().sale.coupons,
        ["LAST"]
    );

    let late = till.pay(&order.id, order.sale.total).await.unwrap();
    assert_eq!(late.status(), OrderStatus::Cancelled);
    assert_eq!(till.refunds(&late).await, order.sale.total);
}

#[tokio::test]
async fn a_correction_or_a_new_total_voids_the_invoice() {
    let till = Till::open().await;
    let order = till.paid_order(&[add("lamp-plain", 2)]).await;
    let ids = [order.id.clone()];
    let issue = async |tax_number: Option<&str>| {
        let payer = Payer {
            title: "Blue Fern".into(),
            tax_number: tax_number.map(String::from),
        };
        let terms = till.trade.quote_invoice(&order.id, &payer).await?;
        till.trade.issue_invoice(&key(), &terms, now()).await
    };
    let first = issue(None).await.unwrap();
    assert_eq!(
        issue(Some("91350100M000100Y44")).await,
        Err(Refusal::BadTaxNumber.into())
    );
    let second = issue(Some("91350100M000100Y43")).await.unwrap();
    assert_eq!(
        (&second.terms.replaces, second.terms.amount),
        (&Some(first.number), yuan(29_000))
    );
    assert_eq!(till.trade.invoices(&ids).await.unwrap(), [second]);
    till.change(&order.id, &items("lamp-plain", 1))
        .await
        .unwrap();
    assert_eq!(till.trade.invoices(&ids).await.unwrap(), []);
}

#[tokio::test]
async fn after_sales_reads_an_order_and_cannot_reprice_it() {
    let till = Till::open().await;
    let order = till.paid_order(&[add("mug-small", 1)]).await;
    assert_eq!(
        till.after_sales.order(&order.id).await.unwrap(),
        Some(order)
    );
    for (shop, statement) in [
        (&till.after_sales, "update orders set sale = '{}'"),
        (&till.after_sales, "update payment_methods set balance = 1"),
        (&till.trade, "update variants set price = 1"),
    ] {
        let error = sqlx::query(statement)
            .execute(shop.pool())
            .await
            .unwrap_err();
        assert!(
            error.to_string().contains("permission denied"),
            "{statement}: {error}"
        );
    }
}

#[tokio::test]
async fn the_demo_refuses_a_real_shop() {
    let till = Till::open().await;
    let error = store::demo::seed(till.owner.pool(), "http://127.0.0.1")
        .await
        .unwrap_err();
    assert!(error.to_string().contains("real shop"), "{error}");
}

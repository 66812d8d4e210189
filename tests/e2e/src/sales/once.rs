//! Repeats and races each leave one effect.

use futures::future::join_all;
use shop::{CancelReason, OrderStatus, Orders, Refusal, ShopError};

use super::*;

#[tokio::test]
async fn a_hundred_repeats_of_each_write_leave_one_effect() {
    let till = Till::open().await;
    let edits = [add("mug-small", 2)];
    join_all((0..100).map(|_| till.trade.edit_cart("edit", "ann", &edits, now()))).await;
    assert_eq!(
        till.trade.cart("ann", now()).await.unwrap().bill.lines[0].quantity,
        2
    );

    let terms = till.fill_cart("ann", &edits).await.unwrap();
    let placed =
        join_all((0..100).map(|_| till.trade.place_order("place", "ann", &terms, now()))).await;
    let order = placed[0].clone().unwrap();
    assert!(placed.iter().all(|repeat| *repeat == placed[0]));
    assert_eq!(till.trade.recent_orders("ann").await.unwrap().len(), 1);
    assert_eq!(till.stock("mug-small").await, 58);

    let amount = order.sale.total;
    let payment = Payment {
        refunded_elsewhere: 0,
        id: "t1".into(),
        kind: PaymentKind::Card,
        method_id: None,
        amount,
        at: now(),
    };
    let paid =
        join_all((0..100).map(|_| till.orchestrator.record_payment(&order.id, &payment, now())))
            .await;
    assert!(
        paid.iter()
            .all(|paid| paid.as_ref().unwrap().sale.payments.len() == 1)
    );

    let cancel = OrderChange::Cancel {
        reason: CancelReason::Other,
    };
    let agreed = till
        .trade
        .quote_change(&order.id, &cancel, now())
        .await
        .unwrap()
        .settlement;
    let cancelled = join_all((0..100).map(|_| {
        till.trade
            .change_order("cancel", &order.id, &cancel, &agreed, now())
    }))
    .await;
    let much_later = now() + jiff::SignedDuration::from_hours(24 * 30);
    till.worker
        .forget_old_carts_and_keys(much_later)
        .await
        .unwrap();
    let late = till
        .worker
        .change_order("cancel", &order.id, &cancel, &agreed, much_later)
        .await;
    assert!(cancelled.iter().all(|repeat| *repeat == late));
    let order = late.unwrap().order;
    assert_eq!(order.status(), OrderStatus::Cancelled);
    assert_eq!(
        (till.refunds(&order).await, till.stock("mug-small").await),
        (amount, 60)
    );
}

/// Both agree to their terms before either orders. Returns the loser's refusal.
async fn race(till: &Till, edits: [&[CartEdit]; 2]) -> ShopError {
    let ann = till.fill_cart("ann", edits[0]).await.unwrap();
    let bo = till.fill_cart("bo", edits[1]).await.unwrap();
    match tokio::join!(
        till.trade.place_order("ann's", "ann", &ann, now()),
        till.trade.place_order("bo's", "bo", &bo, now())
    ) {
        (Ok(_), Err(refusal)) | (Err(refusal), Ok(_)) => refusal,
        both => panic!("there must be one winner: {both:?}"),
    }
}

#[tokio::test]
async fn the_last_item_has_one_winner_and_the_feed_tells_of_it() {
    let till = Till::open().await;
    let revision = till.trade.catalogue_changes(0, 100).await.unwrap().revision;
    let lost = race(&till, [&[add("lamp-rare", 1)]; 2].map(|edits| &edits[..])).await;
    assert!(matches!(
        lost,
        ShopError::Refused(Refusal::OutOfStock { .. } | Refusal::TermsChanged)
    ));
    assert_eq!(till.stock("lamp-rare").await, 0);
    let changed = till
        .trade
        .catalogue_changes(revision, 100)
        .await
        .unwrap()
        .products;
    assert_eq!(
        changed
            .iter()
            .map(|product| &product.id)
            .collect::<Vec<_>>(),
        ["lamp"]
    );
}

#[tokio::test]
async fn the_last_use_of_a_coupon_has_one_winner() {
    let till = Till::open().await;
    let code = CartEdit::EnterCode {
        code: "last".into(),
    };
    let lost = race(
        &till,
        [
            &[add("mug-small", 1), code.clone()],
            &[add("lamp-plain", 1), code],
        ],
    )
    .await;
    assert_eq!(lost, Refusal::TermsChanged.into());
    assert_eq!(
        till.stock("mug-small").await + till.stock("lamp-plain").await,
        119
    );
}

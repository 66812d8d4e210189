//! Once staff say that an order shipped as it was, everything agrees.

use serde_json::{Value, json};

use super::{NEW_ADDRESS, finish, have, hears, tasks};
use crate::{
    harness::{Shop, Shopper},
    imports::{days_ago, import},
};

#[tokio::test]
async fn an_order_that_shipped_as_it_was_is_shipped_for_everybody() {
    let shop = &Shop::up(&[]).await;
    let placed = days_ago(1);
    let mut orders = String::from(
        "Order,Customer ID,Date,Status,SKU,Product,Quantity,Price,Recipient,Phone,Address,City,Postcode\n",
    );
    for (order, customer) in [(7001, "ann"), (7002, "bo"), (7003, "cy")] {
        for goods in [
            "LAM,Desk Lamp,1,60",
            "SH,Linen Shirt,1,50",
            "MUG,Stone Mug,1,22",
        ] {
            orders += &format!(
                "{order},{customer},{placed},paid,{goods},Ann Lee,07700900123,3 Old Road,York,YO1 7HH\n"
            );
        }
    }
    import(shop, "orders", orders.as_bytes(), &[]);
    a_new_address(shop).await;
    a_cancellation(shop).await;
    a_removed_item(shop).await;

    // An export from before the parcels left takes nothing back.
    import(shop, "orders", orders.as_bytes(), &[]);
    for (id, status) in [(7001, "shipped"), (7002, "shipped"), (7003, "delivered")] {
        assert_eq!(
            staff_read(shop, &format!("orders/{id}")).await["status"],
            status
        );
    }
}

async fn staff_read(shop: &Shop, path: &str) -> Value {
    shop.as_staff(path, None).await.1
}

async fn refund_of(shop: &Shop, order: &str) -> Value {
    staff_read(shop, &format!("tickets?orderId={order}")).await["tickets"][0].clone()
}

async fn reject(shop: &Shop, ticket: &Value) -> u16 {
    let path = format!("tickets/{}/reject", ticket["id"].as_str().unwrap());
    let why = json!({"why": "The goods have left."});
    shop.as_staff(&path, Some(why)).await.0
}

async fn is_shipped_as_it_was(shopper: &Shopper, id: &str) {
    let shown = shopper.say(&format!("show me order {id}")).await.text;
    for part in ["3 Old Road", "Stone Mug", "shipped as it was"] {
        assert!(shown.contains(part), "{shown}");
    }
    assert!(
        !shown.contains("not yet shipped") && !shown.contains("Mill Lane"),
        "{shown}"
    );
    let tracked = shopper.say(&format!("where is order {id}")).await.text;
    assert!(
        tracked.contains("has shipped") && !tracked.contains('\n'),
        "{tracked}"
    );
    for words in [
        format!("cancel order {id}"),
        format!("change the address of order {id} to {NEW_ADDRESS}"),
    ] {
        let reply = shopper.say(&words).await;
        assert!(
            reply.proposal.is_none() && reply.text.contains("already shipped"),
            "{}",
            reply.text
        );
    }
    let (_, order) = shopper.get(&format!("/v1/orders/{id}")).await;
    assert_eq!(
        json!([order["status"], order["total"]["minorUnits"]]),
        json!(["shipped", "13200"])
    );
}

async fn a_new_address(shop: &Shop) {
    let ann = shop.signed_in("ann").await;
    have(
        &ann,
        &format!("change the address of order 7001 to {NEW_ADDRESS}"),
    )
    .await;
    let task = tasks(shop).await.remove(0);
    assert_eq!(
        task["differences"],
        json!([{"part": "address", "before": "3 Old Road, York, YO1 7HH", "after": NEW_ADDRESS}])
    );

    // A change that staff have not seen is too late as well, and so is a proposal that waits.
    have(&ann, "add a note to order 7001: ring twice").await;
    let proposed = ann.say("cancel order 7001").await;
    assert_eq!(finish(shop, &task, true).await.0, 200);
    assert!(tasks(shop).await.is_empty());
    ann.confirm(&proposed).await;
    is_shipped_as_it_was(&ann, "7001").await;
    let order = staff_read(shop, "orders/7001").await;
    assert_eq!(json!([order["note"], order["refunds"]]), json!(["", []]));
}

async fn a_cancellation(shop: &Shop) {
    let bo = shop.signed_in("bo").await;
    have(&bo, "cancel order 7002").await;
    let ticket = refund_of(shop, "7002").await;
    assert_eq!(ticket["tooLate"], false);
    assert_eq!(reject(shop, &ticket).await, 409);

    finish(shop, &tasks(shop).await[0], true).await;
    hears(&bo, "had shipped before your cancellation").await;
    is_shipped_as_it_was(&bo, "7002").await;
    let ticket = refund_of(shop, "7002").await;
    assert_eq!(
        json!([
            ticket["tooLate"],
            ticket["refund"]["minorUnits"],
            ticket["actions"]
        ]),
        json!([true, "13200", ["review", "approve", "reject"]])
    );
    assert_eq!(reject(shop, &ticket).await, 200);
}

async fn a_removed_item(shop: &Shop) {
    let cy = shop.signed_in("cy").await;
    have(&cy, "cancel the stone mug").await;
    let told = cy.say("what is the status of my refund?").await.text;
    assert!(
        told.contains("for Stone Mug:") && !told.contains("Lamp"),
        "{told}"
    );
    let task = tasks(shop).await.remove(0);
    assert_eq!(
        task["differences"],
        json!([
            {"part": "item", "before": "Stone Mug ×1 · MUG", "after": ""},
            {"part": "total", "before": "¥132", "after": "¥110"},
        ])
    );

    finish(shop, &task, true).await;
    is_shipped_as_it_was(&cy, "7003").await;
    let ticket = refund_of(shop, "7003").await;
    assert_eq!(
        json!([
            ticket["tooLate"],
            ticket["lines"][0]["item"]["title"],
            ticket["actions"]
        ]),
        json!([true, "Stone Mug", ["review", "approve", "reject"]])
    );

    // Staff pay all the same. The mug cannot then be refunded again, and the lamp is worth what it was.
    let approve = format!("tickets/{}/approve", ticket["id"].as_str().unwrap());
    let seen = json!({"refundMinorUnits": 2200});
    assert_eq!(shop.as_staff(&approve, Some(seen)).await.0, 200);
    let arrived = format!(
        "Order,Tracking Number,Status,Delivered At\n7003,P7003,delivered,{}\n",
        days_ago(0)
    );
    import(shop, "shipments", arrived.as_bytes(), &[]);
    let again = cy
        .say("I want to return the stone mug, I don't need it")
        .await;
    assert!(
        again.proposal.is_none() && again.text.contains("already"),
        "{}",
        again.text
    );
    let lamp = cy
        .say("I want to return the desk lamp, I don't need it")
        .await;
    assert!(lamp.text.contains("The refund is ¥60"), "{}", lamp.text);
}

//! The merchant's next export does not have the changes that are still on their way to them.

use serde_json::json;

use super::{NEW_ADDRESS, finish, have, hears, tasks};
use crate::{
    harness::Shop,
    imports::{days_ago, import},
};

#[tokio::test]
async fn an_old_export_undoes_no_change_and_resells_no_stock() {
    let shop = Shop::up(&[]).await;
    let database = shop.database().await;
    let placed = days_ago(1);
    let load = |status: &str, street: &str| {
        let products = b"sku,title,price,stock\nU-1,Umbrella,39,5\n";
        import(&shop, "products", products, &[]);
        let orders = format!(
            "Order,Customer ID,Date,Status,Product,Quantity,Price,Recipient,Phone,Address,City,Postcode\n\
             7001,ann,{placed},paid,Enamel Kettle,1,120,Ann Lee,07700900123,{street},York,YO1 7HH\n\
             7002,ann,{placed},{status},Wool Blanket,1,80,Ann Lee,07700900123,3 Old Road,York,YO1 7HH\n"
        );
        import(&shop, "orders", orders.as_bytes(), &[]);
    };
    let stock = async || -> i64 {
        let query = sqlx::query_scalar("select stock from variants where id = 'U-1'");
        query.fetch_one(&database).await.unwrap()
    };
    load("paid", "3 Old Road");
    let ann = shop.signed_in("ann").await;
    let order = async |id| ann.get(&format!("/v1/orders/{id}")).await.1;
    have(
        &ann,
        &format!("change the address of order 7001 to {NEW_ADDRESS}"),
    )
    .await;
    have(&ann, "cancel order 7002").await;
    let bo = shop.customer().await;
    bo.say("add 2 umbrellas to my cart").await;
    have(&bo, "check out").await;
    assert_eq!(stock().await, 3);

    load("paid", "3 Old Road");
    let moved = order(7001).await;
    assert!(moved["address"].as_str().unwrap().contains("12 Mill Lane"));
    assert_eq!(order(7002).await["status"], "cancelled");
    assert_eq!(stock().await, 3);
    let waiting = tasks(&shop).await;
    assert_eq!(waiting.len(), 3);

    // Even a change back to what an earlier file said waits for the merchant.
    let changed_back =
        "update orders set imported_digest = md5(customer_id || sale::text) where id = '7001'";
    sqlx::query(changed_back).execute(&database).await.unwrap();
    load("paid", "9 Between Street");
    assert_eq!(order(7001).await, moved);

    for task in &waiting {
        finish(&shop, task, false).await;
    }
    hears(&ann, "now has your cancellation").await;
    for _ in 0..2 {
        load("shipped", "3 Old Road");
    }
    assert_eq!(stock().await, 5);
    let [shipped] = &tasks(&shop).await[..] else {
        panic!("one task should wait")
    };
    assert_eq!(shipped["changes"], json!(["order.shipped_anyway"]));
    assert_eq!(order(7002).await["warehouse"], "too_late");
    let (_, tickets) = shop.as_staff("tickets?orderId=7002", None).await;
    assert_eq!(tickets["tickets"][0]["tooLate"], true);
    finish(&shop, shipped, false).await;
    assert_eq!(order(7002).await["status"], "shipped");
    hears(&ann, "order 7002 had shipped before your cancellation").await;
}

use serde_json::json;

use super::{NEW_ADDRESS, finish, have, hears, tasks};
use crate::harness::Shop;

#[tokio::test]
async fn with_no_webhook_a_change_is_a_task_until_staff_have_passed_it_on() {
    let shop = Shop::up(&[]).await;
    let ann = shop.customer().await;
    let order = &ann.orders["unshipped"];
    let said = have(
        &ann,
        &format!("change the backpack's address to {NEW_ADDRESS}"),
    )
    .await;
    assert!(
        said.contains("The warehouse doesn't know yet") && !said.contains("Done"),
        "{said}"
    );
    assert_eq!(ann.order("unshipped").await["warehouse"], "with_staff");
    assert_eq!(ann.get("/v1/staff/tasks").await.0, 403);
    let seen = tasks(&shop).await.remove(0);
    assert_eq!(
        (&seen["orderId"], &seen["changes"]),
        (&json!(order), &json!(["order.address_changed"]))
    );

    // It is cancelled while staff are entering the address, and their "done" does not cover that.
    have(&ann, "cancel the backpack order").await;
    let both = json!(["order.address_changed", "order.cancelled"]);
    assert_eq!(tasks(&shop).await[0]["changes"], both);
    let (one, other) = tokio::join!(finish(&shop, &seen, false), finish(&shop, &seen, false));
    assert_eq!((one.0.min(other.0), one.0.max(other.0)), (200, 409));
    let left = tasks(&shop).await.remove(0);
    assert_eq!(left["changes"], json!(["order.cancelled"]));
    let view = format!("show me order {order}");
    let said = ann.say(&view).await.text;
    assert!(said.contains("have to pass the cancellation on"), "{said}");

    assert_eq!(finish(&shop, &left, false).await.0, 200);
    assert!(tasks(&shop).await.is_empty());
    let news = format!("The warehouse now has your cancellation of order {order}.");
    assert_eq!(hears(&ann, &news).await, [news]);
    let said = ann.say(&view).await.text;
    assert!(
        said.contains("The warehouse has your cancellation"),
        "{said}"
    );
    let (_, trail) = shop.as_staff(&format!("audit?subject={order}"), None).await;
    let trail = trail["actions"].as_array().unwrap().iter();
    let trail = Vec::from_iter(trail.map(|it| json!([it["action"], it["detail"]])));
    assert_eq!(
        trail,
        [
            json!(["task.done", "order.cancelled"]),
            json!(["task.done", "order.address_changed"])
        ]
    );
    for (id, status) in [("999", 404), ("first", 400)] {
        assert_eq!(finish(&shop, &json!({"id": id}), false).await.0, status);
    }

    let wei = shop.customer().await;
    let said = have(&wei, "背包的订单备注：请放门口").await;
    assert!(said.contains("仓库还不知道这次修改"), "{said}");
    finish(&shop, &tasks(&shop).await[0], true).await;
    assert_eq!(hears(&wei, "已经发出").await.len(), 1);
    assert_eq!(wei.order("unshipped").await["warehouse"], "too_late");

    let bo = shop.customer().await;
    let said = have(&bo, &format!("change my default address to {NEW_ADDRESS}")).await;
    assert!(said.contains("Our staff have yet to enter it"), "{said}");
    let path = format!("tasks/{}", tasks(&shop).await[0]["id"].as_str().unwrap());
    let (_, saved) = shop.as_staff(&path, None).await;
    assert!(
        saved["savedAddress"]
            .as_str()
            .unwrap()
            .contains("12 Mill Lane")
    );

    // A delivery request is a ticket, which waits for staff already.
    let said = have(&bo, "please hurry up the backpack's shipping").await;
    assert!(said.contains("have yet to pass it on"), "{said}");
    let waiting = format!("tickets?state=pending_review&customerId={}", bo.id);
    assert_eq!(
        shop.as_staff(&waiting, None).await.1["tickets"][0]["kind"],
        "expedite"
    );

    // The order of a customer who is erased must still go to the right place.
    have(
        &bo,
        &format!("change the backpack's address to {NEW_ADDRESS}"),
    )
    .await;
    let export = shop.run(&["customer", "export", &bo.id]);
    assert!(export.contains("customer.address_changed"));
    shop.run(&["customer", "erase", &bo.id]);
    let [kept] = &tasks(&shop).await[..] else {
        panic!("one task should stay")
    };
    assert_eq!(kept["orderId"], bo.orders["unshipped"]);
    assert!(kept["customerId"].as_str().unwrap().starts_with("erased:"));
}

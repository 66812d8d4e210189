//! A merchant's customers, orders and shipments, from their files to a conversation and through a repeat.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::harness::Shop;

pub fn import(shop: &Shop, kind: &str, text: &[u8], options: &[&str]) -> Value {
    let file = shop.data.path().join("import.csv");
    std::fs::write(&file, text).unwrap();
    let mut command = shop.command("floorwalker");
    let output = command
        .args(["import", kind, "--json"])
        .arg(file)
        .args(options)
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        output.status.success(),
        report["error"].is_null(),
        "{report}"
    );
    report
}

pub fn days_ago(days: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(24 * days)
}

#[tokio::test]
async fn imported_orders_are_tracked_and_returned_and_a_repeat_undoes_nothing() {
    let shop = Shop::up(&[]).await;
    // "客户编号,邮箱" in GBK.
    let customers = b"\xbf\xcd\xbb\xa7\xb1\xe0\xba\xc5,\xd3\xca\xcf\xe4\nc1,ann@shop.example\n";
    let refused = import(&shop, "customers", customers, &[]);
    assert!(
        refused["error"]
            .as_str()
            .unwrap()
            .contains("--encoding gbk")
    );
    assert_eq!(
        import(&shop, "customers", customers, &["--encoding", "gbk"])["customers"],
        1
    );

    let (placed, shipped, delivered) = (days_ago(4), days_ago(2), days_ago(1));
    let orders = format!(
        "Order,Email,Date,Status,Product,Quantity,Price,Order total\n\
         #7001,Ann@shop.example,{placed},shipped,Enamel Kettle,1,120,100\n\
         #7002,ann@shop.example,{placed},paid,Wool Blanket,1,80,\n\
         #7003,ann@shop.example,{placed},unpaid,Oak Stool,1,60,\n"
    );
    let bad = format!("{orders}#7004,ann@shop.example,soon,paid,Mug,1,5,\n");
    assert_eq!(
        import(&shop, "orders", bad.as_bytes(), &[])["badRows"][0]["row"],
        5
    );
    assert_eq!(
        import(&shop, "orders", orders.as_bytes(), &["--dry-run"])["added"],
        3
    );
    assert_eq!(import(&shop, "orders", orders.as_bytes(), &[])["added"], 3);

    let ann = shop.signed_in("c1").await;
    let said = ann.say("where is order #7001").await.text;
    assert!(
        said.contains("Enamel Kettle") && !said.contains("tracking number"),
        "{said}"
    );
    let shipments = format!(
        "Order,Carrier,Tracking number,Shipped at,Delivered at\n7001,Post,P77,{shipped},{delivered}\n"
    );
    assert_eq!(
        import(&shop, "shipments", shipments.as_bytes(), &[])["updated"],
        1
    );
    let said = ann.say("where is order #7001").await.text;
    assert!(
        said.contains("was delivered") && said.contains("P77"),
        "{said}"
    );

    ann.confirm(
        &ann.say("I want to return order #7001, I don't need it")
            .await,
    )
    .await;
    ann.confirm(&ann.say("cancel order #7002").await).await;
    let repeat = import(
        &shop,
        "orders",
        orders.replace(",120,100", ",120,120").as_bytes(),
        &[],
    );
    assert!(
        repeat["unchanged"] == 3 && repeat["notes"][1]["row"] == 3,
        "{repeat}"
    );
    let order = async |id| ann.get(&format!("/v1/orders/{id}")).await.1;
    let returned = order(7001).await;
    assert_eq!(returned["status"], "delivered");
    assert_eq!(returned["returns"][0]["refund"]["minorUnits"], "10000");
    assert_eq!(order(7002).await["status"], "cancelled");
    assert_eq!(order(7003).await["status"], "unpaid");
    import(
        &shop,
        "orders",
        orders.replace("unpaid", "paid").as_bytes(),
        &[],
    );
    assert_eq!(order(7003).await["status"], "paid");

    let whole = import(
        &shop,
        "products",
        b"sku,title,price\nU-1,Umbrella,39\n",
        &["--withdraw-missing"],
    );
    assert!(whole["withdrawn"].as_u64().unwrap() > 100, "{whole}");
    let on_sale =
        sqlx::query_scalar::<_, String>("select id from variants where stock is distinct from 0");
    assert_eq!(
        on_sale.fetch_all(&shop.database().await).await.unwrap(),
        ["U-1"]
    );
}

#[tokio::test]
async fn a_gift_card_pays_and_an_old_file_does_not_bring_the_money_back() {
    let shop = Shop::up(&[]).await;
    let methods = |balance: u32| {
        let text = format!(
            "Email,Method ID,Type,Last four,Balance\nann@shop.example,visa,card,4242,\nann@shop.example,gift,gift card,,{balance}\n"
        );
        import(&shop, "payment-methods", text.as_bytes(), &[])
    };
    let stored = || {
        let mut command = shop.command("floorwalker");
        let output = command.args(["customer", "export", "c1"]).output().unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["tables"].take()
    };
    let balance = || {
        let methods = stored()["payment_methods"].as_array().unwrap().clone();
        methods.iter().find_map(|method| method["balance"].as_i64())
    };
    assert_eq!(methods(100)["badRows"][0]["row"], 2);
    import(
        &shop,
        "customers",
        b"Customer ID,Email\nc1,ann@shop.example\n",
        &[],
    );
    assert_eq!(methods(90)["giftCards"], 1);
    methods(100);
    assert_eq!(balance(), Some(10_000));

    let placed = days_ago(1);
    let orders = format!(
        "Order,Customer ID,Date,Product,Price,Payment method ID\n7001,c1,{placed},Wool Blanket,80,visa\n7002,c1,{placed},Oak Stool,60,gone\n"
    );
    let notes = &import(&shop, "orders", orders.as_bytes(), &[])["notes"];
    assert!(notes[0]["row"] == 3 && notes[1].is_null(), "{notes}");
    let stored = stored();
    let mut orders = stored["orders"].as_array().unwrap().iter();
    let paid = &orders.find(|it| it["id"] == "7001").unwrap()["sale"]["payments"][0];
    assert!(
        paid["kind"] == "card" && paid["method_id"] == "visa",
        "{paid}"
    );

    let ann = shop.signed_in("c1").await;
    ann.confirm(
        &ann.say("change the payment method of order #7001 to my gift card")
            .await,
    )
    .await;
    assert_eq!(balance(), Some(2000));
    assert_eq!(methods(100)["notes"][0]["row"], 3);
    assert_eq!(balance(), Some(2000));
    // Once a file has caught up, later ones count again.
    methods(20);
    methods(50);
    assert_eq!(balance(), Some(5000));
}

//! A checkout with two coupons and tax, from the cart to the dashboard.

use shop::{Orders, Payment, PaymentKind, Payments};
use store::PgShop;

use super::*;
use crate::harness::{NO_ENCODER, body, http};

const SALES: &str = "
    rules = { shipping_fee = 1000, tax = { percent = 10, included = false, on_delivery = true } }
    coupons = [
      { code = 'OVER300', title.en = 'a', offer = { kind = 'threshold', from = 30000, off = 3000 } },
      { code = 'TEN', title.en = 'b', offer = { kind = 'fixed', off = 1000 } },
    ]";

async fn discounts(shop: &Shop) -> Vec<(String, i64)> {
    let request = http().get(format!("{}/v1/staff/dashboard", shop.url));
    let dashboard = body(request.bearer_auth(shop.data.secret("staff-key").unwrap())).await;
    let coupons = dashboard["coupons"].as_array().unwrap().iter();
    let discount = |it: &Value| (it["code"].as_str().unwrap().into(), minor(&it["discount"]));
    coupons.map(discount).collect()
}

#[tokio::test]
async fn tax_follows_the_coupons_and_each_coupon_has_its_own_discount() {
    let shop = &Shop::up(NO_ENCODER).await;
    let rules = shop.data.path().join("sales.toml");
    std::fs::write(&rules, SALES).unwrap();
    shop.run(&["sales", rules.to_str().unwrap()]);
    import(shop, "products", b"sku,title,price\nZ-1,Zither,400\n", &[]);
    let shopper = shop.customer().await;
    crate::harness::eventually("the product is known", async || {
        shopper
            .say("add the zither to my cart")
            .await
            .cart
            .filter(|cart| !cart.lines.is_empty())
    })
    .await;
    let proposed = shopper.say("check out").await;
    let cart = proposed.cart.clone().unwrap();
    let amounts = [cart.shipping, cart.tax, cart.total].map(|it| it.unwrap().minor_units);
    assert_eq!(amounts, [1000, 3700, 40_700]);
    assert!(proposed.text.contains("¥37"), "{proposed:?}");

    let id = shopper.confirm(&proposed).await.orders.remove(0).id;
    let (records, now) = (PgShop::new(shop.database().await), jiff::Timestamp::now());
    let payment = Payment {
        id: "p".into(),
        kind: PaymentKind::Card,
        method_id: None,
        amount: records.order(&id).await.unwrap().unwrap().sale.total,
        refunded_elsewhere: 0,
        at: now,
    };
    records.record_payment(&id, &payment, now).await.unwrap();
    let own = [("OVER300".to_owned(), 3000), ("TEN".to_owned(), 1000)];
    assert_eq!(discounts(shop).await, own);

    // As an order was stored before it recorded its discounts or any tax.
    let older = "update orders set sale = jsonb_set(sale::jsonb - 'discounts', '{lines,0,paid,minor}', '36000')::json
                 where id = $1";
    sqlx::query(older)
        .bind(&id)
        .execute(records.pool())
        .await
        .unwrap();
    assert_eq!(discounts(shop).await, own);
}

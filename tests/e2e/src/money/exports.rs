//! Shopify's order export, with its tax and its refunds.

use super::*;
use crate::harness::NO_ENCODER;

const PRODUCTS: &[u8] =
    b"sku,title,price\nK-1,Enamel Kettle,50\nM-1,Stone Mug,22\nB-1,Wool Blanket,80\n";

/// A kettle, a mug and a blanket for ¥152, with ¥10 of delivery that bears no tax.
fn export(
    shop: &Shop,
    order: &str,
    is_delivered: bool,
    [tax, total, refunded]: [&str; 3],
) -> Value {
    let (placed, delivered) = (days_ago(3), days_ago(1).to_string());
    let delivered = if is_delivered { &delivered } else { "" };
    let status = match refunded {
        "0.00" => "paid",
        _ if refunded == total => "refunded",
        _ => "partially_refunded",
    };
    let file = format!(
        "Name,Email,Financial Status,Paid at,Delivered at,Subtotal,Shipping,Taxes,Total,Discount Amount,Created at,\
         Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Lineitem taxable,Refunded Amount,Tax 1 Name,Tax 1 Value\n\
         #{order},{order}@shop.example,{status},{placed},{delivered},152.00,10.00,{tax},{total},0.00,{placed},\
         1,Enamel Kettle,50.00,K-1,true,{refunded},Tax 10%,{tax}\n\
         #{order},{order}@shop.example,,,,,,,,,{placed},1,Stone Mug,22.00,M-1,true,,,\n\
         #{order},{order}@shop.example,,,,,,,,,{placed},1,Wool Blanket,80.00,B-1,true,,,\n"
    );
    import(shop, "orders", file.as_bytes(), &[])
}

async fn buyer(shop: &Shop, order: &str) -> Shopper {
    shop.signed_in(&format!("{order}@shop.example")).await
}

#[tokio::test]
async fn tax_and_refunds_in_an_export_count_once() {
    let shop = &Shop::up(NO_ENCODER).await;
    import(shop, "products", PRODUCTS, &[]);
    each_line_has_its_own_tax(shop).await;
    a_refunded_item_is_not_refunded_again(shop).await;
    a_later_export_tells_its_own_refunds_from_ours(shop).await;
}

async fn each_line_has_its_own_tax(shop: &Shop) {
    for (order, [tax, total], mug, drop, invoice) in [
        (
            "7001",
            ["15.20", "177.20"],
            [2420, 220],
            1100,
            "¥142, of which ¥12 is tax",
        ),
        (
            "7002",
            ["13.82", "162.00"],
            [2200, 200],
            1000,
            "¥130, of which ¥10.91 is tax",
        ),
    ] {
        set_price(shop, "K-1", 5000).await;
        export(shop, order, false, [tax, total, "0.00"]);
        let buyer = buyer(shop, order).await;
        let unchanged = buyer.say("I want price protection for the kettle").await;
        assert!(
            unchanged.proposal.is_none() && unchanged.text.contains("nothing to refund"),
            "{unchanged:?}"
        );

        ask(shop, &buyer, "cancel the mug", order).await;
        let ticket = latest(shop, order).await;
        assert_eq!([&ticket["refund"], &ticket["refundTax"]].map(minor), mug);

        set_price(shop, "K-1", 4000).await;
        let claim = ask(
            shop,
            &buyer,
            "I want price protection for the kettle",
            order,
        )
        .await;
        assert_eq!(pay(shop, &claim).await, drop);
        let proposed = buyer
            .say("I need a personal invoice made out to Ann Lee")
            .await;
        assert!(proposed.text.contains(invoice), "{proposed:?}");
    }
}

async fn a_refunded_item_is_not_refunded_again(shop: &Shop) {
    for (order, refunded) in [("7011", "24.20"), ("7012", "177.20")] {
        export(shop, order, true, ["15.20", "177.20", refunded]);
        let reply = buyer(shop, order)
            .await
            .say("I want to return the mug")
            .await;
        assert!(
            reply.proposal.is_none() && reply.text.contains("already refunded"),
            "{reply:?}"
        );
    }
    let status = buyer(shop, "7011").await.say("where is my refund").await;
    assert!(status.text.contains("refunded ¥24.20"), "{status:?}");
    let kettle = ask(
        shop,
        &buyer(shop, "7011").await,
        "I want to return the kettle",
        "7011",
    )
    .await;
    assert_eq!(pay(shop, &kettle).await, 5500);
}

async fn a_later_export_tells_its_own_refunds_from_ours(shop: &Shop) {
    let again = |refunded| export(shop, "7021", true, ["15.20", "177.20", refunded]);
    again("0.00");
    let buyer = buyer(shop, "7021").await;
    let kettle = ask(shop, &buyer, "I want to return the kettle", "7021").await;
    assert_eq!(pay(shop, &kettle).await, 5500);
    let mug = ask(shop, &buyer, "I want to return the mug", "7021").await;
    again("55.00");
    assert_eq!(shown(shop, &mug).await, 2420);

    // The merchant refunds the mug by hand, and an older file takes nothing back.
    for refunded in ["79.20", "0.00"] {
        again(refunded);
        assert_eq!(shown(shop, &mug).await, 0);
    }
    assert_eq!(pay(shop, &mug).await, 0);
    again("79.20");
    let blanket = ask(shop, &buyer, "I want to return the blanket", "7021").await;
    assert_eq!(pay(shop, &blanket).await, 8800);
}

use serde_json::Value;

use super::orders::Sale;

/// A $40 backpack with $4 off and $3.60 of tax, and $5 of delivery.
#[test]
fn a_line_and_delivery_each_have_their_own_tax() {
    let store = include_str!("../../../../../tests/shopify/store.json");
    for (included, all_tax, total, line, delivery) in [
        (false, "4.1", "45.1", [3960, 360], [550, 50]),
        (true, "4.1", "41.0", [3600, 360], [500, 50]),
        // A code made delivery free.
        (false, "3.6", "39.6", [3960, 360], [0, 0]),
    ] {
        let mut order = serde_json::from_str::<Value>(store).unwrap()["order"].take();
        order["taxesIncluded"] = included.into();
        order["totalTaxSet"]["presentmentMoney"]["amount"] = all_tax.into();
        order["totalPriceSet"]["presentmentMoney"]["amount"] = total.into();
        let order = serde_json::from_value::<Sale>(order)
            .unwrap()
            .publish()
            .unwrap();
        assert_eq!([order.lines[0].paid, order.lines[0].tax], line);
        assert_eq!([order.shipping_fee, order.shipping_tax], delivery);
        assert_eq!(order.lines[0].tax_included, included);
    }
}

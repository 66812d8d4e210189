use shop::{Order, OrderStatus, ParcelState, imported::ImportedOrder};

use super::*;
use crate::Remarks;

const CLEAN: &str = "\
Order ID,Customer ID,Order date,Status,SKU,Product,Quantity,Unit price,Shipping,Order total,Tracking number,Delivered at
A1,c1,2026-03-24 14:30,delivered,K-1,Kettle,2,1000.00,10.00,2710.00,P1,2026-03-27
A1,c1,2026-03-24 14:30,delivered,M-1,Mug,1,1000.00,10.00,2710.00,P1,2026-03-27
A2,c2,2026-03-01 09:00,paid,M-1,Mug,1,19.90,,,,
";

fn reading() -> Reading<'static> {
    Reading {
        encoding: None,
        currency: Some(Currency::CNY),
        dates: None,
        zone: TimeZone::UTC,
        now: "2026-06-01T00:00Z".parse().unwrap(),
    }
}

fn read(name: &str, text: &str, lines: Option<&str>) -> Result<Vec<Order>, ImportError> {
    let lines = lines.map(|lines| ("lines.csv", lines.as_bytes()));
    let file = OrderFile::open((name, text.as_bytes()), lines, &reading())?;
    let mut remarks = Remarks::default();
    let rows = file.orders(&mut remarks);
    let read = |rows| file.read(rows, &Goods::default(), &mut remarks);
    let orders: Vec<ImportedOrder> = rows.iter().filter_map(read).collect();
    remarks.finish()?;
    Ok(orders.iter().filter_map(|it| it.merge(None).ok()).collect())
}

#[test]
fn a_discount_is_shared_among_the_lines() {
    let orders = read("o.csv", CLEAN, None).unwrap();
    let paid: Vec<_> = orders[0]
        .sale
        .lines
        .iter()
        .map(|line| line.paid.minor)
        .collect();
    assert_eq!(paid, [180_000, 90_000]);
    assert_eq!(orders[0].sale.due().unwrap().minor, 0);
    let statuses: Vec<_> = orders.iter().map(Order::status).collect();
    assert_eq!(statuses, [OrderStatus::Delivered, OrderStatus::Paid]);
}

#[test]
fn other_forms_give_the_clean_files_orders() {
    let chinese = "\u{feff}三月订单\n\n\
订单号;客户编号;下单时间;订单状态;货号;商品名称;数量;单价(元);运费;实付金额;快递单号;签收时间
#A1;c1;2026年3月24日 14:30;已签收;M-1;Mug;1;¥1.000,00;10;2.710,00;P1;27/3/2026
;;;;K-1;Kettle;2件;1.000,00;;;;
;;;;;;;;;;;
=\"A2\";c2;01/03/2026 9:00;待发货;M-1;Mug;1;19,9;;19,9;;
合计;;;;;;4;;;2.729,90;;
";
    let nested = r#"{"id":"A1","customer":{"id":"c1"},"createdAt":"2026-03-24T22:30:00+08:00","shipping":10,"total":2710,"trackingNumber":"P1","deliveredAt":"2026-03-27","items":[{"id":7,"sku":"K-1","name":"Kettle","qty":2,"price":1000},{"id":8,"sku":"M-1","name":"Mug","qty":1,"price":1000}]}
{"id":"A2","customer":{"id":"c2"},"createdAt":1772355600,"items":[{"sku":"M-1","name":"Mug","qty":1,"price":19.9}]}"#;
    let heads = "Order,Customer,Date,Shipping,Discount,Tracking,Delivered\nA1,c1,24 Mar 2026 14:30,10,-300,P1,27 Mar 2026\nA2,c2,1 Mar 2026 9:00,,,,";
    let lines =
        "Order,SKU,Item,Qty,Amount\nA2,M-1,Mug,1,19.90\nA1,K-1,Kettle,2,2000\nA1,M-1,Mug,1,1000";
    let clean = read("o.csv", CLEAN, None).unwrap();
    assert_eq!(read("o.csv", chinese, None).unwrap(), clean);
    assert_eq!(read("o.jsonl", nested, None).unwrap(), clean);
    assert_eq!(read("o.csv", heads, Some(lines)).unwrap(), clean);
}

/// Of a $100 kettle and a $50 mug with $10 of delivery: what was paid for each, and the tax within it.
#[test]
fn tax_goes_to_the_lines_and_the_delivery_that_bore_it() {
    let untaxed_mug = [(11_000, 1000), (5000, 0), (1000, 0)];
    let added = [(11_000, 1000), (5500, 500), (1000, 0)];
    let on_delivery = [(11_000, 1000), (5500, 500), (1100, 100)];
    for (headers, kettle, mug, expected) in [
        ("Total,Taxes", "175,15", ",", added),
        ("Total,Taxes", "175,15", "175,15", added),
        ("Order total,Tax", "175,10", "175,5", added),
        ("Tax,Taxes included", "15,no", ",", added),
        (
            "Total,Taxes,Lineitem taxable",
            "170,10,true",
            ",,false",
            untaxed_mug,
        ),
        (
            "Total,Taxes,Tax 1 Name,Tax 1 Value",
            "175,15,State 10%,15",
            ",,,",
            added,
        ),
        (
            "Total,Taxes,Tax 1 Name,Tax 2 Name",
            "176,16,State 7.5%,City 2.5%",
            ",,,",
            on_delivery,
        ),
        ("Total,Taxes,Tax 1 Value", "176,16,10", ",,5", on_delivery),
        (
            "Total,Line tax,Shipping tax",
            "176,10,1",
            ",5,",
            on_delivery,
        ),
        (
            "Total,Taxes,Tax 1 Name",
            "160,32,VAT 25%",
            ",,",
            [(10_000, 2000), (5000, 1000), (1000, 200)],
        ),
        (
            "Total,Taxes,Discount Amount",
            "158.50,13.50,15",
            ",,",
            [(9900, 900), (4950, 450), (1000, 0)],
        ),
        (
            "Total,Tax",
            "160,10%",
            ",",
            [(10_000, 0), (5000, 0), (1000, 0)],
        ),
    ] {
        let text = format!(
            "Order,Date,Product,Price,Shipping,{headers}\nA,2026-03-01,Kettle,100,10,{kettle}\nA,,Mug,50,,{mug}"
        );
        let sale = read("o.csv", &text, None).unwrap().remove(0).sale;
        let lines = sale.lines.iter().map(|line| (line.paid, line.tax));
        let all = lines.chain([(sale.shipping_fee, sale.shipping_tax)]);
        let found: Vec<_> = all.map(|(paid, tax)| (paid.minor, tax.minor)).collect();
        assert_eq!(found, expected, "{text}");
        assert_eq!(sale.total.minor, found.iter().map(|it| it.0).sum::<i64>());
        assert!(sale.lines.iter().all(|line| line.discount() >= 0), "{text}");
    }
}

#[test]
fn ids_lose_what_spreadsheets_add() {
    for cell in ["17850", "17850.0", "'17850", "=\"17850\""] {
        assert_eq!(id(cell, "id"), Ok("17850"));
    }
}

#[test]
fn each_bad_row_is_named_with_its_cause() {
    let rows = [
        ("B1,c,01/02/2026,paid,K,Kettle,1,5,", "--dates"),
        ("2.02603E+17,c,2026-03-01,paid,K,Kettle,1,5,", "rounded"),
        ("B3,c,2026-03-01,teleported,K,Kettle,1,5,", "unknown"),
        ("B4,c,2026-03-01,paid,K,,1,5,", "no product"),
        ("B5,c,2026-03-01,paid,K,Kettle,1.5,5,", "whole number"),
        ("B6,c,2026-03-01,paid,K,Kettle,1,$5,", "sells in CNY"),
        (
            "B7,c,2026-03-01,paid,K,Kettle,1,5,500",
            "cannot make a total",
        ),
        (
            "B8,guest:1,2026-03-01,paid,K,Kettle,1,5,",
            "cannot start with",
        ),
    ];
    let text = rows.map(|(row, _)| row).join("\n");
    let text = format!("Order,Customer ID,Date,Status,SKU,Product,Qty,Price,Order total\n{text}");
    let Err(ImportError::Rows(faults)) = read("o.csv", &text, None) else {
        panic!("the file is refused");
    };
    let expected = (2..).zip(rows);
    assert_eq!(faults.len(), rows.len(), "{faults:?}");
    for (fault, (row, (_, cause))) in faults.iter().zip(expected) {
        assert!(fault.row == row && fault.cause.contains(cause), "{fault}");
    }
}

#[test]
fn rows_of_one_tracking_number_are_one_parcel() {
    let text = "订单号,快递公司,快递单号,货号,数量,发货时间,物流状态\n\
        A1,顺丰,S1,K-1,1,2026-03-25,运输中\nA1,顺丰,S1,M-1,1,2026-03-25,运输中\nA1,顺丰,S2,K-1,1,2026-03-26,派送中";
    let read_in = read_shipments(
        ("s.csv", text.as_bytes()),
        &reading(),
        &mut Remarks::default(),
    );
    let mut order = read("o.csv", CLEAN, None).unwrap().remove(0);
    order.parcels.clear();
    for (_, shipment) in &read_in.unwrap()[0].shipments {
        shipment.apply_to(&mut order).unwrap();
    }
    let parcels: Vec<_> = order
        .parcels
        .iter()
        .map(|it| (it.lines.len(), it.state))
        .collect();
    assert_eq!(
        parcels,
        [
            (2, ParcelState::InTransit),
            (1, ParcelState::OutForDelivery)
        ]
    );
}

#[test]
fn customers_are_read_once_each() {
    let text = "客户编号,姓,名,手机号,省,市,区,详细地址,VIP\nc1,王,芳,13800000000,浙江省,杭州市,西湖区,文三路1号,是\nc1,李,雷,,,,,,\n";
    let mut remarks = Remarks::default();
    let customers = read_customers(("c.csv", text.as_bytes()), &reading(), &mut remarks).unwrap();
    let address = customers[0].address.as_ref().unwrap();
    assert_eq!(
        (address.recipient.as_str(), customers[0].vip),
        ("王芳", Some(true))
    );
    assert_eq!(address.to_string(), "浙江省杭州市西湖区文三路1号");
    assert_eq!(
        remarks.faults[0].to_string(),
        "row 3: row 2 has the id \"c1\" too"
    );
}

#[test]
fn only_the_lines_that_shopify_has_fulfilled_have_shipped() {
    for (order, kettle, mugs, shipped) in [
        ("partial", "fulfilled", "pending", [1, 0]),
        ("partial", "pending", "fulfilled", [0, 3]),
        ("partial", "restocked", "partial", [0, 1]),
        ("", "pending", "fulfilled", [0, 3]),
        ("fulfilled", "fulfilled", "fulfilled", [1, 3]),
        ("fulfilled", "not_eligible", "fulfilled", [1, 3]),
        ("fulfilled", "", "", [1, 3]),
        ("unfulfilled", "pending", "pending", [0, 0]),
    ] {
        let text = format!(
            "Name,Email,Financial Status,Fulfillment Status,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Lineitem fulfillment status\n\
             #1001,a@shop.example,paid,{order},2026-03-01 09:00:00 -0500,1,Kettle,30.00,K-1,{kettle}\n\
             #1001,a@shop.example,,,2026-03-01 09:00:00 -0500,3,Mug - Blue,5.00,,{mugs}"
        );
        let order = read("o.csv", &text, None).unwrap().remove(0);
        let lines = order.sale.lines.iter();
        let units: Vec<_> = lines.map(|line| order.units(line, |_| true)).collect();
        assert_eq!(units, shipped, "{text}");
        assert_eq!(order.is_open(), shipped == [0, 0], "{text}");
    }
}

#[test]
fn a_label_printed_for_a_waiting_line_is_no_parcel() {
    let text = "Order,Date,Status,SKU,Product,Price,Tracking,Line fulfilment status\n\
        A,2026-03-01,shipped,K,Kettle,30,P1,fulfilled\nA,2026-03-01,shipped,M,Mug,5,P2,pending";
    let parcels = read("o.csv", text, None).unwrap().remove(0).parcels;
    assert_eq!((parcels.len(), parcels[0].lines.len()), (1, 1));
    let unknown = read("o.csv", &text.replace("pending", "teleported"), None);
    assert!(unknown.unwrap_err().to_string().contains("row 3"));
}

fn methods(text: &str) -> (Vec<String>, Vec<crate::Remark>) {
    let mut remarks = Remarks::default();
    let file = read_methods(("m.csv", text.as_bytes()), &reading(), &mut remarks).unwrap();
    let methods = file.methods.iter().map(|(_, it)| {
        format!(
            "{} {} {:?} {:?} {:?}",
            it.customer_id, it.id, it.kind, it.label, it.balance
        )
    });
    (methods.collect(), remarks.faults)
}

#[test]
fn saved_methods_keep_a_balance_and_four_digits() {
    for text in [
        "Customer ID,Method ID,Type,Brand,Last four,Balance\nc1,m1,credit_card,Visa,0412,\nc1,m2,gift_card,,,1200.50",
        "Customer ID,ID,Type,Brand,Card number,Balance\nc1,m1,Card,Visa,4000 0000 0000 0412,0\nc1,m2,Store credit,,,\"¥1,200.50\"",
        "\u{feff}会员卡\n\n客户编号;支付方式编号;类型;银行;尾号;余额(元)\nc1;m1;信用卡;Visa;412;-\nc1;m2;礼品卡;;;1.200,5\n合计;;;;;1.200,5",
    ] {
        let expected = [
            "c1 m1 Card \"Visa 0412\" None",
            "c1 m2 GiftCard \"\" Some(120050)",
        ];
        assert_eq!(methods(text).0, expected, "{text}");
    }
    for (row, cause) in [
        ("c1,m1,gift card,,", "needs a balance"),
        ("c1,m1,gift card,,-5", "-5"),
        ("c1,m1,paypal,,5", "only a gift card"),
        ("c1,,card,,", "no method id"),
        ("c1,m1,card,4000-0000-0000-0412,", "whole number"),
    ] {
        let (_, faults) = methods(&format!("Customer ID,Method ID,Type,Label,Balance\n{row}"));
        assert!(faults[0].cause.contains(cause), "{faults:?}");
    }
}

#[test]
fn fuzz_orders_customers_and_shipments() {
    let examples = [
        CLEAN,
        "Order,Customer,Date,SKU,Item,Qty,Amount,Discount\nA1,c1,24 Mar 2026 2:30 PM +0800,K-1,Kettle,2,2000,-300",
        "Order,Date,Item,Price,Shipping,Total,Taxes,Tax 1 Name,Tax 1 Value,Refunded Amount\nA1,2026-03-01,Mug,50,10,66,6,VAT 10%,6,55",
        "Customer ID,Method ID,Type,Last four,Balance\nc1,m1,card,0412,\nc1,m2,gift card,,12.50",
        "Order,Date,Item,Qty,Price,Line fulfilment status\nA1,2026-03-01,Mug,2,5,partial\nA1,,Jug,1,9,pending",
        "订单号,快递公司,快递单号,货号,数量,发货时间,物流状态\nA1,顺丰,S1,K-1,1,2026年3月25日,运输中",
        "客户编号,姓,名,手机号,省,市,区,详细地址,VIP\nc1,王,芳,13800000000,浙江省,杭州市,西湖区,文三路1号,是",
    ];
    fuzz::texts(&examples, |text| {
        for order in read("o.csv", text, None).unwrap_or_default() {
            assert!(!order.id.is_empty() && !order.customer_id.is_empty());
            assert!(order.sale.total.minor >= 0, "{order:?}");
        }
        let (file, mut remarks) = (("a.csv", text.as_bytes()), Remarks::default());
        let _ = read_shipments(file, &reading(), &mut remarks);
        let _ = read_methods(file, &reading(), &mut remarks);
        let _ = read_customers(file, &reading(), &mut remarks);
    });
}

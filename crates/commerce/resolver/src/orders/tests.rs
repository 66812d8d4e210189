use jiff::tz::TimeZone;
use proptest::prelude::*;
use shop::{
    Address,
    fixtures::{days_ago, delivered_order, line as item, paid_order},
};

use super::*;

fn orders() -> Vec<Order> {
    let bag = item(
        "通勤电脑背包",
        "Commuter Laptop Backpack",
        &["电脑包", "bag"],
    );
    let keyboard = item("无线机械键盘", "Wireless Mechanical Keyboard", &[]);
    let shirt = item("纯棉T恤", "Cotton T-shirt", &["衣服", "tee"]);
    let laptop = item("轻薄笔记本电脑", "Aero 14 Laptop", &["电脑"]);
    let earbuds = item("无线降噪耳机", "Wireless Earbuds", &["headphones"]);
    let socks = item("运动袜", "Sports Socks", &["袜子"]);
    let mut orders = vec![
        paid_order("FW1005", 0, vec![bag]),
        paid_order("FW1004", 1, vec![keyboard]),
        delivered_order("FW1003", 2, vec![shirt, socks]),
        delivered_order("FW1002", 3, vec![laptop]),
        delivered_order("FW1001", 30, vec![earbuds]),
    ];
    for order in &mut orders {
        order.sale.address = match &*order.id {
            "FW1002" => address("Columbus", "OH"),
            _ => address("Austin", "TX"),
        };
    }
    orders
}

fn address(city: &str, region: &str) -> Address {
    Address {
        line1: "1 Elm Street".into(),
        city: city.into(),
        region: region.into(),
        ..Address::default()
    }
}

fn purchases<'a>(orders: &'a [Order], in_hand: &str) -> Purchases<'a> {
    Purchases {
        orders,
        now: days_ago(0).to_zoned_datetime(TimeZone::UTC),
        in_hand: in_hand.into(),
        binds: true,
        listed: Vec::new(),
    }
}

fn show(pick: Pick) -> String {
    let noun = |found: &Found| {
        found
            .line
            .item
            .title
            .en
            .rsplit(' ')
            .next()
            .unwrap()
            .to_lowercase()
    };
    match pick {
        Pick::One(found) => noun(&found),
        Pick::Unfit(found) => format!("unfit {}", noun(&found)),
        Pick::Unclear(Unclear {
            missing: Some(words),
            ..
        }) => format!("no {words}"),
        Pick::Unclear(unclear) => format!(
            "{}?",
            unclear.found.iter().map(noun).collect::<Vec<_>>().join(" ")
        ),
        Pick::None => "none".into(),
    }
}

/// Parts such as `item=lamp`, with `;` between them.
fn said(parts: &str) -> Reference {
    let mut to = Reference::default();
    for (name, words) in parts.split(';').filter_map(|part| part.split_once('=')) {
        match name {
            "id" => to.id = words.into(),
            "number" => to.number = words.into(),
            "which" => to.which = words.into(),
            "item" => to.item = words.into(),
            "answer" => to.answer = words.into(),
            "not" => to.spared.push(words.into()),
            "among" => to.among.push(words.into()),
            _ => to.other = true,
        }
    }
    to
}

#[test]
fn a_line_by_any_words_for_it() {
    let orders = orders();
    for (parts, expected) in [
        ("item=laptop", "laptop"),
        ("item=wireless one", "keyboard earbuds?"),
        ("item=wireless mouse", "no wireless mouse"),
        ("item=Silk Socks", "no Silk Socks"),
        ("number=#fw1002", "laptop"),
        ("number=1003", "t-shirt socks?"),
        ("number=TFW1002", "laptop"),
        ("number=FW1003;item=袜子", "socks"),
        ("number=FW1003;item=laptop", "no laptop"),
        ("number=FW9999;item=keyboard", "no FW9999"),
        ("id=FW1003/2;item=shirt", "socks"),
        ("id=FW7/1;item=shirt", "t-shirt"),
        ("which=last", "backpack"),
        ("which=上一单", "backpack"),
        ("which=first", "earbuds"),
        ("which=yesterday", "keyboard"),
        ("which=today", "backpack"),
        ("which=上个月", "earbuds"),
        ("which=May", "earbuds"),
        ("which=pending", "backpack keyboard?"),
        ("which=oldest pending", "keyboard"),
        ("which=cancelled", "no cancelled"),
        ("which=shipped to Ohio", "laptop"),
        ("which=Denver", "no Denver"),
        ("which=keyboard order", "keyboard"),
        ("item=Columbus", "laptop"),
        ("item=laptop;which=yesterday", "laptop"),
        ("not=socks", "t-shirt"),
        ("not=mouse", "no mouse"),
    ] {
        let pick = purchases(&orders, "").line(&said(parts), |_, _| true);
        assert_eq!(show(pick), expected, "{parts}");
    }
}

#[test]
fn an_order_that_fits_or_is_in_hand_or_was_offered() {
    let orders = orders();
    for (in_hand, parts, expected) in [
        ("", "", "backpack keyboard?"),
        ("", "item=laptop", "unfit laptop"),
        ("", "item=wireless thing", "keyboard"),
        ("", "number=1004;item=gadget", "keyboard"),
        ("FW1002", "", "unfit laptop"),
        ("FW1004", "", "keyboard"),
        ("FW1004", "other=", "backpack"),
        ("FW1004", "which=pending", "backpack keyboard?"),
        ("FW1004", "item=背包", "backpack"),
        ("FW1005", "among=FW1005;among=FW1004;which=last", "keyboard"),
        ("", "among=FW1005;among=FW1004;answer=2", "keyboard"),
        (
            "",
            "among=FW1005;among=FW1004;answer=I mean the bag I think",
            "backpack",
        ),
        (
            "",
            "among=FW1005;among=FW1004;item=earbuds",
            "unfit earbuds",
        ),
        ("", "among=FW1005;answer=no idea", "backpack?"),
        ("", "among=FW1005;answer=that one", "backpack"),
    ] {
        let pick = purchases(&orders, in_hand).order(&said(parts), Order::is_open);
        assert_eq!(show(pick), expected, "{in_hand} {parts}");
    }
}

#[test]
fn an_address_of_another_record() {
    let (orders, saved) = (orders(), address("Seattle", "WA"));
    for (words, expected) in [
        ("default", "Seattle"),
        ("Seattle", "Seattle"),
        ("other order", "Columbus"),
        ("laptop order", "Columbus"),
        ("Ohio", "Columbus"),
        ("FW1002", "Columbus"),
        ("last order", "Austin"),
        ("work", ""),
    ] {
        let found =
            purchases(&orders, "FW1005").addresses(words, Some(&saved), &orders[0].sale.address);
        let towns: Vec<_> = found.iter().map(|address| &*address.city).collect();
        assert_eq!(towns.join(" "), expected, "{words}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        ..ProptestConfig::with_cases(64)
    })]

    #[test]
    fn whatever_is_typed_only_what_fits_is_picked(
        parts in "((item|which|number|not|answer|among|id|other)=(FW1003|last |pending |耳机|包|[a-z0-9é😀'. ]){0,6};){0,4}"
    ) {
        let orders = orders();
        if let Pick::One(found) = purchases(&orders, "FW1002").order(&said(&parts), Order::is_open) {
            prop_assert!(found.order.is_open());
        }
    }
}

use proptest::prelude::*;
use shop::fixtures::{days_ago, delivered_order, line as item, paid_order};

use super::*;

fn orders() -> Vec<Order> {
    let bag = item(
        "通勤电脑背包",
        "Commuter Laptop Backpack",
        &["双肩包", "电脑包", "bag"],
    );
    let keyboard = item("无线机械键盘", "Wireless Mechanical Keyboard", &[]);
    let shirt = item("纯棉T恤", "Cotton T-shirt", &["衣服", "tee"]);
    let laptop = item(
        "轻薄笔记本电脑",
        "Aero 14 Laptop",
        &["笔记本", "电脑", "computer"],
    );
    let earbuds = item("无线降噪耳机", "Wireless Earbuds", &["headphones"]);
    let socks = item("运动袜", "Sports Socks", &["袜子"]);
    vec![
        paid_order("FW1005", 0, vec![bag]),
        paid_order("FW1004", 1, vec![keyboard]),
        delivered_order("FW1003", 2, vec![shirt, socks]),
        delivered_order("FW1002", 3, vec![laptop]),
        delivered_order("FW1001", 30, vec![earbuds]),
    ]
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
        Pick::Several(found) => found.iter().map(noun).collect::<Vec<_>>().join(" "),
        Pick::Unfit(found) => format!("unfit {}", noun(&found)),
        Pick::NeverBought(_) => "never bought".into(),
        Pick::None => "none".into(),
    }
}

fn said(text: &str) -> Mention<'_> {
    Mention {
        text,
        ..Mention::default()
    }
}

fn any(mention: Mention) -> String {
    show(line(&orders(), &mention, |_, _| true))
}

fn unshipped(mention: Mention) -> String {
    show(order(&orders(), &mention, Order::is_open))
}

#[test]
fn names_pick_a_line() {
    for (text, expected) in [
        ("any news on the keyboards?", "keyboard"),
        ("那個鍵盤咋還沒到", "keyboard"),
        ("the laptop", "laptop"),
        ("my laptop bag", "backpack"),
        ("电脑包发了没", "backpack"),
        ("电脑坏了", "laptop"),
        ("the ear buds", "earbuds"),
        ("tshirt too small", "t-shirt"),
        ("this shirt is rubbish", "t-shirt"),
        ("t恤小了", "t-shirt"),
        ("where's my keybaord", "keyboard"),
        ("my labtop", "laptop"),
        ("健盘到哪了", "keyboard"),
        ("erji huai le", "earbuds"),
        ("我的包呢", "backpack"),
        ("降噪没效果", "earbuds"),
        ("the wireless one", "keyboard earbuds"),
        ("the earbuds won't pair with my laptop", "earbuds"),
        ("the socks and the earbuds", "socks earbuds"),
        ("my socks and earbuds", "socks earbuds"),
    ] {
        assert_eq!(any(said(text)), expected, "{text}");
    }
}

#[test]
fn ordinary_words_name_nothing() {
    let everything = any(said(""));
    for text in [
        "我的包裹呢",
        "包邮吗",
        "包装破了",
        "手机号写错了",
        "it is too short",
        "send it back",
    ] {
        assert_eq!(any(said(text)), everything, "{text}");
    }
}

#[test]
fn only_a_named_misfit_is_explained() {
    assert_eq!(unshipped(said("cancel the laptop")), "unfit laptop");
    assert_eq!(unshipped(said("cancel the wireless thing")), "keyboard");
    assert_eq!(unshipped(said("取消订单")), "backpack keyboard");
    assert_eq!(
        show(order(&orders()[2..], &said("取消订单"), Order::is_open)),
        "none"
    );
    assert_eq!(
        show(order(&orders()[1..], &said("取消订单"), Order::is_open)),
        "keyboard"
    );
}

#[test]
fn a_number_is_forgiven_its_form_and_never_guessed() {
    let numbered = |id, text| Mention {
        order_id: Some(id),
        ..said(text)
    };
    assert_eq!(any(numbered("#fw1002", "")), "laptop");
    assert_eq!(any(numbered("1003", "")), "t-shirt socks");
    assert_eq!(any(numbered("FW1003", "袜子")), "socks");
    assert_eq!(unshipped(numbered("FW1003", "")), "unfit t-shirt");
    assert_eq!(any(numbered("FW9999", "keyboard")), "never bought");
}

#[test]
fn a_thing_they_never_bought_is_not_swapped_for_another() {
    let thing = |thing| Mention {
        thing: Some(thing),
        ..said(thing)
    };
    assert_eq!(any(thing("wireless mouse")), "never bought");
    assert_eq!(any(thing("钢琴")), "never bought");
    assert_eq!(unshipped(thing("shirt")), "unfit t-shirt");
}

#[test]
fn what_they_do_not_mean_is_left_out() {
    let mention = Mention {
        not_thing: Some("earbuds"),
        ..said("not the earbuds, the laptop")
    };
    assert_eq!(any(mention), "laptop");
    assert_eq!(
        unshipped(Mention {
            not_order: Some("FW1005"),
            ..said("not that")
        }),
        "keyboard"
    );
}

#[test]
fn the_last_order_counts_when_pointed_at_or_fitting() {
    let after = |id, text| Mention {
        last_order: Some(id),
        ..said(text)
    };
    let pointing = |mention| Mention {
        points_at_last: true,
        ..mention
    };
    assert_eq!(
        unshipped(pointing(after("FW1002", "cancel it"))),
        "unfit laptop"
    );
    assert_eq!(unshipped(after("FW1002", "取消订单")), "backpack keyboard");
    assert_eq!(unshipped(after("FW1004", "取消吧")), "keyboard");
    assert_eq!(
        unshipped(after("FW1004", "I need to cancel something")),
        "backpack keyboard"
    );
    assert_eq!(unshipped(after("FW1004", "and the other one")), "backpack");
    assert_eq!(
        unshipped(pointing(after("FW1004", "那个背包呢"))),
        "backpack"
    );
}

#[test]
fn positions_and_dates() {
    let shown = ["FW1002".to_owned(), "FW1004".to_owned()];
    let at = |position, shown| {
        any(Mention {
            position: Some(position),
            shown,
            ..said("")
        })
    };
    assert_eq!(at(Position::Nth(1), &shown), "laptop");
    assert_eq!(at(Position::Last, &shown), "keyboard");
    assert_eq!(at(Position::Last, &[]), "backpack");
    assert_eq!(at(Position::Oldest, &shown), "earbuds");
    assert_eq!(
        any(Mention {
            during: Some(days_ago(1)..days_ago(0)),
            ..said("")
        }),
        "keyboard"
    );
    assert_eq!(
        any(Mention {
            during: Some(days_ago(30)..days_ago(29)),
            ..said("")
        }),
        "earbuds"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        ..ProptestConfig::with_cases(64)
    })]

    #[test]
    fn whatever_is_typed_only_what_fits_is_offered(text in "[a-z 包耳机键盘é😀'.]{0,400}") {
        let orders = orders();
        let mention = Mention { not_thing: Some(&text), thing: Some(&text), ..said(&text) };
        let offered = match order(&orders, &mention, Order::is_open) {
            Pick::One(found) => vec![found],
            Pick::Several(found) | Pick::NeverBought(found) => found,
            Pick::Unfit(_) | Pick::None => Vec::new(),
        };
        prop_assert!(offered.iter().all(|found| found.order.is_open()));
    }
}

use shop::Variant;
use text::Localized;

use super::*;

fn product(id: &str, zh: &str, en: &str, keywords: &str, price: i64) -> Product {
    let brand = |title: &str| title.split(' ').next().unwrap_or_default().to_owned();
    Product {
        id: id.into(),
        title: Localized::new(zh, en),
        brand: if zh.is_empty() {
            Localized::default()
        } else {
            Localized::new(brand(zh), brand(en))
        },
        description: Localized::new("无线降噪", "Wireless, with noise cancelling"),
        keywords: keywords.split_whitespace().map(String::from).collect(),
        variants: vec![Variant {
            id: format!("{id}-black"),
            price,
            ..Variant::default()
        }],
        ..Product::default()
    }
}

fn catalogue() -> Vec<Product> {
    let ears = "耳机 earbuds headphones";
    vec![
        product(
            "air-1",
            "青禾 Air 无线耳机",
            "Qinghe Air Wireless Earbuds",
            ears,
            300,
        ),
        product(
            "dash-2",
            "青禾 Dash 运动耳机",
            "Qinghe Dash Sports Earbuds",
            ears,
            100,
        ),
        product(
            "calm-3",
            "远山 Calm 降噪耳机",
            "Farhill Calm Noise Cancelling Headphones",
            ears,
            900,
        ),
        product(
            "board-4",
            "远山 机械键盘",
            "Farhill Mechanical Keyboard",
            "键盘",
            400,
        ),
        product(
            "board-5",
            "青禾 无线键盘",
            "Qinghe Wireless Keyboard",
            "键盘",
            200,
        ),
        product(
            "phone-6",
            "远山 Mini 手机",
            "Farhill Mini Phone",
            "手机",
            3000,
        ),
        product("shirt-7", "", "Harbour Green Shirt", "", 50),
        product("shirt-8", "", "Red Flannel Shirt", "", 60),
    ]
}

fn describe(meant: &Meant) -> String {
    let ids: Vec<_> = meant
        .candidates()
        .iter()
        .map(|product| product.id.as_str())
        .collect();
    format!(
        "{}{}",
        if matches!(meant, Meant::Implied(_)) {
            "~"
        } else {
            ""
        },
        ids.join(" ")
    )
}

fn check(seen: &Seen, cases: &[(&str, &str)]) {
    for (clause, expected) in cases {
        assert_eq!(describe(&resolve(clause, seen).0), *expected, "{clause}");
    }
}

#[test]
fn names_ids_and_links_need_no_conversation() {
    let all = catalogue();
    check(
        &Seen {
            named: &all,
            bought: &all[3..4],
            ..Seen::default()
        },
        &[
            ("how heavy are the qinghe dash earbuds", "dash-2"),
            ("how heavy is the Calm", "calm-3"),
            ("遠山那个耳机多重", "calm-3"),
            ("青禾的耳机防水吗", "air-1 dash-2"),
            ("is the keyboard wireless?", "board-4"),
            ("无线键盘多少钱", "board-5"),
            (
                "https://shop.example/products/phone-6?from=ad 有货吗",
                "phone-6",
            ),
            ("AIR-1-BLACK", "air-1"),
            ("what is the green shirt made of", "shirt-7"),
            ("do the shirts shrink", "shirt-7 shirt-8"),
            ("is it wireless?", ""),
        ],
    );
}

#[test]
fn a_models_name_counts_though_the_listing_uses_its_words() {
    let mut all = catalogue();
    let title = ("远山 Wireless 9 音箱", "Farhill Wireless 9 Speaker");
    all.push(product("box-9", title.0, title.1, "音箱", 70));
    all[8].description = Localized::new("", "Wireless, for 9 hours");
    let names = [
        "wireless 9",
        "远山 wireless",
        "farhill wireless",
        "wireless 9",
    ];
    assert_eq!(model_names(&all[8]), names);
    let seen = Seen {
        named: &all,
        ..Seen::default()
    };
    check(&seen, &[("does the wireless 9 charge a phone", "box-9")]);
}

#[test]
fn positions_pick_from_the_list() {
    let all = catalogue();
    check(
        &Seen {
            named: &all,
            shown: &all[..4],
            ..Seen::default()
        },
        &[
            ("最便宜那个有白色吗", "dash-2"),
            ("what about the last one", "board-4"),
            ("the last earbuds", "calm-3"),
            ("第3款呢", "calm-3"),
            ("is the most expensive one heavy", "calm-3"),
            ("运动那款呢", "dash-2"),
            ("2", "dash-2"),
            ("就900的", "calm-3"),
            ("the dearer one", "calm-3"),
            ("is it second hand", "air-1 dash-2 calm-3 board-4"),
            ("第九个", "air-1 dash-2 calm-3 board-4"),
        ],
    );
}

#[test]
fn a_noun_in_passing_leaves_the_focus_alone() {
    let all = catalogue();
    check(
        &Seen {
            named: &all,
            focus: Some(&all[1]),
            bought: &all[..1],
            ..Seen::default()
        },
        &[
            ("does it work with my phone", "~dash-2"),
            ("do these pair with a phone", "~dash-2"),
            ("能连手机吗", "~dash-2"),
            ("有降噪吗", "~dash-2"),
            ("is the green one in stock", "~dash-2"),
            ("noise cancelling?", "~dash-2"),
            ("耳机多重", "dash-2"),
            ("我买的耳机多重", "air-1"),
            ("那手机呢", "phone-6"),
            ("and how much is the phone", "phone-6"),
        ],
    );
}

#[test]
fn several_mentions_come_in_order_and_leave_the_question() {
    let all = catalogue();
    let seen = Seen {
        named: &all,
        shown: &all[..3],
        ..Seen::default()
    };
    for (clause, expected, rest) in [
        (
            "is the calm lighter than the first",
            "calm-3|air-1",
            "is the lighter than the",
        ),
        ("Air和Dash哪个轻", "air-1|dash-2", "和 哪个轻"),
        ("前两个有啥区别", "air-1|dash-2", "有啥区别"),
    ] {
        let (meant, left) = resolve_all(clause, &seen);
        assert_eq!(
            meant.iter().map(describe).collect::<Vec<_>>().join("|"),
            expected
        );
        assert_eq!(left, rest);
    }
}

#[test]
fn a_named_product_shares_a_term_with_the_clause() {
    let all = catalogue();
    for (clause, at) in [("那個耳機", 0), ("Flannel?", 7), ("see /p/PHONE-6", 5)] {
        let terms = product_terms(&all[at]);
        assert!(
            clause_terms(clause).iter().any(|term| terms.contains(term)),
            "{clause}"
        );
    }
}

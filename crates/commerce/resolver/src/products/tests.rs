use shop::Variant;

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
        attributes: vec![Attribute {
            name: Localized::new("续航", "Battery life"),
            value: Localized::new("", format!("{} hours", price % 700 / 10)),
        }],
        variants: vec![Variant {
            id: format!("{id}-black"),
            price: 100 * price,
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

fn check(seen: &Seen, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(words, expected)| {
        let meant = seen.find(words);
        let ids: Vec<_> = meant.candidates().iter().map(|it| it.id.as_str()).collect();
        (ids.join(" ") != *expected).then(|| format!("{words}: {ids:?}, not {expected}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn names_ids_and_links_need_no_conversation() {
    let all = catalogue();
    let seen = Seen {
        named: &all,
        bought: &all[3..4],
        ..Seen::default()
    };
    let cases = [
        ("qinghe dash earbuds", "dash-2"),
        ("Calm", "calm-3"),
        ("遠山那个耳机", "calm-3"),
        ("青禾的耳机", "air-1 dash-2"),
        ("keyboard", "board-4"),
        ("无线键盘", "board-5"),
        ("https://shop.example/products/phone-6?from=ad", "phone-6"),
        ("AIR-1-BLACK", "air-1"),
        ("shirts", "shirt-7 shirt-8"),
        ("cheapest keyboard", "board-5"),
        ("blue shirt", ""),
        ("that one", ""),
    ];
    check(&seen, &cases);
}

#[test]
fn places_and_superlatives_pick_from_the_list() {
    let all = catalogue();
    let seen = Seen {
        named: &all,
        shown: &all[..4],
        ..Seen::default()
    };
    let cases = [
        ("最便宜那个", "dash-2"),
        ("last one", "board-4"),
        ("the last earbuds", "calm-3"),
        ("前两个", "air-1 dash-2"),
        ("most expensive one", "calm-3"),
        ("运动那款", "dash-2"),
        ("900的", "calm-3"),
        ("whichever lasts longer", "board-4"),
        ("earbuds with the longest battery life", "air-1"),
        ("续航最短的", "dash-2"),
        ("lighter one", "air-1 dash-2 calm-3 board-4"),
        ("longer tent", ""),
        ("第九个", ""),
    ];
    check(&seen, &cases);
    assert!(matches!(seen.find("续航长的"), Meant::Best(_, by) if by.value.en == "40 hours"));
}

#[test]
fn the_product_in_hand_is_the_nearest() {
    let all = catalogue();
    let seen = Seen {
        named: &all,
        focus: Some(&all[1]),
        ..Seen::default()
    };
    check(
        &seen,
        &[
            ("green one", "dash-2"),
            ("耳机", "dash-2"),
            ("phone", "phone-6"),
        ],
    );
    assert_eq!(seen.spot("is the Farhill Mini any good")[0].0.id, "phone-6");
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

use proptest::prelude::*;

use super::*;

fn things() -> Vec<Candidate> {
    let list = |texts: &str| texts.split_terminator(',').map(String::from).collect();
    let rows = [
        (
            "Commuter Laptop Backpack,通勤电脑背包",
            "电脑包,bag",
            "Black",
            199,
        ),
        ("Wireless Mechanical Keyboard,无线机械键盘", "", "", 299),
        ("Cotton T-shirt,纯棉T恤", "tee", "White,M", 59),
        ("Aero 14 Laptop,轻薄笔记本电脑", "电脑", "", 4999),
        ("Wireless Earbuds,无线降噪耳机", "earphones", "", 399),
        ("Oak Jug,橡木壶", "", "", 80),
        ("Ceramic Mug,陶瓷杯", "", "", 30),
        ("First Aid Kit", "", "", 45),
    ];
    let candidate = |((names, kinds, traits, price), place): (_, usize)| Candidate {
        ids: vec![format!("FW-2600{place}")],
        names: list(names),
        kinds: list(kinds),
        traits: list(traits),
        place: Some(place),
        time: Some(-(place as i64)),
        price: Some(price),
        ..Candidate::default()
    };
    rows.into_iter().zip(1..).map(candidate).collect()
}

fn check(cases: &[(&str, &[usize])]) {
    for (words, expected) in cases {
        assert_eq!(resolve(words, &things()).found(), *expected, "{words}");
    }
}

#[test]
fn names_kinds_and_ids() {
    check(&[
        ("the keyboards", &[1]),
        ("那個鍵盤", &[1]),
        ("laptop", &[3]),
        ("my laptop bag", &[0]),
        ("电脑包", &[0]),
        ("电脑", &[3]),
        ("包", &[0]),
        ("杯子", &[6]),
        ("earphones", &[4]),
        ("Aero", &[3]),
        ("wireless one", &[1, 4]),
        ("first aid kit", &[7]),
        ("#fw26003", &[2]),
        ("6004", &[3]),
    ]);
}

#[test]
fn sloppy_words_are_forgiven() {
    check(&[
        ("ear buds", &[4]),
        ("tshirts", &[2]),
        ("keybaord", &[1]),
        ("健盘", &[1]),
        ("erji", &[4]),
        ("退耳机", &[4]),
        ("blue mug", &[6]),
        ("白色t恤", &[2]),
        ("wretched oak jug", &[5]),
    ]);
}

#[test]
fn another_thing_is_not_found() {
    for words in [
        "Bronze Jug",
        "铜壶",
        "wireless mouse",
        "手机",
        "black tee",
        "Aero 15 laptop",
        "mug holder",
        "耳机壳",
        "shorts",
        "computer",
    ] {
        check(&[(words, &[])]);
    }
    let near = resolve("Bronze Jug", &things());
    assert_eq!(near, Resolved::None { near: vec![5] });
}

#[test]
fn places_recency_and_price() {
    check(&[
        ("the second one", &[1]),
        ("第二个", &[1]),
        ("3", &[2]),
        ("second wireless one", &[4]),
        ("last", &[7]),
        ("first two", &[0, 1]),
        ("ninth", &[]),
        ("most recent", &[0]),
        ("cheapest", &[6]),
        ("便宜的那个无线", &[1]),
        ("more expensive one", &[3]),
    ]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        ..ProptestConfig::with_cases(64)
    })]

    #[test]
    fn the_order_of_candidates_decides_nothing(words in "(mug |oak |wireless |last |耳机|包|第二|[a-z0-9é😀'.# ]){0,12}") {
        let mut things = things();
        let forwards = resolve(&words, &things);
        things.reverse();
        let backwards = resolve(&words, &things);
        let turned: Vec<_> = backwards.found().iter().rev().map(|at| things.len() - 1 - at).collect();
        prop_assert_eq!(forwards.found(), turned);
    }

    #[test]
    fn an_unknown_adjective_never_takes_a_titles_place(adjective in "[qxz][a-z]{3,8}") {
        let words = format!("{adjective} jug");
        prop_assert!(resolve(&words, &things()).found().is_empty());
    }
}

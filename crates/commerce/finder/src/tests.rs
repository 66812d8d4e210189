use std::sync::{Arc, LazyLock};

use shop::{Product, Variant};
use text::Localized;

use crate::{Ask, Finding, Leanings, Limit, Listing, Note, Search, Shelves, Wish};

static DEMO: LazyLock<Shelves> = LazyLock::new(|| {
    let lines = include_str!("../../../../demo/products.jsonl").lines();
    lines
        .map(|line| serde_json::from_str::<Product>(line).unwrap())
        .collect()
});

struct Chat<'a> {
    shelves: &'a Shelves,
    wish: Wish,
    shown: Vec<Arc<Listing>>,
}

impl<'a> Chat<'a> {
    fn new(shelves: &'a Shelves) -> Self {
        Self {
            shelves,
            wish: Wish::default(),
            shown: Vec::new(),
        }
    }

    fn say(&mut self, ask: Ask, text: &str, max: Option<i64>) -> Finding {
        let mut heard = self.shelves.hear(text);
        heard.limits.extend(max.map(|max| Limit::Budget {
            min: None,
            max: Some(max * 100),
        }));
        self.wish = self.wish.clone().after(heard, ask, &self.shown, None);
        let leanings = &Leanings::default();
        let finding = Search {
            shelves: self.shelves,
            wish: &self.wish,
            vector: None,
            avoid: &[],
            count: 3,
            leanings,
        }
        .run();
        if let Finding::Products(listings, _) = &finding {
            self.shown = listings.clone();
            self.wish.note_shown(&ids(&finding));
        }
        finding
    }
}

fn ids(finding: &Finding) -> Vec<String> {
    match finding {
        Finding::Products(listings, _) => listings
            .iter()
            .map(|listing| listing.product.id.clone())
            .collect(),
        _ => Vec::new(),
    }
}

fn ask(text: &str) -> Finding {
    Chat::new(&DEMO).say(Ask::Search, text, None)
}

fn plain(title: &str, category: &str) -> Product {
    Product {
        id: title.into(),
        title: Localized::single(title),
        category: Localized::single(category),
        variants: vec![Variant {
            id: title.into(),
            price: 1000,
            ..Variant::default()
        }],
        ..Product::default()
    }
}

#[test]
fn results_are_of_the_kind_asked_for() {
    for (text, kind) in [
        ("我想买个适合跑步戴的耳机", "earphones"),
        ("a charger for my phone", "chargers"),
        ("手机用的充电器有吗", "chargers"),
        ("平时上班想要个防雨的包最好能放下电脑", "bags"),
        ("my laptop is old so I need a laptop backpack", "backpacks"),
        ("you mei you shubiao", "mice"),
        ("hedphones", "earphones"),
        ("我想买个电脑包", "backpacks"),
        ("有没有洗地机", "vacuumcleaners"),
    ] {
        let Finding::Products(listings, _) = ask(text) else {
            panic!("{text}: {:?}", ask(text))
        };
        assert!(listings.iter().all(|listing| listing.is_a(kind)), "{text}");
    }
}

#[test]
fn what_is_not_sold_shows_nothing() {
    for text in [
        "有没有卖钢琴",
        "mouse pad",
        "手机壳",
        "a case for my phone",
        "咖啡机",
        "got any tractors",
        "有没有卖轮椅的",
    ] {
        assert!(
            matches!(ask(text), Finding::NotSold),
            "{text}: {:?}",
            ids(&ask(text))
        );
    }
}

#[test]
fn a_question_is_asked_only_without_a_kind_and_its_answer_keeps_the_limits() {
    let mut chat = Chat::new(&DEMO);
    assert!(matches!(
        chat.say(Ask::Search, "想买个礼物", Some(300)),
        Finding::WhichKind(_)
    ));
    assert!(!ids(&chat.say(Ask::Search, "耳机", None)).is_empty());
    assert!(
        chat.shown
            .iter()
            .all(|listing| listing.amount("price") <= Some(30_000.0))
    );
}

#[test]
fn no_budget_is_ever_broken() {
    for kind in ["earphones", "laptop", "保温杯", "shoes"] {
        for max in (50..6000).step_by(397) {
            match Chat::new(&DEMO).say(Ask::Search, kind, Some(max)) {
                Finding::Products(found, _) => assert!(
                    found
                        .iter()
                        .all(|one| one.product.cheapest().unwrap().price <= max * 100)
                ),
                Finding::OutOfReach(_, cheapest) => assert!(cheapest.unwrap() > max * 100),
                other => panic!("{other:?}"),
            }
        }
    }
}

#[test]
fn limits_are_heard_in_both_languages() {
    type Holds = fn(&Listing) -> bool;
    let cases: [(&str, Holds); 6] = [
        ("earbuds, no in-ear ones", |one| !one.has("inear")),
        ("耳机 入耳式的不要", |one| !one.has("inear")),
        ("跑步耳机，不要步砾的", |one| {
            one.product.brand.en != "Pacelet"
        }),
        ("续航不低于20小时的耳机", |one| {
            one.amount("battery") >= Some(20.0)
        }),
        ("a laptop under 1.3kg", |one| {
            one.amount("weight") <= Some(1300.0)
        }),
        ("32g内存的笔记本", |one| {
            one.amount("memory") == Some(32.0)
        }),
    ];
    for (text, holds) in cases {
        let Finding::Products(found, _) = ask(text) else {
            panic!("{text}: {:?}", ask(text))
        };
        assert!(found.iter().all(|one| holds(one)), "{text}");
    }
    assert!(matches!(
        ask("Sony headphones"),
        Finding::OutOfReach(Limit::Brand(_), _)
    ));
}

#[test]
fn a_refinement_keeps_the_earlier_limits_and_goes_past_what_was_shown() {
    let mut chat = Chat::new(&DEMO);
    chat.say(Ask::Search, "头戴式耳机", Some(1500));
    let lightest = chat
        .shown
        .iter()
        .filter_map(|one| one.amount("weight"))
        .fold(f32::MAX, f32::min);
    let found = chat.say(Ask::Refine, "有没有再轻一点的", None);
    assert!(matches!(
        found,
        Finding::Products(_, Some(Note::Furthest(_)))
    ));
    assert!(
        chat.shown
            .iter()
            .all(|one| one.has("overear") && one.amount("weight") == Some(lightest))
    );

    let mut chat = Chat::new(&DEMO);
    let first = ids(&chat.say(Ask::Search, "earphones", None));
    let others = ids(&chat.say(Ask::Refine, "what else do you have", None));
    assert!(others.len() == 3 && others.iter().all(|id| !first.contains(id)));
}

#[test]
fn what_is_sold_out_is_replaced() {
    let Finding::Products(found, Some(Note::SoldOut(gone))) = ask("复古音箱") else {
        panic!()
    };
    assert!(!gone.product.in_stock());
    assert!(
        found
            .iter()
            .all(|one| one.is_a("speakers") && one.product.in_stock())
    );
}

#[test]
fn an_english_catalogue_is_searched_in_chinese() {
    let products = [
        ("Soft Leather Gloves", "Garden"),
        ("Wool Gloves", "Home"),
        ("Silk Bag", "Computers"),
        ("Steel Computer", "Games"),
        ("Phone Case", ""),
    ];
    let shelves: Shelves = products
        .into_iter()
        .map(|(title, category)| plain(title, category))
        .collect();
    let found = |text| ids(&Chat::new(&shelves).say(Ask::Search, text, None));
    assert_eq!(found("有没有真皮手套"), ["Soft Leather Gloves"]);
    assert_eq!(found("想买电脑"), ["Steel Computer"]);
    assert_eq!(found("手机壳"), ["Phone Case"]);
    assert!(found("手机").is_empty());
}

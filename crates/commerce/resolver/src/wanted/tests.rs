use super::{Count::*, *};

fn shirt() -> Product {
    let option = |name: (&str, &str), zh: &str, en: &str| Attribute {
        name: Localized::new(name.0, name.1),
        value: Localized::new(zh, en),
    };
    let mut variants = Vec::new();
    for (zh, en) in [("白色", "White"), ("深空灰", "Space Grey")] {
        for size in ["S", "M", "L", "XL"] {
            let options = vec![
                option(("颜色", "Colour"), zh, en),
                option(("尺码", "Size"), size, size),
            ];
            variants.push(Variant {
                id: format!("{en} {size}"),
                options,
                ..Variant::default()
            });
        }
    }
    Product {
        title: Localized::new("红杉 14 衬衫", "Redwood 14 Shirt"),
        variants,
        ..Product::default()
    }
}

fn outcome(text: &str, current: Option<&str>) -> String {
    let shirt = shirt();
    let current = current.map(|id| &shirt.variant(id).unwrap().options[..]);
    match variant(&shirt, text, current) {
        Wanted::One(variant) => variant.id.clone(),
        Wanted::Open(variants) => format!("{} open", variants.len()),
        Wanted::NotSold => "not sold".into(),
    }
}

#[test]
fn reads_a_new_variant() {
    for (text, expected) in [
        ("来一件白的L码", "White L"),
        ("I'm after an extra large in grey", "Space Grey XL"),
        ("灰色", "4 open"),
        ("我明白了", "8 open"),
        ("white m, no, make it s", "White S"),
        ("不要白色 要灰色 中号", "Space Grey M"),
        ("红色的", "not sold"),
        ("white xxl", "not sold"),
    ] {
        assert_eq!(outcome(text, None), expected, "{text}");
    }
}

#[test]
fn keeps_what_a_change_does_not_speak_of() {
    assert_eq!(
        outcome("it is too small", Some("White M")),
        outcome("a large", Some("White M"))
    );
    for (text, expected) in [
        ("把M换成L", "White L"),
        ("a large instead of the medium", "White L"),
        ("换大一号", "White L"),
        ("one size down please", "White S"),
        ("白色换灰色", "Space Grey M"),
        ("换个颜色", "7 open"),
    ] {
        assert_eq!(outcome(text, Some("White M")), expected, "{text}");
    }
}

#[test]
fn tells_quantities_from_other_numbers() {
    for (text, expected) in [
        ("第二个来两件", Some(Exactly(2))),
        ("第一个加入购物车", None),
        ("最后一个", None),
        ("看一下", None),
        ("数量改成12", Some(Exactly(12))),
        ("要二十五个", Some(Exactly(25))),
        ("再来一件", Some(More(1))),
        ("少一个", Some(Fewer(1))),
        ("只要1个", Some(Exactly(1))),
        ("add the second one to my cart", None),
        ("I'll take that one", None),
        ("add 3 of those", Some(More(3))),
        ("make it two", Some(Exactly(2))),
        ("two more", Some(More(2))),
        ("remove one", Some(Fewer(1))),
        ("redwood 14 x2", Some(Exactly(2))),
        ("I want size 42", None),
        ("3", Some(Exactly(3))),
    ] {
        assert_eq!(count(text, &shirt()), expected, "{text}");
    }
}

use proptest::{prelude::*, test_runner::RngSeed};
use text::Localized;

use super::*;

/// Each row has its values, and a `!` first if it is sold out. A row costs more than the one before.
fn product(names: &str, rows: &[&str]) -> Product {
    let variant = |(at, row): (usize, &&str)| {
        let id = row.trim_start_matches('!');
        let option = |(name, value): (&str, &str)| Attribute {
            name: Localized::new("", name),
            value: Localized::new("", value),
        };
        Variant {
            id: id.into(),
            options: names.split('/').zip(id.split('/')).map(option).collect(),
            price: 1000 + at as i64,
            stock: Some(u32::from(id == *row)),
        }
    };
    Product {
        title: Localized::new("红杉 14", "Redwood 14"),
        variants: rows.iter().enumerate().map(variant).collect(),
        ..Product::default()
    }
}

fn check(product: &Product, current: Option<&str>, cases: &[(&str, &str)]) {
    let current = current.map(|id| &product.variant(id).unwrap().options[..]);
    let wrong = cases.iter().filter_map(|(words, expected)| {
        let wanted: Vec<&str> = words.split('|').collect();
        let found = match choose(product, &wanted, current) {
            Choice::One(variant) => variant.id.clone(),
            Choice::Several(variants) => format!("{} shown", variants.len()),
            other => format!("{other:?}"),
        };
        (found != *expected).then(|| format!("{words}: {found}, not {expected}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

fn shirt() -> Product {
    let rows = [
        "White/L",
        "White/S",
        "White/M",
        "!White/XL",
        "Space Grey/M",
        "Space Grey/XL",
    ];
    product("Colour/Size", &rows)
}

fn laptop() -> Product {
    product(
        "screen size/processor/ram/storage/color",
        &[
            "!13-inch/i5/8GB/256GB SSD/black",
            "13-inch/i7/8GB/256GB SSD/black",
            "15-inch/i5/16GB/512GB SSD/silver",
            "15-inch/i7/16GB/512GB SSD/silver",
            "15-inch/i7/32GB/1TB SSD/black",
            "17-inch/i9/8GB/1TB SSD/silver",
        ],
    )
}

#[test]
fn reads_a_new_variant() {
    let cases = [
        ("白的|L码", "White/L"),
        ("an extra large in gray", "Space Grey/XL"),
        ("灰色", "2 shown"),
        ("whtie|small", "White/S"),
        ("不要白色|中号", "Space Grey/M"),
        ("light grey|M", "1 shown"),
        ("white|M|sparkly", "1 shown"),
        ("我明白了", "Unsaid"),
        ("红色的", "NotSold"),
        ("white xxl", "NotSold"),
        ("size 45", "NotSold"),
        ("white|XL", "SoldOut"),
    ];
    check(&shirt(), None, &cases);
}

#[test]
fn keeps_what_a_change_does_not_speak_of() {
    let cases = [
        ("too small", "White/L"),
        ("大一号", "White/L"),
        ("小了", "White/L"),
        ("one size down", "White/S"),
        ("size|l", "White/L"),
        ("size|up", "White/L"),
        ("from M to L", "White/L"),
        ("grey|same size", "Space Grey/M"),
        ("another colour", "2 shown"),
        ("two sizes up", "1 shown"),
        ("the same", "Same"),
        ("white", "Same"),
    ];
    check(&shirt(), Some("White/M"), &cases);
}

#[test]
fn weighs_five_options_and_their_numbers() {
    let cases = [
        ("i7", "15-inch/i7/16GB/512GB SSD/silver"),
        ("i7|black", "2 shown"),
        ("32 gb|1 TB|i7|black", "15-inch/i7/32GB/1TB SSD/black"),
        ("17 inches", "1 shown"),
        ("64GB", "NotSold"),
        ("more storage", "2 shown"),
        ("cheapest in stock", "13-inch/i7/8GB/256GB SSD/black"),
        ("most expensive|black", "15-inch/i7/32GB/1TB SSD/black"),
        ("cheaper", "1 shown"),
        ("better processor", "15-inch/i7/16GB/512GB SSD/silver"),
        ("quieter", "Unsaid"),
    ];
    check(&laptop(), Some("15-inch/i5/16GB/512GB SSD/silver"), &cases);
}

#[test]
fn an_option_is_asked_for_by_its_name() {
    let rows = [
        "no/none/10 hours/low",
        "yes/none/10 hours/low",
        "no/RGB/10 hours/low",
        "no/none/20 hours/low",
        "no/none/10 hours/high",
    ];
    let gadget = product("water resistance/backlight/battery life/brightness", &rows);
    let cases = [
        ("waterproof", rows[1]),
        ("yes", rows[1]),
        ("backlit", rows[2]),
        ("twenty hours", rows[3]),
        ("lasts longer", rows[3]),
        ("续航更长", rows[3]),
        ("brighter", rows[4]),
        ("less bright", "NotSold"),
        ("30 hours", "NotSold"),
    ];
    check(&gadget, Some(rows[0]), &cases);
    check(&gadget, Some(rows[2]), &[("no backlight", rows[0])]);
    check(&gadget, Some(rows[1]), &[("not water resistant", rows[0])]);
}

#[test]
fn tells_options_with_the_same_values_apart() {
    let rows = [
        "brown/green/500ml",
        "black/green/500ml",
        "brown/black/500ml",
        "brown/green/1000ml",
    ];
    let cases = [
        ("black lenses", rows[2]),
        ("black frame", rows[1]),
        ("black", "2 shown"),
        ("one litre", rows[3]),
        ("bigger", rows[3]),
    ];
    check(
        &product("frame color/lens color/capacity", &rows),
        Some(rows[0]),
        &cases,
    );
}

#[test]
fn later_words_replace_earlier_ones() {
    let shirt = shirt();
    assert_eq!(amend(&shirt, &["white m"], &["L"]), ["Colour: White", "L"]);
    assert_eq!(within(&shirt, "white Redwood 14"), ["Colour: White"]);
    assert!(within(&shirt, "红杉").is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(16), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn what_is_chosen_is_in_stock_and_has_what_was_named(now in 0..6usize, to in 0..6usize, named in 1..32usize, noise in "\\PC{0,12}") {
        let laptop = laptop();
        let current = Some(&laptop.variants[now].options[..]);
        let options = laptop.variants[to].options.iter().enumerate();
        let named: Vec<_> = options.filter(|(at, _)| named >> at & 1 == 1).map(|(_, o)| o).collect();
        let wanted: Vec<_> = named.iter().map(|option| &option.value.en).collect();
        let found = match choose(&laptop, &wanted, current) {
            Choice::One(variant) => {
                prop_assert!(changes(variant, current).all(|option| named.contains(&option)));
                vec![variant]
            }
            Choice::Several(variants) => variants,
            other => {
                prop_assert!(matches!(other, Choice::Same | Choice::SoldOut));
                Vec::new()
            }
        };
        for variant in found {
            prop_assert!(variant.in_stock() && named.iter().all(|o| variant.options.contains(o)));
        }
        choose(&laptop, &[&noise], current);
        within(&laptop, &noise);
    }
}

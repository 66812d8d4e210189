use shop::Currency;

use super::*;

fn read(name: &str, text: &str) -> Result<Catalogue, ImportError> {
    let today = jiff::civil::date(2026, 6, 1);
    read_products(
        name,
        text.as_bytes(),
        Options {
            today,
            ..Options::default()
        },
    )
}

/// Each variant as `product/variant price stock`.
fn outline(catalogue: &Catalogue) -> Vec<String> {
    let lines = catalogue.products.iter().flat_map(|product| {
        product
            .variants
            .iter()
            .map(|v| format!("{}/{} {} {:?}", product.id, v.id, v.price, v.stock))
    });
    lines.collect()
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_products() {
    let files = [
        (
            "a.csv",
            "sku,name,price,stock\nA1,Kettle,1299.50,1200\nB2,Mug,8,0\n",
        ),
        (
            "a.csv",
            "\u{feff}Price list;;;\r\n\r\nSKU;Product Name;Price;Qty\r\nA1;Kettle;1.299,50 €;1.200\r\n;;;\r\nB2;Mug;8;-2\r\nTotal;;1.307,50;\r\n",
        ),
        (
            "a.tsv",
            "货号\t商品名称\t售价（元）\t库存\nA1\tKettle\t￥1,299.5\t1,200\nB2\tMug\t8元\t0\n",
        ),
        (
            "a.jsonl",
            "{\"sku\":\"A1\",\"title\":\"Kettle\",\"price\":1299.5,\"stock\":1200}\n\n{\"sku\":\"B2\",\"title\":{\"en\":\"Mug\"},\"price\":\"8\",\"stock\":0}",
        ),
    ];
    for (name, text) in files {
        assert_eq!(
            outline(&read(name, text).unwrap()),
            ["A1/A1 129950 Some(1200)", "B2/B2 800 Some(0)"],
            "{text}"
        );
    }
    assert_eq!(
        read(files[2].0, files[2].1).unwrap().currency,
        Currency::CNY
    );
}

#[test]
fn every_bad_row_is_named_with_its_cause() {
    let text = "sku,name,price,stock\nA,Mug,free,1\nB,,3,1\nC,Cup,1.234,1\nD,Jug,4,many\nE,Pot,4,1\nE,Pan,5,1\nF,Big, red,4,1\nG,Tin,-4,1\n";
    let Err(ImportError::Rows(faults)) = read("a.csv", text) else {
        panic!()
    };
    let expected = [
        (2, "free"),
        (3, "no title"),
        (4, "thousands"),
        (5, "many"),
        (7, "row 6"),
        (8, "more cells"),
        (9, "-4"),
    ];
    assert_eq!(faults.len(), expected.len(), "{faults:?}");
    for (fault, (row, cause)) in faults.iter().zip(expected) {
        assert!(fault.row == row && fault.cause.contains(cause), "{fault}");
    }
}

#[test]
fn prices_in_another_currency_are_refused() {
    let options = Options {
        currency: Some(Currency::CNY),
        ..Options::default()
    };
    let error = read_products("a.csv", b"name,price\nMug,$8", options).unwrap_err();
    assert!(
        error.to_string().contains("the shop sells in CNY"),
        "{error}"
    );
}

#[test]
fn gbk_is_read_only_when_named() {
    let bytes = b"\xc3\xfb\xb3\xc6,\xbc\xdb\xb8\xf1\n\xb1\xad,8\n";
    assert!(
        read_products("a.csv", bytes, Options::default())
            .unwrap_err()
            .to_string()
            .contains("--encoding gbk")
    );
    let named = read_products(
        "a.csv",
        bytes,
        Options {
            encoding: Some("gbk"),
            ..Options::default()
        },
    );
    assert_eq!(named.unwrap().products[0].title.zh, "杯");
}

#[test]
fn rows_with_options_join_and_private_columns_stay_out() {
    let catalogue = read(
        "a.csv",
        "名称,颜色,价格,成本价,重量(g)\n水杯,白色,20,9,180\n水杯,黑色,22,9,180\n",
    )
    .unwrap();
    assert_eq!(
        outline(&catalogue),
        ["水杯/水杯-白色 2000 None", "水杯/水杯-黑色 2200 None"]
    );
    assert_eq!(
        catalogue.products[0].attributes,
        [draft::attribute("重量", "180 g")]
    );
}

#[test]
fn shopify_rows_are_variants_and_pictures() {
    let text = "Handle,Title,Body (HTML),Option1 Name,Option1 Value,Variant SKU,Variant Inventory Qty,Variant Price,Image Src,Status,Variant Grams
cap,Cap,<p>Wool &amp; <b>silk</b></p><script>x()</script>,Size,S,,3,10.00,a.png,active,90
cap,,,,M,CAP-M,0,12.00,,,75
cap,,,,,,,,b.png,
old,Old,,Title,Default Title,,1,5.00,,draft";
    let catalogue = read("a.csv", text).unwrap();
    assert_eq!(
        outline(&catalogue),
        ["cap/cap-s 1000 Some(3)", "cap/CAP-M 1200 Some(0)"]
    );
    assert_eq!(catalogue.products[0].description.en, "Wool & silk");
    assert_eq!(
        catalogue.products[0].variants[1].options,
        [draft::attribute("Size", "M")]
    );
    assert_eq!(catalogue.products[0].attributes[0].value.en, "75–90 g");
    assert_eq!(catalogue.withdrawn, ["old"]);
}

#[test]
fn woocommerce_variations_find_their_parent_and_sales_keep_their_dates() {
    let text = "ID,Type,SKU,Name,In stock?,Stock,Date sale price ends,Sale price,Regular price,Parent,Attribute 1 name,Attribute 1 value(s)
2,variation,,Tee - Red,1,4,2026-06-01 23:59:59,8,10,id:1,Color,Red
1,variable,tee,Tee,1,,,,,,Color,\"Red, Blue\"
3,variation,tee-b,Tee - Blue,0,,31/05/2026,8,10,tee,Color,Blue
4,grouped,set,Set,1,,,,,,,";
    let catalogue = read("a.csv", text).unwrap();
    assert_eq!(
        outline(&catalogue),
        ["tee/2 800 Some(4)", "tee/tee-b 1000 Some(0)"]
    );
    assert_eq!(catalogue.notes[0].row, 5);
}

#[test]
fn the_shops_own_form_is_read_whole() {
    let text = include_str!("../../../../demo/products.jsonl");
    let expected: Vec<Product> = text
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(read("a.jsonl", text).unwrap().products, expected);
}

#[test]
fn weights_and_accents_are_read_however_they_were_saved() {
    let shopify = "Handle;Title;Variant Grams;Variant Price\na;Cafe\u{301};1.300;9,50\n";
    let woocommerce =
        "Type;SKU;Name;Parent;Weight（G）;Regular price\nsimple;a;Café;;1 300 g;9,50\n";
    for text in [shopify, woocommerce] {
        let product = read("a.csv", text).unwrap().products.remove(0);
        assert_eq!(product.title.en, "Café");
        assert_eq!(product.attributes[0].value.en, "1300 g");
    }
}

#[test]
fn a_variant_has_any_number_of_options() {
    let pairs = "Option1 Name,Option1 Value,Option2 Name,Option2 Value,Option3 Name,Option3 Value,Option4 Name,Option4 Value";
    let values = "Colour,red,Size,M,Cloth,wool,Neck,crew\ntee,Tee,B,9,,red,,M,,wool,,polo";
    let nested = |neck| {
        format!(
            r#"{{"price":9,"options":{{"Colour":"red","Size":"M","Cloth":"wool","Neck":"{neck}"}}}}"#
        )
    };
    for (name, text) in [
        ("a.csv", format!("Handle,Title,SKU,Price,{pairs}\ntee,Tee,A,9,{values}")),
        ("a.csv", format!("Brand,Title,SKU,Price,{pairs}\ntee,Tee,A,9,{values}")),
        ("a.csv", "Title;Price;Colour;Size;Option: Cloth;选项：Neck\nTee;9;red;M;wool;crew\nTee;9;red;M;wool;polo".into()),
        ("a.jsonl", format!(r#"{{"title":"Tee","variants":[{},{}]}}"#, nested("crew"), nested("polo"))),
    ] {
        let catalogue = read(name, &text).unwrap();
        let options = catalogue.products[0].variants[1].options.iter();
        let mut options: Vec<_> = options.map(|it| format!("{} {}", it.name.en, it.value.en)).collect();
        options.sort();
        assert_eq!(options, ["Cloth wool", "Colour red", "Neck polo", "Size M"], "{text}");
        assert!(catalogue.specifications.is_empty(), "{text}");
    }
}

//! Two to four products side by side: what was asked about first, then what differs.

use resolver::{measures::amounts, variants};
use retrieval::keywords;
use serde::Serialize;
use shop::{Currency, Money, Product};
use text::{Language, Localized};

use crate::topics::Topics;

pub(crate) const MAX_PRODUCTS: usize = 4;
const MAX_ROWS: usize = 16;

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Row {
    pub(crate) label: String,
    /// `None` where a listing is silent.
    pub(crate) cells: Vec<Option<String>>,
    pub(crate) asked: bool,
    pub(crate) same: bool,
    /// The columns with the lowest and the highest value, if all are numbers of one unit.
    pub(crate) extremes: Option<(usize, usize)>,
}

pub(crate) fn rows(
    products: &[&Product],
    question: &str,
    currency: Currency,
    language: Language,
) -> Vec<Row> {
    let (topics, words) = (Topics::of(question).leading(), keywords(question));
    let on_topic = |text: &str| !topics.is_empty() && topics.share_in(&Topics::of(text)) > 0.0;
    let row = |label: &str, cells: Vec<Option<String>>| {
        let label_words = keywords(label);
        let named = !label_words.is_empty() && label_words.iter().all(|word| words.contains(word));
        Row {
            label: label.to_owned(),
            asked: named || on_topic(label) || cells.iter().flatten().any(|cell| on_topic(cell)),
            same: cells.iter().all(|cell| *cell == cells[0]),
            extremes: extremes(&cells),
            cells,
        }
    };
    let price = |p: &&Product| Some(Money::new(p.cheapest()?.price, currency).format(language));
    let mut rows = vec![row(
        Localized::new("价格", "Price").get(language),
        products.iter().map(price).collect(),
    )];

    let specifications: Vec<_> = products
        .iter()
        .map(|p| specifications(p, language))
        .collect();
    for (label, _) in specifications.iter().flatten() {
        if rows.iter().all(|row| row.label != *label) {
            let cell = |of: &Vec<(&str, String)>| {
                Some(of.iter().find(|(name, _)| name == label)?.1.clone())
            };
            rows.push(row(label, specifications.iter().map(cell).collect()));
        }
    }
    rows.sort_by_key(|row| (!row.asked, row.same, row.cells.contains(&None)));
    rows.truncate(MAX_ROWS);
    rows
}

/// A product's attributes, and then its options with all their values.
fn specifications(product: &Product, language: Language) -> Vec<(&str, String)> {
    let attributes = product
        .attributes
        .iter()
        .map(|a| (a.name.get(language), a.value.get(language).to_owned()));
    let options = variants::axes(product).into_iter().map(|axis| {
        let values: Vec<_> = axis
            .iter()
            .map(|option| option.value.get(language))
            .collect();
        (axis[0].name.get(language), values.join("/"))
    });
    attributes.chain(options).collect()
}

fn extremes(cells: &[Option<String>]) -> Option<(usize, usize)> {
    // An option's several values have no one amount.
    let value = |cell: &Option<String>| {
        Some(Localized::new(
            "",
            cell.as_ref().filter(|cell| !cell.contains('/'))?,
        ))
    };
    let values: Vec<_> = cells.iter().map(value).collect::<Option<_>>()?;
    let amounts = amounts(&values)?;
    let mut order: Vec<usize> = (0..cells.len()).collect();
    order.sort_by(|&a, &b| amounts[a].total_cmp(&amounts[b]));
    let differ = |pair: &[usize; 2]| amounts[pair[0]] < amounts[pair[1]];
    let (low, high) = (order.first_chunk()?, order.last_chunk()?);
    (differ(low) && differ(high)).then_some((low[0], high[1]))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn product(price: i64, attributes: &[(&str, &str)]) -> Product {
        let attribute =
            |(name, value): &(&str, &str)| json!({"name": {"en": name}, "value": {"en": value}});
        let attributes: Vec<_> = attributes.iter().map(attribute).collect();
        let variants = [json!({"id": "v", "price": price, "stock": 1})];
        serde_json::from_value(json!({"attributes": attributes, "variants": variants})).unwrap()
    }

    #[test]
    fn what_was_asked_leads_and_what_is_shared_trails() {
        let a = product(
            120_000,
            &[
                ("Lid", "Steel"),
                ("Cord", "1 m"),
                ("Weight", "900 g"),
                ("Power", "2 kW"),
            ],
        );
        let b = product(
            90_000,
            &[("Lid", "Steel"), ("Weight", "1,100 g"), ("Power", "900 W")],
        );
        let rows = rows(&[&a, &b], "哪个更轻", Currency::USD, Language::En);
        let order: Vec<_> = rows
            .iter()
            .map(|row| (row.label.as_str(), row.extremes))
            .collect();
        let expected = [
            ("Weight", Some((0, 1))),
            ("Price", Some((1, 0))),
            ("Power", Some((1, 0))),
            ("Cord", None),
            ("Lid", None),
        ];
        assert_eq!(order, expected);
    }
}

//! What a product costs and whether it can be had, for the variants that a question names.

use resolver::variants;
use serde::Serialize;
use shop::{Currency, Money, Product, Variant, describe_options};
use text::Language;

const MAX_PRICES: usize = 20;
const MAX_SOLD_OUT: usize = 6;

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Offer {
    /// False when the question names a colour or size that the product does not come in.
    pub(crate) exists: bool,
    /// The options that the question leaves no choice in, such as `White / M`.
    pub(crate) chosen: String,
    pub(crate) in_stock: bool,
    pub(crate) lowest: String,
    /// Set when the prices differ.
    highest: Option<String>,
    /// How many of the variants asked about are in stock.
    count: usize,
    /// Their prices from the lowest, when those differ.
    prices: Vec<Named>,
    /// Each option that is left to choose, with the values that are in stock.
    options: Vec<Named>,
    sold_out: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize)]
struct Named {
    name: String,
    values: Vec<String>,
}

impl Offer {
    pub(crate) fn new(
        product: &Product,
        question: &str,
        currency: Currency,
        language: Language,
    ) -> Self {
        let all: Vec<&Variant> = product.variants.iter().collect();
        let asked = variants::fitting(product, question);
        let exists = !asked.is_empty();
        let asked = if exists { asked } else { all.clone() };
        let in_stock = asked.iter().any(|variant| variant.in_stock());
        let first = asked
            .first()
            .filter(|_| exists)
            .map_or(&[][..], |first| &first.options);
        let shared = first
            .iter()
            .filter(|option| asked.iter().all(|v| v.options.contains(option)));
        let chosen: Vec<_> = shared.cloned().collect();

        // What is sold out is followed by everything that can be had instead.
        let on_offer = if in_stock { &asked } else { &all };
        let options = variants::axes(product).into_iter().filter_map(|axis| {
            let stocked = |option| {
                on_offer
                    .iter()
                    .any(|v| v.in_stock() && v.options.contains(option))
            };
            let values = axis.iter().filter(|option| stocked(option));
            let values: Vec<_> = values
                .map(|option| option.value.get(language).to_owned())
                .collect();
            let settled = in_stock && chosen.iter().any(|option| option.name == axis[0].name);
            (!settled && !values.is_empty()).then(|| Named {
                name: axis[0].name.get(language).into(),
                values,
            })
        });
        let name = |variant: &Variant| describe_options(&variant.options, language);
        let sold_out = on_offer
            .iter()
            .filter(|variant| !variant.in_stock() && (in_stock || !asked.contains(variant)));

        let money = |minor| Money::new(minor, currency).format(language);
        let mut listed = asked.clone();
        listed.retain(|variant| variant.in_stock() || !in_stock);
        listed.sort_by_key(|variant| variant.price);
        let [lowest, highest] =
            [listed.first(), listed.last()].map(|end| end.map_or(0, |variant| variant.price));
        Self {
            exists,
            chosen: describe_options(&chosen, language),
            in_stock,
            lowest: money(lowest),
            highest: (lowest < highest).then(|| money(highest)),
            count: if in_stock { listed.len() } else { 0 },
            prices: listed
                .iter()
                .take(if lowest < highest { MAX_PRICES } else { 0 })
                .map(|v| Named {
                    name: name(v),
                    values: vec![money(v.price)],
                })
                .collect(),
            options: options.collect(),
            sold_out: sold_out
                .map(|variant| name(variant))
                .take(MAX_SOLD_OUT)
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn offer(question: &str) -> serde_json::Value {
        let variant = |colour, size, price, stock| {
            let option = |name, value| json!({"name": {"en": name}, "value": {"en": value}});
            let options = [option("Colour", colour), option("Size", size)];
            json!({"id": format!("{colour}{size}"), "options": options, "price": price, "stock": stock})
        };
        let variants = [
            variant("Red", "M", 900, 0),
            variant("Red", "L", 900, 2),
            variant("Blue", "M", 1200, 5),
        ];
        let product = serde_json::from_value(json!({"variants": variants})).unwrap();
        json!(Offer::new(&product, question, Currency::USD, Language::En))
    }

    #[test]
    fn a_colour_narrows_the_price_and_the_sizes() {
        let red = offer("how much is the red one");
        assert_eq!(
            [&red["chosen"], &red["lowest"], &red["highest"]],
            [&json!("Red"), &json!("$9"), &json!(null)]
        );
        assert_eq!(red["options"], json!([{"name": "Size", "values": ["L"]}]));
        let all = offer("what options are there");
        assert_eq!([&all["highest"], &all["count"]], [&json!("$12"), &json!(2)]);
        assert_eq!(
            all["prices"][0],
            json!({"name": "Red / L", "values": ["$9"]})
        );
    }

    #[test]
    fn sold_out_and_never_sold_differ() {
        let (sold_out, never) = (offer("red in M?"), offer("do you have it in green"));
        assert_eq!(
            [&sold_out["exists"], &sold_out["in_stock"], &never["exists"]],
            [true, false, false]
        );
        assert_eq!(sold_out["options"][0]["values"], json!(["Red", "Blue"]));
    }
}

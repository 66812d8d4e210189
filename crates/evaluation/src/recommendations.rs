//! `floorwalker eval products` and `floorwalker eval next-order`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use finder::{Ask, Finding, Leanings, Listing, Search, Shelves, Wish};
use jiff::{
    Timestamp,
    civil::{Date, DateTime},
    tz::TimeZone,
};
use serde::Deserialize;
use serde_json::json;
use service::Settings;
use shop::{Attribute, Product, Variant};
use store::profile::{Basket, Forecast, Trends};
use text::Localized;

use super::shared::{encoder, print, read_lines, read_table};

const TOP: usize = 10;

#[derive(clap::Args)]
pub struct Products {
    /// JSON Lines of {id, title, brand, color}
    #[arg(long, value_name = "FILE")]
    products: PathBuf,
    /// JSON Lines of {query, labels}; labels map product ids to Exact, Substitute, Complement or Irrelevant
    #[arg(long, value_name = "FILE")]
    queries: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct NextOrder {
    /// CSV of InvoiceNo, CustomerID, InvoiceDate
    #[arg(long, value_name = "FILE")]
    invoices: PathBuf,
    /// CSV of InvoiceNo, StockCode, Quantity
    #[arg(long, value_name = "FILE")]
    lines: PathBuf,
    /// Learn from the orders before this day, and predict each known customer's first one from it on
    #[arg(long, value_name = "DATE", default_value = "2011-10-01")]
    split: Date,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
    title: String,
    brand: Option<String>,
    color: Option<String>,
}

#[derive(Deserialize)]
struct Judged {
    query: String,
    labels: HashMap<String, Label>,
}

#[derive(Clone, Copy, Deserialize)]
enum Label {
    Exact,
    Substitute,
    Complement,
    Irrelevant,
}

impl Label {
    fn gain(self) -> f64 {
        [1.0, 0.1, 0.01, 0.0][self as usize]
    }
}

impl From<Listed> for Product {
    fn from(
        Listed {
            id,
            title,
            brand,
            color,
        }: Listed,
    ) -> Self {
        let colour = color.map(|colour| Attribute {
            name: Localized::single("Colour"),
            value: Localized::single(colour),
        });
        Self {
            variants: vec![Variant {
                id: id.clone(),
                ..Variant::default()
            }],
            id,
            title: Localized::single(title),
            brand: Localized::single(brand.unwrap_or_default()),
            attributes: colour.into_iter().collect(),
            ..Self::default()
        }
    }
}

pub async fn products(arguments: Products, settings: &Settings) -> anyhow::Result<()> {
    let shelves: Shelves = read_lines::<Listed>(&arguments.products)?
        .into_iter()
        .map(Product::from)
        .collect();
    let queries: Vec<Judged> = read_lines(&arguments.queries)?;
    let encoder = encoder(settings).await?;
    if encoder.model().is_ok() {
        shelves.index.encode(&encoder).await?;
    }
    let discounted = |gains: &[f64]| -> f64 {
        gains
            .iter()
            .take(TOP)
            .zip(2..)
            .map(|(gain, place)| gain / f64::from(place).log2())
            .sum()
    };
    let (mut by_relevance, mut within_limits, mut answered) = (0.0, 0.0, 0.0);
    for Judged { query, labels } in &queries {
        let wish = Wish::default().after(shelves.hear(query), Ask::Search, &[], None);
        let vector = encoder.query(&wish.text).await.ok();
        let vector = vector.filter(|_| !wish.is_plain());
        let search = Search {
            shelves: &shelves,
            wish: &wish,
            vector: vector.as_deref(),
            avoid: &[],
            leanings: &Leanings::default(),
            count: TOP,
        };
        let mut ideal: Vec<f64> = labels.values().map(|label| label.gain()).collect();
        ideal.sort_by(|a, b| b.total_cmp(a));
        let ndcg = |listings: &[Arc<Listing>]| {
            let gains = listings.iter().map(|listing| {
                labels
                    .get(&listing.product.id)
                    .map_or(0.0, |label| label.gain())
            });
            discounted(&gains.collect::<Vec<_>>()) / discounted(&ideal).max(f64::MIN_POSITIVE)
        };
        let relevant = search
            .survey()
            .best(TOP, |_| true)
            .into_iter()
            .map(|hit| hit.document);
        by_relevance += ndcg(&relevant.collect::<Vec<_>>());
        let finding = search.run();
        if let Finding::Products(shown, _) = finding {
            answered += 1.0;
            within_limits += ndcg(&shown);
        }
    }
    let [by_relevance, within_limits, answered] =
        [by_relevance, within_limits, answered].map(|sum| sum / queries.len() as f64);
    let scores = json!({ "queries": queries.len(), "ndcgAt10": within_limits, "relevanceNdcgAt10": by_relevance, "answered": answered });
    print(
        &scores,
        arguments.json,
        &[
            ("nDCG@10 of the reply", within_limits),
            ("nDCG@10 of relevance alone", by_relevance),
            ("Replies with products", answered),
        ],
    )
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Invoice {
    invoice_no: String,
    #[serde(rename = "CustomerID")]
    customer_id: String,
    invoice_date: DateTime,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Line {
    invoice_no: String,
    stock_code: String,
    quantity: i64,
}

pub fn next_order(arguments: NextOrder) -> anyhow::Result<()> {
    let split = arguments
        .split
        .to_zoned_datetime(TimeZone::UTC)?
        .timestamp();
    let customers = baskets_by_customer(&arguments)?;
    let earlier: Vec<Basket> = customers
        .values()
        .flatten()
        .filter(|basket| basket.at < split)
        .cloned()
        .collect();
    let trends = Arc::new(Trends::of(&earlier, split));
    let (mut any, mut new) = (Vec::new(), Vec::new());
    for baskets in customers.values() {
        let (own @ [_, ..], [next, ..]) =
            baskets.split_at(baskets.partition_point(|basket| basket.at < split))
        else {
            continue;
        };
        let forecast = Forecast::new(trends.clone(), own, split);
        let mut ranked: Vec<(f32, &str)> = trends
            .products()
            .map(|id| (forecast.score(id), id))
            .collect();
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        let had: HashSet<&str> = own
            .iter()
            .flat_map(|basket| &basket.products)
            .map(String::as_str)
            .collect();
        let (ranked, is_next) = (ranked.iter().map(|&(_, id)| id), |id: &str| {
            next.products.iter().any(|own| own == id)
        });
        any.push(ranked.clone().take(TOP).any(is_next));
        if next.products.iter().any(|id| !had.contains(id.as_str())) {
            new.push(ranked.filter(|id| !had.contains(id)).take(TOP).any(is_next));
        }
    }
    ensure!(
        !any.is_empty(),
        "no customer has orders both before and from {}",
        arguments.split
    );
    let rate =
        |hits: &[bool]| hits.iter().filter(|&&hit| hit).count() as f64 / hits.len().max(1) as f64;
    let scores = json!({ "customers": any.len(), "customersWithNewItems": new.len(), "hitRateNewItems": rate(&new), "hitRateAnyItem": rate(&any) });
    print(
        &scores,
        arguments.json,
        &[
            ("Hit rate at 10, new items", rate(&new)),
            ("Hit rate at 10, any item", rate(&any)),
        ],
    )
}

/// Oldest first, without cancellations, or charges such as postage, whose codes start with a letter.
fn baskets_by_customer(arguments: &NextOrder) -> anyhow::Result<BTreeMap<String, Vec<Basket>>> {
    let mut contents = HashMap::<String, BTreeSet<String>>::new();
    for line in read_table::<Line>(&arguments.lines)? {
        if line.quantity > 0 && line.stock_code.starts_with(|c: char| c.is_ascii_digit()) {
            contents
                .entry(line.invoice_no)
                .or_default()
                .insert(line.stock_code);
        }
    }
    let mut invoices: Vec<Invoice> = read_table(&arguments.invoices)?;
    invoices.sort_by_key(|invoice| invoice.invoice_date);
    let mut customers = BTreeMap::<String, Vec<Basket>>::new();
    for invoice in invoices {
        if let Some(products) = contents.remove(&invoice.invoice_no) {
            let at: Timestamp = invoice
                .invoice_date
                .to_zoned_datetime(TimeZone::UTC)?
                .timestamp();
            customers
                .entry(invoice.customer_id)
                .or_default()
                .push(Basket {
                    at,
                    products: products.into_iter().collect(),
                });
        }
    }
    Ok(customers)
}

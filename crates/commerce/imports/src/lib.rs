//! Reads a merchant's files: Shopify's or WooCommerce's products, and plain tables of anything. No I/O.

mod cells;
mod columns;
mod dates;
mod draft;
mod json;
mod markup;
mod numbers;
mod options;
mod plain;
mod product_headers;
pub mod records;
mod sheet;
mod shopify;
#[cfg(test)]
mod tests;
mod woocommerce;

use std::fmt;

use serde::Serialize;
use shop::{Currency, Product};
use tables::FileError;

use self::columns::Field;
pub use self::dates::DateOrder;
use self::draft::Drafts;
use self::product_headers::PRODUCTS;
pub use self::sheet::Remarks;

pub const MAX_FILE_BYTES: u64 = 512 << 20;
const FAULTS_SHOWN: usize = 100;

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("its kind is not supported; use .csv, .tsv, .txt, .xlsx, .jsonl or .json")]
    Kind,
    #[error(transparent)]
    File(#[from] FileError),
    #[error("it has no header row with {0}")]
    NoHeader(&'static str),
    #[error("it holds no {0}")]
    Empty(&'static str),
    #[error("it has bad rows ({}):{}", .0.len(), list(.0))]
    Rows(Vec<Remark>),
}

fn list(faults: &[Remark]) -> String {
    faults
        .iter()
        .take(FAULTS_SHOWN)
        .map(|fault| format!("\n  {fault}"))
        .collect()
}

/// Something about one row.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Remark {
    pub row: usize,
    pub cause: String,
}

impl Remark {
    pub fn new(row: usize, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self { row, cause }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}: {}", self.row, self.cause)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Shopify,
    WooCommerce,
    Plain,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Decides which sale prices hold.
    pub today: jiff::civil::Date,
    pub encoding: Option<&'a str>,
    /// The currency that prices must be in, when it is already settled.
    pub currency: Option<Currency>,
}

#[derive(Debug)]
pub struct Catalogue {
    pub format: Format,
    pub currency: Currency,
    /// Whether the file's own prices name the currency.
    pub currency_stated: bool,
    pub products: Vec<Product>,
    /// The ids of products that the file marks as not for sale.
    pub withdrawn: Vec<String>,
    /// Rows that were left out or read in a way worth knowing.
    pub notes: Vec<Remark>,
    /// The columns of a plain table that shoppers will see as specifications.
    pub specifications: Vec<String>,
}

/// Reads the whole file, or names every bad row. The extension of `name` tells its kind.
pub fn read_products(name: &str, bytes: &[u8], options: Options) -> Result<Catalogue, ImportError> {
    let mut whole = Vec::new();
    let shape = &mut json::Shape::Products(&mut whole);
    let tables = sheet::read(name, bytes, options.encoding, &PRODUCTS, shape)?;
    let (_, columns) = &tables[0];
    let format = match () {
        () if columns.has(Field::Handle) => Format::Shopify,
        () if columns.is_woocommerce() => Format::WooCommerce,
        () => Format::Plain,
    };
    let mut drafts = Drafts::new(
        format,
        numbers::Notation::of(&tables, options.currency, &whole),
    );
    for (row, product) in whole {
        drafts.add_whole(row, product);
    }
    for (table, columns) in &tables {
        match format {
            Format::Shopify => drafts.read(table, columns, shopify::read),
            Format::WooCommerce => woocommerce::read(&mut drafts, table, columns, options.today),
            Format::Plain => plain::read(&mut drafts, table, columns),
        }
    }
    drafts.finish()
}

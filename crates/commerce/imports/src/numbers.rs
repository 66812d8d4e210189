//! Prices and counts, however a spreadsheet wrote them.

use shop::{Currency, Money, Product};
use tables::Table;

use crate::cells::Cells;
use crate::columns::{Columns, Field};

/// A sign, and the currencies that it may stand for, the likeliest first.
const SIGNS: &[(&str, &[&str])] = &[
    (
        "$",
        &["USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN"],
    ),
    ("us$", &["USD"]),
    ("hk$", &["HKD"]),
    ("nt$", &["TWD"]),
    ("美元", &["USD"]),
    ("¥", &["CNY", "JPY"]),
    ("元", &["CNY", "TWD"]),
    ("rmb", &["CNY"]),
    ("人民币", &["CNY"]),
    ("€", &["EUR"]),
    ("£", &["GBP"]),
    ("₹", &["INR"]),
    ("₩", &["KRW"]),
];

/// Listed, because "pcs" and "NaN" have three letters too.
const CODES: &str = "aed aud brl cad chf cny czk dkk eur gbp hkd huf idr ils inr jpy krw mop mxn myr nok nzd php pln rub sar sek sgd thb try twd usd vnd zar";

/// How one file writes its numbers.
pub struct Notation {
    pub currency: Currency,
    pub currency_stated: bool,
    /// The decimal mark, where some price shows it.
    decimal_mark: Option<char>,
}

impl Notation {
    pub fn of(
        tables: &[(Table, Columns)],
        settled: Option<Currency>,
        whole: &[(usize, Product)],
    ) -> Self {
        let rows = || {
            tables.iter().flat_map(|(table, columns)| {
                table.rows.iter().map(move |row| Cells { columns, row })
            })
        };
        let stated = rows().find_map(|cells| {
            stated(cells, cells.first(cells.columns.known.prices))
                .find_map(|sign| currencies(&sign).first().copied())
        });
        let mut headers = tables.iter().flat_map(|(table, _)| &table.header);
        let is_chinese = headers.any(|header| header.contains(text::is_han))
            || whole
                .iter()
                .any(|(_, product)| !product.title.zh.is_empty());
        Self {
            currency: settled.or(stated).unwrap_or(if is_chinese {
                Currency::CNY
            } else {
                Currency::USD
            }),
            currency_stated: stated.is_some(),
            decimal_mark: rows().find_map(|cells| {
                let prices = cells.columns.known.prices.iter();
                prices
                    .flat_map(|&field| cells.all(field))
                    .find_map(|cell| evident_mark(&split(cell).0))
            }),
        }
    }

    /// The row's price in minor units, if it has one.
    pub fn price(&self, cells: Cells, fields: &[Field]) -> Result<Option<i64>, String> {
        self.amount(cells, cells.first(fields))
    }

    pub fn amount(&self, cells: Cells, cell: &str) -> Result<Option<i64>, String> {
        if cell.is_empty() {
            return Ok(None);
        }
        let (number, sign) = split(cell);
        let invalid = || format!("the price {cell:?} is not an amount in {}", self.currency);
        if !sign.is_empty() && currencies(&sign).is_empty() || number.is_empty() {
            return Err(invalid());
        }
        if let Some(other) =
            stated(cells, cell).find(|sign| !currencies(sign).contains(&self.currency))
        {
            return Err(format!(
                "the price {cell:?} is in {}, and the shop sells in {}",
                other.to_uppercase(),
                self.currency
            ));
        }
        let plain = self
            .plain(&number, self.currency.decimals())
            .map_err(|cause| format!("the price {cell:?} {cause}"))?;
        Money::parse(&plain, self.currency)
            .map(|money| Some(money.minor))
            .map_err(|_| invalid())
    }

    /// A count below zero, as of stock that was oversold, is none.
    pub fn count(&self, cells: Cells, field: Field) -> Result<Option<u32>, String> {
        let cell = cells.get(field);
        if cell.is_empty() {
            return Ok(None);
        }
        let (number, rest) = split(cell);
        let plain = self
            .plain(&number, 0)
            .ok()
            .filter(|_| ["", "-", "+", "件", "个", "pcs"].contains(&rest.as_str()));
        let count = plain
            .and_then(|plain| plain.parse::<f64>().ok())
            .filter(|count| count.fract() == 0.0 && *count <= u32::MAX.into());
        let count = count.ok_or_else(|| {
            format!(
                "the {} {cell:?} is not a whole number",
                format!("{field:?}").to_lowercase()
            )
        })?;
        Ok(Some(if rest == "-" { 0 } else { count as u32 }))
    }

    /// A weight or a length, which may have its `unit` beside it.
    pub fn measure(&self, cell: &str, unit: &str) -> Option<f32> {
        let (number, rest) = split(cell);
        let plain = self.plain(&number, 3).ok()?;
        plain
            .parse()
            .ok()
            .filter(|_| rest.is_empty() || rest == unit)
    }

    /// Digits with at most a decimal point.
    fn plain(&self, number: &str, decimals: u32) -> Result<String, &'static str> {
        let mark = match evident_mark(number).or(self.decimal_mark) {
            Some(mark) => mark,
            None if number.matches('.').count() == 1 && decimals < 3 => {
                return Err(
                    "may have a decimal or a thousands point; write it with two decimals or none",
                );
            }
            None => '.',
        };
        let (whole, fraction) = number.split_once(mark).unwrap_or((number, ""));
        let groups: Vec<&str> = whole.split([',', '.', ' ', '\'']).collect();
        if groups.len() > 1
            && (groups.last().is_some_and(|last| last.len() != 3) || groups.contains(&""))
        {
            return Err("is not a number");
        }
        Ok(format!("{}.{fraction}", groups.concat()))
    }
}

/// The decimal mark, unless the number has one mark before three digits, which may be either.
fn evident_mark(number: &str) -> Option<char> {
    let (before, after) = number.rsplit_once([',', '.'])?;
    let (mark, other) = if number[before.len()..].starts_with('.') {
        ('.', ',')
    } else {
        (',', '.')
    };
    match () {
        () if before.contains(mark) => Some(other),
        () if after.len() != 3
            || before.contains(other)
            || before == "0"
            || before.len() > 3 && !before.contains([' ', '\'']) =>
        {
            Some(mark)
        }
        () => None,
    }
}

/// A cell's number, and what stands around it.
fn split(cell: &str) -> (String, String) {
    let cell = text::normalize(cell);
    let scientific = cell.parse::<f64>().ok().filter(|_| cell.contains('e'));
    let cell = scientific.map_or(cell, |number| format!("{number:.4}"));
    let cell = cell.trim_start_matches('\'');
    let start = cell
        .find(|c: char| c.is_ascii_digit() || c == '.' || c == ',')
        .unwrap_or(cell.len());
    let end = cell
        .rfind(|c: char| c.is_ascii_digit())
        .map_or(start, |last| last + 1);
    (
        cell[start..end].into(),
        [cell[..start].trim(), cell[end..].trim()].concat(),
    )
}

/// What a row says of its currency: beside the price, in a column of its own, or in the header.
fn stated<'a>(cells: Cells<'a>, price: &str) -> impl Iterator<Item = String> + use<'a> {
    let headers = cells
        .columns
        .known
        .prices
        .iter()
        .flat_map(move |&field| cells.columns.of(field))
        .filter(move |&column| cells.columns.headers[column].contains(['(', '（']))
        .filter_map(move |column| {
            let header = text::normalize(&cells.columns.headers[column]);
            Some(header.split_once('(')?.1.trim_end_matches(')').to_owned())
        });
    let own = [split(price).1, text::normalize(cells.get(Field::Currency))];
    own.into_iter()
        .chain(headers)
        .filter(|sign| !sign.is_empty() && !currencies(sign).is_empty())
}

fn currencies(sign: &str) -> Vec<Currency> {
    let is_code = CODES.split(' ').any(|code| code == sign);
    let own = if is_code {
        std::slice::from_ref(&sign)
    } else {
        &[]
    };
    let codes = SIGNS
        .iter()
        .find(|(own, _)| *own == sign)
        .map_or(own, |(_, codes)| codes);
    codes.iter().filter_map(|code| code.parse().ok()).collect()
}

//! An order's tax: whether it was added to the prices, and which part of it belongs to each line.

use shop::{Money, Tax};

use super::{amounts::stated, group::Group};
use crate::{Remark, cells::Cells, columns::Field, numbers::Notation};

/// What one line's row says of tax.
pub struct RowTax {
    own: Option<i64>,
    /// Under headers that may mean the line's or the order's.
    bare: Option<i64>,
    parts: Option<i64>,
    is_taxable: bool,
}

impl RowTax {
    pub fn read(cells: Cells, notation: &Notation) -> Result<Self, String> {
        let sum = |field| {
            let mut amounts = cells.all(field).map(|cell| stated(cells, cell, notation));
            amounts.try_fold(None, |sum: Option<i64>, it| {
                Ok::<_, String>(it?.map(|it| it + sum.unwrap_or(0)).or(sum))
            })
        };
        Ok(Self {
            own: stated(cells, cells.get(Field::LineTax), notation)?,
            bare: stated(cells, cells.get(Field::Tax), notation)?,
            parts: sum(Field::TaxPart)?,
            is_taxable: !cells.denies(Field::Taxable),
        })
    }
}

/// All that a file says of one order's tax.
pub struct OrderTax {
    pub total: i64,
    /// Each line's, where the file has them.
    lines: Option<Vec<i64>>,
    shipping: Option<i64>,
    is_taxable: Vec<bool>,
    /// In percent, from names such as "State Tax 6.25%".
    rate: f64,
    is_included: Option<bool>,
}

impl OrderTax {
    /// `above_prices` is how far the order's total is above its prices, if it has a total.
    pub fn read(
        order: &Group,
        rows: &[&RowTax],
        above_prices: Option<i64>,
        notation: &Notation,
    ) -> Result<Self, Remark> {
        let of_order =
            |field, what| order.agreed(&[field], what, |cells, cell| stated(cells, cell, notation));
        let shipping = of_order(Field::ShippingTax, "tax on shipping")?;
        let column = |cell: fn(&RowTax) -> Option<i64>, least| {
            let filled = rows.iter().filter_map(|row| cell(row)).count();
            (filled >= least).then(|| Vec::from_iter(rows.iter().map(|row| cell(row).unwrap_or(0))))
        };
        let sum = |taxes: &[i64]| taxes.iter().sum::<i64>() + shipping.unwrap_or(0);
        let is_in_the_lines = !order.rows[0].columns.has(Field::Tax);
        let bare = column(|row| row.bare, if is_in_the_lines { 1 } else { 2 }).filter(|taxes| {
            let mut filled = rows.iter().filter_map(|row| row.bare);
            let first = filled.next();
            is_in_the_lines
                || filled.any(|it| Some(it) != first)
                || above_prices == Some(sum(taxes))
        });
        let whole = match bare {
            Some(_) => None,
            None => of_order(Field::Tax, "tax")?,
        };
        let parts = column(|row| row.parts, 2)
            .filter(|taxes| whole.is_none_or(|whole| sum(taxes) <= whole));
        let lines = column(|row| row.own, 1).or(bare).or(parts);
        let of_lines = lines.as_deref().map(sum);
        let only_part = || rows.iter().find_map(|row| row.parts);
        let names = order.rows.iter().map(|cells| cells.all(Field::TaxName));
        let has_flag = order
            .rows
            .iter()
            .find(|cells| !cells.get(Field::TaxIncluded).is_empty());
        Ok(Self {
            total: whole
                .max(of_lines)
                .or_else(only_part)
                .or(shipping)
                .unwrap_or(0),
            lines,
            shipping,
            is_taxable: rows.iter().map(|row| row.is_taxable).collect(),
            rate: names
                .map(|names| names.filter_map(percent).sum())
                .fold(0.0, f64::max),
            is_included: has_flag.map(|cells| !cells.denies(Field::TaxIncluded)),
        })
    }

    /// Unless the file says, the total tells. With neither, no more is taken as paid than the prices.
    pub fn is_added(&self, above_prices: Option<i64>) -> bool {
        let by_total = || above_prices.is_some_and(|above| 2 * above > self.total);
        self.is_included.map_or_else(by_total, |included| !included)
    }

    /// What was paid for each of these prices and then for delivery, with the tax within each.
    pub fn charge(&self, prices: &[Money], shipping: Money, added: bool) -> Vec<(Money, Tax)> {
        let weight =
            |(price, taxable): (&Money, &bool)| price.minor.unsigned_abs() * u64::from(*taxable);
        let mut weights: Vec<u64> = prices.iter().zip(&self.is_taxable).map(weight).collect();
        let goods = weights.iter().sum::<u64>().cast_signed();
        let on_shipping = match &self.lines {
            _ if !shipping.is_positive() => 0,
            Some(lines) => self.total - lines.iter().sum::<i64>(),
            None if goods == 0 => self.total,
            None => self
                .shipping
                .unwrap_or_else(|| self.beyond(goods, shipping.minor, added)),
        };
        let on_shipping = on_shipping.clamp(0, self.total);
        if let Some(lines) = self
            .lines
            .as_ref()
            .filter(|lines| lines.iter().any(|tax| *tax > 0))
        {
            weights = lines.iter().map(|tax| tax.unsigned_abs()).collect();
        } else if goods == 0 {
            weights = prices
                .iter()
                .map(|price| price.minor.unsigned_abs().max(1))
                .collect();
        }
        let taxes = rounded_shares(self.total - on_shipping, &weights)
            .into_iter()
            .chain([on_shipping]);
        let charge = |(price, tax): (&Money, i64)| {
            let paid = Money::new(price.minor + if added { tax } else { 0 }, price.currency);
            (paid, Tax::within(paid, tax, added))
        };
        prices
            .iter()
            .chain([&shipping])
            .zip(taxes)
            .map(charge)
            .collect()
    }

    /// The tax that the goods cannot account for at the named rate, which was then on delivery.
    fn beyond(&self, goods: i64, shipping: i64, added: bool) -> i64 {
        let whole = if added { 100.0 } else { 100.0 + self.rate };
        let on = |price: i64| (price as f64 * self.rate / whole).round() as i64;
        if 2 * (self.total - on(goods)) > on(shipping) {
            on(shipping)
        } else {
            0
        }
    }
}

/// Each is rounded by itself, as a till rounds a line's tax. The largest then makes up the sum.
fn rounded_shares(minor: i64, weights: &[u64]) -> Vec<i64> {
    let whole = weights.iter().sum::<u64>() as f64;
    let share = |weight: &u64| (minor as f64 * *weight as f64 / whole).round() as i64;
    let mut shares: Vec<i64> = weights.iter().map(share).collect();
    let mut rest = minor - shares.iter().sum::<i64>();
    while let Some(largest) = shares.iter_mut().max().filter(|_| rest != 0) {
        let step = rest.max(-*largest);
        *largest += step;
        rest -= step;
    }
    shares
}

fn percent(name: &str) -> Option<f64> {
    let before = name.split_once('%')?.0.trim_end();
    let number = before
        .rsplit(|c: char| !c.is_ascii_digit() && c != '.' && c != ',')
        .next()?;
    number
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|rate| *rate <= 100.0)
}

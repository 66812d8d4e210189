//! An order's lines, and what was paid for each: the most that returning it can give back.

use shop::{Address, Item, Line, Money, MoneyError, Sale};
use text::Localized;

use super::{
    Goods,
    amounts::{MAX_MINOR_UNITS, amount, stated},
    goods_name,
    group::Group,
    id, one_line,
    tax::{OrderTax, RowTax},
};
use crate::{
    Remark,
    cells::Cells,
    columns::Field,
    draft::{attribute, slug},
    numbers::Notation,
    sheet::Remarks,
};

const MAX_UNITS: u32 = 1_000_000;

pub struct Sold {
    item: Item,
    quantity: u32,
    unit_price: Option<i64>,
    total: Option<i64>,
    discount: i64,
    /// Under a header such as Total, which may mean the line's or the order's.
    amount: Option<i64>,
    tax: RowTax,
}

impl Sold {
    fn listed(&self) -> Option<i64> {
        Some(self.unit_price? * i64::from(self.quantity) - self.discount)
    }
}

pub fn lines(
    rows: &[Cells],
    goods: &Goods,
    notation: &Notation,
    remarks: &mut Remarks,
) -> Vec<Sold> {
    let mut lines = Vec::new();
    for &cells in rows {
        match sold(cells, goods, notation) {
            Ok(Some(line)) => lines.push(line),
            Ok(None) => remarks.note(
                cells.row.number,
                "it is left out: its quantity is not above zero",
            ),
            Err(cause) => remarks.faults.push(cells.fault(cause)),
        }
    }
    lines
}

/// What the file says has been paid back. Amounts that differ between rows are each a line's.
pub fn refunded(order: &Group, notation: &Notation) -> Result<Option<i64>, Remark> {
    let mut amounts = Vec::new();
    for &cells in &order.rows {
        let read = stated(cells, cells.get(Field::Refunded), notation);
        amounts.extend(read.map_err(|cause| cells.fault(cause))?);
    }
    let is_repeated = amounts.iter().all(|it| *it == amounts[0]);
    Ok(if is_repeated {
        amounts.first().copied()
    } else {
        Some(amounts.iter().sum())
    })
}

fn sold(cells: Cells, goods: &Goods, notation: &Notation) -> Result<Option<Sold>, String> {
    let quantity = match notation.count(cells, Field::Quantity)? {
        Some(0) => return Ok(None),
        Some(MAX_UNITS..) => return Err(format!("a quantity must be below {MAX_UNITS}")),
        None if cells.columns.has(Field::Quantity) => return Err("it has no quantity".into()),
        units => units.unwrap_or(1),
    };
    let money = |field| amount(cells, cells.get(field), notation);
    let discount = cells.get(Field::LineDiscount).replace('-', "");
    Ok(Some(Sold {
        item: item(cells, goods)?,
        quantity,
        unit_price: money(Field::Price)?,
        total: money(Field::LineTotal)?,
        discount: amount(cells, &discount, notation)?.unwrap_or(0),
        amount: money(Field::Amount)?,
        tax: RowTax::read(cells, notation)?,
    }))
}

/// The catalogue's item where it has one, so that shoppers can name it in other words and exchange it.
pub fn item(cells: Cells, goods: &Goods) -> Result<Item, String> {
    let (code, title) = (
        id(cells.first(&[Field::Sku, Field::ProductId]), "SKU")?,
        cells.get(Field::Title),
    );
    let key = if code.is_empty() {
        slug(title)
    } else {
        code.into()
    };
    if let Some(item) = goods.0.get(&key) {
        return Ok(item.clone());
    }
    if title.is_empty() {
        return Err(match goods_name(cells) {
            "" => "it has no SKU and no product name".into(),
            _ => format!(
                "the shop has no product {code:?}; import the products first, or add a Product column"
            ),
        });
    }
    let options = cells
        .columns
        .of(Field::Option)
        .filter(|&at| !cells.row.cell(at).is_empty());
    let option = |at: usize| attribute(&cells.columns.headers[at], &one_line(cells.row.cell(at)));
    let product_id = id(cells.get(Field::ProductId), "product id")?;
    Ok(Item {
        product_id: if product_id.is_empty() {
            &key
        } else {
            product_id
        }
        .into(),
        variant_id: key,
        title: Localized::single(one_line(title)),
        options: options.map(option).collect(),
        ..Item::default()
    })
}

/// What the order's total differs by, beyond its stated tax, is shared among its lines by their worth.
pub fn priced(order: &Group, mut sold: Vec<Sold>, notation: &Notation) -> Result<Sale, Remark> {
    let fault = |cause: &str| Remark::new(order.row(), cause);
    let money = |minor| Money::new(minor, notation.currency);
    let of_order = |field, what| {
        order.agreed(&[field], what, |cells, cell| match field {
            Field::Discount => amount(cells, &cell.replace('-', ""), notation),
            _ => amount(cells, cell, notation),
        })
    };
    let shipping = of_order(Field::Shipping, "shipping fee")?.unwrap_or(0);
    let mut total = of_order(Field::Total, "total")?;
    let amounts_are_the_lines = sold.iter().all(|line| line.amount.is_some())
        && (sold.iter().any(|line| line.amount != sold[0].amount)
            || sold.iter().all(|line| {
                line.total
                    .or(line.listed())
                    .is_none_or(|own| Some(own) == line.amount)
            }));
    if amounts_are_the_lines {
        sold.iter_mut()
            .for_each(|line| line.total = line.total.or(line.amount));
    } else if total.is_none() {
        total = of_order(Field::Amount, "total")?;
    }
    if let ([only], Some(total)) = (&mut sold[..], total) {
        only.total = only.total.or(only.listed()).or(Some(total - shipping));
    }
    // Line numbers must not depend on how the file is sorted, since parcels and tickets refer to them.
    sold.sort_by(|a, b| {
        (&a.item.variant_id, a.quantity, a.unit_price).cmp(&(
            &b.item.variant_id,
            b.quantity,
            b.unit_price,
        ))
    });

    let worth = |line: &Sold| match line.total.or(line.listed()) {
        Some(minor @ 0..=MAX_MINOR_UNITS) => Ok(minor.unsigned_abs()),
        Some(_) => Err(fault(
            "one of its lines comes to less than nothing, or far too much",
        )),
        None => Err(fault("one of its lines has no price")),
    };
    let worths: Vec<u64> = sold.iter().map(worth).collect::<Result<_, _>>()?;
    let listed = worths.iter().sum::<u64>().cast_signed();
    let discount = of_order(Field::Discount, "discount");
    let discount = discount
        .or_else(|fault| total.map(|_| None).ok_or(fault))?
        .unwrap_or(0);
    // Shopify's discount of the order repeats those of its lines.
    let of_lines: i64 = sold.iter().map(|line| line.discount).sum();
    let repeated = if discount >= of_lines { of_lines } else { 0 };
    let above_prices = total.map(|total| total - shipping - (listed - discount + repeated));
    let rows: Vec<&RowTax> = sold.iter().map(|line| &line.tax).collect();
    let tax = OrderTax::read(order, &rows, above_prices, notation)?;
    let is_added = tax.is_added(above_prices);
    let on_top = if is_added { tax.total } else { 0 };
    let paid = total.map_or(listed - discount + on_top, |total| total - shipping);
    // No tax doubles a price, so such a total is a slip that would inflate refunds.
    if paid < on_top || paid > 2 * listed {
        let (listed, paid) = (money(listed), money(paid + shipping));
        let [listed, paid] = [listed, paid].map(|it| it.format(text::Language::En));
        return Err(fault(&format!(
            "its lines come to {listed}, which cannot make a total of {paid}"
        )));
    }
    let prices = money(paid - on_top).share(&worths);
    let charged = tax.charge(&prices, money(shipping), is_added);
    let (shipping_fee, shipping_tax) = charged[prices.len()];
    let lines = (1..).zip(sold).zip(worths.into_iter().zip(charged));
    let lines = lines.map(|((number, line), (worth, (paid, tax)))| Line {
        number,
        unit_price: money(
            line.unit_price
                .unwrap_or(worth.cast_signed() / i64::from(line.quantity)),
        ),
        item: line.item,
        quantity: line.quantity,
        paid,
        tax,
    });
    let sale = Sale::paid(notation.currency, lines.collect(), Address::default());
    Ok(Sale {
        shipping_fee,
        shipping_tax,
        total: money(paid + shipping),
        ..sale.map_err(|error: MoneyError| fault(&error.to_string()))?
    })
}

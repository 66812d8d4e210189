//! A table of the merchant's own making: a row for each variant.

use shop::{Attribute, Variant};
use tables::Table;

use crate::cells::Cells;
use crate::columns::PRICES;
use crate::columns::{Columns, Field};
use crate::draft::{Drafts, Read, attribute, slug};
use crate::options::{add_paired, marked, pairs};

/// A column with one of these in its header is not for shoppers' eyes, or is no specification.
const PRIVATE: &[&str] = &[
    "cost",
    "price",
    "margin",
    "profit",
    "supplier",
    "wholesale",
    "internal",
    "note",
    "comment",
    "remark",
    "image",
    "photo",
    "url",
    "link",
    "barcode",
    "created",
    "updated",
    "成本",
    "价",
    "利润",
    "毛利",
    "供应",
    "供货",
    "内部",
    "备注",
    "图",
    "链接",
    "条码",
    "序号",
    "创建",
    "更新",
];

pub fn read(drafts: &mut Drafts, table: &Table, columns: &Columns) {
    let is_public = |key: &str| !key.is_empty() && !PRIVATE.iter().any(|word| key.contains(word));
    let is_option = |at: usize| {
        marked(&columns.headers[at]).is_some()
            || pairs(columns).any(|(name, value)| name == Some(at) || value == at)
    };
    let specifications: Vec<usize> = (0..columns.keys.len())
        .filter(|&at| !is_option(at))
        .filter(|&at| columns.fields[at].is_none() && is_public(&columns.keys[at]))
        .collect();
    drafts
        .specifications
        .extend(specifications.iter().map(|&at| columns.headers[at].clone()));
    drafts.read(table, columns, |drafts, cells| {
        read_row(drafts, cells, &specifications)
    });
}

fn read_row(drafts: &mut Drafts, cells: Cells, specifications: &[usize]) -> Read {
    let Columns {
        fields, headers, ..
    } = cells.columns;
    let mut options: Vec<Attribute> = (0..fields.len())
        .filter(|&at| fields[at] == Some(Field::Option) || marked(&headers[at]).is_some())
        .filter_map(|column| stated(cells, column))
        .collect();
    let is_plain = options.is_empty()
        && pairs(cells.columns).all(|(_, value)| cells.row.cell(value).is_empty());
    let sku = cells.get(Field::Sku);
    let id = match cells.get(Field::Id) {
        "" if is_plain && !sku.is_empty() => sku.into(),
        "" => slug(cells.get(Field::Title)),
        id => id.into(),
    };
    add_paired(cells, drafts.first_options(&id), &mut options);
    if drafts.get(&id).is_none() {
        let sold = drafts.notation.count(cells, Field::Sold)?;
        let product = drafts.start(&id, cells, &[Field::Category, Field::Type])?;
        product.sold = sold.unwrap_or(0).into();
        product.attributes.extend(
            specifications
                .iter()
                .filter_map(|&column| stated(cells, column)),
        );
        if cells.denies(Field::Published) {
            drafts.withdrawn.push(id.clone());
        }
    }
    let price = drafts
        .notation
        .price(cells, &PRICES)?
        .ok_or("it has no price")?;
    let stock = drafts.notation.count(cells, Field::Stock)?;
    let stock = cells.unless_sold_out(stock);
    drafts.add_variant(
        &id,
        cells.row.number,
        Variant {
            id: sku.into(),
            options,
            price,
            stock,
        },
    )
}

/// A unit in the header, as in `Weight (g)`, moves to the value.
fn stated(cells: Cells, column: usize) -> Option<Attribute> {
    let (header, value) = (&cells.columns.headers[column], cells.row.cell(column));
    let header = marked(header).unwrap_or(header);
    match header.split_once(['(', '（']) {
        _ if value.is_empty() => None,
        Some((name, unit)) if value.ends_with(|c: char| c.is_ascii_digit()) => Some(attribute(
            name.trim(),
            &format!("{value} {}", unit.trim_end_matches([')', '）'])),
        )),
        _ => Some(attribute(header, value)),
    }
}

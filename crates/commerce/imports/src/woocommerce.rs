//! WooCommerce's product CSV: a variable product's variations are rows that name it as their parent.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use shop::{Attribute, Variant};
use tables::Table;

use crate::cells::Cells;
use crate::columns::{Columns, Field};
use crate::dates::only_day;
use crate::draft::{Drafts, Read, attribute, slug};
use crate::numbers::Notation;

const MEASURES: [(&str, &str); 4] = [
    ("weight", "Weight"),
    ("length", "Length"),
    ("width", "Width"),
    ("height", "Height"),
];

pub fn read(drafts: &mut Drafts, table: &Table, columns: &Columns, today: Date) {
    let rows = || table.rows.iter().map(|row| Cells { columns, row });
    let mut parents = HashMap::new();
    for cells in rows().filter(|&cells| !is(cells, "variation")) {
        for name in [
            cells.get(Field::Sku).to_owned(),
            format!("id:{}", cells.get(Field::Id)),
        ] {
            parents.insert(name, cells);
        }
    }
    parents.remove("");
    let parent = |cells: Cells| parents.get(cells.get(Field::Parent)).copied();
    let variations = rows().filter(|&cells| is(cells, "variation"));
    let varied: HashSet<usize> = variations
        .filter_map(|cells| Some(parent(cells)?.row.number))
        .collect();
    drafts.read(table, columns, |drafts, cells| {
        let parent = match parent(cells) {
            _ if !is(cells, "variation") => cells,
            Some(parent) => parent,
            None => {
                return Err(format!(
                    "its parent {:?} is not in the file",
                    cells.get(Field::Parent)
                ));
            }
        };
        let varies = varied.contains(&parent.row.number);
        // A variation may stand above its parent.
        if drafts.get(&id(parent)).is_none() {
            start(drafts, parent, varies)?;
        }
        match () {
            () if is(cells, "variation") && cells.denies(Field::Published) => Ok(()),
            () if is(cells, "variation") || !varies => add(drafts, cells, parent, today),
            () => Ok(()),
        }
    });
}

fn is(cells: Cells, kind: &str) -> bool {
    cells
        .get(Field::Type)
        .split(',')
        .any(|own| own.trim().eq_ignore_ascii_case(kind))
}

fn id(cells: Cells) -> String {
    let given = cells.first(&[Field::Sku, Field::Id]);
    if given.is_empty() {
        slug(cells.get(Field::Title))
    } else {
        given.into()
    }
}

fn attributes<'a>(cells: Cells<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let pairs = (1..).map_while(move |at| {
        cells
            .under(&[&format!("attribute{at}name")])
            .zip(cells.under(&[&format!("attribute{at}value")]))
    });
    pairs.filter(|(name, value)| !name.is_empty() && !value.is_empty())
}

/// Each has its unit in its header.
fn measures(cells: Cells, notation: &Notation) -> Vec<Attribute> {
    let measure = |(key, name): (&str, &str)| {
        let column = cells.columns.keys.iter().position(|own| own == key)?;
        let header = text::normalize(&cells.columns.headers[column]);
        let unit = header.split_once('(')?.1.trim_end_matches(')');
        let number = notation.measure(cells.row.cell(column), unit)?;
        Some(attribute(name, &format!("{number} {unit}")))
    };
    MEASURES.into_iter().filter_map(measure).collect()
}

fn start(drafts: &mut Drafts, cells: Cells, varies: bool) -> Read {
    let id = id(cells);
    let measures = measures(cells, &drafts.notation);
    let product = drafts.start(&id, cells, &[Field::Category])?;
    for description in [&mut product.description.zh, &mut product.description.en] {
        *description = description.replace("\\n", "\n");
    }
    let stated = attributes(cells).filter(|(_, values)| !varies || !values.contains(','));
    product
        .attributes
        .extend(stated.map(|(name, value)| attribute(name, value)));
    product.attributes.extend(measures);
    // An external product is bought on another site.
    if cells.denies(Field::Published) || is(cells, "external") {
        drafts.withdrawn.push(id);
    }
    Ok(())
}

fn add(drafts: &mut Drafts, cells: Cells, parent: Cells, today: Date) -> Read {
    let prices: &[Field] = if is_on_sale(cells, today)? {
        &[Field::SalePrice, Field::RegularPrice]
    } else {
        &[Field::RegularPrice]
    };
    let Some(price) = drafts.notation.price(cells, prices)? else {
        if is(cells, "variation") {
            drafts.note(
                cells.row.number,
                "the variation is left out: it has no price".into(),
            );
        }
        return Ok(());
    };
    let counted = if cells.get(Field::Stock) == "parent" {
        parent
    } else {
        cells
    };
    let backorders = matches!(cells.under(&["backordersallowed"]), Some("1" | "notify"));
    let stock = drafts
        .notation
        .count(counted, Field::Stock)?
        .filter(|_| !backorders);
    let options: Vec<Attribute> = attributes(cells)
        .filter(|_| is(cells, "variation"))
        .map(|(name, value)| attribute(name, value))
        .collect();
    let id_of_variant = cells.first(&[Field::Sku, Field::Id]).into();
    let stock = cells.unless_sold_out(stock);
    drafts.add_variant(
        &id(parent),
        cells.row.number,
        Variant {
            id: id_of_variant,
            options,
            price,
            stock,
        },
    )
}

fn is_on_sale(cells: Cells, today: Date) -> Result<bool, String> {
    let date = |key| {
        let cell = cells
            .under(&[key])
            .filter(|cell| !cell.is_empty() && !cells.get(Field::SalePrice).is_empty());
        cell.map(|cell| {
            only_day(cell, today).ok_or_else(|| {
                format!(
                    "the sale date {cell:?} is not a day with its year first, such as 2026-03-31"
                )
            })
        })
        .transpose()
    };
    let (from, until) = (date("datesalepricestarts")?, date("datesalepriceends")?);
    Ok(from.is_none_or(|from| from <= today) && until.is_none_or(|until| today <= until))
}

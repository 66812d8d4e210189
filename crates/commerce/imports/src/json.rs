//! JSON Lines, or one JSON array: products in the shop's own form, or objects that are a table's rows.

use serde_json::{Map, Value};
use shop::Product;
use tables::{Row, Table};

use crate::{ImportError, Remark, columns::key};

const MAX_COLUMNS: usize = 500;
/// The keys under which a record may nest its lines.
const LINES: &[&str] = &[
    "lines",
    "items",
    "lineitems",
    "orderitems",
    "orderlines",
    "products",
    "商品明细",
    "明细",
];

type Object = Map<String, Value>;

pub enum Shape<'a> {
    /// Those that come whole go in the list, with their line numbers.
    Products(&'a mut Vec<(usize, Product)>),
    Records,
}

pub fn read(text: &str, shape: &mut Shape) -> Result<Table, ImportError> {
    let objects: Box<dyn Iterator<Item = (usize, serde_json::Result<Object>)>> =
        if text.trim_start().starts_with('[') {
            let fault = |error: serde_json::Error| {
                ImportError::Rows(vec![Remark::new(error.line(), error.to_string())])
            };
            let objects: Vec<Object> = serde_json::from_str(text).map_err(fault)?;
            Box::new((1..).zip(objects.into_iter().map(Ok)))
        } else {
            let lines = (1..)
                .zip(text.lines())
                .filter(|(_, line)| !line.trim().is_empty());
            Box::new(lines.map(|(row, line)| (row, serde_json::from_str(line))))
        };
    let (mut table, mut faults) = (Table::default(), Vec::new());
    for (row, object) in objects {
        if let Err(error) = object.and_then(|object| add(&mut table, row, object, shape)) {
            faults.push(Remark::new(
                row,
                format!("it is not an object that can be read: {error}"),
            ));
        }
        if table.header.len() > MAX_COLUMNS {
            faults.push(Remark::new(
                row,
                format!("a file has at most {MAX_COLUMNS} different keys"),
            ));
            break;
        }
    }
    if faults.is_empty() {
        Ok(table)
    } else {
        Err(ImportError::Rows(faults))
    }
}

/// JSON can spell one, and PostgreSQL cannot store it.
fn holds_nul(object: &Object) -> bool {
    fn within(value: &Value) -> bool {
        match value {
            Value::String(text) => text.contains('\0'),
            Value::Array(items) => items.iter().any(within),
            Value::Object(object) => holds_nul(object),
            _ => false,
        }
    }
    let mut fields = object.iter();
    fields.any(|(key, value)| key.contains('\0') || within(value))
}

/// Adds a row for each of the object's variants or lines.
fn add(
    table: &mut Table,
    row: usize,
    mut object: Object,
    shape: &mut Shape,
) -> serde_json::Result<()> {
    if holds_nul(&object) {
        return Err(serde::de::Error::custom("it holds a NUL character"));
    }
    let nested = match shape {
        Shape::Products(whole)
            if object.get("title").is_some_and(Value::is_object)
                && object.contains_key("variants") =>
        {
            whole.push((row, serde_json::from_value(object.into())?));
            return Ok(());
        }
        Shape::Products(_) => object.remove("variants"),
        Shape::Records => {
            let mut lists = object.iter().filter(|(_, value)| value.is_array());
            let lines = lists.find(|(name, _)| LINES.contains(&key(name).as_str()));
            lines
                .map(|(name, _)| name.clone())
                .and_then(|name| object.remove(&name))
        }
    };
    let mut nested: Vec<Object> = nested
        .map(serde_json::from_value)
        .transpose()?
        .unwrap_or_default();
    nested.resize(nested.len().max(1), Object::new());
    let is_record = matches!(shape, Shape::Records);
    for inner in nested {
        let mut cells = Vec::new();
        for (key, value) in &object {
            put(&mut table.header, &mut cells, key, value, is_record);
        }
        for (key, value) in &inner {
            let key = match key.as_str() {
                key if is_record => &format!("line {key}"),
                "id" => "sku",
                "title" | "name" => "variant",
                other => other,
            };
            put(&mut table.header, &mut cells, key, value, is_record);
        }
        table.rows.push(Row { number: row, cells });
    }
    Ok(())
}

/// A record's nested keys keep their parent's, so that the customer's `id` is not the order's.
fn put(
    header: &mut Vec<String>,
    cells: &mut Vec<String>,
    key: &str,
    value: &Value,
    is_record: bool,
) {
    let shown = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), |text| text.trim().into())
    };
    let cell = match value {
        Value::Null => return,
        Value::Array(items) => items.iter().map(shown).collect::<Vec<_>>().join(", "),
        Value::Object(inner) => {
            for (name, value) in inner {
                let is_language = text::Language::from_tag(name).is_some();
                put(
                    header,
                    cells,
                    &if is_language || is_record {
                        format!("{key} {name}")
                    } else if key == "options" {
                        format!("Option: {name}")
                    } else {
                        name.clone()
                    },
                    value,
                    is_record,
                );
            }
            return;
        }
        other => shown(other),
    };
    let column = header.iter().position(|own| own == key).unwrap_or_else(|| {
        header.push(key.into());
        header.len() - 1
    });
    cells.resize(cells.len().max(column + 1), String::new());
    cells[column] = cell;
}

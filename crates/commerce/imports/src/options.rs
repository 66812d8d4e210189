//! A variant's options, however many it has.

use shop::Attribute;

use crate::{cells::Cells, columns::Columns, draft::attribute};

/// Before a colon, each of these marks its column as an option.
const MARKS: &[&str] = &["option", "选项", "规格"];

/// The rest of a header such as `Option: Material`.
pub fn marked(header: &str) -> Option<&str> {
    let (mark, name) = header.split_once([':', '：'])?;
    let is_marked = MARKS.contains(&mark.trim().to_lowercase().as_str());
    Some(name.trim()).filter(|name| is_marked && !name.is_empty())
}

/// The columns Option1 Name and Option1 Value, and so on, in pairs.
pub fn pairs(columns: &Columns) -> impl Iterator<Item = (Option<usize>, usize)> {
    let keys = &columns.keys;
    keys.iter().enumerate().filter_map(|(value, key)| {
        let number = key.strip_prefix("option")?.strip_suffix("value")?;
        number.parse::<u8>().ok()?;
        let name = format!("option{number}name");
        Some((keys.iter().position(|key| *key == name), value))
    })
}

/// A product's first row may be alone in naming its options, so later rows borrow the names of the `first` variant's.
pub fn add_paired(cells: Cells, first: &[Attribute], options: &mut Vec<Attribute>) {
    for (name, value) in pairs(cells.columns) {
        let name = name.map_or("", |column| cells.row.cell(column));
        let value = cells.row.cell(value);
        if !value.is_empty() && value != "Default Title" {
            let mut option = attribute(name, value);
            if let Some(named) = first.get(options.len()).filter(|_| name.is_empty()) {
                option.name = named.name.clone();
            }
            options.push(option);
        }
    }
}

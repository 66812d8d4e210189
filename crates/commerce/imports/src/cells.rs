//! A row, read by field.

use tables::Row;
use text::Localized;

use crate::{
    Remark,
    columns::{Columns, Field},
    markup::plain_text,
};

#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub columns: &'a Columns,
    pub row: &'a Row,
}

impl<'a> Cells<'a> {
    pub fn all(self, field: Field) -> impl Iterator<Item = &'a str> {
        let cells = self.columns.of(field).map(|column| self.row.cell(column));
        cells.filter(|cell| !cell.is_empty())
    }

    pub fn get(self, field: Field) -> &'a str {
        self.all(field).next().unwrap_or_default()
    }

    pub fn first(self, fields: &[Field]) -> &'a str {
        fields
            .iter()
            .find_map(|&field| self.all(field).next())
            .unwrap_or_default()
    }

    /// The cell under the first of these headers that the table has.
    pub fn under(self, keys: &[&str]) -> Option<&'a str> {
        let column = self
            .columns
            .keys
            .iter()
            .position(|key| keys.contains(&key.as_str()))?;
        Some(self.row.cell(column))
    }

    pub fn fault(self, cause: String) -> Remark {
        Remark::new(self.row.number, cause)
    }

    /// The first text of these fields in each language, which its script tells.
    pub fn localized(self, fields: &[Field]) -> Localized {
        let mut whole = Localized::default();
        for &field in fields {
            for Localized { zh, en } in self
                .all(field)
                .map(|cell| Localized::single(plain_text(cell)))
            {
                for (kept, found) in [(&mut whole.zh, zh), (&mut whole.en, en)] {
                    if kept.is_empty() {
                        *kept = found;
                    }
                }
            }
            if whole != Localized::default() {
                break;
            }
        }
        whole
    }

    pub fn list(self, field: Field) -> Vec<String> {
        let items = self
            .all(field)
            .flat_map(|cell| cell.split([',', '，', ';', '；', '、', '|']));
        items
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(String::from)
            .collect()
    }

    /// A row marked as out of stock has none, whatever its count.
    pub fn unless_sold_out(self, stock: Option<u32>) -> Option<u32> {
        self.denies(Field::InStock).then_some(0).or(stock)
    }

    /// Whether any of the field's cells says no.
    pub fn denies(self, field: Field) -> bool {
        const NO: &[&str] = &[
            "false",
            "no",
            "n",
            "draft",
            "archived",
            "inactive",
            "out of stock",
            "否",
            "无",
            "下架",
            "已下架",
            "草稿",
            "缺货",
        ];
        self.all(field).any(|cell| {
            NO.contains(&cell.to_lowercase().as_str())
                || cell
                    .replace(',', ".")
                    .parse::<f32>()
                    .is_ok_and(|flag| flag <= 0.0)
        })
    }
}

//! The rows that belong to one order.

use std::collections::HashMap;

use super::{headers, id};
use crate::{
    Remark,
    cells::Cells,
    columns::Field,
    sheet::{Remarks, Sheet, data_rows},
};

pub struct Group<'a> {
    pub id: &'a str,
    pub rows: Vec<Cells<'a>>,
}

/// In the order of their first rows. A row that names neither an order nor a date goes on from the row above, as under a
/// merged cell.
pub fn by_order<'a>(sheets: &'a [Sheet], remarks: &mut Remarks) -> Vec<Group<'a>> {
    let (mut groups, mut places) = (Vec::<Group>::new(), HashMap::new());
    for (table, columns) in sheets {
        let (fields, mut above) = (headers::order_id(columns), None);
        for cells in data_rows(table, columns, remarks) {
            let goes_on = || {
                let own = [
                    Field::CustomerId,
                    Field::Email,
                    Field::PlacedAt,
                    Field::TrackingNumber,
                ];
                cells.first(&own).is_empty() && !super::goods_name(cells).is_empty()
            };
            // Shoppers' order numbers reach the agents without their `#`.
            let place = match id(cells.first(fields), "order number")
                .map(|id| id.trim_start_matches('#'))
            {
                Ok("") => above
                    .filter(|_| goes_on())
                    .ok_or_else(|| "it has no order number".to_owned()),
                Ok(id) => Ok(*places.entry(id).or_insert_with(|| {
                    groups.push(Group {
                        id,
                        rows: Vec::new(),
                    });
                    groups.len() - 1
                })),
                Err(cause) => Err(cause),
            };
            above = place.as_ref().ok().copied();
            match place {
                Ok(place) => groups[place].rows.push(cells),
                Err(cause) => remarks.faults.push(Remark::new(cells.row.number, cause)),
            }
        }
    }
    groups
}

impl<'a> Group<'a> {
    pub fn row(&self) -> usize {
        self.rows[0].row.number
    }

    /// The first cell that any row fills.
    pub fn first(&self, fields: &[Field]) -> &'a str {
        self.filling(fields).map_or("", |cells| cells.first(fields))
    }

    /// Reads a field of the whole order, which its rows repeat or leave empty.
    pub fn agreed<T: PartialEq + Default>(
        &self,
        fields: &[Field],
        what: &str,
        read: impl Fn(Cells<'a>, &'a str) -> Result<T, String>,
    ) -> Result<T, Remark> {
        let Some(first) = self.filling(fields) else {
            return Ok(T::default());
        };
        let read =
            |cells: Cells<'a>| read(cells, cells.first(fields)).map_err(|cause| cells.fault(cause));
        let value = read(first)?;
        for &cells in &self.rows {
            if !["", first.first(fields)].contains(&cells.first(fields)) && read(cells)? != value {
                let row = first.row.number;
                return Err(
                    cells.fault(format!("row {row} gives order {} another {what}", self.id))
                );
            }
        }
        Ok(value)
    }

    fn filling(&self, fields: &[Field]) -> Option<Cells<'a>> {
        self.rows
            .iter()
            .copied()
            .find(|cells| !cells.first(fields).is_empty())
    }
}

//! The amounts in an order's cells.

use crate::{cells::Cells, numbers::Notation};

/// Far above any order, and far below what could overflow.
pub const MAX_MINOR_UNITS: i64 = 1 << 40;

pub fn amount(cells: Cells, cell: &str, notation: &Notation) -> Result<Option<i64>, String> {
    match notation.amount(cells, cell)? {
        Some(minor) if minor > MAX_MINOR_UNITS => Err(format!("the amount {cell:?} is too large")),
        minor => Ok(minor),
    }
}

/// For a column that may as well hold words or a rate, which are no amount. A minus sign is dropped.
pub fn stated(cells: Cells, cell: &str, notation: &Notation) -> Result<Option<i64>, String> {
    if cell.contains(['%', '％']) || !cell.contains(char::is_numeric) {
        return Ok(None);
    }
    amount(cells, &cell.replace('-', ""), notation)
}

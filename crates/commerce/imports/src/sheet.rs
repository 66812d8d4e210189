//! From a file's bytes to the rows that hold its data, and what there is to say about them.

use tables::{Row, Table};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::cells::Cells;
use crate::columns::{Columns, KnownHeaders};
use crate::{ImportError, Remark, json};

const TOTALS: &[&str] = &[
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "合计",
    "总计",
    "小计",
];

pub type Sheet = (Table, Columns);

#[derive(Debug, Default)]
pub struct Remarks {
    /// Rows that were left out or read in a way worth knowing.
    pub notes: Vec<Remark>,
    pub faults: Vec<Remark>,
}

impl Remarks {
    pub fn note(&mut self, row: usize, cause: impl Into<String>) {
        self.notes.push(Remark::new(row, cause));
    }

    /// The notes, unless a row is bad.
    pub fn finish(mut self) -> Result<Vec<Remark>, ImportError> {
        self.notes.sort_by_key(|note| note.row);
        self.faults.sort_by_key(|fault| fault.row);
        self.faults.dedup();
        if self.faults.is_empty() {
            Ok(self.notes)
        } else {
            Err(ImportError::Rows(self.faults))
        }
    }
}

/// The tables that have a header of these names. The extension of `name` tells the file's kind.
pub fn read(
    name: &str,
    bytes: &[u8],
    encoding: Option<&str>,
    known: &'static KnownHeaders,
    shape: &mut json::Shape,
) -> Result<Vec<Sheet>, ImportError> {
    let is_header = |cells: &[String]| Columns::new(cells, known).is_header();
    let text = || tables::decode(bytes, encoding);
    let (_, extension) = name.rsplit_once('.').ok_or(ImportError::Kind)?;
    let tables = match extension.to_ascii_lowercase().as_str() {
        "csv" | "tsv" | "txt" => Vec::from_iter(tables::read_delimited(&text()?, is_header)),
        "xlsx" => tables::read_workbook(bytes, is_header)?,
        "jsonl" | "ndjson" | "json" => vec![json::read(&text()?, shape)?],
        _ => return Err(ImportError::Kind),
    };
    let has_whole = matches!(shape, json::Shape::Products(whole) if !whole.is_empty());
    if !has_whole && !tables.first().is_some_and(|table| is_header(&table.header)) {
        return Err(ImportError::NoHeader(known.needs));
    }
    let sheet = |mut table: Table| {
        // A Mac may save é as two characters, which would give the product another id.
        let cells = table.rows.iter_mut().flat_map(|row| &mut row.cells);
        for cell in cells.filter(|cell| !is_nfc(cell)) {
            *cell = cell.nfc().collect();
        }
        let columns = Columns::new(&table.header, known);
        (table, columns)
    };
    Ok(tables.into_iter().map(sheet).collect())
}

/// All rows but the totals and notes that people add to a table.
pub fn data_rows<'a>(
    table: &'a Table,
    columns: &'a Columns,
    remarks: &mut Remarks,
) -> Vec<Cells<'a>> {
    let filled = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty()).count();
    let last = table.rows.iter().rposition(|row| filled(row) > 1);
    let mut rows = Vec::with_capacity(table.rows.len());
    for (at, row) in table.rows.iter().enumerate() {
        let first = row.cells.iter().find(|cell| !cell.is_empty());
        let first = first.map_or("", String::as_str);
        let is_total =
            TOTALS.contains(&first.trim_end_matches([':', '：']).to_lowercase().as_str());
        if is_total || Some(at) > last || first.starts_with('#') && filled(row) == 1 {
            remarks.note(
                row.number,
                format!("{first:?} is left out as a total or a note"),
            );
        } else if table.overflows(row) {
            remarks.faults.push(Remark::new(
                row.number,
                "it has more cells than the header; put quotes around text that holds the delimiter",
            ));
        } else {
            rows.push(Cells { columns, row });
        }
    }
    rows
}

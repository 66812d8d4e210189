//! Text files and tables, as people save them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx};
use encoding_rs::{Encoding, UTF_8};

/// What a Word or Excel file may unpack to.
pub const MAX_UNPACKED_BYTES: u64 = 512 << 20;
/// In a workbook, counting the blank ones to the left of others.
const MAX_CELLS: usize = 20_000_000;
/// A title and notes may stand above the header.
const HEADER_WITHIN_ROWS: usize = 20;
/// How Office files start when they are encrypted, or in the formats of before 2007.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("it is not {0} text; save it as UTF-8, or name its encoding, as in --encoding gbk")]
    Encoding(&'static str),
    #[error("{0:?} is not the name of an encoding")]
    EncodingName(String),
    #[error("it is encrypted; save a copy without the password")]
    Encrypted,
    #[error("it unpacks to more than {} MB; split it", MAX_UNPACKED_BYTES >> 20)]
    TooLarge,
    #[error("it has more than {MAX_CELLS} cells; split it")]
    TooManyCells,
    #[error("it is broken: {0}")]
    Broken(String),
}

fn broken(cause: impl ToString) -> FileError {
    FileError::Broken(cause.to_string())
}

/// A header and the rows below it, without blank rows and repeats of the header.
#[derive(Debug, Default)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Debug)]
pub struct Row {
    /// Its line in the file, or its row in the sheet, from 1.
    pub number: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

impl Table {
    /// A row that does has an unquoted delimiter in its text.
    pub fn overflows(&self, row: &Row) -> bool {
        row.cells
            .iter()
            .skip(self.header.len())
            .any(|cell| !cell.is_empty())
    }

    fn find(
        mut rows: impl Iterator<Item = Row>,
        is_header: impl Fn(&[String]) -> bool,
    ) -> Option<Self> {
        let header = rows
            .by_ref()
            .take(HEADER_WITHIN_ROWS)
            .find(|row| is_header(&row.cells))?
            .cells;
        let rows =
            rows.filter(|row| row.cells != header && row.cells.iter().any(|cell| !cell.is_empty()));
        Some(Self {
            rows: rows.collect(),
            header,
        })
    }
}

/// Text is UTF-8, unless it has a byte order mark or `encoding` names another.
pub fn decode<'a>(bytes: &'a [u8], encoding: Option<&str>) -> Result<Cow<'a, str>, FileError> {
    let named = |label: &str| {
        Encoding::for_label(label.as_bytes()).ok_or_else(|| FileError::EncodingName(label.into()))
    };
    let (text, encoding, malformed) = encoding.map_or(Ok(UTF_8), named)?.decode(bytes);
    if malformed || text.contains('\0') {
        Err(FileError::Encoding(encoding.name()))
    } else {
        Ok(text)
    }
}

/// Opens a Word or Excel file, unless it would unpack to too much.
pub fn unzip(bytes: &[u8]) -> Result<zip::ZipArchive<Cursor<&[u8]>>, FileError> {
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(FileError::Encrypted);
    }
    let archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(broken)?;
    match archive.decompressed_size() {
        Some(size) if size > MAX_UNPACKED_BYTES.into() => Err(FileError::TooLarge),
        _ => Ok(archive),
    }
}

/// The delimiter is the one that makes the header readable.
pub fn read_delimited(text: &str, is_header: impl Fn(&[String]) -> bool) -> Option<Table> {
    b",;\t|".iter().find_map(|&delimiter| {
        let mut reader = csv::ReaderBuilder::new();
        reader
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true);
        // Flexible records of valid text have no way to fail.
        let records = reader
            .from_reader(text.as_bytes())
            .into_records()
            .map_while(Result::ok);
        let (bytes, mut counted, mut number) = (text.as_bytes(), 0, 1);
        // The reader's own count misses the lone CR of an old Mac.
        let ends_a_line = |at: &usize| match bytes[*at] {
            b'\r' => bytes.get(at + 1) != Some(&b'\n'),
            byte => byte == b'\n',
        };
        let rows = records.map(|record| {
            // A record's position is before the line ends that precede it.
            let before = record.position().map_or(counted, |it| it.byte() as usize);
            let ends = bytes[before..].iter().take_while(|it| b"\r\n".contains(it));
            let start = before + ends.count();
            number += (counted..start).filter(ends_a_line).count();
            counted = start;
            let cells = record.iter().map(|cell| cell.trim().to_owned()).collect();
            Row { number, cells }
        });
        Table::find(rows, &is_header)
    })
}

/// Every visible sheet that has the header.
pub fn read_workbook(
    bytes: &[u8],
    is_header: impl Fn(&[String]) -> bool,
) -> Result<Vec<Table>, FileError> {
    unzip(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(broken)?;
    let (mut tables, mut room) = (Vec::new(), MAX_CELLS);
    let sheets = workbook.sheets_metadata().to_vec();
    for sheet in sheets
        .iter()
        .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet)
    {
        let rows = read_sheet(&mut workbook, &sheet.name, &mut room)?;
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        if let Some(mut table) = Table::find(rows.into_iter(), &is_header) {
            // A note beside the table is in a column with no name. It does not overflow.
            table.header.resize(width, String::new());
            tables.push(table);
        }
    }
    Ok(tables)
}

/// Cell by cell, because a whole sheet takes gigabytes if a single cell lies far down and to the right.
fn read_sheet(
    workbook: &mut Xlsx<Cursor<&[u8]>>,
    name: &str,
    room: &mut usize,
) -> Result<Vec<Row>, FileError> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(broken)?;
    let mut rows = BTreeMap::<usize, Vec<String>>::new();
    while let Some(cell) = reader.next_cell().map_err(broken)? {
        let text = shown(&cell.get_value().clone().into());
        if text.is_empty() {
            continue;
        }
        let (row, column) = cell.get_position();
        let (cells, column) = (rows.entry(row as usize + 1).or_default(), column as usize);
        let more = (column + 1).saturating_sub(cells.len());
        *room = room.checked_sub(more).ok_or(FileError::TooManyCells)?;
        cells.resize(cells.len() + more, String::new());
        cells[column] = text;
    }
    let rows = rows
        .into_iter()
        .map(|(number, cells)| Row { number, cells });
    Ok(rows.collect())
}

fn shown(cell: &Data) -> String {
    match cell {
        // A spreadsheet keeps 15 digits, so a longer id has lost its end.
        Data::Float(number) if number.abs() >= 1e15 => format!("{number:.5e}"),
        Data::DateTime(at) if at.is_duration() || at.as_f64() < 1.0 => {
            let minutes = (at.as_f64() * 24.0 * 60.0).round() as i64;
            format!("{}:{:02}", minutes / 60, minutes % 60)
        }
        Data::DateTime(at) => {
            let (year, month, day, hour, minute, second, _) = at.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        // A formula's 19.990000000000002 is 19.99 on the screen.
        Data::Float(number) => format!("{number:.8}")
            .trim_end_matches('0')
            .trim_end_matches('.')
            .into(),
        other => other.to_string().trim().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_keep_their_line_numbers_below_a_title() {
        let text = "Prices\r\n\r\na;b\r\n1;\"x\ny\"\r\n;\r\n\r\na;b\r\n2; z \r\n";
        let table = read_delimited(text, |cells| cells == ["a", "b"]).unwrap();
        let rows: Vec<_> = table
            .rows
            .iter()
            .map(|row| (row.number, row.cell(1)))
            .collect();
        assert_eq!(rows, [(4, "x\ny"), (9, "z")]);
        let table = read_delimited(&text.replace("\r\n", "\r"), |cells| cells == ["a", "b"]);
        assert_eq!(table.unwrap().rows[1].number, 9);
    }
}

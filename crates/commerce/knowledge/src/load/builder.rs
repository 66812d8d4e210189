//! Collects running text into blocks, for the readers of markup.

use super::{
    Block, Kind,
    plain::{self, tidy},
};

#[derive(Default)]
pub(super) struct Builder {
    blocks: Vec<Block>,
    text: String,
    /// The tables that are open, the outermost first.
    tables: Vec<Table>,
    pub(super) page: Option<u32>,
}

#[derive(Default)]
struct Table {
    rows: Vec<Vec<String>>,
    cells: Vec<String>,
    /// Whether the first row names the columns.
    has_header: bool,
}

impl Builder {
    pub(super) fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Ends a heading of `level`, or a paragraph. Inside a table, a cell's paragraphs run together.
    pub(super) fn end_block(&mut self, level: Option<u8>) {
        if !self.tables.is_empty() {
            self.text.push(' ');
            return;
        }
        let text = tidy(&std::mem::take(&mut self.text));
        let kind = level.map_or_else(|| plain::kind_of(&text), Kind::Heading);
        self.add(kind, text);
    }

    pub(super) fn start_table(&mut self) {
        self.end_block(None);
        self.tables.push(Table::default());
    }

    pub(super) fn end_cell(&mut self, is_header: bool) {
        let Some(table) = self.tables.last_mut() else {
            return;
        };
        if table.rows.is_empty() {
            table.has_header = is_header && (table.has_header || table.cells.is_empty());
        }
        table.cells.push(tidy(&std::mem::take(&mut self.text)));
    }

    pub(super) fn end_row(&mut self) {
        if let Some(table) = self
            .tables
            .last_mut()
            .filter(|table| !table.cells.is_empty())
        {
            table.rows.push(std::mem::take(&mut table.cells));
        }
    }

    pub(super) fn end_table(&mut self) {
        self.end_row();
        let Some(Table {
            mut rows,
            has_header,
            ..
        }) = self.tables.pop()
        else {
            return;
        };
        let header = if has_header && rows.len() > 1 {
            rows.remove(0)
        } else {
            Vec::new()
        };
        for row in rows {
            // With a merged cell in the row, the columns no longer line up with their headers.
            let names = if row.len() == header.len() {
                &header[..]
            } else {
                &[]
            };
            let cells = row.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
            let cells = cells.map(|(column, cell)| match names.get(column) {
                Some(name) if !name.is_empty() => format!("{name}: {cell}"),
                _ => cell.clone(),
            });
            self.add(Kind::Row, cells.collect::<Vec<_>>().join("; "));
        }
    }

    pub(super) fn finish(mut self) -> Vec<Block> {
        while !self.tables.is_empty() {
            self.end_cell(false);
            self.end_table();
        }
        self.end_block(None);
        self.blocks
    }

    fn add(&mut self, kind: Kind, text: String) {
        if !text.is_empty() {
            self.blocks.push(Block {
                kind,
                text,
                page: self.page,
            });
        }
    }
}

//! What every kind of file is read into, before it is cut into passages.

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Block {
    pub(crate) kind: Kind,
    pub(crate) text: String,
    pub(crate) page: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Level 1 is the outermost.
    Heading(u8),
    Paragraph,
    /// A table's row, each cell led by its column's header.
    Row,
}

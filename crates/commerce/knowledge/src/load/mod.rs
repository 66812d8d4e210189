//! Files of every supported kind, read into one sequence of headings and paragraphs.

mod builder;
mod faq;
mod html;
mod pdf;
mod plain;
mod word;

use pulldown_cmark::{Options, Parser};
use tables::{FileError, decode};

use crate::{
    block::{Block, Kind},
    chunk::{self, Contents},
};

pub const MAX_FILE_BYTES: usize = 32 << 20;
const MAX_CHUNKS: usize = 50_000;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("its kind is not supported; use .pdf, .docx, .html, .md, .txt, .csv, .tsv or .xlsx")]
    Kind,
    #[error("it is larger than {} MB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("it makes more than {MAX_CHUNKS} passages; split it")]
    TooLong,
    #[error(transparent)]
    File(#[from] FileError),
    #[error("it is a scan with no text layer; run it through OCR first")]
    Scanned,
    #[error("it has no header row with a Question (问题) and an Answer (答案) column")]
    NoFaqHeader,
    #[error("row {0} {1}")]
    Row(usize, &'static str),
    #[error("it holds no text")]
    Empty,
}

impl LoadError {
    fn broken(cause: impl ToString) -> Self {
        FileError::Broken(cause.to_string()).into()
    }
}

/// Reads a file into passages. Its name's extension tells its kind. Text files are UTF-8 unless they
/// have a byte order mark or `encoding` names another.
pub fn load(name: &str, bytes: &[u8], encoding: Option<&str>) -> Result<Contents, LoadError> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(LoadError::TooLarge);
    }
    let (stem, extension) = name.rsplit_once('.').ok_or(LoadError::Kind)?;
    let text = || decode(bytes, encoding);
    let blocks = match extension.to_ascii_lowercase().as_str() {
        "pdf" => pdf::read(bytes)?,
        "docx" => word::read(bytes)?,
        "xlsx" => faq::read_workbook(bytes)?,
        "csv" | "tsv" => faq::read_delimited(&text()?)?,
        "html" | "htm" => html::read(&text()?),
        "md" | "markdown" => html::read(&markdown_as_html(&text()?)),
        "txt" => plain::read(&text()?),
        _ => return Err(LoadError::Kind),
    };
    let contents = chunk::split(stem.rsplit('/').next().unwrap_or(stem), blocks);
    match contents.chunks.len() {
        0 => Err(LoadError::Empty),
        1..=MAX_CHUNKS => Ok(contents),
        _ => Err(LoadError::TooLong),
    }
}

fn markdown_as_html(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, Parser::new_ext(markdown, options));
    html
}

#[cfg(test)]
mod tests;

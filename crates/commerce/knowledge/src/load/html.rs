//! Web pages, and Markdown once it is HTML.

use html5gum::{DefaultEmitter, Token, Tokenizer};

use super::{Block, builder::Builder};

/// Page furniture, code, and text that was struck out.
const SKIPPED: &[&str] = &[
    "script", "style", "title", "nav", "footer", "noscript", "template", "svg", "select", "del",
    "s",
];
const BREAKS: &[&str] = &[
    "p",
    "div",
    "li",
    "ul",
    "ol",
    "dd",
    "br",
    "hr",
    "pre",
    "blockquote",
    "section",
    "article",
    "details",
    "header",
    "main",
    "aside",
];

pub(super) fn read(html: &str) -> Vec<Block> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut page = Page::default();
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) if tag.self_closing && &tag.name[..] == b"svg" => {}
            Token::StartTag(tag) => page.tag(&String::from_utf8_lossy(&tag.name), true),
            Token::EndTag(tag) => page.tag(&String::from_utf8_lossy(&tag.name), false),
            Token::String(text) if page.skipping == 0 => {
                page.builder.push(&String::from_utf8_lossy(&text));
            }
            _ => {}
        }
    }
    page.builder.finish()
}

#[derive(Default)]
struct Page {
    builder: Builder,
    skipping: usize,
    heading: Option<u8>,
    /// Whether the open cell is a header. Its end tag is optional.
    cell: Option<bool>,
}

impl Page {
    fn tag(&mut self, name: &str, opens: bool) {
        if SKIPPED.contains(&name) {
            self.skipping = if opens {
                self.skipping + 1
            } else {
                self.skipping.saturating_sub(1)
            };
        }
        if self.skipping > 0 {
            return;
        }
        match name {
            "table" if opens => self.builder.start_table(),
            "td" | "th" | "tr" | "table" => {
                if let Some(is_header) = self.cell.take() {
                    self.builder.end_cell(is_header);
                }
                match name {
                    "tr" => self.builder.end_row(),
                    "table" => self.builder.end_table(),
                    _ => self.cell = opens.then_some(name == "th"),
                }
            }
            _ if heading_level(name).is_some() => {
                self.builder.end_block(self.heading);
                self.heading = heading_level(name).filter(|_| opens);
            }
            _ if BREAKS.contains(&name) && self.heading.is_some() => self.builder.push(" "),
            _ if BREAKS.contains(&name) => self.builder.end_block(None),
            _ => {}
        }
    }
}

/// FAQ pages put their questions in `summary` or `dt`.
fn heading_level(tag: &str) -> Option<u8> {
    match tag.as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(level - b'0'),
        b"summary" | b"dt" => Some(7),
        _ => None,
    }
}

//! Word documents. Tracked deletions are left out, and pages are where Word last broke them.

use std::collections::HashMap;
use std::io::Read;

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};

use super::{Block, LoadError, builder::Builder};
use tables::{MAX_UNPACKED_BYTES, unzip};

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Block>, LoadError> {
    let mut archive = unzip(bytes)?;
    let mut part = |name| {
        let mut xml = String::new();
        let file = archive
            .by_name(name)
            .map_err(|_| LoadError::broken(format!("no {name}")))?;
        file.take(MAX_UNPACKED_BYTES)
            .read_to_string(&mut xml)
            .map_err(LoadError::broken)?;
        Ok::<_, LoadError>(xml)
    };
    let document = part("word/document.xml")?;
    // A document may have no styles.
    let styles = part("word/styles.xml").unwrap_or_default();
    heading_styles(&styles)
        .and_then(|levels| body(&document, &levels))
        .map_err(LoadError::broken)
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}

/// Word counts outline levels from 0, and 9 is body text. Level 1 is kept for the title.
fn outline_level(tag: &BytesStart) -> Option<u8> {
    attribute(tag, "w:val")?
        .parse::<u8>()
        .ok()
        .filter(|&level| level < 9)
        .map(|level| level + 2)
}

/// Style ids differ between Word's languages, so the level comes from each style's definition.
fn heading_styles(xml: &str) -> quick_xml::Result<HashMap<String, u8>> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let (mut levels, mut style) = (HashMap::new(), String::new());
    loop {
        match reader.read_event()? {
            Event::Start(tag) | Event::Empty(tag) => match tag.name().0 {
                "w:style" => style = attribute(&tag, "w:styleId").unwrap_or_default(),
                "w:name" if attribute(&tag, "w:val").as_deref() == Some("Title") => {
                    levels.insert(style.clone(), 1);
                }
                "w:outlineLvl" => levels.extend(outline_level(&tag).map(|l| (style.clone(), l))),
                _ => {}
            },
            Event::Eof => return Ok(levels),
            _ => {}
        }
    }
}

fn body(xml: &str, styles: &HashMap<String, u8>) -> quick_xml::Result<Vec<Block>> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut builder = Builder::default();
    builder.page = xml.contains("w:lastRenderedPageBreak").then_some(1);
    let (mut level, mut in_text) = (None, false);
    loop {
        match reader.read_event()? {
            // A text box is stored twice, and moved text stays where it was as well.
            Event::Start(tag) if matches!(tag.name().0, "mc:Fallback" | "w:moveFrom") => {
                reader.read_to_end(tag.name())?;
            }
            Event::Start(tag) if tag.name().0 == "w:t" => in_text = true,
            Event::Start(tag) | Event::Empty(tag) => match tag.name().0 {
                "w:p" => level = None,
                "w:pStyle" => {
                    level = attribute(&tag, "w:val").and_then(|id| styles.get(&id).copied())
                }
                "w:outlineLvl" => level = outline_level(&tag),
                "w:tbl" => builder.start_table(),
                "w:tab" => builder.push(" "),
                "w:br" => builder.push("\n"),
                "w:noBreakHyphen" => builder.push("-"),
                "w:lastRenderedPageBreak" => builder.page = builder.page.map(|page| page + 1),
                _ => {}
            },
            Event::End(tag) => match tag.name().0 {
                "w:t" => in_text = false,
                "w:p" => builder.end_block(level),
                "w:tc" => builder.end_cell(true),
                "w:tr" => builder.end_row(),
                "w:tbl" => builder.end_table(),
                _ => {}
            },
            Event::Text(text) if in_text => builder.push(&text.xml10_content()),
            Event::GeneralRef(entity) if in_text => match entity.resolve_char_ref()? {
                Some(character) => builder.push(character.encode_utf8(&mut [0; 4])),
                None => {
                    builder.push(resolve_predefined_entity(&entity.xml10_content()).unwrap_or(""))
                }
            },
            Event::Eof => return Ok(builder.finish()),
            _ => {}
        }
    }
}

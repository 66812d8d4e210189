//! PDF. It stores placed characters, so lines and paragraphs are worked out from their positions.

use std::collections::HashMap;

use pdf_extract::{Document, MediaBox, OutputDev, OutputError, Transform, output_doc};
use text::is_han;

use super::{
    Block, Kind, LoadError,
    plain::{self, tidy},
};
use crate::chunk::clause_label;

#[derive(Default)]
struct Line {
    text: String,
    page: u32,
    baseline: f64,
    left: f64,
    right: f64,
    /// The font size, which is also the unit of every gap.
    size: f64,
}

#[derive(Default)]
struct Lines {
    lines: Vec<Line>,
    page: u32,
}

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Block>, LoadError> {
    // The library panics on some damaged files.
    let lines = std::panic::catch_unwind(|| extract(bytes))
        .map_err(|_| LoadError::broken("its fonts or pages cannot be read"))??;
    let lines = without_margins(lines);
    if lines.is_empty() {
        return Err(LoadError::Scanned);
    }
    Ok(paragraphs(&lines))
}

fn extract(bytes: &[u8]) -> Result<Vec<Line>, LoadError> {
    let mut document = Document::load_mem(bytes).map_err(LoadError::broken)?;
    if document.is_encrypted() {
        document
            .decrypt("")
            .map_err(|_| tables::FileError::Encrypted)?;
    }
    let mut output = Lines::default();
    output_doc(&document, &mut output).map_err(LoadError::broken)?;
    if output.page == 0 {
        return Err(LoadError::broken("it has no pages"));
    }
    output.lines.retain(|line| !line.text.trim().is_empty());
    Ok(output.lines)
}

/// Drops page numbers, and headers and footers that half of the pages repeat.
fn without_margins(lines: Vec<Line>) -> Vec<Line> {
    let pages = lines.last().map_or(0, |line| line.page) as usize;
    let wording = |line: &Line| {
        let letters: String = line.text.chars().filter(|c| c.is_alphabetic()).collect();
        (letters, line.baseline.round() as i64)
    };
    let mut repeats = HashMap::<_, usize>::new();
    let mut bottoms = HashMap::<u32, f64>::new();
    for line in &lines {
        *repeats.entry(wording(line)).or_default() += 1;
        bottoms
            .entry(line.page)
            .and_modify(|y| *y = y.min(line.baseline))
            .or_insert(line.baseline);
    }
    let is_margin = |line: &Line| {
        let wording = wording(line);
        let is_number = wording.0.is_empty() && line.baseline <= bottoms[&line.page];
        is_number || repeats[&wording] >= (pages / 2).max(3)
    };
    lines.into_iter().filter(|line| !is_margin(line)).collect()
}

fn paragraphs(lines: &[Line]) -> Vec<Block> {
    let quantile = |value: fn(&Line) -> f64, share: f64| {
        let mut values: Vec<f64> = lines.iter().map(value).collect();
        values.sort_by(f64::total_cmp);
        values[((values.len() - 1) as f64 * share) as usize]
    };
    let (body_size, margin) = (
        quantile(|line| line.size, 0.5),
        quantile(|line| line.right, 0.9),
    );
    let left_margin = quantile(|line| line.left, 0.1);
    let continues = |above: &Line, line: &Line| {
        // Ragged English lines fall short of the margin by up to a word.
        let slack = if above.text.contains(is_han) {
            2.5
        } else {
            8.0
        };
        let finished = above
            .text
            .trim_end()
            .ends_with(['。', '.', '：', ':', '；']);
        let indented =
            line.left > left_margin + line.size || line.text.starts_with([' ', '\u{3000}']);
        above.right > margin - slack * above.size
            && (above.size - line.size).abs() < 0.1 * body_size
            && (above.page != line.page || above.baseline - line.baseline < 2.6 * line.size)
            && !(finished && (indented || clause_label(line.text.trim()).is_some()))
    };
    let block = |(at, group): (usize, &[Line])| {
        let text = tidy(
            &group
                .iter()
                .map(|line| line.text.trim())
                .collect::<Vec<_>>()
                .join("\n"),
        );
        let kind = match plain::kind_of(&text) {
            Kind::Paragraph if group[0].size > 1.15 * body_size && group.len() <= 2 => {
                let is_major = group[0].size > 1.4 * body_size;
                Kind::Heading(if at == 0 {
                    1
                } else if is_major {
                    3
                } else {
                    4
                })
            }
            kind => kind,
        };
        Block {
            kind,
            text,
            page: Some(group[0].page),
        }
    };
    lines.chunk_by(continues).enumerate().map(block).collect()
}

impl OutputDev for Lines {
    fn begin_page(
        &mut self,
        page: u32,
        _: &MediaBox,
        _: Option<(f64, f64, f64, f64)>,
    ) -> Result<(), OutputError> {
        self.page = page;
        Ok(())
    }

    fn output_character(
        &mut self,
        place: &Transform,
        width: f64,
        _spacing: f64,
        font_size: f64,
        character: &str,
    ) -> Result<(), OutputError> {
        let (page, left, baseline) = (self.page, place.m31, place.m32);
        let size = font_size * place.m11.hypot(place.m12);
        let same_line =
            |line: &&mut Line| line.page == page && (line.baseline - baseline).abs() < size / 2.0;
        let right = left + width * size;
        match self.lines.last_mut().filter(same_line) {
            Some(line) => {
                let wide = line.text.ends_with(|c: char| !c.is_ascii()) || !character.is_ascii();
                if left - line.right > size * if wide { 0.45 } else { 0.15 } {
                    line.text.push(' ');
                }
                line.text.push_str(character);
                line.right = right;
            }
            None => self.lines.push(Line {
                text: character.into(),
                page,
                baseline,
                left,
                right,
                size,
            }),
        }
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}

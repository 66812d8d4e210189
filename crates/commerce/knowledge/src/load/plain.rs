//! Plain text, and the headings that show in the words alone.

use std::sync::LazyLock;

use regex::Regex;
use text::is_han;

use super::{Block, Kind};

/// A longer line is a sentence, whatever it starts with.
const MAX_HEADING_WIDTH: usize = 90;
/// A line this wide that ends no sentence was wrapped.
const MIN_WRAPPED_WIDTH: usize = 55;

static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)^(?:
        (?<outer>第[一二三四五六七八九十百0-9]+(?:章|部分|编)|(?i:chapter|part)\s[0-9IVX]+\b)
      | 第[一二三四五六七八九十0-9]+节 | [一二三四五六七八九十]+、 | (?i:section)\s[0-9]+\b | 【[^】]+】$
      | (?<question>(?:Q[0-9]*|问题?)[:：])
    )";
    Regex::new(pattern).expect("the pattern is valid")
});

pub(super) fn kind_of(paragraph: &str) -> Kind {
    let is_title = text::width(paragraph) <= MAX_HEADING_WIDTH
        && !paragraph.ends_with(['。', '.', '；', ';', '，', ',']);
    match HEADING.captures(paragraph) {
        Some(found) if found.name("question").is_some() => Kind::Heading(7),
        Some(found) if is_title => Kind::Heading(if found.name("outer").is_some() { 2 } else { 6 }),
        _ => Kind::Paragraph,
    }
}

pub(super) fn read(text: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut open = String::new();
    for line in text
        .replace("\r\n", "\n")
        .split(['\n', '\r'])
        .chain([""])
        .map(str::trim)
    {
        open.push_str(line);
        open.push('\n');
        let wrapped = text::width(line) >= MIN_WRAPPED_WIDTH
            && !line.ends_with(['。', '.', '？', '?', '！', '!', '：', ':']);
        if !wrapped {
            let text = tidy(&std::mem::take(&mut open));
            if !text.is_empty() {
                blocks.push(Block {
                    kind: kind_of(&text),
                    text,
                    page: None,
                });
            }
        }
    }
    blocks
}

/// Single spaces, and none where a line was only wrapped between two Chinese characters.
pub(super) fn tidy(text: &str) -> String {
    let is_wide = |c: char| is_han(c) || "，。；：、！？（）《》“”".contains(c);
    let mut tidied = String::with_capacity(text.len());
    for line in text.split(['\n', '\r']) {
        let words = line.split(|c: char| c.is_whitespace() || c.is_control());
        for (at, word) in words.filter(|word| !word.is_empty()).enumerate() {
            let wrapped = at == 0 && tidied.ends_with(is_wide) && word.starts_with(is_wide);
            if !tidied.is_empty() && !wrapped {
                tidied.push(' ');
            }
            tidied.push_str(word);
        }
    }
    tidied
}

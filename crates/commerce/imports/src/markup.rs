//! A cell's text without its markup.

use html5gum::{DefaultEmitter, Token, Tokenizer};

/// Shops export descriptions as HTML, and entities in titles.
pub fn plain_text(cell: &str) -> String {
    let mut text = String::new();
    if ["</", "/>", "<br", "<p>"]
        .iter()
        .any(|mark| cell.contains(mark))
        || cell.contains('&') && cell.contains(';')
    {
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        let mut is_code = false;
        for Ok(token) in Tokenizer::new_with_emitter(cell, emitter) {
            let name = match &token {
                Token::StartTag(tag) => &tag.name[..],
                Token::EndTag(tag) => &tag.name[..],
                Token::String(words) if !is_code => {
                    text.push_str(&String::from_utf8_lossy(words));
                    continue;
                }
                _ => continue,
            };
            is_code = matches!(token, Token::StartTag(_)) && matches!(name, b"script" | b"style");
            if !matches!(name, b"a" | b"b" | b"i" | b"em" | b"strong" | b"span") {
                text.push('\n');
            }
        }
    } else {
        text.push_str(cell);
    }
    let lines = text.lines().map(single_spaced);
    lines
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn single_spaced(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

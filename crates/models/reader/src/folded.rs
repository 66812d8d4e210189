//! A message as the encoder sees it, and the way back to what was typed.

use std::ops::Range;

/// No token is longer than 16 characters, and few are near it.
const MAX_CHARS: usize = 2000;
/// Stands for every link.
const LINK: &str = "http";

pub struct Folded {
    pub text: String,
    /// For each byte of `text` and for its end, where that character starts in the typed text.
    sources: Vec<usize>,
}

impl Folded {
    pub fn of(typed: &str) -> Self {
        let (mut text, mut sources, mut at) = (String::new(), Vec::new(), 0);
        for _ in 0..MAX_CHARS {
            let rest = &typed[at..];
            let Some(first) = rest.chars().next() else {
                break;
            };
            let mut length = first.len_utf8();
            if rest.starts_with("http://") || rest.starts_with("https://") {
                length = rest.bytes().take_while(u8::is_ascii_graphic).count();
                text += LINK;
            } else if first.is_whitespace() || first.is_control() {
                text.push(' ');
            } else if first.is_ascii() {
                text.push(first.to_ascii_lowercase());
            } else {
                text += &text::normalize(&rest[..length]);
            }
            sources.resize(text.len(), at);
            at += length;
        }
        sources.push(at);
        Self { text, sources }
    }

    pub fn in_typed(&self, at: usize) -> usize {
        self.sources[at]
    }

    pub fn range_in_typed(&self, bytes: &Range<usize>) -> Range<usize> {
        self.sources[bytes.start]..self.sources[bytes.end]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folded_word_leads_back_to_the_typed_one() {
        let typed = "訂單ＦＷ１２，https://a.example/b 呢";
        let folded = Folded::of(typed);
        assert_eq!(folded.text, "订单fw12,http 呢");
        assert_eq!(&typed[folded.range_in_typed(&(6..10))], "ＦＷ１２");
    }

    #[test]
    fn fuzz_every_place_leads_back_to_a_characters_start() {
        fuzz::texts(&["訂單ＦＷ１２，https://a.example/b 呢"], |typed| {
            let sources = Folded::of(typed).sources;
            assert!(sources.is_sorted() && sources.iter().all(|at| typed.is_char_boundary(*at)));
        });
    }
}

//! One spelling for text that people type in many.

use unicode_normalization::UnicodeNormalization;

use crate::is_han;

/// Folds width, case, traditional characters and curly quotes, drops invisible characters, and
/// leaves single spaces between words and none at the ends.
///
/// Full-width punctuation becomes ASCII (`，` is `,`); `。` and `、` stay.
pub fn normalize(text: &str) -> String {
    if text.is_ascii() {
        return tidy(text.len(), text.chars().map(|c| c.to_ascii_lowercase()));
    }
    let visible = text.chars().filter(|&c| !is_invisible(c)).map(straighten);
    // Ordinary Chinese needs no table.
    let is_plain = |c: char| c.is_ascii() || matches!(c, '\u{4e00}'..='\u{9fff}' | '。' | '、');
    let folded = if visible.clone().all(is_plain) {
        tidy(text.len(), visible.map(|c| c.to_ascii_lowercase()))
    } else {
        tidy(text.len(), visible.nfkc().flat_map(char::to_lowercase))
    };
    if folded.chars().any(is_han) {
        fast2s::convert(&folded)
    } else {
        folded
    }
}

fn tidy(capacity: usize, chars: impl Iterator<Item = char>) -> String {
    let mut tidied = String::with_capacity(capacity);
    let mut gap = false;
    for c in chars {
        if c.is_whitespace() || c.is_control() {
            gap = !tidied.is_empty();
            continue;
        }
        if std::mem::take(&mut gap) {
            tidied.push(' ');
        }
        tidied.push(c);
    }
    tidied
}

/// Soft hyphens, zero-width and direction marks, variation selectors and tag characters.
fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}

fn straighten(c: char) -> char {
    match c {
        '‘' | '’' | 'ʼ' | '´' => '\'',
        '“' | '”' | '„' => '"',
        '\u{2010}'..='\u{2013}' | '−' => '-',
        '！'..='～' => char::from((c as u32 - 0xfee0) as u8),
        _ => c,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variants_read_like_clean_text() {
        for (typed, clean) in [
            ("  Where IS\t\nit? ", "where is it?"),
            ("訂單ＦＷ１２３，還沒發貨！", "订单fw123,还没发货!"),
            ("I don’t want the “Pro”", "i don't want the \"pro\""),
            ("re\u{200b}fund\u{3000}\u{a0}￥５", "refund ¥5"),
            ("\u{feff}", ""),
        ] {
            assert_eq!(normalize(typed), clean);
            assert_eq!(normalize(clean), clean);
        }
    }
}

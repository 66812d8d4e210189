//! Regular expressions for text that mixes Chinese and English.

use regex::Regex;

/// Compiles a pattern on first use. Digits and word edges are ASCII, so that a Latin word ends
/// where a Chinese one starts.
#[macro_export]
macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<$crate::Regex> =
            std::sync::LazyLock::new(|| $crate::compile($pattern));
        &*PATTERN
    }};
}

#[doc(hidden)]
pub fn compile(pattern: &str) -> Regex {
    let ascii = pattern
        .replace(r"\b", r"(?-u:\b)")
        .replace(r"\B", r"(?-u:\B)")
        .replace(r"\d", "[0-9]");
    Regex::new(&ascii).expect("a valid pattern")
}

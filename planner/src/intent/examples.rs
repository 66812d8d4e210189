//! What the classifier learns from, and the words that this makes familiar.

use std::{collections::HashSet, sync::LazyLock};

use classifier::Example;
use text::{pattern, phrases::listed};

use super::masked::{CITY, PLACE, with_digits};

const FILES: [&str; 2] = [
    include_str!("../../examples/zh.txt"),
    include_str!("../../examples/en.txt"),
];

/// The examples' English words, and their pairs of Chinese characters.
static FAMILIAR: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let mut familiar = HashSet::new();
    for Example { text, .. } in examples() {
        let words: Vec<_> = text::words(&text).collect();
        familiar.extend(words.iter().map(|word| (*word).to_owned()));
        familiar.extend(
            words
                .windows(2)
                .map(|pair| pair.concat())
                .filter(|pair| !pair.is_ascii()),
        );
    }
    familiar
});

pub fn is_familiar(word: &str) -> bool {
    FAMILIAR.contains(word)
}

/// A line in brackets is a label, and the lines below it are its examples, separated by "|".
pub fn examples() -> Vec<Example> {
    let (mut examples, mut label) = (Vec::new(), "");
    let lines = FILES.into_iter().flat_map(str::lines);
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix('[') {
            Some(rest) => label = rest.trim_end_matches(']'),
            None => examples.extend(listed(line).map(|text| Example {
                text: generalised(&with_digits(&text::normalize(text))),
                labels: vec![label.into()],
            })),
        }
    }
    examples
}

/// Masked text as the classifier sees it: one city, one sight and few numbers stand for all.
pub fn generalised(masked: &str) -> String {
    let (city, place) = if masked.contains(text::is_han) {
        ("某市", "某馆")
    } else {
        ("paris", "louvre")
    };
    let text = pattern!(r"\d{3,}").replace_all(masked, "500");
    let text = pattern!(r"\b(?:[2-9]|\d\d)\b").replace_all(&text, "3");
    text.replace(CITY, city).replace(PLACE, place)
}

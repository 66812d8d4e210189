//! What BM25 counts: English stems, Chinese words and characters, and pairs of neighbours.

use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet, quality::FixedState};
use jieba_rs::Jieba;
use text::{is_han, normalize, stem, words};

/// Characters let 退货 meet 退换, and make up for a word that was cut differently.
const CHARACTER_WEIGHT: f32 = 0.3;
/// Neighbouring words or characters reward the right order, and names that no dictionary has.
const PAIR_WEIGHT: f32 = 0.5;

static JIEBA: LazyLock<Jieba> = LazyLock::new(Jieba::new);
static STOP_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("stop_words.txt").split_whitespace().collect());

/// A hashed stem, word, character or pair.
pub(crate) type Term = u64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct QueryTerm {
    pub(crate) term: Term,
    /// Its weight in the score, and in the coverage.
    pub(crate) importance: f32,
    pub(crate) covers: f32,
}

/// Loads the Chinese dictionary now, so that the first Chinese query does not wait for it.
pub fn load_dictionary() {
    LazyLock::force(&JIEBA);
}

/// The words that carry a text's meaning, in order: Chinese segmented, English as stems.
pub fn keywords(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for_each_keyword(&normalize(text), |word| found.push(word.to_owned()));
    found
}

/// Adds `weight` for each occurrence of each term of `text`.
pub(crate) fn count(text: &str, weight: f32, counts: &mut HashMap<Term, f32>) {
    for_each_term(text, |found| {
        *counts.entry(found.term).or_default() += weight
    });
}

pub(crate) fn for_each_term(text: &str, mut visit: impl FnMut(QueryTerm)) {
    let text = normalize(text);
    let mut emit = |term, importance, covers| {
        visit(QueryTerm {
            term,
            importance,
            covers,
        })
    };
    let mut previous = None;
    for_each_keyword(&text, |word| {
        let term = hash(word);
        // A lone character is more often grammar than a word.
        let is_lone = word.starts_with(is_han) && word.chars().count() == 1;
        emit(term, 1.0, if is_lone { 0.1 } else { 1.0 });
        if word.starts_with(is_han) {
            word.chars()
                .for_each(|c| emit(hash((c, "character")), CHARACTER_WEIGHT, CHARACTER_WEIGHT));
            previous = None;
        } else if let Some(before) = previous.replace(term) {
            emit(hash((before, term)), PAIR_WEIGHT, 0.0);
        }
    });
    for pair in text
        .chars()
        .zip(text.chars().skip(1))
        .filter(|&(a, b)| is_han(a) && is_han(b))
    {
        emit(hash(pair), PAIR_WEIGHT, 0.0);
    }
}

fn hash(value: impl Hash) -> Term {
    FixedState::default().hash_one(value)
}

fn for_each_keyword(normalized: &str, mut visit: impl FnMut(&str)) {
    let mut rest = normalized;
    while let Some(first) = rest.chars().next() {
        let end = rest
            .find(|c| is_han(c) != is_han(first))
            .unwrap_or(rest.len());
        let (run, after) = rest.split_at(end);
        rest = after;
        if is_han(first) {
            let cut = JIEBA
                .cut_for_search(run, false)
                .into_iter()
                .map(|token| token.word);
            cut.filter(|word| !STOP_WORDS.contains(word))
                .for_each(&mut visit);
        } else {
            words(run)
                .filter(|word| !STOP_WORDS.contains(word))
                .for_each(|w| visit(&stem(w)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_are_segmented_stemmed_and_free_of_filler() {
        assert_eq!(keywords("請問這個耳機的重量是多少？"), ["耳机", "重量"]);
        assert_eq!(
            keywords("Are the Running shoes 防水 (IPX5)?"),
            ["run", "shoe", "防水", "ipx5"]
        );
        assert!(keywords("is it? 吗").is_empty());
    }
}

//! A text's n-grams, as hashes.

const MAX_WORDS: usize = 64;
const MAX_WORD_BYTES: usize = 24;
/// Pieces of words survive misspelling and inflection.
const LONGEST_PIECE: usize = 4;

const EDGE: u64 = 0;
const WORD: u64 = 1;
const PAIR: u64 = 2;
const GAPPED_PAIR: u64 = 3;
const PIECE: u64 = 4;
const SYMBOL: u64 = 5;

/// The distinct n-grams of normalised text, in two groups that are weighted apart.
pub struct Ngrams {
    /// Words, neighbouring words, question and exclamation marks and emoji.
    pub words: Vec<u64>,
    /// Runs of letters within words, and Han characters.
    pub pieces: Vec<u64>,
}

impl Ngrams {
    pub fn of(text: &str) -> Self {
        let (mut words, mut pieces) = (Vec::with_capacity(64), Vec::with_capacity(128));
        let (mut last, mut before_last) = (EDGE, EDGE);
        for word in text::words(text).take(MAX_WORDS) {
            let hash = word
                .bytes()
                .map(mask_digit)
                .fold(WORD, |hash, byte| mix(hash, byte.into()));
            words.extend([hash, mix(mix(PAIR, last), hash)]);
            if word.starts_with(text::is_han) {
                pieces.extend([mix(PIECE, hash), mix(mix(GAPPED_PAIR, before_last), hash)]);
            } else {
                push_pieces(word, &mut pieces);
            }
            (before_last, last) = (last, hash);
        }
        words.push(mix(mix(PAIR, last), EDGE));
        let telling = |&c: &char| matches!(c, '?' | '!' | '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}');
        words.extend(
            text.chars()
                .filter(telling)
                .take(MAX_WORDS)
                .map(|c| mix(SYMBOL, c.into())),
        );
        for group in [&mut words, &mut pieces] {
            group.sort_unstable();
            group.dedup();
        }
        Self { words, pieces }
    }
}

fn push_pieces(word: &str, pieces: &mut Vec<u64>) {
    let length = word.len().min(MAX_WORD_BYTES);
    let mut padded = [b' '; MAX_WORD_BYTES + 2];
    padded[1..=length]
        .iter_mut()
        .zip(word.bytes())
        .for_each(|(to, byte)| *to = mask_digit(byte));
    let padded = &padded[..length + 2];
    for (start, &first) in padded.iter().enumerate() {
        let mut hash = mix(PIECE, first.into());
        for &byte in padded[start + 1..].iter().take(LONGEST_PIECE - 1) {
            hash = mix(hash, byte.into());
            pieces.push(hash);
        }
    }
}

/// One order number or price reads like any other of its length.
fn mask_digit(byte: u8) -> u8 {
    if byte.is_ascii_digit() { b'0' } else { byte }
}

/// The same on every machine and in every release, because cached weights depend on it.
pub fn hash_text(text: &str) -> u64 {
    text.bytes().fold(WORD, |hash, byte| mix(hash, byte.into()))
}

fn mix(hash: u64, value: u64) -> u64 {
    let product = (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 32)
}

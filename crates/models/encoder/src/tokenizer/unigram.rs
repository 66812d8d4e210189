//! SentencePiece's Unigram model: each word is cut into its likeliest pieces.

use serde_json::Value;
use spm_precompiled::Precompiled;

use super::Token;
use super::vocabulary::{Piece, Vocabulary};
use crate::LoadError;

const WORD_START: char = '▁';
/// Lower than any real piece's score.
const UNKNOWN_SCORE: f32 = -100.0;

pub struct Unigram {
    normalizer: Precompiled,
    unknown: u32,
}

/// The best way to reach a byte of the word: its total score, and its last piece.
#[derive(Clone, Copy)]
struct Path {
    score: f64,
    from: usize,
    id: u32,
}

impl Unigram {
    pub fn new(normalizer: &Value, unknown: u32) -> Result<Self, LoadError> {
        let steps = normalizer["normalizers"].as_array();
        let table = steps
            .map_or(std::slice::from_ref(normalizer), Vec::as_slice)
            .iter()
            .find(|step| step["type"] == "Precompiled")
            // It borrows from its input, so it is read from text.
            .and_then(|step| serde_json::from_str(&step.to_string()).ok());
        let missing = || LoadError::Unsupported("its tokenizer has no character map".into());
        Ok(Self {
            normalizer: table.ok_or_else(missing)?,
            unknown,
        })
    }

    pub fn split(&self, vocabulary: &Vocabulary, text: &str, ids: &mut Vec<u32>) {
        let normalized;
        let text = if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            text
        } else {
            normalized = self.normalizer.normalize_string(text);
            &normalized
        };
        ids.extend(self.tokens(vocabulary, text).iter().map(|token| token.id));
    }

    /// Cuts a text that needs no normalising.
    pub fn tokens(&self, vocabulary: &Vocabulary, text: &str) -> Vec<Token> {
        let (mut marked, mut paths, mut tokens) = (String::new(), Vec::new(), Vec::<Token>::new());
        for word in text.split_whitespace() {
            marked.clear();
            marked.push(WORD_START);
            marked.push_str(word);
            self.find_paths(vocabulary, &marked, &mut paths);

            let start = text::range_in(text, word).start;
            let place = |at: usize| start + at.saturating_sub(WORD_START.len_utf8());
            let (first, mut end) = (tokens.len(), marked.len());
            while end > 0 {
                let Path { from, id, .. } = paths[end];
                match tokens[first..].last_mut() {
                    // A run of unknown characters is one token.
                    Some(next) if id == self.unknown && next.id == id => {
                        next.bytes.start = place(from)
                    }
                    _ => tokens.push(Token {
                        id,
                        bytes: place(from)..place(end),
                    }),
                }
                end = from;
            }
            tokens[first..].reverse();
        }
        tokens
    }

    fn find_paths(&self, vocabulary: &Vocabulary, word: &str, paths: &mut Vec<Path>) {
        let unknown = Piece {
            id: self.unknown,
            score: UNKNOWN_SCORE,
        };
        paths.clear();
        paths.resize(
            word.len() + 1,
            Path {
                score: f64::NEG_INFINITY,
                from: 0,
                id: unknown.id,
            },
        );
        paths[0].score = 0.0;
        for (from, first) in word.char_indices() {
            // Special tokens score zero, and text must not spell them.
            let known = vocabulary.starting(&word[from..]);
            let known = known.filter(|(_, piece)| piece.score < 0.0);
            for (length, piece) in known.chain([(first.len_utf8(), unknown)]) {
                let end = from + length;
                let score = paths[from].score + f64::from(piece.score);
                if score > paths[end].score {
                    paths[end] = Path {
                        score,
                        from,
                        id: piece.id,
                    };
                }
            }
        }
    }
}

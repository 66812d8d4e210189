//! The two tokenizers that BERT-family models use, read from `tokenizer.json`.
//!
//! A general tokenizer library holds ten times the memory for a multilingual vocabulary. Special
//! tokens such as `</s>` in the input are plain text here.

mod unigram;
mod vocabulary;
mod wordpiece;

use std::ops::Range;

use serde::Deserialize;
use serde_json::Value;

use crate::LoadError;
use unigram::Unigram;
use vocabulary::Vocabulary;
use wordpiece::WordPiece;

/// No piece is longer, so text beyond this many characters a token is never read.
const MAX_CHARS_PER_TOKEN: usize = 24;

#[derive(Deserialize)]
pub struct TokenizerFile {
    normalizer: Value,
    model: ModelSection,
}

#[derive(Deserialize)]
struct ModelSection {
    r#type: Option<String>,
    vocab: Vocabulary,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub id: u32,
    /// Its place in the text. Empty for the sign of a word's start.
    pub bytes: Range<usize>,
}

pub struct Tokenizer {
    vocabulary: Vocabulary,
    splitter: Splitter,
    start: u32,
    end: u32,
}

enum Splitter {
    Unigram(Unigram),
    WordPiece(WordPiece),
}

impl Tokenizer {
    pub fn new(file: TokenizerFile) -> Result<Self, LoadError> {
        let (normalizer, vocabulary) = (&file.normalizer, file.model.vocab);
        let id = |piece: &str| {
            let missing = || LoadError::Unsupported(format!("the vocabulary lacks {piece}"));
            vocabulary
                .get(piece)
                .map(|piece| piece.id)
                .ok_or_else(missing)
        };
        let (splitter, start, end) = match file.model.r#type.as_deref() {
            Some("Unigram") => (
                Splitter::Unigram(Unigram::new(normalizer, id("<unk>")?)?),
                id("<s>")?,
                id("</s>")?,
            ),
            Some("WordPiece") | None => {
                let splitter = Splitter::WordPiece(WordPiece::new(normalizer, id("[UNK]")?));
                (splitter, id("[CLS]")?, id("[SEP]")?)
            }
            Some(other) => {
                let fault = format!("its tokenizer is {other}, not WordPiece or Unigram");
                return Err(LoadError::Unsupported(fault));
            }
        };
        Ok(Self {
            vocabulary,
            splitter,
            start,
            end,
        })
    }

    pub fn highest_id(&self) -> u32 {
        self.vocabulary.highest_id()
    }

    /// The tokens of a text in NFKC. Only a Unigram tokenizer has any.
    pub fn tokens(&self, text: &str) -> Vec<Token> {
        match &self.splitter {
            Splitter::Unigram(splitter) => splitter.tokens(&self.vocabulary, text),
            Splitter::WordPiece(_) => Vec::new(),
        }
    }

    /// Their ids, between the start and end tokens.
    pub fn enclose(&self, tokens: &[Token]) -> Vec<u32> {
        let ids = tokens.iter().map(|token| token.id);
        [self.start]
            .into_iter()
            .chain(ids)
            .chain([self.end])
            .collect()
    }

    /// At most `limit` ids, between the start and end tokens.
    pub fn encode(&self, text: &str, limit: usize) -> Vec<u32> {
        let cut = text.char_indices().nth(limit * MAX_CHARS_PER_TOKEN);
        let text = cut.map_or(text, |(at, _)| &text[..at]);
        let mut ids = vec![self.start];
        match &self.splitter {
            Splitter::Unigram(splitter) => splitter.split(&self.vocabulary, text, &mut ids),
            Splitter::WordPiece(splitter) => splitter.split(&self.vocabulary, text, &mut ids),
        }
        ids.truncate(limit - 1);
        ids.push(self.end);
        ids
    }
}

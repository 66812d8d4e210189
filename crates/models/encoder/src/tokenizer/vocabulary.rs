use foldhash::HashMap;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

const EMPTY: u64 = 0x243f_6a88_85a3_08d3;
const ONLY_A_START: Piece = Piece {
    id: u32::MAX,
    score: 0.0,
};

#[derive(Clone, Copy)]
pub struct Piece {
    pub id: u32,
    /// The log probability, in a Unigram vocabulary.
    pub score: f32,
}

impl Piece {
    fn is_whole(&self) -> bool {
        self.id != ONLY_A_START.id
    }
}

/// Pieces, and the starts of pieces, under 64-bit hashes of their text.
#[derive(Default)]
pub struct Vocabulary {
    pieces: HashMap<u64, Piece>,
}

impl Vocabulary {
    pub fn get(&self, piece: &str) -> Option<Piece> {
        let found = self.pieces.get(&piece.chars().fold(EMPTY, extend));
        found.copied().filter(Piece::is_whole)
    }

    /// The pieces that `text` starts with, each with its length in bytes, shortest first.
    pub fn starting<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, Piece)> + 'a {
        let starts = text.char_indices().scan(EMPTY, |hash, (at, c)| {
            *hash = extend(*hash, c);
            Some((at + c.len_utf8(), *self.pieces.get(hash)?))
        });
        starts.filter(|(_, piece)| piece.is_whole())
    }

    pub fn highest_id(&self) -> u32 {
        self.pieces
            .values()
            .filter(|piece| piece.is_whole())
            .map(|piece| piece.id)
            .max()
            .unwrap_or(0)
    }

    fn insert(&mut self, text: &str, piece: Piece) {
        let mut hash = EMPTY;
        for c in text.chars() {
            hash = extend(hash, c);
            self.pieces.entry(hash).or_insert(ONLY_A_START);
        }
        self.pieces.insert(hash, piece);
    }
}

fn extend(hash: u64, c: char) -> u64 {
    let product = (hash ^ u64::from(c)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 32)
}

// By hand, because an untagged enum would first copy the whole vocabulary into a buffer.
impl<'de> Deserialize<'de> for Vocabulary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Vocabulary {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a list of scored pieces or a map from pieces to ids")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        let mut id = 0;
        while let Some((text, score)) = list.next_element::<(String, f32)>()? {
            self.insert(&text, Piece { id, score });
            id += 1;
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((text, id)) = map.next_entry::<String, u32>()? {
            self.insert(&text, Piece { id, score: 0.0 });
        }
        Ok(self)
    }
}

//! Vectors at one byte a dimension, and the hash that names the text they encode.

use encoder::{Encoder, Role};
use sha2::{Digest, Sha256};

/// The first half of a text's SHA-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ContentHash(pub [u8; 16]);

impl ContentHash {
    pub fn of(text: &str) -> Self {
        let digest = Sha256::digest(text);
        Self(std::array::from_fn(|at| digest[at]))
    }
}

/// All of the default encoder's 384 dimensions. A loop of unknown length over so few words takes several times as long.
const SIGN_WORDS: usize = 6;
pub(crate) type Signs = [u64; SIGN_WORDS];

/// A direction. Its length is not kept, because only cosines are compared.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    codes: Box<[i8]>,
    inverse_length: f32,
}

impl Vector {
    pub fn new(values: &[f32]) -> Self {
        let largest = values
            .iter()
            .fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        Self::from_codes(
            values
                .iter()
                .map(|v| (v / largest * 127.0).round() as i8)
                .collect(),
        )
    }

    pub(crate) async fn encode(
        encoder: &Encoder,
        texts: &[impl AsRef<str>],
    ) -> Result<Vec<Self>, encoder::Error> {
        encoder
            .encode_bulk(texts, Role::Passage, |encoding| Self::new(&encoding.vector))
            .await
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::from_codes(bytes.iter().map(|byte| byte.cast_signed()).collect())
    }

    fn from_codes(codes: Box<[i8]>) -> Self {
        let inverse_length = (dot(&codes, &codes).max(1) as f32).sqrt().recip();
        Self {
            codes,
            inverse_length,
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.codes.iter().map(|code| code.cast_unsigned()).collect()
    }

    #[inline(always)]
    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.codes, &other.codes) as f32 * self.inverse_length * other.inverse_length
    }

    /// One bit a dimension. The number of bits in which two vectors differ estimates their angle.
    pub(crate) fn signs(&self) -> Vec<Signs> {
        let pack = |codes: &[i8]| {
            codes
                .iter()
                .fold(0, |bits, &c| bits << 1 | u64::from(c > 0))
        };
        let block = |codes: &[i8]| {
            let mut words = codes.chunks(64).map(pack);
            std::array::from_fn(|_| words.next().unwrap_or(0))
        };
        self.codes.chunks(64 * SIGN_WORDS).map(block).collect()
    }
}

#[inline(always)]
fn dot(a: &[i8], b: &[i8]) -> i32 {
    let products = a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b));
    products.fold(0, i32::wrapping_add)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn quantising_keeps_cosines_and_survives_storage() {
        let mut random = StdRng::seed_from_u64(1);
        for _ in 0..50 {
            let a: Vec<f32> = (0..384).map(|_| random.random_range(-1.0..1.0)).collect();
            let b: Vec<f32> = a
                .iter()
                .map(|v| v + random.random_range(-1.0..1.0))
                .collect();
            let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
            let exact = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
            let (a, b) = (Vector::new(&a), Vector::new(&b));
            assert!((a.cosine(&b) - exact).abs() < 0.003);
            assert_eq!(Vector::from_bytes(&a.to_bytes()), a);
        }
    }

    #[test]
    fn the_zero_vector_resembles_nothing() {
        assert_eq!(Vector::new(&[0.0; 4]).cosine(&Vector::new(&[1.0; 4])), 0.0);
    }
}

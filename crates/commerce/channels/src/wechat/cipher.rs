//! The signature and encryption of WeChat's message push, in its safe mode.

use aes::{
    Aes256,
    cipher::{BlockModeDecrypt, KeyIvInit, block_padding::NoPadding},
};
use anyhow::Context as _;
use base64::{
    Engine, alphabet,
    engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD},
};
use service::Secret;
use sha1::{Digest, Sha1};

/// WeChat draws its keys' 43 characters at random, so the last has bits left over.
const KEY: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    NO_PAD.with_decode_allow_trailing_bits(true),
);

pub struct Cipher {
    tokens: String,
    keys: Vec<[u8; 32]>,
    app_id: String,
}

impl Cipher {
    pub fn new(tokens: &str, keys: &str, app_id: &str) -> anyhow::Result<Self> {
        let key = |key| KEY.decode(key).ok()?.try_into().ok();
        let keys: Option<_> = Secret::keys(keys).map(key).collect();
        Ok(Self {
            tokens: tokens.into(),
            keys: keys.context("wechat_aes_key must be 43 letters and digits")?,
            app_id: app_id.into(),
        })
    }

    pub fn is_signed(&self, signature: &str, parts: &[&str]) -> bool {
        Secret::keys(&self.tokens).any(|token| {
            let mut parts = [parts, &[token]].concat();
            parts.sort_unstable();
            // Hashed again, so that the time of the comparison says nothing.
            Sha1::digest(hex::encode(Sha1::digest(parts.concat()))) == Sha1::digest(signature)
        })
    }

    /// `None` unless it is a message for this mini-program.
    pub fn open(&self, encrypted: &str) -> Option<Vec<u8>> {
        let sealed = STANDARD.decode(encrypted).ok()?;
        self.keys.iter().find_map(|key| {
            let mut buffer = sealed.clone();
            let decryptor = cbc::Decryptor::<Aes256>::new_from_slices(key, &key[..16]).ok()?;
            // It pads to 32 bytes, which is more than AES's own padding allows.
            let padded = decryptor.decrypt_padded::<NoPadding>(&mut buffer).ok()?;
            let plain = padded.get(16..padded.len().checked_sub((*padded.last()?).into())?)?;
            let (length, rest) = plain.split_first_chunk()?;
            let (message, app_id) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
            (app_id == self.app_id.as_bytes()).then(|| message.to_vec())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The encrypted reply that WeChat's page on message push works through.
    const EXAMPLE: &str =
        "ELGduP2YcVatjqIS+eZbp80MNLoAUWvzzyJxgGzxZO/5sAvd070Bs6qrLARC9nVHm48Y4hyRbtzve1L32tmxSQ==";
    const SIGNATURE: &str = "1b9339964ed2e271e7c7b6ff2b0ef902fc94dea1";

    #[test]
    fn reads_the_published_example_with_either_of_two_keys() {
        let keys = ["z", "A"].map(|letter| letter.repeat(43)).join(",");
        let cipher = Cipher::new("other,AAAAA", &keys, "wxba5fad812f8e6fb9").unwrap();
        assert!(cipher.is_signed(SIGNATURE, &["1713424427", "415670741", EXAMPLE]));
        assert!(!cipher.is_signed(SIGNATURE, &["1713424428", "415670741", EXAMPLE]));
        assert_eq!(
            cipher.open(EXAMPLE).unwrap(),
            br#"{"demo_resp":"good luck"}"#
        );
        for cut in 0..EXAMPLE.len() {
            assert_eq!(cipher.open(&EXAMPLE[..cut]), None);
        }
        assert_eq!(
            Cipher::new("", &keys, "wx-other").unwrap().open(EXAMPLE),
            None
        );
    }

    #[test]
    fn fuzz_sealed_messages() {
        let cipher = Cipher::new("AAAAA", &"A".repeat(43), "wxba5fad812f8e6fb9").unwrap();
        let sealed = STANDARD.decode(EXAMPLE).unwrap();
        fuzz::bytes(&[sealed.as_slice()], |sealed| {
            let encrypted = STANDARD.encode(sealed);
            let signed = cipher.is_signed(SIGNATURE, &["1713424427", "415670741", &encrypted]);
            assert_eq!(signed, encrypted == EXAMPLE);
            let opened = cipher.open(&encrypted);
            assert!(opened.is_none_or(|message| message.len() < sealed.len()));
        });
    }
}

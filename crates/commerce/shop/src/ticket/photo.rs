//! A shopper's photo, as it is stored with a ticket.

/// Fingerprints that differ in no more of their 64 bits are of the same picture.
pub const SAME_PICTURE_BITS: u32 = 4;

#[derive(Debug)]
pub struct Photo {
    /// Encoded afresh from the pixels, so that no location or other metadata survives.
    pub jpeg: Vec<u8>,
    /// Nearly unchanged by resizing and recompression.
    pub fingerprint: u64,
    pub blank: bool,
}

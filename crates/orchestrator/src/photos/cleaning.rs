//! Checks and cleans a shopper's photo before it is stored.

use std::io::Cursor;

use image::{
    DynamicImage, GrayImage, ImageDecoder, ImageFormat, ImageReader, codecs::jpeg::JpegEncoder,
};
use shop::ticket::Photo;

pub const MAX_BYTES: usize = 10 * 1024 * 1024;
const MAX_PIXELS: u64 = 50_000_000;
const STORED_SIDE: u32 = 2048;
const STORED_QUALITY: u8 = 85;
/// A picture whose brightness spans fewer of 255 steps shows nothing.
const BLANK_CONTRAST: u8 = 12;

#[derive(Debug, thiserror::Error)]
pub enum PhotoError {
    #[error("a photo may have at most {} MB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("a photo may have at most {} megapixels", MAX_PIXELS / 1_000_000)]
    TooManyPixels,
    #[error("a photo must be a JPEG, PNG or WebP file")]
    WrongType,
    #[error("the photo cannot be read: {0}")]
    Unreadable(#[from] image::ImageError),
}

/// This decodes the whole picture: call it off the async threads.
pub fn clean(upload: &[u8]) -> Result<Photo, PhotoError> {
    if upload.len() > MAX_BYTES {
        return Err(PhotoError::TooLarge);
    }
    let Ok(format @ (ImageFormat::Jpeg | ImageFormat::Png | ImageFormat::WebP)) =
        image::guess_format(upload)
    else {
        return Err(PhotoError::WrongType);
    };
    let mut decoder = ImageReader::with_format(Cursor::new(upload), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(PhotoError::TooManyPixels);
    }
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    if width.max(height) > STORED_SIDE {
        picture = picture.thumbnail(STORED_SIDE, STORED_SIDE);
    }
    picture.apply_orientation(orientation);

    let grey = |width, height| picture.thumbnail_exact(width, height).into_luma8();
    let (fingerprint, blank) = (fingerprint(&grey(9, 8)), is_blank(&grey(64, 64)));
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, STORED_QUALITY).encode_image(&picture.into_rgb8())?;
    Ok(Photo {
        jpeg,
        fingerprint,
        blank,
    })
}

/// One bit for each cell: whether it is brighter than the cell to its right.
fn fingerprint(cells: &GrayImage) -> u64 {
    let rows = cells.as_raw().chunks(cells.width() as usize);
    rows.flat_map(|row| row.windows(2))
        .fold(0, |bits, pair| bits << 1 | u64::from(pair[0] > pair[1]))
}

fn is_blank(cells: &GrayImage) -> bool {
    let (darkest, brightest) = cells.iter().fold((u8::MAX, 0), |(low, high), cell| {
        (low.min(*cell), high.max(*cell))
    });
    brightest.saturating_sub(darkest) < BLANK_CONTRAST
}

#[cfg(test)]
mod tests {
    use shop::ticket::SAME_PICTURE_BITS;

    use super::*;

    fn encoded(side: u32, format: ImageFormat, shade: impl Fn(f32, f32) -> f32) -> Vec<u8> {
        let picture = GrayImage::from_fn(side, side, |x, y| {
            [(127.0 + 120.0 * shade(x as f32 / side as f32, y as f32 / side as f32)) as u8].into()
        });
        let mut bytes = Cursor::new(Vec::new());
        picture.write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    fn ripples(x: f32, y: f32) -> f32 {
        (11.0 * x + 7.0 * y * y).sin()
    }

    #[test]
    fn metadata_does_not_survive() {
        let mut upload = encoded(64, ImageFormat::Jpeg, ripples);
        let exif = b"Exif\0\0GPS 31.2304N 121.4737E";
        let segment = [&[0xff, 0xe1, 0, exif.len() as u8 + 2], &exif[..]].concat();
        upload.splice(2..2, segment);
        let jpeg = clean(&upload).unwrap().jpeg;
        assert!(
            !jpeg
                .windows(4)
                .any(|bytes| bytes == b"Exif" || bytes == b"GPS ")
        );
    }

    #[test]
    fn a_resized_copy_is_recognised_and_another_picture_is_not() {
        let print = |bytes: Vec<u8>| clean(&bytes).unwrap().fingerprint;
        let original = print(encoded(216, ImageFormat::Png, ripples));
        let copy = print(encoded(144, ImageFormat::Jpeg, ripples));
        let other = print(encoded(216, ImageFormat::Png, |x, y| ripples(y, x)));
        assert!((original ^ copy).count_ones() <= SAME_PICTURE_BITS);
        assert!((original ^ other).count_ones() > SAME_PICTURE_BITS);
    }

    #[test]
    fn a_blank_picture_is_flagged() {
        assert!(
            clean(&encoded(64, ImageFormat::Png, |_, _| -1.0))
                .unwrap()
                .blank
        );
        assert!(clean(&encoded(1, ImageFormat::Png, ripples)).unwrap().blank);
        assert!(
            !clean(&encoded(64, ImageFormat::Png, ripples))
                .unwrap()
                .blank
        );
    }

    #[test]
    fn bad_uploads_are_refused_by_cause() {
        assert!(matches!(clean(b"<svg/>"), Err(PhotoError::WrongType)));
        assert!(matches!(
            clean(&vec![0; MAX_BYTES + 1]),
            Err(PhotoError::TooLarge)
        ));
        let png = encoded(64, ImageFormat::Png, ripples);
        assert!(matches!(clean(&png[..60]), Err(PhotoError::Unreadable(_))));

        let mut bomb = encoded(8, ImageFormat::Jpeg, ripples);
        let frame = bomb
            .windows(2)
            .position(|marker| marker == [0xff, 0xc0])
            .unwrap();
        bomb[frame + 5..frame + 9].copy_from_slice(&[0x30, 0, 0x30, 0]);
        assert!(matches!(clean(&bomb), Err(PhotoError::TooManyPixels)));
    }
}

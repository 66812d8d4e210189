//! Signatures, and what every message passes through.

use jiff::Timestamp;
use outbound::signature;

#[test]
fn fuzz_signatures() {
    let (body, now) = (b"{}", Timestamp::from_second(1_800_000_000).unwrap());
    let signed = signature::sign("secret", body, now);
    let digest = signed.rsplit('=').next().unwrap();
    fuzz::texts(&[&signed], |header| {
        if signature::verify("secret", header, body, now).is_ok() {
            assert!(header.to_lowercase().contains(digest));
        }
    });
    fuzz::bytes(&[body], |other| {
        let passes = signature::verify("secret", &signed, other, now).is_ok();
        assert_eq!(passes, other == body);
    });
}

#[test]
fn fuzz_masking_and_splitting() {
    let examples = [
        "My card is 4111 1111 1111 1111. Mail ann@shop.example or ring +44 7700 900123!",
        "身份证11010519491231002X，电话13812345678。寄到北京市朝阳区建国路88号",
    ];
    fuzz::texts(&examples, |text| {
        let with_card = format!("{text} card 4111111111111111 please");
        assert!(!text::mask::cards(&with_card).contains(" card 4111111111111111 please"));
        let with_phone = format!("{text} ring 13812345678 please");
        assert!(!text::mask::personal(&with_phone).contains(" ring 13812345678 please"));
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
        let kept: usize = text::sentences(text).map(letters).sum();
        assert_eq!(kept, letters(text));
        assert!(text::normalize(text).len() <= 33 * text.len());
    });
}

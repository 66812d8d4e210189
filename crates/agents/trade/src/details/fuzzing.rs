//! Whatever is typed, what is read from it was in it.

use shop::Address;

use super::*;

const EXAMPLES: [&str; 6] = [
    "寄到北京市朝阳区建国路88号，收件人王芳，电话13700001111，麻烦了",
    "李四 139 1234 5678 广东省 深圳市 南山区科技园8栋",
    "Ann Lee, +44 7700 900123, Flat 2, 9 High Street, Leeds please",
    "change the recipient to Tom Hill; 不对，是天府大道2号",
    "抬头是杭州青禾科技有限公司，税号91350100M000100Y43",
    "make it out to Blue Fern Trading Ltd, tax ID 12345",
];

fn is_from(part: &str, text: &str) -> bool {
    let mut letters = part.chars().filter(|c| c.is_alphanumeric());
    letters.all(|c| text.chars().any(|typed| typed.eq_ignore_ascii_case(&c)))
}

#[test]
fn fuzz_addresses_and_payers() {
    let saved = AddressWords::read(EXAMPLES[0]).applied_to(&Address::default());
    fuzz::texts(&EXAMPLES, |text| {
        let (words, payer) = (
            AddressWords::read_as(text, true),
            PayerWords::read_answer(text),
        );
        for mut given in [words.given.clone(), AddressWords::read_town(text).given] {
            for (name, part) in given.fields() {
                assert!(is_from(part, text), "{name}: {part:?}");
            }
        }
        let parts = [&payer.title, &payer.tax_number];
        let parts = parts.map(Option::as_deref).into_iter();
        for part in parts.chain([bare_name(text)]).flatten() {
            assert!(!part.is_empty() && is_from(part, text), "{part:?}");
        }
        renumbered(&saved, text);
        let address = in_fields(&words.applied_to(&saved));
        assert!(!address.line1.is_empty() && !address.phone.is_empty());
    });
}

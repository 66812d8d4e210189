//! What has a syntax of its own in a message: order numbers and links.

use std::ops::Range;

use text::pattern;

/// Stand-ins, so that every order number and every link reads alike.
const ORDER: &str = " #0000 ";
const LINK: &str = "http";

/// The form in which n-grams and lessons see a text.
pub fn plain(typed: &str) -> String {
    let mut text = text::normalize(typed);
    if text.contains('/') {
        text = links().replace_all(&text, LINK).into_owned();
    }
    let numbers = order_numbers(&text);
    if numbers.is_empty() {
        return text;
    }
    for bytes in numbers.into_iter().rev() {
        text.replace_range(bytes, ORDER);
    }
    text::normalize(&text)
}

fn links() -> &'static text::Regex {
    pattern!(
        r"(?:https?://|\b(?:[a-z0-9-]+\.)+[a-z]{2,}/|\B/products?/)(?:\[[^\] ]*\]|[!-~&&[^,]])+"
    )
}

/// The product id in a pasted link.
pub fn linked_product(typed: &str) -> Option<String> {
    let text = text::normalize(Some(typed).filter(|typed| typed.contains('/'))?);
    let link = links().find(&text)?.as_str();
    let by_parameter = pattern!(r"[?&](?:id|sku|skuid|product|product_id)=([a-z0-9_-]+)");
    let by_path = pattern!(r"^[^?#]*[^/]/([a-z0-9_-]+)(?:\.html?)?/?(?:[?#.!)]|$)");
    let found = by_parameter.captures(link);
    Some(found.or_else(|| by_path.captures(link))?[1].to_owned())
}

fn ids(plain: &str) -> impl Iterator<Item = Range<usize>> {
    let id = pattern!(r"#? ?\b(?:[a-z]{1,7}[-_]|[a-z]{0,4})\d{3,}(?:-\d+)*\b");
    let has_digits = plain.contains(|c: char| c.is_ascii_digit());
    let found = has_digits.then(|| id.find_iter(plain));
    found.into_iter().flatten().map(|id| id.range())
}

/// The id among words that a reader took for an order's, in capitals.
pub fn id_in(words: &str) -> Option<String> {
    let plain = text::normalize(words);
    let id = ids(&plain).find(|id| !is_a_date(&plain[id.start..]))?;
    Some(plain[id].trim_matches(['#', ' ']).to_uppercase())
}

fn is_a_date(text: &str) -> bool {
    pattern!(r"^ ?20\d\d(?:-\d\d?-\d\d?\b|年|/)").is_match(text)
}

/// The ids that are too long for a price, a year or a model's name, and are no mobile's number.
pub fn order_numbers(plain: &str) -> Vec<Range<usize>> {
    let is_one = |bytes: &Range<usize>| {
        let id = plain[bytes.clone()].trim_start();
        let digits = id.bytes().filter(u8::is_ascii_digit).count();
        let least = match id.as_bytes()[0] {
            b'#' => 4,
            b'a'..=b'z' => 6,
            b'1' if digits == 11 => return false,
            _ => 8,
        };
        digits >= least && !is_a_date(id)
    };
    ids(plain).filter(is_one).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_become_stand_ins() {
        for (typed, text, product) in [
            ("查下ＦＷ10002345到哪了", "查下 #0000 到哪了", None),
            ("#W0012345", "#0000", None),
            (
                "https://shop.example/p/blue-mug?ref=a 有货吗",
                "http 有货吗",
                Some("blue-mug"),
            ),
            ("https://item.example.com/4512.html", "http", Some("4512")),
            (
                "电话13800001111，预算3000",
                "电话13800001111,预算3000",
                None,
            ),
            ("rtx4060 on 2027-01-05", "rtx4060 on 2027-01-05", None),
        ] {
            assert_eq!(plain(typed), text);
            assert_eq!(linked_product(typed).as_deref(), product);
        }
    }

    #[test]
    fn a_marked_number_may_be_short() {
        assert_eq!(id_in("order #4417").as_deref(), Some("4417"));
        assert_eq!((id_in("last week"), id_in("2026-12-01")), (None, None));
    }
}

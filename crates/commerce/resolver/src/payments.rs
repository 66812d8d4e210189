//! The way to pay, or to be refunded, that some marked words mean.

use shop::{Order, PaymentKind, PaymentMethod};
use text::pattern;

/// Stands for the way that the order was paid.
pub const ORIGINAL: &str = "original";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Way<'a> {
    /// As the order was paid.
    Original,
    Saved(&'a PaymentMethod),
    Several(Vec<&'a PaymentMethod>),
    /// They have saved none of this kind.
    Unsaved(PaymentKind),
    Unknown,
}

pub fn kind(words: &str) -> Option<PaymentKind> {
    let kinds = [
        (pattern!(r"微信|wechat|weixin"), PaymentKind::WechatPay),
        (pattern!(r"支付宝|ali ?pay|zfb"), PaymentKind::Alipay),
        (pattern!(r"pay ?pal|贝宝"), PaymentKind::Paypal),
        (
            pattern!(r"礼品卡|购物卡|gift[ _-]?card|store credit"),
            PaymentKind::GiftCard,
        ),
        (
            pattern!(r"卡|card|visa|amex|credit|debit"),
            PaymentKind::Card,
        ),
    ];
    let plain = text::normalize(words);
    let named = kinds.into_iter().find(|(names, _)| names.is_match(&plain));
    named.map(|(_, kind)| kind)
}

/// `words` may also be a saved method's id.
pub fn way<'a>(words: &str, methods: &'a [PaymentMethod], order: &Order) -> Way<'a> {
    let plain = text::normalize(words);
    let has_id = |method: &&PaymentMethod| {
        let mut parts = plain.split(|c: char| c.is_whitespace() || ",.()".contains(c));
        method.id == words || parts.any(|part| part.eq_ignore_ascii_case(&method.id))
    };
    if let Some(method) = methods.iter().find(has_id) {
        return Way::Saved(method);
    }
    let (kind, used) = (kind(words), order.sale.pays_with());
    let is_of_used_kind = used.as_ref().is_some_and(|used| kind == Some(used.kind));
    let says_original = pattern!(r"\b(?:original|same|paid|used)|原").is_match(&plain);
    if says_original && (kind.is_none() || is_of_used_kind) {
        return Way::Original;
    }
    // A brand or last digits must be the method's own: a Visa is not the only card if that is a Mastercard.
    let marks = pattern!(r"\d{4}\b|visa|master|amex").find_iter(&plain);
    let marks: Vec<&str> = marks.map(|mark| mark.as_str()).collect();
    let mut found: Vec<_> = methods.iter().collect();
    found.retain(|method| {
        let own = text::normalize(&format!("{} {}", method.label, method.id));
        kind.map_or(!marks.is_empty(), |kind| kind == method.kind)
            && (method.label.is_empty() || marks.iter().all(|mark| own.contains(mark)))
    });
    if found.len() > 1 && pattern!(r"other|different|另|别的|其他").is_match(&plain) {
        let used = used.and_then(|used| used.method_id);
        found.retain(|method| Some(&method.id) != used.as_ref());
    }
    let has_saved = methods.iter().any(|method| Some(method.kind) == kind);
    match (&found[..], kind) {
        ([only], _) => Way::Saved(only),
        ([], Some(_)) if !has_saved && is_of_used_kind => Way::Original,
        ([], Some(kind)) if !has_saved => Way::Unsaved(kind),
        ([], _) => Way::Unknown,
        _ => Way::Several(found),
    }
}

#[cfg(test)]
mod tests {
    use shop::fixtures::paid_order;

    use super::*;

    #[test]
    fn a_method_is_told_by_kind_brand_and_digits() {
        let method = |id: &str, kind, label: &str| PaymentMethod {
            id: id.into(),
            kind,
            label: label.into(),
            balance: None,
        };
        let methods = [
            method("c1", PaymentKind::Card, "visa 1234"),
            method("c2", PaymentKind::Card, "mastercard 9876"),
            method("gift_card_77", PaymentKind::GiftCard, ""),
        ];
        let order = paid_order("FW1", 0, Vec::new());
        for (words, expected) in [
            ("my Visa", Way::Saved(&methods[0])),
            ("card ending 9876", Way::Saved(&methods[1])),
            ("gift card", Way::Saved(&methods[2])),
            ("c2", Way::Saved(&methods[1])),
            ("credit card", Way::Several(vec![&methods[0], &methods[1]])),
            ("visa ending 5555", Way::Unknown),
            ("原路", Way::Original),
            ("支付宝", Way::Original),
            ("PayPal", Way::Unsaved(PaymentKind::Paypal)),
            ("cash", Way::Unknown),
        ] {
            assert_eq!(way(words, &methods, &order), expected, "{words}");
        }
    }
}

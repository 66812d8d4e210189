//! Reads the details of an errand out of the shopper's own words.
//!
//! Whatever is read here is shown back in a proposal before it takes effect.

mod address;
#[cfg(test)]
mod fuzzing;
mod payer;

pub use address::{AddressWords, in_fields, names_a_street, part_spoken_of, renumbered};
pub use payer::PayerWords;
use shop::{CancelReason, PaymentKind};
use text::{Regex, pattern};

fn captured<'a>(pattern: &Regex, text: &'a str) -> Option<&'a str> {
    Some(
        pattern
            .captures(text)?
            .iter()
            .skip(1)
            .flatten()
            .next()?
            .as_str(),
    )
}

/// Takes punctuation and politeness off the ends of a value.
fn tidy(value: &str) -> &str {
    let edge = |c: char| c.is_whitespace() || ",，.。;；:：!！?？、\"“”「」'‘’~".contains(c);
    let closing = pattern!(
        r"(?i)([\s,，。]*(\bplease|\bthanks|\bthank you|\binstead|谢谢|多谢|可以吗|行吗|好吗|就行|就好|吧|哈|哦))+$"
    );
    let value = value.trim_matches(edge);
    closing
        .find(value)
        .map_or(value, |found| &value[..found.start()])
        .trim_matches(edge)
}

/// The last way to pay that is named and not rejected.
pub fn payment_kind(text: &str) -> Option<PaymentKind> {
    let named = pattern!(
        r"(?i)(不用|不想用|不要|not |instead of |rather than )?(微信|wechat|weixin|支付宝|alipay|zfb|paypal|贝宝|礼品卡|购物卡|gift ?card|银行卡|信用卡|储蓄卡|刷卡|card|visa)"
    );
    let wanted = named
        .captures_iter(text)
        .filter(|found| found.get(1).is_none())
        .last()?;
    Some(match wanted[2].to_lowercase().as_str() {
        "微信" | "wechat" | "weixin" => PaymentKind::WechatPay,
        "支付宝" | "alipay" | "zfb" => PaymentKind::Alipay,
        "paypal" | "贝宝" => PaymentKind::Paypal,
        "礼品卡" | "购物卡" | "gift card" | "giftcard" => PaymentKind::GiftCard,
        _ => PaymentKind::Card,
    })
}

/// One that is no [`PaymentKind`].
pub fn names_another_way_to_pay(text: &str) -> bool {
    pattern!(
        r"(?i)到付|现金|花呗|白条|分期|\bcash\b|\bcod\b|instal?lments|apple ?pay|bank transfer"
    )
    .is_match(text)
}

pub fn cancel_reason(text: &str) -> CancelReason {
    let mistake = pattern!(
        r"(?i)mistake|accident|wrong|twice|duplicate|[买拍下点选]错|[买拍下]重|重复|手滑|不小心"
    );
    if mistake.is_match(text) {
        CancelReason::OrderedByMistake
    } else {
        CancelReason::NoLongerNeeded
    }
}

/// A word in capitals with a digit in it, or any word introduced as a code.
pub fn coupon_code(text: &str) -> Option<String> {
    let introduced = pattern!(
        r"(?i:code|coupon|voucher|券|码)\s*(?:is|是|[:：])?\s*([A-Za-z]+[0-9][A-Za-z0-9]*|[A-Z]{4,}\b)"
    );
    let bare = pattern!(r"\b([A-Za-z]{3,}[0-9]{1,4})\b");
    captured(introduced, text)
        .or_else(|| captured(bare, text))
        .map(str::to_ascii_uppercase)
}

/// An answer that could be a person's name and nothing more.
pub fn bare_name(text: &str) -> Option<&str> {
    let name = pattern!(
        r"^(?:我叫|叫|写|(?i:it's|my name is) )?(\p{Han}{2,4}|\p{L}[\p{L}'.-]*(?: \p{L}[\p{L}'.-]*){0,2})$"
    );
    let reply = pattern!(r"(?i)^(yes|yeah|no|ok|okay|sure|what|why)\b|^[好是不对嗯行没可]");
    captured(name, tidy(text)).filter(|name| name.chars().count() > 1 && !reply.is_match(name))
}

/// The note itself, when the request carries one.
pub fn note(text: &str) -> Option<&str> {
    let introduced = pattern!(
        r#"(?is)["“「](.+)["”」]|(?:备注|留言|note|message|remark)[^:：]{0,30}[:：](.+)|(?:备注|留言)(?:一下|下|上|写|说|是)*(.{3,})|\b(?:saying|asking (?:them )?to|that says|note that|note to (?:the )?\w+ to|tell (?:them|the \w+) to)\s(.+)"#
    );
    captured(introduced, text)
        .map(tidy)
        .filter(|note| !note.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_wanted_payment_kind() {
        assert_eq!(payment_kind("把微信改成支付宝"), Some(PaymentKind::Alipay));
        assert_eq!(
            payment_kind("by card instead of Alipay"),
            Some(PaymentKind::Card)
        );
        assert_eq!(
            payment_kind("use my gift card"),
            Some(PaymentKind::GiftCard)
        );
        assert_eq!(payment_kind("换个付款方式"), None);
    }

    #[test]
    fn reads_codes_and_notes() {
        assert_eq!(
            coupon_code("优惠码friend20怎么用").as_deref(),
            Some("FRIEND20")
        );
        assert_eq!(coupon_code("apply code SUMMER").as_deref(), Some("SUMMER"));
        assert_eq!(coupon_code("any coupon for order FW10002345"), None);
        assert_eq!(note("帮我备注一下不要放价签，谢谢"), Some("不要放价签"));
        assert_eq!(note("add a note saying it's a gift"), Some("it's a gift"));
        assert_eq!(note("我要加个备注"), None);
    }
}

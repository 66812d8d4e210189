//! The form of a text that the classifier sees, in training and in service.

use std::borrow::Cow;

use regex::Captures;

use crate::pattern;

/// Stand-ins, so that every order number and every link reads alike.
pub const ORDER: &str = "#0000";
pub const LINK: &str = "http";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plain {
    pub text: String,
    pub order: Option<String>,
    /// The other order numbers, after the first.
    pub more_orders: Vec<String>,
    /// The product id in a pasted link.
    pub product: Option<String>,
}

impl Plain {
    pub fn of(typed: &str) -> Self {
        let mut plain = Self {
            text: text::normalize(typed),
            ..Self::default()
        };
        if plain.text.contains('/') {
            plain.replace_links();
        }
        if plain.text.contains(|c: char| c.is_ascii_digit()) {
            plain.replace_order_numbers();
        }
        plain
    }

    fn replace_links(&mut self) {
        let link = pattern!(
            r"(?:https?://|\b(?:[a-z0-9-]+\.)+[a-z]{2,}/|\B/products?/)(?:\[[^\] ]*\]|[!-~&&[^,]])+"
        );
        let replaced = link.replace_all(&self.text, |found: &Captures| {
            self.product = self.product.take().or_else(|| product_in(&found[0]));
            LINK
        });
        self.text = replaced.into_owned();
    }

    fn replace_order_numbers(&mut self) {
        let number = pattern!(
            r"((?:order(?: number| no\.?| id)?(?: is)?|ending(?: in| with)?|订单号?|单号|尾号)[ :是为]*)?(#? ?\b(?:[a-z]{1,7}[-_]|[a-z]{0,4})\d{4,}(?:-\d+)*\b)"
        );
        let replaced = number.replace_all(&self.text, |found: &Captures| {
            let (introduction, id) = (found.get(1).map_or("", |words| words.as_str()), &found[2]);
            let before = &self.text[..found.get_match().end() - id.len()];
            if !is_order_number(id.trim(), !introduction.is_empty()) || names_another_number(before)
            {
                return found[0].to_owned();
            }
            let id = id.trim_matches(['#', ' ']).to_uppercase();
            let first = self.order.get_or_insert_with(|| id.clone());
            // One of another shape is a parcel's or a taxpayer's number.
            let shape = |id: &str| id.replace(|c: char| c.is_ascii_digit(), "0");
            if *first != id && shape(first) == shape(&id) && !self.more_orders.contains(&id) {
                self.more_orders.push(id);
            }
            format!("{introduction} {ORDER}")
        });
        if let Cow::Owned(replaced) = replaced {
            self.text = text::normalize(&replaced);
        }
    }

    /// Whether there is nothing but an order number or a link.
    pub fn is_only_a_reference(&self) -> bool {
        (self.order.is_some() || self.text.contains(LINK))
            && pattern!(r"^(?:#0000|http|order|number|no|id|my|is|it'?s|[请问我的这个订单编号是咨询商品链接]|[^\p{L}\d])+$").is_match(&self.text)
    }
}

/// Unless it is introduced as one, it has to be too long for a price, a year or a model's name.
fn is_order_number(id: &str, introduced: bool) -> bool {
    let digits = id.bytes().filter(u8::is_ascii_digit).count();
    let is_phone_or_date = pattern!(r"^(?:1[3-9]\d{9}|\d{4}-\d\d?-\d\d?)$").is_match(id);
    let least = if id.starts_with(|c: char| c.is_ascii_alphabetic()) {
        6
    } else {
        8
    };
    introduced || id.starts_with('#') || digits >= least && !is_phone_or_date
}

fn names_another_number(before: &str) -> bool {
    pattern!(r"(?:税号|识别号|电话|手机号?|券码?|优惠码|(?:快递|运|物流|寄[出回走]了?[, ]*)单号|tax (?:id|number|no)|vat(?: number)?|phone(?: number)?|tel|code|coupon|tracking number)(?:[ :是为]|改成|改为|is|to)*$")
        .is_match(before)
}

fn product_in(link: &str) -> Option<String> {
    let by_parameter = pattern!(r"[?&](?:id|sku|skuid|product|product_id)=([a-z0-9_-]+)");
    let by_path = pattern!(r"^[^?#]*[^/]/([a-z0-9_-]+)(?:\.html?)?/?(?:[?#.!)]|$)");
    let found = by_parameter
        .captures(link)
        .or_else(|| by_path.captures(link))?;
    Some(found[1].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_become_stand_ins() {
        for (typed, text, order, product) in [
            (
                "查下ＦＷ10002345到哪了",
                "查下 #0000到哪了",
                "FW10002345",
                "",
            ),
            ("order 2345 please", "order #0000 please", "2345", ""),
            ("快递单号YF7712345678", "快递单号yf7712345678", "", ""),
            ("#W0012345", "#0000", "W0012345", ""),
            (
                "https://shop.example/p/blue-mug?ref=a 有货吗",
                "http 有货吗",
                "",
                "blue-mug",
            ),
            ("https://item.example.com/4512.html", "http", "", "4512"),
            (
                "电话13800001111，预算3000",
                "电话13800001111,预算3000",
                "",
                "",
            ),
            (
                "tax id 123456789, rtx4060",
                "tax id 123456789, rtx4060",
                "",
                "",
            ),
        ] {
            let plain = Plain::of(typed);
            let found = (
                plain.order.unwrap_or_default(),
                plain.product.unwrap_or_default(),
            );
            assert_eq!((&*plain.text, &*found.0, &*found.1), (text, order, product));
        }
    }
}

//! The merchant's terms of sale, read from one TOML file.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::{
    CancelReason, Coupon, Item, Money, Offer, PaymentKind, ShopError, ShopResult, Tax, TaxRules,
};

/// Every cart is priced against all of them.
pub const MAX_COUPONS: usize = 200;

/// Amounts are minor units of the shop's currency.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SalesRules {
    pub shipping_fee: u32,
    /// The cost of the goods, after discounts, from which delivery is free.
    pub free_shipping_from: Option<u32>,
    pub minutes_to_pay: u16,
    /// The time allowed for a payment that a change to a paid order calls for.
    pub minutes_to_settle: u16,
    /// What the payment page accepts.
    pub payment_kinds: Vec<PaymentKind>,
    /// The merchant's payment page. `{token}` names the order and cannot be guessed.
    pub payment_link: Option<String>,
    /// Where an invoice can be read, with `{token}` likewise.
    pub invoice_link: Option<String>,
    /// The reasons for which a shopper may cancel. Empty accepts any.
    pub cancel_reasons: Vec<CancelReason>,
    /// Whether an order whose items have been changed is closed to changes and cancellation.
    pub item_change_is_final: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tax: Option<TaxRules>,
}

impl Default for SalesRules {
    fn default() -> Self {
        Self {
            shipping_fee: 0,
            free_shipping_from: None,
            minutes_to_pay: 30,
            minutes_to_settle: 24 * 60,
            payment_kinds: vec![PaymentKind::Card],
            payment_link: None,
            invoice_link: None,
            cancel_reasons: Vec::new(),
            item_change_is_final: false,
            tax: None,
        }
    }
}

impl SalesRules {
    pub fn shipping_for(&self, goods: Money) -> Money {
        let free = self
            .free_shipping_from
            .is_some_and(|from| goods.minor >= from.into());
        Money::new(
            if free { 0 } else { self.shipping_fee.into() },
            goods.currency,
        )
    }

    /// The rate alone, before there is a price.
    pub fn tax_on(&self, item: &Item) -> Tax {
        self.tax
            .as_ref()
            .map(|tax| tax.of_item(item))
            .unwrap_or_default()
    }

    pub fn tax_on_delivery(&self) -> Tax {
        self.tax
            .as_ref()
            .map(TaxRules::of_delivery)
            .unwrap_or_default()
    }

    pub fn time_to_pay(&self) -> SignedDuration {
        SignedDuration::from_mins(self.minutes_to_pay.into())
    }

    pub fn time_to_settle(&self) -> SignedDuration {
        SignedDuration::from_mins(self.minutes_to_settle.into())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SalesFile {
    pub rules: SalesRules,
    pub coupons: Vec<Coupon>,
}

impl SalesFile {
    pub fn parse(text: &str) -> ShopResult<Self> {
        let file: Self = toml::from_str(text).map_err(ShopError::invalid)?;
        if file.coupons.len() > MAX_COUPONS {
            return Err(ShopError::invalid(format!(
                "there are more than {MAX_COUPONS} coupons"
            )));
        }
        for (index, Coupon { code, offer, .. }) in file.coupons.iter().enumerate() {
            let plain = code
                .bytes()
                .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
            let fault = if !plain || !(3..=32).contains(&code.len()) {
                "needs a code of 3 to 32 capital letters and digits"
            } else if file.coupons[..index]
                .iter()
                .any(|earlier| earlier.code == *code)
            {
                "is listed twice"
            } else if matches!(offer, Offer::Percentage { percent: 101.., .. }) {
                "takes off more than 100 percent"
            } else {
                continue;
            };
            return Err(ShopError::invalid(format!("coupon {code:?} {fault}")));
        }
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        let coupon = |code: &str, percent: u8| {
            format!(
                "[[coupons]]\ncode = '{code}'\ntitle.en = 'Sale'\n\
                 offer = {{ kind = 'percentage', percent = {percent} }}\n"
            )
        };
        for (file, cause) in [
            ("[rules]\nshiping_fee = 1".to_owned(), "shiping_fee"),
            ("[rules.tax]\npercent = 8".to_owned(), "included"),
            (
                "[rules.tax]\npercent = 800\nincluded = true".to_owned(),
                "0 to 100",
            ),
            (coupon("ten off", 10), "capital letters"),
            (coupon("ALL", 101), "100 percent"),
            (coupon("TEN", 10).repeat(2), "twice"),
        ] {
            let error = SalesFile::parse(&file).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}

//! Invoices. An order has at most one that stands; a correction voids it and issues another.

use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Currency, Money, Refusal, ShopResult, order::is_zero};

const MAX_TITLE_CHARS: usize = 100;

/// Whom an invoice is made out to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Payer {
    pub title: String,
    /// A company's. A person has none.
    pub tax_number: Option<String>,
}

impl Payer {
    pub fn check(&self, currency: Currency) -> Result<(), Refusal> {
        if self.title.trim().is_empty() {
            Err(Refusal::Invalid {
                cause: "an invoice needs a title".into(),
            })
        } else if self.title.chars().count() > MAX_TITLE_CHARS {
            Err(Refusal::TooLong {
                limit: MAX_TITLE_CHARS,
            })
        } else if self
            .tax_number
            .as_ref()
            .is_some_and(|number| !is_tax_number(number, currency))
        {
            Err(Refusal::BadTaxNumber)
        } else {
            Ok(())
        }
    }
}

/// A shop that sells in yuan wants a unified social credit code. Elsewhere only the shape is known.
fn is_tax_number(number: &str, currency: Currency) -> bool {
    if currency == Currency::CNY {
        return is_social_credit_code(number);
    }
    (8..=20).contains(&number.len())
        && number
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        && number.bytes().any(|byte| byte.is_ascii_digit())
}

/// GB 32100-2015: eighteen characters in base 31, weighted by powers of three, the last a check.
fn is_social_credit_code(code: &str) -> bool {
    const ALPHABET: &str = "0123456789ABCDEFGHJKLMNPQRTUWXY";
    let digits: Option<Vec<usize>> = code.chars().map(|c| ALPHABET.find(c)).collect();
    let Some([body @ .., check]) = digits.as_deref() else {
        return false;
    };
    let sum = body
        .iter()
        .rev()
        .fold(0, |sum, digit| (sum * 3 + digit) % 31);
    body.len() == 17 && (sum + check).is_multiple_of(31)
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct InvoiceTerms {
    pub order_id: String,
    pub payer: Payer,
    /// What was paid, less refunds.
    pub amount: Money,
    /// The minor units of tax within the amount.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub tax: i64,
    /// The number of the invoice that this one voids.
    pub replaces: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Invoice {
    pub number: String,
    pub terms: InvoiceTerms,
    #[schemars(with = "String")]
    pub issued_at: Timestamp,
    pub link: Option<String>,
}

#[async_trait]
pub trait Invoices {
    /// The invoices that stand for these orders.
    async fn invoices(&self, order_ids: &[String]) -> ShopResult<Vec<Invoice>>;

    async fn quote_invoice(&self, order_id: &str, payer: &Payer) -> ShopResult<InvoiceTerms>;

    async fn issue_invoice(
        &self,
        key: &str,
        terms: &InvoiceTerms,
        now: Timestamp,
    ) -> ShopResult<Invoice>;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credit_code_must_pass_its_check() {
        // The example in the standard.
        assert!(is_tax_number("91350100M000100Y43", Currency::CNY));
        for wrong in [
            "91350100M000100Y44",
            "19350100M000100Y43",
            "91350100M000100Y4",
            "",
            "税号",
        ] {
            assert!(!is_tax_number(wrong, Currency::CNY), "{wrong}");
        }
        assert!(is_tax_number("12-3456789", Currency::USD));
        assert!(!is_tax_number("no number", Currency::USD));
    }
}

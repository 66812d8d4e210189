//! Amounts in integer minor units. Arithmetic is checked and never mixes currencies.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::Language;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MoneyError {
    #[error("{0:?} is not a three-letter currency code such as CNY")]
    Currency(String),
    #[error("{0:?} is not an amount in {1}")]
    Amount(String, Currency),
    #[error("cannot combine {0} with {1}")]
    Mixed(Currency, Currency),
    #[error("the amount is out of range")]
    Overflow,
}

/// An ISO 4217 code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, JsonSchema)]
#[schemars(with = "String")]
pub struct Currency([u8; 3]);

impl Currency {
    pub const CNY: Self = Self(*b"CNY");
    pub const USD: Self = Self(*b"USD");

    pub fn code(&self) -> &str {
        str::from_utf8(&self.0).expect("only ASCII letters are accepted")
    }

    /// Digits after the decimal point.
    pub fn decimals(self) -> u32 {
        match self.code() {
            "BIF" | "CLP" | "DJF" | "GNF" | "ISK" | "JPY" | "KMF" | "KRW" | "PYG" | "RWF"
            | "UGX" | "VND" | "VUV" | "XAF" | "XOF" | "XPF" => 0,
            "BHD" | "IQD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND" => 3,
            _ => 2,
        }
    }

    /// Minor units in one major unit.
    pub fn scale(self) -> i64 {
        10_i64.pow(self.decimals())
    }

    fn symbol(self, language: Language) -> Option<&'static str> {
        Some(match (self.code(), language) {
            ("CNY", _) => "¥",
            ("USD", Language::En) => "$",
            ("USD", Language::Zh) => "US$",
            ("EUR", _) => "€",
            ("GBP", _) => "£",
            ("JPY", _) => "JP¥",
            ("HKD", _) => "HK$",
            ("TWD", _) => "NT$",
            _ => return None,
        })
    }
}

impl FromStr for Currency {
    type Err = MoneyError;

    fn from_str(code: &str) -> Result<Self, MoneyError> {
        <[u8; 3]>::try_from(code.as_bytes())
            .ok()
            .filter(|letters| letters.iter().all(u8::is_ascii_alphabetic))
            .map(|letters| Self(letters.map(|letter| letter.to_ascii_uppercase())))
            .ok_or_else(|| MoneyError::Currency(code.to_owned()))
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}

impl fmt::Debug for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}

impl Serialize for Currency {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.code())
    }
}

impl<'de> Deserialize<'de> for Currency {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Code;
        impl serde::de::Visitor<'_> for Code {
            type Value = Currency;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a currency code")
            }

            fn visit_str<E: serde::de::Error>(self, code: &str) -> Result<Currency, E> {
                code.parse().map_err(E::custom)
            }
        }
        deserializer.deserialize_str(Code)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Money {
    pub minor: i64,
    pub currency: Currency,
}

impl Money {
    pub const fn new(minor: i64, currency: Currency) -> Self {
        Self { minor, currency }
    }

    pub const fn zero(currency: Currency) -> Self {
        Self::new(0, currency)
    }

    /// Reads major units written plainly, such as `399` or `19.9`. A fraction of a cent is refused.
    pub fn parse(major: &str, currency: Currency) -> Result<Self, MoneyError> {
        let invalid = || MoneyError::Amount(major.to_owned(), currency);
        let (whole, fraction) = major.trim().split_once('.').unwrap_or((major.trim(), ""));
        let all_digits = whole
            .bytes()
            .chain(fraction.bytes())
            .all(|byte| byte.is_ascii_digit());
        let width = currency.decimals() as usize;
        let significant = fraction.trim_end_matches('0');
        if !all_digits || whole.len() + fraction.len() == 0 || significant.len() > width {
            return Err(invalid());
        }
        let minor = format!("0{whole}{significant:0<width$}")
            .parse()
            .map_err(|_| invalid())?;
        Ok(Self::new(minor, currency))
    }

    pub fn is_positive(self) -> bool {
        self.minor > 0
    }

    pub fn plus(self, other: Self) -> Result<Self, MoneyError> {
        self.combine(other, i64::checked_add)
    }

    pub fn minus(self, other: Self) -> Result<Self, MoneyError> {
        self.combine(other, i64::checked_sub)
    }

    pub fn times(self, quantity: u32) -> Result<Self, MoneyError> {
        self.combine(Self::new(quantity.into(), self.currency), i64::checked_mul)
    }

    pub fn sum(
        currency: Currency,
        amounts: impl IntoIterator<Item = Self>,
    ) -> Result<Self, MoneyError> {
        amounts
            .into_iter()
            .try_fold(Self::zero(currency), Self::plus)
    }

    /// `part / whole` of the amount, rounded towards zero, and never more than all of it.
    pub fn fraction(self, part: u64, whole: u64) -> Self {
        let minor = i128::from(self.minor) * i128::from(part.min(whole)) / i128::from(whole.max(1));
        Self::new(minor as i64, self.currency)
    }

    /// Splits the amount in proportion to `weights`. The shares add up exactly, unless every
    /// weight is zero.
    pub fn share(self, weights: &[u64]) -> Vec<Self> {
        let whole = weights.iter().copied().fold(0, u64::saturating_add);
        let (mut weighed, mut given) = (0_u64, 0);
        let share = |weight: &u64| {
            weighed = weighed.saturating_add(*weight);
            let before = std::mem::replace(&mut given, self.fraction(weighed, whole).minor);
            Self::new(given - before, self.currency)
        };
        weights.iter().map(share).collect()
    }

    /// Major units written plainly, as [`Self::parse`] reads them: `399.00`.
    pub fn major(self) -> String {
        let (scale, width) = (self.currency.scale(), self.currency.decimals() as usize);
        let (whole, fraction) = (self.minor / scale, self.minor % scale);
        match width {
            0 => whole.to_string(),
            _ => format!("{whole}.{fraction:0width$}"),
        }
    }

    /// As a shopper reads it: `¥399`, `¥19.90`, `¥8,999`.
    pub fn format(self, language: Language) -> String {
        let mut out = String::from(if self.minor < 0 { "-" } else { "" });
        match self.currency.symbol(language) {
            Some(symbol) => out.push_str(symbol),
            None => out.extend([self.currency.code(), " "]),
        }
        let scale = self.currency.scale().unsigned_abs();
        let whole = (self.minor.unsigned_abs() / scale).to_string();
        for (index, digit) in whole.char_indices() {
            if index > 0 && (whole.len() - index).is_multiple_of(3) {
                out.push(',');
            }
            out.push(digit);
        }
        let fraction = self.minor.unsigned_abs() % scale;
        if fraction != 0 {
            let width = self.currency.decimals() as usize;
            out.push_str(&format!(".{fraction:0width$}"));
        }
        out
    }

    fn combine(self, other: Self, op: fn(i64, i64) -> Option<i64>) -> Result<Self, MoneyError> {
        if self.currency != other.currency {
            return Err(MoneyError::Mixed(self.currency, other.currency));
        }
        let minor = op(self.minor, other.minor).ok_or(MoneyError::Overflow)?;
        Ok(Self::new(minor, self.currency))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn money(minor: i64, code: &str) -> Money {
        Money::new(minor, code.parse().unwrap())
    }

    #[test]
    fn formats_as_shoppers_read() {
        assert_eq!(money(39_900, "CNY").format(Language::Zh), "¥399");
        assert_eq!(money(1_990, "CNY").format(Language::En), "¥19.90");
        assert_eq!(money(-899_905, "usd").format(Language::En), "-$8,999.05");
        assert_eq!(money(1_200, "JPY").format(Language::Zh), "JP¥1,200");
        assert_eq!(money(1_005, "KWD").format(Language::En), "KWD 1.005");
    }

    #[test]
    fn parses_major_units_exactly() {
        for (major, minor) in [
            ("399", 39_900),
            (" 19.9 ", 1_990),
            (".5", 50),
            ("1.2300", 123),
        ] {
            assert_eq!(Money::parse(major, Currency::CNY), Ok(money(minor, "CNY")));
        }
        for major in [
            "",
            ".",
            "-1",
            "1.234",
            "1e3",
            "1,000",
            "99999999999999999999",
        ] {
            assert!(Money::parse(major, Currency::CNY).is_err(), "{major}");
        }
    }

    #[test]
    fn refuses_mixed_currencies_and_overflow() {
        assert!(matches!(
            money(1, "CNY").plus(money(1, "USD")),
            Err(MoneyError::Mixed(..))
        ));
        assert_eq!(money(i64::MAX, "CNY").times(2), Err(MoneyError::Overflow));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn shares_add_up_and_stay_within_their_weights(
            weights in prop::collection::vec(1..1_000_000_u64, 1..12),
            percent in 0..=100_u64,
        ) {
            let amount = money((weights.iter().sum::<u64>() * percent / 100) as i64, "CNY");
            let shares = amount.share(&weights);
            for (share, weight) in shares.iter().zip(&weights) {
                prop_assert!((0..=*weight as i64).contains(&share.minor));
            }
            prop_assert_eq!(Money::sum(Currency::CNY, shares), Ok(amount));
        }
    }
}

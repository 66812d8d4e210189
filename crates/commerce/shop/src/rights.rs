//! A buyer's rights, and why one may not hold.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Right {
    /// To return or exchange an item that has nothing wrong with it.
    NoReason,
    /// To return an item, or be made whole, when the seller is at fault.
    Defect,
    DefectExchange,
    Warranty,
    PriceProtection,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "rule", rename_all = "snake_case")]
pub enum Denial {
    NotOffered {
        right: Right,
    },
    Excluded {
        right: Right,
        tag: String,
    },
    Expired {
        right: Right,
        days: u16,
        #[schemars(with = "String")]
        last_day: Date,
    },
}

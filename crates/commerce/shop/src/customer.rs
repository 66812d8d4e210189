//! Who buys, where their parcels go and how they pay.

use std::fmt;

use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::is_han;

use crate::{Money, Refusal, ShopResult};

/// For each part of an address.
const MAX_ADDRESS_CHARS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Customer {
    pub id: String,
    pub name: String,
    pub email: String,
    pub vip: bool,
    pub address: Option<Address>,
    pub payment_methods: Vec<PaymentMethod>,
}

/// One that was imported in one piece is kept whole in `line1`, until a shopper edits or uses it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Address {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub recipient: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub phone: String,
    pub line1: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub line2: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub city: String,
    /// The province or state.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub region: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub postcode: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub country: String,
}

impl Address {
    /// Each part, by its name in JSON.
    pub fn fields(&mut self) -> [(&'static str, &mut String); 8] {
        [
            ("recipient", &mut self.recipient),
            ("phone", &mut self.phone),
            ("line1", &mut self.line1),
            ("line2", &mut self.line2),
            ("city", &mut self.city),
            ("region", &mut self.region),
            ("postcode", &mut self.postcode),
            ("country", &mut self.country),
        ]
    }

    pub fn add_to_line2(&mut self, part: &str) {
        if !self.line2.is_empty() && !part.contains(is_han) {
            self.line2.push_str(", ");
        }
        self.line2.push_str(part);
    }

    /// Refuses an address that no carrier could deliver to.
    pub fn check(&self) -> Result<(), Refusal> {
        let is_too_long = |(_, part): &(_, &mut String)| part.chars().count() > MAX_ADDRESS_CHARS;
        let has_words = |part: &str| part.contains(char::is_alphabetic);
        if self.clone().fields().iter().any(is_too_long) {
            Err(Refusal::TooLong {
                limit: MAX_ADDRESS_CHARS,
            })
        } else if !has_words(&self.line1) || !has_words(&self.city) {
            Err(Refusal::Invalid {
                cause: "an address needs a street and a city".into(),
            })
        } else {
            Ok(())
        }
    }
}

/// The place, without the recipient, in the order that its script is written.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            line1,
            line2,
            city,
            region,
            postcode,
            country,
            ..
        } = self;
        let (mut parts, separator) = if line1.chars().any(is_han) {
            (vec![region, city, line1, line2], "")
        } else {
            (vec![line1, line2, city, region, postcode, country], ", ")
        };
        parts.retain(|part| !part.is_empty());
        parts.dedup();
        f.write_str(
            &parts
                .into_iter()
                .map(String::as_str)
                .collect::<Vec<_>>()
                .join(separator),
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PaymentKind {
    WechatPay,
    Alipay,
    Card,
    Paypal,
    GiftCard,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PaymentMethod {
    /// Unique among one customer's methods.
    pub id: String,
    pub kind: PaymentKind,
    /// What tells it from others of its kind, such as a card's last four digits.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// Money that the shop holds, as on a gift card.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub balance: Option<Money>,
}

/// How the shopper has chosen to pay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PayWith {
    pub kind: PaymentKind,
    /// One of the customer's saved methods.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method_id: Option<String>,
}

impl From<&PaymentMethod> for PayWith {
    fn from(method: &PaymentMethod) -> Self {
        Self {
            kind: method.kind,
            method_id: Some(method.id.clone()),
        }
    }
}

#[async_trait]
pub trait Customers {
    /// `None` for someone of whom the shop keeps no record yet.
    async fn customer(&self, id: &str) -> ShopResult<Option<Customer>>;

    async fn is_vip(&self, id: &str) -> ShopResult<bool>;

    /// Sets the address of future orders. Orders already placed keep theirs.
    async fn save_address(
        &self,
        key: &str,
        customer_id: &str,
        address: &Address,
        now: Timestamp,
    ) -> ShopResult<()>;
}

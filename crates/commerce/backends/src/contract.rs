//! The contract's generated types, and what every back end does with them.

use text::Localized;

/// Begins every key that we send, which tells our refunds from those made in the shop's own admin.
pub(crate) const KEY_PREFIX: &str = "floorwalker-";

tonic::include_proto!("floorwalker.shop.v1");

impl Text {
    /// Text in one language, filed under the script that it is written in.
    pub fn single(text: impl Into<String>) -> Option<Self> {
        Some(Localized::single(text).into())
    }
}

impl From<Localized> for Text {
    fn from(Localized { zh, en }: Localized) -> Self {
        Self { zh, en }
    }
}

impl Attribute {
    pub fn single(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            name: Text::single(name),
            value: Text::single(value),
        }
    }
}

impl Order {
    pub fn is_cancelled(&self) -> bool {
        self.state() == OrderState::Cancelled
    }

    pub fn payment(&self, id: &str) -> Option<&Payment> {
        self.payments.iter().find(|payment| payment.id == id)
    }
}

impl Payment {
    pub fn refund(&self, key: &str) -> Option<&PaymentRefund> {
        self.refunds.iter().find(|refund| refund.key == key)
    }

    /// What no refund has claimed.
    pub fn left(&self) -> i64 {
        self.left_after(|_| true)
    }

    /// The amount, less the refunds that none of our tickets accounts for.
    pub(crate) fn net_of_others(&self) -> i64 {
        self.left_after(|refund| !refund.key.starts_with(KEY_PREFIX))
            .max(0)
    }

    fn left_after(&self, such: impl Fn(&PaymentRefund) -> bool) -> i64 {
        let refunds = self.refunds.iter().filter(|refund| such(refund));
        refunds.fold(self.amount, |left, refund| {
            left.saturating_sub(refund.amount)
        })
    }
}

impl LineUnits {
    /// The line among an order's `lines`.
    pub fn among<'a, T>(&self, lines: &'a [T]) -> Option<&'a T> {
        lines.get((self.line as usize).checked_sub(1)?)
    }
}

/// The two addresses have the same fields.
macro_rules! convert_address {
    ($from:ty => $to:ty) => {
        impl From<$from> for $to {
            fn from(address: $from) -> Self {
                Self {
                    recipient: address.recipient,
                    phone: address.phone,
                    line1: address.line1,
                    line2: address.line2,
                    city: address.city,
                    region: address.region,
                    postcode: address.postcode,
                    country: address.country,
                }
            }
        }
    };
}

convert_address!(shop::Address => Address);
convert_address!(Address => shop::Address);

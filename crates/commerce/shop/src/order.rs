//! An order: what was sold, and the parcels that carry it.

use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::{Language, Localized};

use crate::{
    Address, Attribute, Currency, Money, MoneyError, Parcel, PayWith, PaymentKind, Product,
    Refusal, ShopResult, Variant, describe_options,
};

/// How far back a conversation looks. Older orders are reached by their number.
pub const RECENT_ORDERS: i64 = 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Order {
    pub id: String,
    pub customer_id: String,
    #[schemars(with = "String")]
    pub placed_at: Timestamp,
    pub sale: Sale,
    pub parcels: Vec<Parcel>,
}

impl Order {
    pub fn status(&self) -> OrderStatus {
        match self.sale.state {
            SaleState::Cancelled { .. } => OrderStatus::Cancelled,
            _ if self.is_delivered() => OrderStatus::Delivered,
            _ if !self.parcels.is_empty() => OrderStatus::Shipped,
            SaleState::Unpaid { .. } => OrderStatus::Unpaid,
            SaleState::Paid => OrderStatus::Paid,
        }
    }

    /// Whether it can still be changed or cancelled.
    pub fn is_open(&self) -> bool {
        matches!(self.status(), OrderStatus::Unpaid | OrderStatus::Paid)
    }

    /// Whether it is paid for and not cancelled.
    pub fn can_ship(&self) -> bool {
        self.check_can_ship().is_ok()
    }

    pub(crate) fn check_can_ship(&self) -> Result<(), Refusal> {
        match self.status() {
            status @ (OrderStatus::Unpaid | OrderStatus::Cancelled) => {
                Err(Refusal::WrongStatus { status })
            }
            _ => Ok(()),
        }
    }

    /// When it was first paid, or else when it was placed.
    pub fn paid_at(&self) -> Timestamp {
        self.sale
            .payments
            .first()
            .map_or(self.placed_at, |payment| payment.at)
    }

    pub fn line(&self, number: u32) -> Option<&Line> {
        self.sale.lines.iter().find(|line| line.number == number)
    }

    fn is_delivered(&self) -> bool {
        let arrived = |line: &Line| self.units(line, Parcel::has_arrived) == line.quantity;
        !self.parcels.is_empty() && self.sale.lines.iter().all(arrived)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OrderStatus {
    Unpaid,
    Paid,
    Shipped,
    Delivered,
    Cancelled,
}

impl OrderStatus {
    pub fn code(self) -> &'static str {
        match self {
            Self::Unpaid => "unpaid",
            Self::Paid => "paid",
            Self::Shipped => "shipped",
            Self::Delivered => "delivered",
            Self::Cancelled => "cancelled",
        }
    }
}

/// The commercial side of an order. Logistics and after-sales can read it and cannot write it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sale {
    pub state: SaleState,
    pub lines: Vec<Line>,
    pub shipping_fee: Money,
    /// What the lines cost after discounts, plus the shipping fee.
    pub total: Money,
    pub address: Address,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub payments: Vec<Payment>,
    /// The codes of the coupons used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub coupons: Vec<String>,
    /// The shopper's note to the packer.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pay_with: Option<PayWith>,
    /// Minor units of the payments that changes have left over, and that are owed back.
    #[serde(default)]
    pub released: i64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub items_changed: bool,
}

impl Sale {
    /// With free delivery, and with its payments still to be filled in.
    pub fn paid(
        currency: Currency,
        lines: Vec<Line>,
        address: Address,
    ) -> Result<Self, MoneyError> {
        Ok(Self {
            state: SaleState::Paid,
            total: Money::sum(currency, lines.iter().map(|line| line.paid))?,
            shipping_fee: Money::zero(currency),
            lines,
            address,
            payments: Vec::new(),
            coupons: Vec::new(),
            note: String::new(),
            pay_with: None,
            released: 0,
            items_changed: false,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SaleState {
    /// Stock is held until `due_by`.
    Unpaid {
        #[schemars(with = "String")]
        due_by: Timestamp,
    },
    Paid,
    Cancelled {
        reason: CancelReason,
        #[schemars(with = "String")]
        at: Timestamp,
    },
}

impl SaleState {
    /// The `due_by` of an order whose time to pay is an outside shop's affair.
    pub const NO_DEADLINE: Timestamp = Timestamp::constant(253_370_764_800, 0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CancelReason {
    NoLongerNeeded,
    OrderedByMistake,
    NotPaidInTime,
    Other,
}

/// A variant as it was when chosen, with enough words to recognise it without the catalogue.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Item {
    pub product_id: String,
    pub variant_id: String,
    pub title: Localized,
    pub category: Localized,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<Attribute>,
}

impl Item {
    pub fn new(product: &Product, variant: &Variant) -> Self {
        Self {
            product_id: product.id.clone(),
            variant_id: variant.id.clone(),
            title: product.title.clone(),
            category: product.category.clone(),
            keywords: product.keywords.clone(),
            tags: product.tags.clone(),
            options: variant.options.clone(),
        }
    }

    /// The title and options, such as `Cotton T-shirt (White / M)`.
    pub fn name(&self, language: Language) -> String {
        let title = self.title.get(language);
        let options = describe_options(&self.options, language);
        match language {
            _ if options.is_empty() => title.to_owned(),
            Language::Zh => format!("{title}（{options}）"),
            Language::En => format!("{title} ({options})"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Line {
    /// Counted from 1, and kept when other lines change.
    pub number: u32,
    pub item: Item,
    pub quantity: u32,
    pub unit_price: Money,
    /// For the whole quantity, after its share of the discounts.
    pub paid: Money,
}

impl Line {
    /// At full price.
    pub fn new(
        number: u32,
        item: Item,
        quantity: u32,
        unit_price: Money,
    ) -> Result<Self, MoneyError> {
        Ok(Self {
            number,
            item,
            quantity,
            unit_price,
            paid: unit_price.times(quantity)?,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Payment {
    /// The provider's transaction id, unique within the order.
    pub id: String,
    pub kind: PaymentKind,
    /// The customer's saved method, when one was used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method_id: Option<String>,
    pub amount: Money,
    #[schemars(with = "String")]
    pub at: Timestamp,
}

#[async_trait]
pub trait Orders {
    /// Whoever owns it; the caller compares `customer_id`.
    async fn order(&self, id: &str) -> ShopResult<Option<Order>>;

    /// The latest [`RECENT_ORDERS`], newest first.
    async fn recent_orders(&self, customer_id: &str) -> ShopResult<Vec<Order>>;
}

//! An order: what was sold, and the parcels that carry it.

use std::collections::BTreeMap;

use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Address, Currency, Item, Money, MoneyError, OrderStatus, Parcel, ParcelLine, PayWith,
    PaymentKind, Refusal, ShopResult, Tax,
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

    pub fn check_can_ship(&self) -> Result<(), Refusal> {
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

    pub fn parcel(&self, tracking_number: &str) -> Option<&Parcel> {
        self.parcels
            .iter()
            .find(|parcel| parcel.tracking_number == tracking_number)
    }

    /// Its parcels, were these its lines. A single parcel that holds everything still does.
    pub(crate) fn parcels_for(&self, lines: &[Line]) -> Vec<Parcel> {
        let (mut parcels, own) = (self.parcels.clone(), &self.sale.lines);
        if let [only] = &mut parcels[..]
            && own
                .iter()
                .all(|line| only.holds(line.number) >= line.quantity)
            && own != lines
        {
            only.lines = lines.iter().map(ParcelLine::whole).collect();
        }
        parcels
    }

    /// The line's units that are in such parcels.
    pub fn units(&self, line: &Line, such: impl Fn(&Parcel) -> bool) -> u32 {
        let held = self
            .parcels
            .iter()
            .filter(|parcel| such(parcel))
            .map(|parcel| parcel.holds(line.number));
        held.sum::<u32>().min(line.quantity)
    }

    /// How far the line's foremost unit has come.
    pub fn line_status(&self, line: &Line) -> OrderStatus {
        match self.status() {
            OrderStatus::Shipped if self.units(line, Parcel::has_arrived) > 0 => {
                OrderStatus::Delivered
            }
            OrderStatus::Shipped if self.units(line, |_| true) == 0 => OrderStatus::Paid,
            status => status,
        }
    }
}

/// The commercial side of an order. Logistics and after-sales can read it and cannot write it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sale {
    pub state: SaleState,
    pub lines: Vec<Line>,
    /// With its tax.
    pub shipping_fee: Money,
    #[serde(default, skip_serializing_if = "Tax::is_none")]
    pub shipping_tax: Tax,
    /// What was paid for the lines, plus the shipping fee.
    pub total: Money,
    pub address: Address,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub payments: Vec<Payment>,
    /// The codes of the coupons used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub coupons: Vec<String>,
    /// The minor units that each of those coupons took off.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub discounts: BTreeMap<String, i64>,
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
            shipping_tax: Tax::default(),
            lines,
            address,
            payments: Vec::new(),
            coupons: Vec::new(),
            discounts: BTreeMap::new(),
            note: String::new(),
            pay_with: None,
            released: 0,
            items_changed: false,
        })
    }

    /// All the tax within the total.
    pub fn tax(&self) -> Money {
        let of_lines: i64 = self.lines.iter().map(|line| line.tax.minor).sum();
        Money::new(of_lines + self.shipping_tax.minor, self.total.currency)
    }

    /// What the merchant's own system has paid back, with no ticket of ours.
    pub fn refunded_elsewhere(&self) -> Money {
        let refunds = self.payments.iter().map(|it| it.refunded_elsewhere);
        Money::new(refunds.sum(), self.total.currency)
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Line {
    /// Counted from 1, and kept when other lines change.
    pub number: u32,
    pub item: Item,
    pub quantity: u32,
    pub unit_price: Money,
    /// For the whole quantity, after its share of the discounts and with its tax.
    pub paid: Money,
    #[serde(default, skip_serializing_if = "Tax::is_none")]
    pub tax: Tax,
}

impl Line {
    /// At full price, and with no tax.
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
            tax: Tax::default(),
        })
    }

    /// What the units cost after discounts, as the catalogue would put it: without any added tax.
    pub fn price(&self) -> Money {
        self.tax_or_excess().before(self.paid)
    }

    /// What its discounts took off.
    pub fn discount(&self) -> i64 {
        self.listed() - self.price().minor
    }

    /// What the shopper pays for goods of this line that the catalogue puts at `price`.
    pub fn with_tax(&self, price: Money) -> Result<Money, MoneyError> {
        if price == self.price() {
            return Ok(self.paid);
        }
        Ok(self.tax_or_excess().charge(price)?.0)
    }

    /// Some records fold added tax into what was paid. Whatever is above the list price is taken for it.
    fn tax_or_excess(&self) -> Tax {
        let excess = self.paid.minor - self.listed();
        if !self.tax.added && excess > 0 {
            Tax::within(self.paid, excess, true)
        } else {
            self.tax
        }
    }

    fn listed(&self) -> i64 {
        self.unit_price.minor.saturating_mul(self.quantity.into())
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
    /// The minor units of it that the merchant's own system has paid back, with no ticket of ours.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub refunded_elsewhere: i64,
    #[schemars(with = "String")]
    pub at: Timestamp,
}

impl Payment {
    /// The minor units that our tickets may draw on.
    pub fn net(&self) -> i64 {
        self.amount.minor - self.refunded_elsewhere
    }
}

pub(crate) fn is_zero(minor: &i64) -> bool {
    *minor == 0
}

#[async_trait]
pub trait Orders {
    /// Whoever owns it; the caller compares `customer_id`.
    async fn order(&self, id: &str) -> ShopResult<Option<Order>>;

    /// The latest [`RECENT_ORDERS`], newest first.
    async fn recent_orders(&self, customer_id: &str) -> ShopResult<Vec<Order>>;
}

impl ParcelLine {
    pub(crate) fn whole(line: &Line) -> Self {
        Self {
            line: line.number,
            quantity: line.quantity,
        }
    }
}

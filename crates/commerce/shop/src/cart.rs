//! The cart, and turning it into an order.

use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Address, Bill, Coupon, Hint, Item, Money, Order, Refusal, ShopResult};

pub const MAX_CART_LINES: usize = 50;
pub const MAX_QUANTITY: u32 = 99;

/// Priced as of now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Cart {
    pub bill: Bill,
    /// Items that have run short since they were added. The bill holds what is left of them.
    pub short: Vec<Item>,
    /// Every coupon that the shopper could use, on this cart or another.
    pub coupons: Vec<Coupon>,
    pub hint: Option<Hint>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CartLine {
    pub variant_id: String,
    pub quantity: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum CartEdit {
    Add(CartLine),
    /// A quantity of 0 removes the line.
    Set(CartLine),
    Clear,
    EnterCode {
        code: String,
    },
}

impl CartEdit {
    pub fn apply(&self, lines: &mut Vec<CartLine>) -> Result<(), Refusal> {
        let (edit, keeps_old) = match self {
            Self::Add(line) => (line, true),
            Self::Set(line) => (line, false),
            Self::Clear => {
                lines.clear();
                return Ok(());
            }
            Self::EnterCode { .. } => return Ok(()),
        };
        match lines
            .iter_mut()
            .find(|line| line.variant_id == edit.variant_id)
        {
            Some(line) if keeps_old => line.quantity = line.quantity.saturating_add(edit.quantity),
            Some(line) => line.quantity = edit.quantity,
            None => lines.push(edit.clone()),
        }
        lines.retain(|line| line.quantity > 0);
        if lines.len() > MAX_CART_LINES {
            Err(Refusal::CartFull {
                limit: MAX_CART_LINES,
            })
        } else if lines.iter().any(|line| line.quantity > MAX_QUANTITY) {
            Err(Refusal::TooMany {
                limit: MAX_QUANTITY,
            })
        } else {
            Ok(())
        }
    }
}

/// What a shopper agrees to when ordering.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CheckoutTerms {
    pub lines: Vec<CartLine>,
    pub coupons: Vec<String>,
    pub total: Money,
    pub address: Address,
}

impl CheckoutTerms {
    pub fn new(bill: &Bill, address: Address) -> Self {
        let lines = bill.lines.iter().map(|line| CartLine {
            variant_id: line.item.variant_id.clone(),
            quantity: line.quantity,
        });
        Self {
            lines: lines.collect(),
            coupons: bill.coupon_codes(),
            total: bill.total,
            address,
        }
    }
}

/// How a cart becomes an order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Checkout {
    pub cart: Cart,
    /// Where the shopper finishes, when the shop takes no orders in chat.
    pub link: Option<String>,
}

#[async_trait]
pub trait Carts {
    /// `owner` is a customer's id or a guest's.
    async fn cart(&self, owner: &str, now: Timestamp) -> ShopResult<Cart>;

    /// Applies all the edits or none.
    async fn edit_cart(
        &self,
        key: &str,
        owner: &str,
        edits: &[CartEdit],
        now: Timestamp,
    ) -> ShopResult<Cart>;

    /// The cart, with all that it costs once there is an address to deliver to.
    async fn checkout(
        &self,
        customer_id: &str,
        address: Option<&Address>,
        now: Timestamp,
    ) -> ShopResult<Checkout>;

    /// Empties the cart into an unpaid order, which holds its stock and coupons until it lapses.
    async fn place_order(
        &self,
        key: &str,
        customer_id: &str,
        terms: &CheckoutTerms,
        now: Timestamp,
    ) -> ShopResult<Order>;
}

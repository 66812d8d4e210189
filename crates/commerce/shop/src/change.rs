//! Changing or cancelling an order before it ships. The plan is pure; a back end carries it out.

use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Address, Bill, CancelReason, Coupon, Item, Line, MAX_QUANTITY, Money, Order, PayWith, Payment,
    PaymentMethod, Product, Refusal, Sale, SaleState, SalesRules, ShopError, ShopResult,
};

const MAX_NOTE_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum OrderChange {
    Cancel {
        reason: CancelReason,
    },
    Address {
        address: Address,
    },
    Note {
        note: String,
    },
    /// The difference is paid with, or goes back to, the saved method `settle_with`, if named.
    Items {
        changes: Vec<ItemChange>,
        settle_with: Option<String>,
    },
    /// What was paid is owed back, and the total is paid afresh.
    Payment {
        pay_with: PayWith,
    },
}

/// A line's new variant, of the same product, and its new quantity. 0 removes the line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ItemChange {
    pub line: u32,
    pub variant_id: String,
    pub quantity: u32,
}

/// The money side of a change, which is what the shopper agrees to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Settlement {
    pub total: Money,
    /// Owed back, and paid only when staff approve.
    pub refund: Money,
    /// Taken at once from a balance that the shop holds.
    pub charged: Money,
    /// Left to pay through the payment link.
    pub due: Money,
    /// The shop refunds as it cancels, so the cancellation too waits for approval.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub waits: bool,
}

/// An order as a change leaves it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Changed {
    pub order: Order,
    pub settlement: Settlement,
}

#[async_trait]
pub trait OrderChanges {
    /// What the change would do. Nothing is written.
    async fn quote_change(
        &self,
        order_id: &str,
        change: &OrderChange,
        now: Timestamp,
    ) -> ShopResult<Changed>;

    async fn change_order(
        &self,
        key: &str,
        order_id: &str,
        change: &OrderChange,
        agreed: &Settlement,
        now: Timestamp,
    ) -> ShopResult<Changed>;
}

/// What a plan needs to know besides the order.
pub struct Facts {
    pub rules: SalesRules,
    /// The products of the variants that the change names.
    pub products: Vec<Product>,
    /// The coupons that the order used.
    pub coupons: Vec<Coupon>,
    pub methods: Vec<PaymentMethod>,
    /// The payments less all refunds, paid or waiting.
    pub refundable: Money,
    pub now: Timestamp,
}

pub fn plan(order: &Order, change: &OrderChange, facts: &Facts) -> ShopResult<Changed> {
    check_open(order, change, facts)?;
    let mut sale = order.sale.clone();
    let zero = Money::zero(sale.total.currency);
    let mut charged = zero;
    match change {
        OrderChange::Cancel { reason } => {
            sale.state = SaleState::Cancelled {
                reason: *reason,
                at: facts.now,
            };
        }
        OrderChange::Address { address } => {
            address.check()?;
            sale.address = address.clone();
        }
        OrderChange::Note { note } if note.chars().count() > MAX_NOTE_CHARS => {
            return Err(Refusal::TooLong {
                limit: MAX_NOTE_CHARS,
            }
            .into());
        }
        OrderChange::Note { note } => sale.note = note.clone(),
        OrderChange::Items {
            changes,
            settle_with,
        } => {
            change_items(&mut sale, changes, facts)?;
            if let Some(id) = settle_with {
                charged = pay_from(&mut sale, saved_method(id, facts)?, facts.now)?;
            }
        }
        OrderChange::Payment { pay_with } => charged = change_payment(&mut sale, pay_with, facts)?,
    }
    sale.balance(facts.now + facts.rules.time_to_settle())?;
    // A cancellation gives back whatever no other refund has claimed.
    let refund = match change {
        OrderChange::Cancel { .. } => facts.refundable,
        _ => Money::new(sale.released - order.sale.released, zero.currency),
    };
    let settlement = Settlement {
        total: sale.total,
        refund,
        charged,
        due: sale.due()?,
        waits: false,
    };
    Ok(Changed {
        order: Order {
            sale,
            ..order.clone()
        },
        settlement,
    })
}

fn check_open(order: &Order, change: &OrderChange, facts: &Facts) -> Result<(), Refusal> {
    let rules = &facts.rules;
    let is_final = rules.item_change_is_final && order.sale.items_changed;
    let kept = order
        .sale
        .payments
        .iter()
        .map(|p| p.amount.minor)
        .sum::<i64>()
        - order.sale.released;
    match change {
        _ if !order.is_open() => Err(Refusal::WrongStatus {
            status: order.status(),
        }),
        OrderChange::Cancel {
            reason: CancelReason::NotPaidInTime,
        } => match order.sale.state {
            SaleState::Unpaid { due_by } if due_by <= facts.now => Ok(()),
            _ => Err(Refusal::ReasonNotAccepted),
        },
        OrderChange::Cancel { .. } | OrderChange::Items { .. } if is_final => {
            Err(Refusal::AlreadyChanged)
        }
        OrderChange::Cancel { reason }
            if !rules.cancel_reasons.is_empty() && !rules.cancel_reasons.contains(reason) =>
        {
            Err(Refusal::ReasonNotAccepted)
        }
        // After price protection, a new price could pay the same difference twice.
        OrderChange::Items { .. } | OrderChange::Payment { .. }
            if facts.refundable.minor < kept =>
        {
            Err(Refusal::HasOtherRefund)
        }
        _ => Ok(()),
    }
}

fn change_items(sale: &mut Sale, changes: &[ItemChange], facts: &Facts) -> ShopResult<()> {
    let mut lines = sale.lines.clone();
    for change in changes {
        let line = lines.iter_mut().find(|line| line.number == change.line);
        change_line(line.ok_or(Refusal::NoSuchLine)?, change, &facts.products)?;
    }
    lines.retain(|line| line.quantity > 0);
    if lines == sale.lines {
        return Err(Refusal::NothingToChange.into());
    } else if lines.is_empty() {
        return Err(Refusal::NothingLeft.into());
    }
    let costs = |lines: &[Line]| -> Vec<_> {
        lines
            .iter()
            .map(|line| (line.quantity, line.unit_price))
            .collect()
    };
    if costs(&lines) == costs(&sale.lines) {
        sale.lines = lines;
    } else {
        reprice(sale, &lines, facts)?;
    }
    sale.items_changed = true;
    Ok(())
}

fn change_line(line: &mut Line, change: &ItemChange, products: &[Product]) -> Result<(), Refusal> {
    if change.quantity > MAX_QUANTITY {
        return Err(Refusal::TooMany {
            limit: MAX_QUANTITY,
        });
    }
    let same = change.variant_id == line.item.variant_id;
    let needed = change
        .quantity
        .saturating_sub(if same { line.quantity } else { 0 });
    if needed > 0 {
        let product = products
            .iter()
            .find(|product| product.id == line.item.product_id);
        let product = product.ok_or(Refusal::NoSuchProduct)?;
        let variant = product
            .variant(&change.variant_id)
            .ok_or(Refusal::NoSuchProduct)?;
        variant.check_stock(needed)?;
        line.item = Item::new(product, variant);
        line.unit_price.minor = variant.price;
    }
    line.quantity = change.quantity;
    Ok(())
}

/// The order's own coupons are tried again, so that shrinking it cannot keep a threshold's reward.
/// Each line keeps the rate of tax at which it was sold.
fn reprice(sale: &mut Sale, lines: &[Line], facts: &Facts) -> ShopResult<()> {
    let (currency, rules) = (sale.total.currency, &facts.rules);
    let mut bill = Bill::best(currency, lines, &facts.coupons, rules)?;
    for line in &mut bill.lines {
        let old = sale.lines.iter().find(|old| old.number == line.number);
        let old = old.ok_or(Refusal::NoSuchLine)?;
        let mut price = line.price();
        if facts.coupons.is_empty() {
            // An imported order's discount comes from no coupon of ours, and keeps its proportion.
            let listed = old.unit_price.times(old.quantity)?.minor.unsigned_abs();
            price = price.minus(price.fraction(old.discount().max(0).unsigned_abs(), listed))?;
        }
        (line.paid, line.tax) = (old.with_tax(price)?, old.tax.charge(price)?.1);
    }
    let fee_for = |lines: &[Line]| {
        Money::sum(currency, lines.iter().map(Line::price)).map(|goods| rules.shipping_for(goods))
    };
    let fee = fee_for(&bill.lines)?;
    if fee != fee_for(&sale.lines)? {
        (sale.shipping_fee, sale.shipping_tax) = rules.tax_on_delivery().charge(fee)?;
    }
    let goods = Money::sum(currency, bill.lines.iter().map(|line| line.paid))?;
    sale.total = goods.plus(sale.shipping_fee)?;
    sale.coupons = bill.coupon_codes();
    sale.discounts = bill.discounts_by_code();
    sale.lines = bill.lines;
    Ok(())
}

fn change_payment(sale: &mut Sale, pay_with: &PayWith, facts: &Facts) -> ShopResult<Money> {
    let same = |old: PayWith| match &pay_with.method_id {
        Some(id) => old.method_id.as_ref() == Some(id),
        None => old.kind == pay_with.kind,
    };
    if sale.pays_with().is_some_and(same) {
        return Err(Refusal::NothingToChange.into());
    }
    sale.released = sale.received()?.minor;
    match &pay_with.method_id {
        Some(id) => pay_from(sale, saved_method(id, facts)?, facts.now),
        None if facts.rules.payment_kinds.contains(&pay_with.kind) => {
            sale.pay_with = Some(pay_with.clone());
            Ok(Money::zero(sale.total.currency))
        }
        None => Err(Refusal::NoSuchPaymentMethod.into()),
    }
}

fn saved_method<'a>(id: &str, facts: &'a Facts) -> Result<&'a PaymentMethod, Refusal> {
    facts
        .methods
        .iter()
        .find(|method| method.id == id)
        .ok_or(Refusal::NoSuchPaymentMethod)
}

/// Chooses `method` for whatever is due, and returns what its balance, if it has one, pays now.
fn pay_from(sale: &mut Sale, method: &PaymentMethod, now: Timestamp) -> ShopResult<Money> {
    let due = sale.due()?;
    let (kind, method_id) = (method.kind, Some(method.id.clone()));
    if !due.is_positive() {
        return Ok(Money::zero(due.currency));
    }
    sale.pay_with = Some(PayWith {
        kind,
        method_id: method_id.clone(),
    });
    match method.balance {
        None => Ok(Money::zero(due.currency)),
        Some(balance) if balance.minor < due.minor => Err(ShopError::from(Refusal::BalanceTooLow)),
        Some(_) => {
            let id = format!("balance-{}", sale.payments.len() + 1);
            sale.payments.push(Payment {
                id,
                kind,
                method_id,
                amount: due,
                refunded_elsewhere: 0,
                at: now,
            });
            Ok(due)
        }
    }
}

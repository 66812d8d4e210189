//! Checkouts, cancellations and changes of address. None of them lets money leave the shop.

use jiff::Timestamp;
use shop::{
    Address, CartLine, Carts, Changed, Checkout, CheckoutTerms, Money, Order, OrderChange,
    OrderChanges, OrderStatus, Refusal, Settlement, ShopError, ShopResult, Tax,
    ticket::{Ticket, TicketKind, TicketState, Tickets},
};
use store::{Begun, lock_order, owe_refund, refundable};
use tonic::{Code, Status};

use super::{Bridge, KEY_PREFIX, describe, is_refusal, reading, unavailable};
use crate::contract::{
    self, Basket, BasketLine, CancelOrderRequest, Cancellation, ChangeAddressRequest,
    PlaceOrderRequest,
};

impl Bridge {
    pub async fn checkout(
        &self,
        customer_id: &str,
        address: Option<Address>,
        now: Timestamp,
    ) -> ShopResult<Checkout> {
        let mut cart = self.records.cart(customer_id, now).await?;
        let lines = CheckoutTerms::new(&cart.bill, Address::default()).lines;
        let mut link = None;
        match (self.capabilities().await?.checkout(), address) {
            _ if lines.is_empty() => {}
            (contract::Checkout::None, _) => return Err(Refusal::Unsupported.into()),
            (contract::Checkout::Link, _) => {
                let basket = basket(customer_id, &lines, None);
                let made = self.backend.get_checkout_link(basket).await;
                link = web_address(made.map_err(quote_failure)?.url);
                link.as_ref().ok_or(Refusal::Unsupported)?;
            }
            (contract::Checkout::Order, None) => {}
            (contract::Checkout::Order, address) => {
                let basket = basket(customer_id, &lines, address);
                let quote = self.backend.quote_order(basket).await;
                let (quote, currency) = (quote.map_err(quote_failure)?, cart.bill.total.currency);
                let amount = |minor| {
                    let read = reading::amount(minor, currency, "the quote");
                    read.map_err(|fault| ShopError::Unavailable(fault.to_string()))
                };
                cart.bill.shipping_fee = amount(quote.shipping_fee)?;
                cart.bill.shipping_tax = Tax::default();
                cart.bill.tax = amount(quote.tax)?.minor;
                cart.bill.total = amount(quote.total)?;
            }
        }
        Ok(Checkout { cart, link })
    }

    pub async fn place_order(
        &self,
        key: &str,
        customer_id: &str,
        terms: &CheckoutTerms,
        now: Timestamp,
    ) -> ShopResult<Order> {
        let place = async {
            self.records.take_cart(key, customer_id, now).await?;
            let address = Some(terms.address.clone());
            let placed = self.backend.place_order(PlaceOrderRequest {
                key: format!("{KEY_PREFIX}{key}"),
                basket: Some(basket(customer_id, &terms.lines, address)),
                total: terms.total.minor,
            });
            match placed.await.map_err(write_failure) {
                Ok(order) if order.customer_id == customer_id => self.copy_one(order).await,
                Ok(_) => Err(ShopError::OutcomeUnknown(
                    "the shop answered with another customer's order".into(),
                )),
                Err(refused @ ShopError::Refused(_)) => {
                    self.records.restore_cart(customer_id, &terms.lines).await?;
                    Err(refused)
                }
                Err(error) => Err(error),
            }
        };
        self.alone(&format!("checkout {key}"), place).await
    }

    pub async fn payment_link(&self, order_id: &str) -> ShopResult<Option<String>> {
        Ok(web_address(self.fetch(order_id).await?.payment_link))
    }

    /// Goes by the copy of the order, which the caller has just read.
    pub async fn quote_change(
        &self,
        order_id: &str,
        change: &OrderChange,
        now: Timestamp,
    ) -> ShopResult<Changed> {
        let mut changed = self.records.quote_change(order_id, change, now).await?;
        let can = self.capabilities().await?;
        let refunds = changed.settlement.refund.is_positive();
        match (change, can.cancellation()) {
            (OrderChange::Address { .. }, _) if can.address_change => {
                // Only the shop knows whether the order has been paid too much.
                changed.settlement.refund = Money::zero(changed.settlement.total.currency);
            }
            (OrderChange::Cancel { .. }, Cancellation::KeepsMoney) if can.refunds || !refunds => {}
            (OrderChange::Cancel { .. }, Cancellation::Refunds) if can.refunds || !refunds => {
                // Such a cancellation would pay out every other waiting refund along with its own.
                let tickets = self.records.order_tickets(order_id).await?;
                match tickets.iter().find(|ticket| awaits_money(ticket)) {
                    Some(ticket) if ticket.kind() == TicketKind::Cancellation => {
                        return Err(Refusal::CancellationWaits.into());
                    }
                    Some(_) => return Err(Refusal::HasOtherRefund.into()),
                    None => changed.settlement.waits = refunds,
                }
            }
            _ => return Err(Refusal::Unsupported.into()),
        }
        Ok(changed)
    }

    pub async fn change_order(
        &self,
        key: &str,
        customer_id: &str,
        order_id: &str,
        change: &OrderChange,
        agreed: Settlement,
        now: Timestamp,
    ) -> ShopResult<Changed> {
        let apply = async {
            if let Begun::Repeat(changed) = self.records.begin_effect(key, KIND, now).await? {
                return Ok(changed);
            }
            let order = self.order(order_id).await?;
            let order = order.filter(|order| order.customer_id == customer_id);
            let mut order = order.ok_or(Refusal::NoSuchOrder)?;
            // An attempt whose answer was lost may have made it already.
            let made = match change {
                OrderChange::Cancel { .. } => order.status() == OrderStatus::Cancelled,
                OrderChange::Address { address } => order.sale.address == *address,
                _ => false,
            };
            if !made {
                if self.quote_change(order_id, change, now).await?.settlement != agreed {
                    return Err(Refusal::TermsChanged.into());
                }
                if !agreed.waits {
                    order = self.send_change(key, order_id, change).await?;
                }
            }
            self.record_change(key, order, agreed, now).await
        };
        self.alone(order_id, apply).await
    }

    async fn send_change(&self, key: &str, id: &str, change: &OrderChange) -> ShopResult<Order> {
        let (key, order_id) = (format!("{KEY_PREFIX}{key}"), id.to_owned());
        let order = match change {
            OrderChange::Cancel { .. } => {
                let request = CancelOrderRequest { key, order_id };
                let order = self.backend.cancel_order(request).await;
                let order = order.map_err(write_failure)?;
                if !order.is_cancelled() {
                    let cause = "the shop accepted a cancellation, and the order still stands";
                    return Err(ShopError::OutcomeUnknown(cause.into()));
                }
                order
            }
            OrderChange::Address { address } => {
                let request = ChangeAddressRequest {
                    key,
                    order_id,
                    address: Some(address.clone().into()),
                };
                let order = self.backend.change_address(request).await;
                order.map_err(write_failure)?
            }
            _ => return Err(Refusal::Unsupported.into()),
        };
        self.copy_one(order).await
    }

    /// Opens the ticket with which staff approve a cancellation's refund.
    async fn record_change(
        &self,
        key: &str,
        order: Order,
        mut settlement: Settlement,
        now: Timestamp,
    ) -> ShopResult<Changed> {
        let mut effect = match self.records.begin_effect(key, KIND, now).await? {
            Begun::Fresh(effect) => effect,
            Begun::Repeat(changed) => return Ok(changed),
        };
        let db = effect.db();
        lock_order(db, &order.id).await?;
        let left = refundable(&mut *db, &order).await?.minor.max(0);
        settlement.refund.minor = settlement.refund.minor.min(left);
        settlement.waits &= order.is_open();
        let kind = TicketKind::Cancellation;
        owe_refund(db, &order, kind, settlement.refund, now).await?;
        effect.commit(Changed { order, settlement }).await
    }
}

const KIND: &str = "change_outside_order";

fn awaits_money(ticket: &Ticket) -> bool {
    ticket.terms.refund.is_some() && ticket.state.is_open() && ticket.state != TicketState::Refunded
}

fn basket(customer_id: &str, lines: &[CartLine], address: Option<Address>) -> Basket {
    let lines = lines.iter().map(|line| BasketLine {
        variant_id: line.variant_id.clone(),
        quantity: line.quantity,
    });
    Basket {
        customer_id: customer_id.into(),
        lines: lines.collect(),
        address: address.map(Into::into),
    }
}

fn web_address(link: String) -> Option<String> {
    let url = reqwest::Url::parse(&link).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .map(String::from)
}

/// The shop's reason for refusing is in its own words and for its staff, so the shopper gets a person.
fn refusal(status: &Status) -> Option<Refusal> {
    match status.code() {
        Code::NotFound => Some(Refusal::NoSuchOrder),
        Code::Aborted => Some(Refusal::TermsChanged),
        _ if is_refusal(status) => {
            tracing::warn!("the shop refused: {}", describe(status));
            Some(Refusal::Unsupported)
        }
        _ => None,
    }
}

fn quote_failure(status: Status) -> ShopError {
    refusal(&status).map_or_else(|| unavailable(status), Into::into)
}

fn write_failure(status: Status) -> ShopError {
    let unknown = || ShopError::OutcomeUnknown(describe(&status));
    refusal(&status).map_or_else(unknown, Into::into)
}

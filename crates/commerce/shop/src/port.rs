//! The one way into a shop, whatever stands behind it.
//!
//! A write takes an idempotency key and the terms that the shopper agreed to. A back end applies
//! a key at most once, answers a repeat with the first result, and refuses terms that no longer
//! hold. Ownership, consent and approval are checked before the port, in the tools.

pub trait Shop:
    Send
    + Sync
    // Selling
    + crate::Catalogue
    + crate::Customers
    + crate::Orders
    + crate::Carts
    + crate::OrderChanges
    + crate::Payments
    + crate::Invoices
    // Delivery and after-sales
    + crate::forecast::Deliveries
    + crate::ticket::Tickets
    + 'static
{
}

//! Catalogue, orders and policy, the Shop port and its back end.
//!
//! Three modules read a shopper's words against these: [`mention`] finds the product, [`pick`] the
//! order or line, and [`wanted`] the variant and quantity.

mod carrier;
mod cart;
mod catalogue;
mod change;
mod coupon;
mod customer;
pub mod demo;
mod error;
pub mod estimate;
#[cfg(test)]
mod fixtures;
pub mod forecast;
pub mod imported;
mod invoice;
pub mod mention;
pub mod notice;
mod order;
pub mod outside;
mod parcel;
mod payment;
pub mod photo;
pub mod pick;
pub mod policy;
mod port;
pub mod postgres;
mod pricing;
mod rules;
pub mod signature;
mod tax;
pub mod ticket;
pub mod wanted;

pub use carrier::CarrierEvent;
pub use cart::{
    Cart, CartEdit, CartLine, Carts, Checkout, CheckoutTerms, MAX_CART_LINES, MAX_QUANTITY,
};
pub use catalogue::{
    Attribute, Catalogue, CatalogueChanges, Faq, Product, Review, Variant, describe_options,
};
pub use change::{Changed, ItemChange, OrderChange, OrderChanges, Settlement};
pub use coupon::{Coupon, CouponFault, Offer};
pub use customer::{Address, Customer, Customers, PaymentKind, PaymentMethod};
pub use error::{Refusal, ShopError, ShopResult};
pub use invoice::{Invoice, InvoiceTerms, Invoices, Payer};
pub use money::{Currency, Money, MoneyError};
pub use order::{
    CancelReason, Item, Line, Order, OrderStatus, Orders, Payment, RECENT_ORDERS, Sale, SaleState,
};
pub use parcel::{Parcel, ParcelLine, ParcelState, Scan};
pub use payment::{MAX_PAYMENTS, PayWith, PaymentOptions, Payments};
pub use port::Shop;
pub use postgres::PgShop;
pub use pricing::{Bill, Discount, Hint};
pub use rules::{SalesFile, SalesRules};
pub use tax::{Tax, TaxRules};

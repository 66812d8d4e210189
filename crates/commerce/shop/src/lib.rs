//! The domain: catalogue, orders, tickets and policy, and the [`Shop`] port. It does no I/O and reads no messages.

mod carrier;
mod cart;
mod catalogue;
pub mod change;
mod coupon;
mod customer;
mod difference;
mod error;
pub mod estimate;
#[doc(hidden)]
pub mod fixtures;
pub mod forecast;
pub mod imported;
mod invoice;
mod item;
pub mod notice;
mod obstacle;
mod order;
pub mod outside;
mod parcel;
mod payment;
pub mod policy;
mod port;
mod pricing;
mod rights;
mod rules;
mod status;
mod tax;
pub mod ticket;
pub mod too_late;

pub use carrier::CarrierEvent;
pub use cart::{
    Cart, CartEdit, CartLine, Carts, Checkout, CheckoutTerms, MAX_CART_LINES, MAX_QUANTITY,
};
pub use catalogue::{
    Attribute, Catalogue, CatalogueChanges, Faq, Product, Review, Variant, describe_options,
};
pub use change::{Changed, ItemChange, OrderChange, OrderChanges, Settlement};
pub use coupon::{Coupon, Offer};
pub use customer::{Address, Customer, Customers, PayWith, PaymentKind, PaymentMethod};
pub use difference::Difference;
pub use error::{CouponFault, Refusal, ShopError, ShopResult};
pub use invoice::{Invoice, InvoiceTerms, Invoices, Payer};
pub use item::Item;
pub use money::{Currency, Money, MoneyError};
pub use order::{CancelReason, Line, Order, Orders, Payment, RECENT_ORDERS, Sale, SaleState};
pub use parcel::{Parcel, ParcelLine, ParcelState, Scan};
pub use payment::{MAX_PAYMENTS, PaymentOptions, Payments};
pub use port::Shop;
pub use pricing::{Bill, Discount, Hint};
pub use rules::{SalesFile, SalesRules};
pub use status::OrderStatus;
pub use tax::{Tax, TaxRules};

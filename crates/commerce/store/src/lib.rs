//! The built-in shop, kept in PostgreSQL.

mod carts;
mod catalogue;
mod changes;
mod customers;
mod decisions;
pub mod demo;
mod effect;
mod expiry;
mod imported_methods;
mod imports;
mod invoices;
mod listings;
mod loading;
pub mod notices;
mod orders;
mod parcels;
pub mod passes;
mod payments;
mod payouts;
pub mod personal_data;
mod photos;
pub mod profile;
mod sales;
mod stock;
mod ticket_rows;
mod tickets;
mod time;
mod tracking;

use std::sync::{Arc, OnceLock};

use merger::{Lines, Lookups};
use sqlx::PgPool;

use self::listings::Listings;
pub use self::{
    customers::{move_balance, upsert_customers},
    decisions::{MAX_TICKETS_LISTED, TicketFilter, decide},
    effect::{Begun, Effect},
    imported_methods::{ImportedMethod, import_methods, saved_kinds},
    imports::{Fate, ImportedCustomer, customers_by_email, import_customers, revise_orders},
    loading::upsert_products,
    orders::{lock_order, next_order_id, upsert_orders},
    photos::{StoredPhoto, UnadvisedPhoto},
    sales::store_sales,
    stock::move_stock,
    tickets::{owe_refund, refundable},
    time::At,
    tracking::ParcelCheck,
};
use shop::{Currency, RECENT_ORDERS, Shop, ticket::RECENT_TICKETS};

/// Cheap to clone. The pool's role decides which of its methods work.
#[derive(Clone)]
pub struct PgShop {
    pool: PgPool,
    /// For the reads that turns make.
    lines: Lines,
    /// A shop never changes its currency.
    currency: Arc<OnceLock<Currency>>,
    listings: Listings,
    orders_by_id: Lookups,
    orders_by_customer: Lookups,
    tickets_by_order: Lookups,
    tickets_by_customer: Lookups,
    offers_by_id: Lookups,
}

impl PgShop {
    /// Must be called inside a Tokio runtime.
    pub fn new(pool: PgPool) -> Self {
        let lines = Lines::new(pool.clone());
        Self {
            currency: Arc::default(),
            listings: Listings::default(),
            orders_by_id: Lookups::spawn(&lines, orders::BY_ID, 1),
            orders_by_customer: Lookups::spawn(&lines, orders::BY_CUSTOMER, RECENT_ORDERS),
            tickets_by_order: Lookups::spawn(&lines, tickets::BY_ORDER, i64::MAX),
            tickets_by_customer: Lookups::spawn(&lines, tickets::BY_CUSTOMER, RECENT_TICKETS),
            offers_by_id: Lookups::spawn(&lines, catalogue::OFFER_BY_ID, 1),
            lines,
            pool,
        }
    }

    pub fn pool(&self) -> &PgPool {
        &self.pool
    }
}

impl Shop for PgShop {}

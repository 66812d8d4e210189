//! The `Shop` port for an outside shop.
//!
//! Orders are read and written through the worker, which keeps a copy of each in our tables. The
//! catalogue is a copy too. Carts and tickets are our own, as they are for the built-in shop.

use async_trait::async_trait;
use jiff::Timestamp;
use shop::{
    Address, Cart, CartEdit, Carts, Catalogue, CatalogueChanges, Changed, Checkout, CheckoutTerms,
    Currency, Customer, Customers, Invoice, InvoiceTerms, Invoices, Order, OrderChange,
    OrderChanges, Orders, Payer, Payment, PaymentOptions, Payments, Product, Refusal, Settlement,
    Shop, ShopError, ShopResult,
    forecast::{Deliveries, Trip},
    outside::{AfterSales, Read, Trade},
    policy::Policy,
    ticket::{Request, Terms, Ticket, TicketKind, Tickets},
};
use store::PgShop;

use crate::relay::Relay;

const UNSUPPORTED: ShopError = ShopError::Refused(Refusal::Unsupported);

pub struct Connected {
    pub records: PgShop,
    pub worker: Relay,
}

impl Shop for Connected {}

impl Connected {
    async fn apply<T: serde::de::DeserializeOwned>(&self, key: &str) -> ShopResult<T> {
        let operation_id = key.to_owned();
        self.worker.trade(Trade::Apply { operation_id }).await
    }

    async fn check_supported(&self, terms: &Terms) -> ShopResult<()> {
        let AfterSales { returns, refunds } = self.worker.read(Read::AfterSales).await?;
        let kind = terms.request.kind;
        // What was paid holds the shop's taxes and promotions, and the catalogue's price does not.
        let comparable = match (kind, terms.lines.first()) {
            (TicketKind::PriceProtection, _) => false,
            (TicketKind::Exchange, Some(line)) => {
                self.currency().await? == Some(line.credit.currency)
            }
            _ => true,
        };
        let supported =
            comparable && (returns || !kind.needs_goods()) && (refunds || terms.refund.is_none());
        supported.then_some(()).ok_or(UNSUPPORTED)
    }
}

#[async_trait]
impl Orders for Connected {
    async fn order(&self, id: &str) -> ShopResult<Option<Order>> {
        self.worker.read(Read::Order { id: id.into() }).await
    }

    async fn recent_orders(&self, customer_id: &str) -> ShopResult<Vec<Order>> {
        let customer_id = customer_id.into();
        self.worker.read(Read::RecentOrders { customer_id }).await
    }
}

#[async_trait]
impl OrderChanges for Connected {
    async fn quote_change(
        &self,
        order_id: &str,
        change: &OrderChange,
        now: Timestamp,
    ) -> ShopResult<Changed> {
        let quote = Trade::QuoteChange {
            order_id: order_id.into(),
            change: change.clone(),
            now,
        };
        self.worker.trade(quote).await
    }

    async fn change_order(
        &self,
        key: &str,
        _: &str,
        _: &OrderChange,
        _: &Settlement,
        _: Timestamp,
    ) -> ShopResult<Changed> {
        self.apply(key).await
    }
}

#[async_trait]
impl Carts for Connected {
    async fn cart(&self, owner: &str, now: Timestamp) -> ShopResult<Cart> {
        self.records.cart(owner, now).await
    }

    async fn edit_cart(
        &self,
        key: &str,
        owner: &str,
        edits: &[CartEdit],
        now: Timestamp,
    ) -> ShopResult<Cart> {
        let is_a_code = |edit: &CartEdit| matches!(edit, CartEdit::EnterCode { .. });
        if edits.iter().any(is_a_code) {
            return Err(UNSUPPORTED);
        }
        self.records.edit_cart(key, owner, edits, now).await
    }

    async fn checkout(
        &self,
        customer_id: &str,
        address: Option<&Address>,
        now: Timestamp,
    ) -> ShopResult<Checkout> {
        let checkout = Trade::Checkout {
            customer_id: customer_id.into(),
            address: address.cloned(),
            now,
        };
        self.worker.trade(checkout).await
    }

    async fn place_order(
        &self,
        key: &str,
        _: &str,
        _: &CheckoutTerms,
        _: Timestamp,
    ) -> ShopResult<Order> {
        self.apply(key).await
    }
}

#[async_trait]
impl Customers for Connected {
    /// The latest order's address stands in for a saved one.
    async fn customer(&self, id: &str) -> ShopResult<Option<Customer>> {
        let orders = self.recent_orders(id).await?.into_iter();
        let mut addresses = orders.map(|order| order.sale.address);
        Ok(Some(Customer {
            id: id.into(),
            address: addresses.find(|address| !address.line1.is_empty()),
            payment_methods: Vec::new(),
            ..self.records.customer(id).await?.unwrap_or_default()
        }))
    }

    async fn is_vip(&self, id: &str) -> ShopResult<bool> {
        self.records.is_vip(id).await
    }

    async fn save_address(&self, _: &str, _: &str, _: &Address, _: Timestamp) -> ShopResult<()> {
        Err(UNSUPPORTED)
    }
}

#[async_trait]
impl Payments for Connected {
    async fn payment_options(&self, order_id: &str) -> ShopResult<PaymentOptions> {
        let order_id = order_id.into();
        Ok(PaymentOptions {
            link: self.worker.trade(Trade::PaymentLink { order_id }).await?,
            kinds: Vec::new(),
        })
    }

    async fn record_payment(&self, _: &str, _: &Payment, _: Timestamp) -> ShopResult<Order> {
        Err(UNSUPPORTED)
    }
}

#[async_trait]
impl Invoices for Connected {
    async fn invoices(&self, _: &[String]) -> ShopResult<Vec<Invoice>> {
        Err(UNSUPPORTED)
    }

    async fn quote_invoice(&self, _: &str, _: &Payer) -> ShopResult<InvoiceTerms> {
        Err(UNSUPPORTED)
    }

    async fn issue_invoice(&self, _: &str, _: &InvoiceTerms, _: Timestamp) -> ShopResult<Invoice> {
        Err(UNSUPPORTED)
    }
}

#[async_trait]
impl Tickets for Connected {
    async fn recent_tickets(&self, customer_id: &str) -> ShopResult<Vec<Ticket>> {
        self.records.recent_tickets(customer_id).await
    }

    async fn order_tickets(&self, order_id: &str) -> ShopResult<Vec<Ticket>> {
        self.records.order_tickets(order_id).await
    }

    /// The copy of the order is fresh, since the caller has just read it.
    async fn quote_ticket(
        &self,
        policy: &Policy,
        request: &Request,
        now: Timestamp,
    ) -> ShopResult<Terms> {
        let terms = self.records.quote_ticket(policy, request, now).await?;
        self.check_supported(&terms).await?;
        Ok(terms)
    }

    async fn open_ticket(
        &self,
        key: &str,
        policy: &Policy,
        agreed: &Terms,
        now: Timestamp,
    ) -> ShopResult<Ticket> {
        self.check_supported(agreed).await?;
        if let Some(id) = &agreed.request.order_id {
            self.order(id).await?.ok_or(Refusal::NoSuchOrder)?;
        }
        self.records.open_ticket(key, policy, agreed, now).await
    }

    async fn withdraw_ticket(&self, key: &str, id: &str, now: Timestamp) -> ShopResult<Ticket> {
        self.records.withdraw_ticket(key, id, now).await
    }
}

#[async_trait]
impl Catalogue for Connected {
    async fn currency(&self) -> ShopResult<Option<Currency>> {
        self.records.currency().await
    }

    async fn products(&self, ids: &[String]) -> ShopResult<Vec<Product>> {
        self.records.products(ids).await
    }

    async fn products_named(&self, clause: &str) -> ShopResult<Vec<Product>> {
        self.records.products_named(clause).await
    }

    async fn products_of_variants(&self, variant_ids: &[String]) -> ShopResult<Vec<Product>> {
        self.records.products_of_variants(variant_ids).await
    }

    async fn catalogue_changes(&self, revision: i64, limit: u32) -> ShopResult<CatalogueChanges> {
        self.records.catalogue_changes(revision, limit).await
    }
}

#[async_trait]
impl Deliveries for Connected {
    async fn past_trips(&self, now: Timestamp) -> ShopResult<Vec<Trip>> {
        self.records.past_trips(now).await
    }
}

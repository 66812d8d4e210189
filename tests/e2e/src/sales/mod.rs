//! The built-in shop's selling side on a real PostgreSQL, through the services' own roles.

mod changes;
mod limits;
mod once;
mod sequences;

use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;
use servers::{DataDir, Needs, OWNER, Servers};
use shop::{
    Address, CartEdit, CartLine, Carts, Catalogue, Changed, CheckoutTerms, Currency, Customer,
    Money, Order, OrderChange, OrderChanges, Payment, PaymentKind, PaymentMethod, Payments,
    Product, SalesFile, ShopResult, Variant,
};
use sqlx::PgPool;
use store::PgShop;
use text::Localized;

const SALES: &str = "
    rules = { shipping_fee = 1000, free_shipping_from = 9900, payment_kinds = ['alipay', 'card'] }
    coupons = [
      { code = 'OVER300', title.en = 'a', offer = { kind = 'threshold', from = 30000, off = 3000 } },
      { code = 'SEVEN', title.en = 'b', offer = { kind = 'percentage', percent = 7 }, by_code = true },
      { code = 'LAST', title.en = 'c', offer = { kind = 'fixed', off = 501 }, by_code = true, total_uses = 1 },
    ]";
/// Product, variant, price and stock.
const SHELF: [(&str, &str, i64, u32); 4] = [
    ("mug", "mug-small", 3_333, 60),
    ("mug", "mug-large", 4_999, 60),
    ("lamp", "lamp-plain", 16_000, 60),
    ("lamp", "lamp-rare", 21_001, 1),
];
const CUSTOMERS: [&str; 2] = ["ann", "bo"];
const GIFT_BALANCE: i64 = 90_000;

fn yuan(minor: i64) -> Money {
    Money::new(minor, Currency::CNY)
}

fn now() -> Timestamp {
    "2026-06-17T04:00Z".parse().unwrap()
}

fn key() -> String {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    format!("key-{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

fn add(variant_id: &str, quantity: u32) -> CartEdit {
    CartEdit::Add(CartLine {
        variant_id: variant_id.into(),
        quantity,
    })
}

struct Till {
    owner: PgShop,
    trade: PgShop,
    orchestrator: PgShop,
    worker: PgShop,
    after_sales: PgShop,
    _servers: Servers,
    _directory: tempfile::TempDir,
}

impl Till {
    async fn open() -> Self {
        let roles = ["trade", "orchestrator", "worker", "after_sales"];
        let roles = roles.map(|role| format!("floorwalker_{role}"));
        let directory = tempfile::tempdir().unwrap();
        let needs = Needs {
            postgres: Some(roles.to_vec()),
            ..Needs::default()
        };
        let servers = Servers::start(&DataDir::open(directory.path()).unwrap(), &needs).unwrap();
        let connect = |role: &str| {
            PgShop::new(PgPool::connect_lazy(&servers.postgres_url(role).unwrap()).unwrap())
        };
        let owner = connect(OWNER);
        sqlx::migrate!("../../migrations")
            .run(owner.pool())
            .await
            .unwrap();
        stock_up(&owner).await;
        let [trade, orchestrator, worker, after_sales] = roles.map(|role| connect(&role));
        Self {
            owner,
            trade,
            orchestrator,
            worker,
            after_sales,
            _servers: servers,
            _directory: directory,
        }
    }

    async fn fill_cart(&self, customer: &str, edits: &[CartEdit]) -> ShopResult<CheckoutTerms> {
        let edits = [&[CartEdit::Clear], edits].concat();
        let cart = self
            .trade
            .edit_cart(&key(), customer, &edits, now())
            .await?;
        let address = Address {
            line1: "1 High Street".into(),
            city: "Leeds".into(),
            ..Address::default()
        };
        Ok(CheckoutTerms::new(&cart.bill, address))
    }

    async fn order(&self, customer: &str, edits: &[CartEdit]) -> ShopResult<Order> {
        let terms = self.fill_cart(customer, edits).await?;
        self.trade
            .place_order(&key(), customer, &terms, now())
            .await
    }

    async fn pay(&self, order_id: &str, amount: Money) -> ShopResult<Order> {
        let kind = PaymentKind::Alipay;
        let payment = Payment {
            id: key(),
            kind,
            method_id: None,
            amount,
            refunded_elsewhere: 0,
            at: now(),
        };
        self.orchestrator
            .record_payment(order_id, &payment, now())
            .await
    }

    async fn paid_order(&self, edits: &[CartEdit]) -> Order {
        let order = self.order("ann", edits).await.unwrap();
        self.pay(&order.id, order.sale.total).await.unwrap()
    }

    async fn change(&self, order_id: &str, change: &OrderChange) -> ShopResult<Changed> {
        let agreed = self
            .trade
            .quote_change(order_id, change, now())
            .await?
            .settlement;
        self.trade
            .change_order(&key(), order_id, change, &agreed, now())
            .await
    }

    async fn stock(&self, variant_id: &str) -> u32 {
        let products = self
            .trade
            .products_of_variants(&[variant_id.into()])
            .await
            .unwrap();
        products[0].variant(variant_id).unwrap().stock.unwrap()
    }

    /// Paid or waiting for approval.
    async fn refunds(&self, order: &Order) -> Money {
        let left = store::refundable(self.owner.pool(), order).await.unwrap();
        order.sale.received().unwrap().minus(left).unwrap()
    }
}

async fn stock_up(owner: &PgShop) {
    let product = |id: &str| Product {
        id: id.into(),
        title: Localized::single(id),
        variants: (SHELF.iter().filter(|row| row.0 == id))
            .map(|&(_, id, price, stock)| Variant {
                id: id.into(),
                price,
                stock: Some(stock),
                options: Vec::new(),
            })
            .collect(),
        ..Product::default()
    };
    let method = |id: &str, kind, balance| PaymentMethod {
        id: id.into(),
        kind,
        label: String::new(),
        balance,
    };
    let customer = |id: &str| Customer {
        id: id.into(),
        payment_methods: vec![
            method("gift", PaymentKind::GiftCard, Some(yuan(GIFT_BALANCE))),
            method("visa", PaymentKind::Card, None),
        ],
        ..Customer::default()
    };
    let mut db = owner.pool().begin().await.unwrap();
    store::upsert_products(&mut db, Currency::CNY, &["mug", "lamp"].map(product))
        .await
        .unwrap();
    store::upsert_customers(&mut db, &CUSTOMERS.map(customer))
        .await
        .unwrap();
    store::store_sales(&mut db, &SalesFile::parse(SALES).unwrap())
        .await
        .unwrap();
    db.commit().await.unwrap();
}

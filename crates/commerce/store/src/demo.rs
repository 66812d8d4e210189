//! Fills an empty database with the demo shop, and makes its customers. The shop is all data.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use shop::{
    Address, Catalogue, Currency, Customer, Item, Line, Money, Order, Parcel, ParcelLine,
    ParcelState, Payment, PaymentKind, Product, Refusal, Sale, SalesFile, Scan, ShopError,
    ShopResult,
};
use sqlx::PgPool;
use text::Localized;

use crate::{PgShop, next_order_id, store_sales, upsert_customers, upsert_orders, upsert_products};

const PRODUCTS: &str = include_str!("../../../../demo/products.jsonl");
const SALES: &str = include_str!("../../../../demo/sales.toml");
const CUSTOMER: &str = include_str!("../../../../demo/customer.toml");
pub const CURRENCY: Currency = Currency::CNY;

pub fn products() -> ShopResult<Vec<Product>> {
    let products = PRODUCTS.lines().map(serde_json::from_str);
    products
        .collect::<Result<_, _>>()
        .map_err(ShopError::invalid)
}

/// A new customer's orders by name, for a test shop that keeps them elsewhere.
pub fn orders(
    products: &[Product],
    customer_id: &str,
    mut next_id: impl FnMut() -> String,
    now: Timestamp,
) -> ShopResult<Vec<(String, Order)>> {
    let CustomerFile { address, orders } = toml::from_str(CUSTOMER).map_err(ShopError::invalid)?;
    let order = |(name, sketch): (String, OrderSketch)| {
        let order = sketch.order(next_id(), customer_id, &address, products, now)?;
        Ok((name, order))
    };
    orders.into_iter().map(order).collect()
}

/// Safe to repeat: products that exist keep their stock and prices. `pool` must connect as the
/// database's owner. Links in replies start with `public_url`.
pub async fn seed(pool: &PgPool, public_url: &str) -> ShopResult<()> {
    let mut db = pool.begin().await?;
    let marked = sqlx::query(
        "update shop set demo = true where demo
             or (currency is null and not exists (select from orders)
                 and not exists (select from customers))",
    );
    if marked.execute(&mut *db).await?.rows_affected() == 0 {
        return Err(ShopError::invalid(
            "this database holds a real shop; run the demo with another data directory",
        ));
    }
    let mut products = products()?;
    let known: Vec<String> = sqlx::query_scalar("select id from products where id = any($1)")
        .bind(
            products
                .iter()
                .map(|product| product.id.as_str())
                .collect::<Vec<_>>(),
        )
        .fetch_all(&mut *db)
        .await?;
    products.retain(|product| !known.contains(&product.id));
    upsert_products(&mut db, CURRENCY, &products).await?;
    store_sales(
        &mut db,
        &SalesFile::parse(&SALES.replace("{public_url}", public_url))?,
    )
    .await?;
    // Only in a demo may the orchestrator invent customers and orders.
    sqlx::query(
        "grant insert, update on customers, payment_methods, orders to floorwalker_orchestrator",
    )
    .execute(&mut *db)
    .await?;
    Ok(db.commit().await?)
}

pub async fn is_demo(pool: &PgPool) -> ShopResult<bool> {
    Ok(sqlx::query_scalar("select demo from shop")
        .fetch_one(pool)
        .await?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CustomerFile {
    address: Address,
    orders: BTreeMap<String, OrderSketch>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OrderSketch {
    variant: String,
    paid_with: PaymentKind,
    paid_hours_ago: i64,
    parcel: Option<ParcelSketch>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ParcelSketch {
    carrier: Localized,
    shipped_hours_ago: i64,
    state: ParcelState,
    scan: Localized,
    scanned_hours_ago: i64,
}

/// Makes a customer with a saved address and paid orders, and returns the orders' ids by name.
pub async fn create_customer(
    shop: &PgShop,
    customer_id: &str,
    now: Timestamp,
) -> ShopResult<BTreeMap<String, String>> {
    let CustomerFile {
        address,
        orders: sketches,
    } = toml::from_str(CUSTOMER).map_err(ShopError::invalid)?;
    let variant_ids: Vec<String> = sketches
        .values()
        .map(|order| order.variant.clone())
        .collect();
    let products = shop.products_of_variants(&variant_ids).await?;
    let mut sketches = Vec::from_iter(sketches);
    sketches.sort_by_key(|(_, sketch)| -sketch.paid_hours_ago);

    let mut db = shop.pool().begin().await?;
    let (mut ids, mut orders) = (BTreeMap::new(), Vec::new());
    for (name, sketch) in sketches {
        let id = next_order_id(&mut db).await?;
        ids.insert(name, id.clone());
        orders.push(sketch.order(id, customer_id, &address, &products, now)?);
    }
    let customer = Customer {
        id: customer_id.to_owned(),
        name: address.recipient.clone(),
        address: Some(address),
        ..Customer::default()
    };
    upsert_customers(&mut db, &[customer]).await?;
    upsert_orders(&mut db, &orders).await?;
    db.commit().await?;
    Ok(ids)
}

impl OrderSketch {
    fn order(
        self,
        id: String,
        customer_id: &str,
        address: &Address,
        products: &[Product],
        now: Timestamp,
    ) -> ShopResult<Order> {
        let ago = |hours| now - SignedDuration::from_hours(hours);
        let (product, variant) =
            Product::find_variant(products, &self.variant).ok_or(Refusal::NoSuchProduct)?;
        let price = Money::new(variant.price, CURRENCY);
        let line = Line::new(1, Item::new(product, variant), 1, price)?;
        let placed_at = ago(self.paid_hours_ago);
        let mut sale = Sale::paid(CURRENCY, vec![line], address.clone())?;
        sale.payments.push(Payment {
            id: format!("demo-{id}"),
            kind: self.paid_with,
            method_id: None,
            amount: price,
            refunded_elsewhere: 0,
            at: placed_at,
        });
        let parcel = self.parcel.map(|parcel| {
            let scan = Scan {
                at: ago(parcel.scanned_hours_ago),
                description: parcel.scan,
            };
            Parcel {
                carrier: parcel.carrier,
                tracking_number: id.replace("FW", "YF77"),
                lines: vec![ParcelLine {
                    line: 1,
                    quantity: 1,
                }],
                state: parcel.state,
                shipped_at: ago(parcel.shipped_hours_ago),
                delivered_at: (parcel.state == ParcelState::Delivered).then_some(scan.at),
                latest_scan: Some(scan),
                stale_since: None,
            }
        });
        let customer_id = customer_id.to_owned();
        Ok(Order {
            id,
            customer_id,
            placed_at,
            sale,
            parcels: Vec::from_iter(parcel),
        })
    }
}

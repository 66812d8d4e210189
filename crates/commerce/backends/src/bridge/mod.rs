//! The worker's side of an outside shop. It copies what it reads into our tables, so that tickets,
//! policy and approvals work as they do for the built-in shop.

mod lease;
mod payouts;
pub(crate) mod reading;
mod returns;
mod sync;
mod trade;

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use shop::{Catalogue, Order, RECENT_ORDERS, Refusal, ShopError, ShopResult, outside::AfterSales};
use sqlx::types::Json;
use store::{PgShop, upsert_orders};
use tonic::{Code, Status};

pub use self::sync::Synced;
use crate::{
    Backend,
    contract::{
        self, Capabilities, GetCapabilitiesRequest, GetOrderRequest, KEY_PREFIX, ListOrdersRequest,
    },
};

/// No address is longer, and the index on emails would refuse a much longer text.
const MAX_EMAIL_BYTES: usize = 254;
const CAPABILITIES_LAST: Duration = Duration::from_secs(60);
const MAX_ID_BYTES: usize = 128;

pub struct Bridge {
    backend: Arc<dyn Backend>,
    records: PgShop,
    capabilities: Mutex<Option<(Instant, Capabilities)>>,
}

impl Bridge {
    pub fn new(backend: Arc<dyn Backend>, records: PgShop) -> Self {
        Self {
            backend,
            records,
            capabilities: Mutex::default(),
        }
    }

    async fn capabilities(&self) -> ShopResult<Capabilities> {
        let kept = || {
            let kept = self.capabilities.lock();
            kept.unwrap_or_else(PoisonError::into_inner)
        };
        let known = kept().clone();
        if let Some((_, known)) = known.filter(|(at, _)| at.elapsed() < CAPABILITIES_LAST) {
            return Ok(known);
        }
        let fresh = self.backend.get_capabilities(GetCapabilitiesRequest {});
        let fresh = fresh.await.map_err(unavailable)?;
        *kept() = Some((Instant::now(), fresh.clone()));
        Ok(fresh)
    }

    pub async fn after_sales(&self) -> ShopResult<AfterSales> {
        let Capabilities {
            returns, refunds, ..
        } = self.capabilities().await?;
        Ok(AfterSales { returns, refunds })
    }

    /// Whoever owns it.
    pub async fn order(&self, id: &str) -> ShopResult<Option<Order>> {
        match self.fetch(id).await {
            Ok(order) => self.copy_one(order).await.map(Some),
            Err(ShopError::Refused(Refusal::NoSuchOrder)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub async fn recent_orders(&self, customer_id: &str) -> ShopResult<Vec<Order>> {
        let listed = self.backend.list_orders(ListOrdersRequest {
            customer_id: customer_id.into(),
            limit: RECENT_ORDERS as u32,
        });
        let mut listed = listed.await.map_err(unavailable)?.orders;
        // Ownership is ours to check, whatever the shop makes of its filter.
        listed.retain(|order| order.customer_id == customer_id);
        listed.truncate(RECENT_ORDERS as usize);
        let mut orders = self.copy(listed).await?;
        orders.sort_by_key(|order| std::cmp::Reverse(order.placed_at));
        Ok(orders)
    }

    async fn fetch(&self, id: &str) -> ShopResult<contract::Order> {
        if id.is_empty() || id.len() > MAX_ID_BYTES || id.contains(char::is_control) {
            return Err(Refusal::NoSuchOrder.into());
        }
        let found = self.backend.get_order(GetOrderRequest { id: id.into() });
        match found.await {
            Ok(order) if order.id.eq_ignore_ascii_case(id) => Ok(order),
            Err(status) if status.code() != Code::NotFound => Err(unavailable(status)),
            _ => Err(Refusal::NoSuchOrder.into()),
        }
    }

    async fn copy_one(&self, order: contract::Order) -> ShopResult<Order> {
        let id = order.id.clone();
        let copy = self.copy(vec![order]).await?.pop();
        copy.ok_or_else(|| ShopError::Unavailable(format!("order {id} breaks the contract")))
    }

    /// Stores those that have changed. One that breaks the contract is logged and left out.
    async fn copy(&self, given: Vec<contract::Order>) -> ShopResult<Vec<Order>> {
        if given.is_empty() {
            return Ok(Vec::new());
        }
        let lines = given.iter().flat_map(|order| &order.lines);
        let variant_ids: Vec<String> = lines.map(|line| line.variant_id.clone()).collect();
        let products = self.records.products_of_variants(&variant_ids).await?;
        let ids: Vec<&str> = given.iter().map(|order| order.id.as_str()).collect();
        let mut db = self.records.pool().acquire().await?;
        let stored = sqlx::query_scalar("select to_json(orders) from orders where id = any($1)");
        let stored: Vec<Json<Order>> = stored.bind(ids).fetch_all(&mut *db).await?;

        let (mut orders, mut changed) = (Vec::<Order>::new(), Vec::new());
        let mut emails = BTreeMap::new();
        for given in given {
            let (id, email) = (given.id.clone(), given.email.replace('\0', ""));
            let mut order = match reading::order(given, &products) {
                Ok(_) if orders.iter().any(|order| order.id == id) => continue,
                Ok(order) => order,
                Err(fault) => {
                    tracing::warn!(order = id, "the order breaks the contract: {fault}");
                    continue;
                }
            };
            let before = stored.iter().map(|row| &row.0).find(|old| old.id == id);
            if let Some(before) = before {
                keep_later_scans(&mut order, before);
            }
            if (1..=MAX_EMAIL_BYTES).contains(&email.len()) {
                emails.entry(order.customer_id.clone()).or_insert(email);
            }
            if before != Some(&order) {
                changed.push(order.clone());
            }
            orders.push(order);
        }
        changed.sort_by(|one, other| one.id.cmp(&other.id));
        upsert_orders(&mut db, &changed).await?;
        sqlx::query(
            "insert into customers (id, email) select key, value from jsonb_each_text($1)
             where not exists (select from customers where id = key and email = value)
             on conflict (id) do update set email = excluded.email",
        )
        .bind(Json(emails))
        .execute(&mut *db)
        .await?;
        Ok(orders)
    }
}

/// A carrier may have told us more than the shop knows.
fn keep_later_scans(order: &mut Order, before: &Order) {
    for parcel in &mut order.parcels {
        if let Some(known) = before.parcel(&parcel.tracking_number)
            && !parcel.has_arrived()
            && known.latest_scan.is_some()
            && known.last_seen() > parcel.last_seen()
        {
            parcel.state = known.state;
            parcel.delivered_at = known.delivered_at;
            parcel.latest_scan = known.latest_scan.clone();
            parcel.stale_since = known.stale_since;
        }
    }
}

fn describe(status: &Status) -> String {
    format!("{} ({:?})", status.message(), status.code())
}

fn is_refusal(status: &Status) -> bool {
    use Code::{FailedPrecondition, InvalidArgument, Unimplemented};
    matches!(
        status.code(),
        FailedPrecondition | InvalidArgument | Unimplemented
    )
}

fn unavailable(status: Status) -> ShopError {
    ShopError::Unavailable(describe(&status))
}

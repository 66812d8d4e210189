//! Storing imported orders and customers, a batch at a time, in the caller's transaction.

use std::collections::HashMap;

use serde::Serialize;
use shop::{
    Address, Order, ShopError, ShopResult,
    imported::{Origin, StoredOrder},
};
use sqlx::{PgConnection, Row, types::Json};

use super::orders::read_order;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Added,
    Updated,
    Unchanged,
}

/// An empty field leaves what the shop has.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ImportedCustomer {
    pub id: String,
    pub name: String,
    pub email: String,
    pub vip: Option<bool>,
    pub address: Option<Address>,
    pub openid: String,
}

/// Gives each of `ids` what `revise` makes of it, and returns that with its fate. Only the orders that change are
/// locked, so repeating a large file holds up few shoppers.
pub async fn revise_orders<E>(
    db: &mut PgConnection,
    ids: &[&str],
    revise: impl Fn(usize, Option<&StoredOrder>) -> Result<Order, E>,
) -> ShopResult<Vec<Result<(Order, Fate), E>>> {
    let revise_all = |stored: &HashMap<String, StoredOrder>| -> Vec<_> {
        let revise_one = |(at, id): (usize, &&str)| {
            let stored = stored.get(*id);
            let order = revise(at, stored)?;
            let fate = match stored {
                None => Fate::Added,
                Some(stored) if stored.order == order => Fate::Unchanged,
                Some(_) => Fate::Updated,
            };
            Ok((order, fate))
        };
        ids.iter().enumerate().map(revise_one).collect()
    };
    let mut stored = read_stored(db, ids).await?;
    let mut revised = revise_all(&stored);
    let updated = revised
        .iter()
        .flatten()
        .filter(|(_, fate)| *fate == Fate::Updated);
    let updated: Vec<&str> = updated.map(|(order, _)| order.id.as_str()).collect();
    if !updated.is_empty() {
        let lock =
            sqlx::query("select from orders where id = any($1) order by id for no key update");
        lock.bind(&updated).execute(&mut *db).await?;
        stored.extend(read_stored(db, &updated).await?);
        revised = revise_all(&stored);
    }
    let changed = revised
        .iter()
        .flatten()
        .filter(|(_, fate)| *fate != Fate::Unchanged);
    let changed: Vec<&Order> = changed.map(|(order, _)| order).collect();
    sqlx::query(
        "insert into orders (id, customer_id, placed_at, sale, parcels, imported_digest)
         select *, md5(customer_id || sale::text) from json_to_recordset($1::json)
             as given (id text, customer_id text, placed_at timestamptz, sale json, parcels json)
         on conflict (id) do update set
             customer_id = excluded.customer_id, placed_at = excluded.placed_at,
             sale = excluded.sale, parcels = excluded.parcels,
             due_by = case when excluded.sale #> '{state,unpaid}' is not null then orders.due_by end,
             imported_digest = case when orders.imported_digest = md5(orders.customer_id || orders.sale::text)
                 then excluded.imported_digest else orders.imported_digest end",
    )
    .bind(serde_json::to_string(&changed).map_err(|error| ShopError::invalid(error.to_string()))?)
    .execute(db)
    .await?;
    Ok(revised)
}

async fn read_stored(
    db: &mut PgConnection,
    ids: &[&str],
) -> ShopResult<HashMap<String, StoredOrder>> {
    let query = sqlx::query(
        "select id, customer_id, placed_at, sale, parcels, case when imported_digest is not null then
             imported_digest <> md5(customer_id || sale::text)
             or exists (select from change_notices where order_id = orders.id and done_at is null)
             or exists (select from tickets where order_id = orders.id)
             or exists (select from invoices where order_id = orders.id) end,
             (select coalesce(sum((part #>> '{amount,minor}')::bigint), 0)::bigint
              from tickets join payouts on ticket_id = tickets.id,
                  jsonb_array_elements(terms #> '{refund,parts}') part
              where order_id = orders.id and (part ->> 'kind' <> 'gift_card' or part ->> 'method_id' is null))
         from orders where id = any($1)",
    );
    let rows = query.bind(ids).fetch_all(db).await?;
    let read = |row| {
        let order = read_order(row)?;
        let origin = match Row::try_get(row, 5)? {
            None => Origin::PlacedHere,
            Some(true) => Origin::ChangedHere,
            Some(false) => Origin::Imported,
        };
        let refunded_here = Row::try_get(row, 6)?;
        Ok((
            order.id.clone(),
            StoredOrder {
                order,
                origin,
                refunded_here,
            },
        ))
    };
    rows.iter().map(read).collect()
}

/// The customers who are alone in having one of these lower-case addresses.
pub async fn customers_by_email(
    db: &mut PgConnection,
    emails: &[&str],
) -> ShopResult<HashMap<String, String>> {
    let query = sqlx::query_as(
        "select lower(email), min(id) from customers where email <> '' and lower(email) = any($1)
         group by 1 having count(*) = 1",
    );
    Ok(query
        .bind(emails)
        .fetch_all(db)
        .await?
        .into_iter()
        .collect())
}

/// Returns how many of them the shop already had. An address that was saved here stays.
pub async fn import_customers(
    db: &mut PgConnection,
    customers: &[ImportedCustomer],
) -> ShopResult<i64> {
    let query = sqlx::query_scalar(
        "with given as (
             select given.*, own.id is not null as known, coalesce(given.vip, own.vip, false) as is_vip
             from jsonb_to_recordset($1)
                 as given (id text, name text, email text, vip boolean, address jsonb, openid text)
             left join customers own using (id)
         ), saved as (
             insert into customers as own (id, name, email, vip, address, imported_digest)
             select id, name, email, is_vip, address, md5(address::text) from given
             on conflict (id) do update set
                 name = coalesce(nullif(excluded.name, ''), own.name),
                 email = coalesce(nullif(excluded.email, ''), own.email),
                 vip = excluded.vip,
                 address = case when own.address is null or own.imported_digest = md5(own.address::text)
                     and not exists (select from change_notices where subject = 'customer ' || own.id and done_at is null)
                     then coalesce(excluded.address, own.address) else own.address end,
                 imported_digest = coalesce(excluded.imported_digest, own.imported_digest)
         ), linked as (
             insert into wechat_users select openid, id from given where openid <> ''
             on conflict (openid) do update set customer_id = excluded.customer_id
         )
         select count(*) from given where known",
    );
    Ok(query.bind(Json(customers)).fetch_one(db).await?)
}

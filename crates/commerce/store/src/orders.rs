//! Reading and storing orders, one row each.

use async_trait::async_trait;
use shop::{Order, Orders, RECENT_ORDERS, Refusal, SaleState, ShopResult};
use sqlx::{PgConnection, Row, postgres::PgRow, types::Json};

use super::{At, PgShop};

const OLDER_ORDERS: i64 = 500;

pub(super) const BY_ID: &str =
    "select id, customer_id, placed_at, sale, parcels from orders where id = $1";
pub(super) const BY_CUSTOMER: &str = "select id, customer_id, placed_at, sale, parcels from orders
    where customer_id = $1 order by placed_at desc";

#[async_trait]
impl Orders for PgShop {
    async fn order(&self, id: &str) -> ShopResult<Option<Order>> {
        let rows = self.orders_by_id.rows([id]).await?;
        rows.first().map(read_order).transpose()
    }

    async fn recent_orders(&self, customer_id: &str) -> ShopResult<Vec<Order>> {
        let rows = self.orders_by_customer.rows([customer_id]).await?;
        rows.iter().map(read_order).collect()
    }
}

impl PgShop {
    /// Up to [`OLDER_ORDERS`] of those before the recent ones, newest first.
    pub async fn older_orders(&self, customer_id: &str) -> ShopResult<Vec<Order>> {
        let query = sqlx::query(
            "select id, customer_id, placed_at, sale, parcels from orders
             where customer_id = $1 order by placed_at desc offset $2 limit $3",
        );
        let query = query
            .bind(customer_id)
            .bind(RECENT_ORDERS)
            .bind(OLDER_ORDERS);
        let rows = query.fetch_all(&mut *self.lines.take().await?).await?;
        rows.iter().map(read_order).collect()
    }
}

pub(super) fn read_order(row: &PgRow) -> ShopResult<Order> {
    Ok(Order {
        id: row.try_get(0)?,
        customer_id: row.try_get(1)?,
        placed_at: row.try_get::<At, _>(2)?.0,
        sale: row.try_get::<Json<_>, _>(3)?.0,
        parcels: row.try_get::<Json<_>, _>(4)?.0,
    })
}

/// Every write that concerns an order, its tickets or its refunds takes this lock first.
pub async fn lock_order(db: &mut PgConnection, id: &str) -> ShopResult<Order> {
    let row = sqlx::query(
        "select id, customer_id, placed_at, sale, parcels from orders
         where id = $1 for no key update",
    )
    .bind(id)
    .fetch_optional(db)
    .await?;
    read_order(&row.ok_or(Refusal::NoSuchOrder)?)
}

pub async fn next_order_id(db: &mut PgConnection) -> ShopResult<String> {
    Ok(
        sqlx::query_scalar("select 'FW' || nextval('order_numbers')")
            .fetch_one(db)
            .await?,
    )
}

pub(super) async fn insert_order(db: &mut PgConnection, order: &Order) -> ShopResult<()> {
    sqlx::query(
        "insert into orders (id, customer_id, placed_at, sale, due_by) values ($1, $2, $3, $4, $5)",
    )
    .bind(&order.id)
    .bind(&order.customer_id)
    .bind(At(order.placed_at))
    .bind(Json(&order.sale))
    .bind(due_by(order))
    .execute(db)
    .await?;
    Ok(())
}

pub(super) async fn save_sale(db: &mut PgConnection, order: &Order) -> ShopResult<()> {
    let query = sqlx::query("update orders set sale = $2, due_by = $3 where id = $1");
    query
        .bind(&order.id)
        .bind(Json(&order.sale))
        .bind(due_by(order))
        .execute(db)
        .await?;
    Ok(())
}

/// An imported order is due from the start and never lapses here, because the merchant's own system waits for its payment.
fn due_by(order: &Order) -> Option<At> {
    match order.sale.state {
        SaleState::Unpaid { due_by } if due_by != order.placed_at => Some(At(due_by)),
        _ => None,
    }
}

/// Stores orders as they are. Stock and coupons are left alone.
pub async fn upsert_orders(db: &mut PgConnection, orders: &[Order]) -> ShopResult<()> {
    for batch in orders.chunks(1000) {
        sqlx::query(
            "insert into orders (id, customer_id, placed_at, sale, parcels, due_by)
             select *, (sale #>> '{state,unpaid,due_by}')::timestamptz from jsonb_to_recordset($1)
                 as given (id text, customer_id text, placed_at timestamptz, sale json, parcels json)
             on conflict (id) do update set
                 customer_id = excluded.customer_id, placed_at = excluded.placed_at,
                 sale = excluded.sale, parcels = excluded.parcels, due_by = excluded.due_by",
        )
        .bind(Json(batch))
        .execute(&mut *db)
        .await?;
    }
    Ok(())
}

pub(super) async fn save_parcels(db: &mut PgConnection, order: &Order) -> ShopResult<()> {
    let update = sqlx::query("update orders set parcels = $2::json where id = $1");
    let update = update.bind(&order.id).bind(Json(&order.parcels));
    update.execute(db).await?;
    Ok(())
}

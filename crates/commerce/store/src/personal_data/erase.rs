//! Erases a customer in one transaction.

use history::personal_data::{self, Erased, Result};
use sqlx::PgPool;

use super::{ALIAS_PREFIX, HOLDINGS};

pub async fn erase(database: &PgPool, customer_id: &str) -> Result<Erased> {
    let mut db = database.begin().await?;
    let alias = sqlx::query_scalar(
        "insert into customers (id) values ($1 || gen_random_uuid()) returning id",
    );
    let alias: String = alias.bind(ALIAS_PREFIX).fetch_one(&mut *db).await?;
    // Long-term memory must not learn the old purchases again under the alias.
    let forget = sqlx::query("insert into memory_erasure values ($1, now())");
    forget.bind(&alias).execute(&mut *db).await?;

    let erased = personal_data::erase(&mut db, HOLDINGS, customer_id, &alias).await?;
    if erased.kept.is_empty() {
        let unneeded = "with forgotten as (delete from memory_erasure where customer_id = $1) delete from customers where id = $1";
        sqlx::query(unneeded).bind(&alias).execute(&mut *db).await?;
    }
    let unshipped = "select id from orders where customer_id = $1 and awaits_shipping(sale::jsonb, parcels::jsonb) order by id";
    let unshipped: Vec<String> = sqlx::query_scalar(unshipped)
        .bind(&alias)
        .fetch_all(&mut *db)
        .await?;
    db.commit().await?;
    let remark = (!unshipped.is_empty()).then(|| {
        let orders = unshipped.join(", ");
        format!("Orders that keep their address until they are shipped or cancelled: {orders}")
    });
    Ok(Erased { remark, ..erased })
}

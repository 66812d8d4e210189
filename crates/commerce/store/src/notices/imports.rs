//! What an import must allow for, because the merchant's export may be older than the changes made here.

use shop::ShopResult;
use sqlx::PgConnection;

/// Takes from these products' newly imported stock what has been sold here and has not reached the merchant. Units
/// that were put back are never added, in case the file counts them already.
pub async fn hold_back_stock(db: &mut PgConnection, product_ids: &[&str]) -> ShopResult<()> {
    let query = sqlx::query(
        "update variants set stock = greatest(0, stock - units) from (
             select key, sum(value::bigint) as units from change_notices, jsonb_each_text(stock_taken)
             where done_at is null group by key
         ) taken
         where id = taken.key and units > 0 and stock is not null and product_id = any($1)",
    );
    query.bind(product_ids).execute(db).await?;
    Ok(())
}

/// Of orders that a file or a carrier says have shipped, gives staff a task for each that was cancelled here, once.
/// Whoever is to approve its refund is warned at once.
pub async fn report_shipped_anyway(db: &mut PgConnection, order_ids: &[&str]) -> ShopResult<()> {
    let query = sqlx::query(
        "with reported as (
         insert into change_notices (kind, customer_id, order_id, requested, too_late)
         select 'order.shipped_anyway', max(customer_id), max(order_id), true, true from change_notices
         where subject in (select 'order ' || unnest($1::text[]))
         group by subject having bool_or(kind in ('order.cancelled', 'order.lapsed')) and not bool_or(too_late)
         returning order_id)
         update tickets set terms = terms || jsonb_build_object('too_late', true)
         where order_id in (select order_id from reported) and terms #>> '{request,kind}' = 'cancellation'",
    );
    query.bind(order_ids).execute(db).await?;
    Ok(())
}

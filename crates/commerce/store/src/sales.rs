//! The stored rules of sale and coupons.

use jiff::Timestamp;
use shop::{Coupon, CouponFault, Refusal, SalesFile, SalesRules, ShopResult};
use sqlx::{PgConnection, PgExecutor, types::Json};

/// Replaces the rules and the coupons on offer. Run it in a transaction. Uses already made still
/// count, and a coupon that is left out is kept for the orders that used it.
pub async fn store_sales(db: &mut PgConnection, file: &SalesFile) -> ShopResult<()> {
    sqlx::query("update coupons set offered = false")
        .execute(&mut *db)
        .await?;
    sqlx::query(
        "insert into coupons (code, terms, uses_left)
         select terms ->> 'code', terms, (terms ->> 'total_uses')::bigint
             - (select count(*) from coupon_uses where code = terms ->> 'code')
         from jsonb_array_elements($1) terms
         on conflict (code) do update set
             terms = excluded.terms, uses_left = excluded.uses_left, offered = true",
    )
    .bind(Json(&file.coupons))
    .execute(&mut *db)
    .await?;
    sqlx::query("update shop set rules = $1")
        .bind(Json(&file.rules))
        .execute(db)
        .await?;
    Ok(())
}

pub(super) async fn read_rules(db: impl PgExecutor<'_>) -> ShopResult<SalesRules> {
    let rules: Json<SalesRules> = sqlx::query_scalar("select rules from shop")
        .fetch_one(db)
        .await?;
    Ok(rules.0)
}

/// The coupons that everyone holds and those of `codes`, each with why it cannot be used, if so.
pub(super) async fn held_coupons(
    db: &mut PgConnection,
    customer_id: &str,
    codes: &[String],
    now: Timestamp,
) -> ShopResult<Vec<(Coupon, Option<CouponFault>)>> {
    let rows: Vec<(Json<Coupon>, Option<i64>, i64)> = sqlx::query_as(
        "select terms, uses_left,
             (select count(*) from coupon_uses where code = coupons.code and customer_id = $1)
         from coupons where offered and (not (terms -> 'by_code')::boolean or code = any($2))
         order by code",
    )
    .bind(customer_id)
    .bind(codes)
    .fetch_all(db)
    .await?;
    let judged = rows.into_iter().map(|(Json(coupon), left, used)| {
        let fault = coupon.fault(left, used, now);
        (coupon, fault)
    });
    Ok(judged.collect())
}

pub(super) async fn read_coupons(
    db: &mut PgConnection,
    codes: &[String],
) -> ShopResult<Vec<Coupon>> {
    let query = sqlx::query_scalar("select terms from coupons where code = any($1) order by code");
    let coupons: Vec<Json<Coupon>> = query.bind(codes).fetch_all(db).await?;
    Ok(coupons.into_iter().map(|coupon| coupon.0).collect())
}

/// Refuses when another order has just taken a coupon's last use.
pub(super) async fn spend_coupons(
    db: &mut PgConnection,
    order_id: &str,
    customer_id: &str,
    codes: &[String],
) -> ShopResult<()> {
    if count_uses(db, codes, -1)
        .await?
        .iter()
        .any(|left| *left < 0)
    {
        return Err(Refusal::TermsChanged.into());
    }
    sqlx::query("insert into coupon_uses (order_id, customer_id, code) select $1, $2, unnest($3)")
        .bind(order_id)
        .bind(customer_id)
        .bind(codes)
        .execute(db)
        .await?;
    Ok(())
}

/// Gives back the order's coupons, apart from `kept`.
pub(super) async fn return_coupons(
    db: &mut PgConnection,
    order_id: &str,
    kept: &[String],
) -> ShopResult<()> {
    let returned: Vec<String> = sqlx::query_scalar(
        "delete from coupon_uses where order_id = $1 and code <> all($2) returning code",
    )
    .bind(order_id)
    .bind(kept)
    .fetch_all(&mut *db)
    .await?;
    count_uses(db, &returned, 1).await?;
    Ok(())
}

/// Only coupons with a limit are locked, so that the others do not make checkouts queue.
async fn count_uses(db: &mut PgConnection, codes: &[String], step: i64) -> ShopResult<Vec<i64>> {
    let query = sqlx::query_scalar(
        "update coupons set uses_left = uses_left + $2 where code in (
             select code from coupons where code = any($1) and uses_left is not null
             order by code for no key update)
         returning uses_left",
    );
    Ok(query.bind(codes).bind(step).fetch_all(db).await?)
}

//! Moving stock, with locks in the order that `loading` takes them.

use std::collections::BTreeMap;

use shop::{Refusal, ShopResult};
use sqlx::PgConnection;

/// Puts units back on the shelf, or takes them when the number is negative. Call it once in a
/// transaction, with every variant, so that locks are taken in one order.
pub async fn move_stock(db: &mut PgConnection, moves: &[(&str, i64)]) -> ShopResult<()> {
    let mut net = BTreeMap::<&str, i64>::new();
    for (variant_id, units) in moves {
        *net.entry(variant_id).or_default() += units;
    }
    let mut crossed_zero = Vec::new();
    for (variant_id, units) in net.into_iter().filter(|(_, units)| *units != 0) {
        let found: Option<(String, Option<i64>)> = sqlx::query_as(
            "select product_id, stock from variants where id = $1 for no key update",
        )
        .bind(variant_id)
        .fetch_optional(&mut *db)
        .await?;
        let (product_id, stock) = match found {
            Some((product_id, Some(stock))) => (product_id, stock),
            None if units < 0 => return Err(Refusal::NoSuchProduct.into()),
            _ => continue,
        };
        if stock + units < 0 {
            let (variant_id, available) = (variant_id.to_owned(), stock as u32);
            return Err(Refusal::OutOfStock {
                variant_id,
                available,
            }
            .into());
        }
        let update = sqlx::query("update variants set stock = stock + $2 where id = $1");
        update
            .bind(variant_id)
            .bind(units)
            .execute(&mut *db)
            .await?;
        if stock == 0 || stock + units == 0 {
            crossed_zero.push(product_id);
        }
    }
    for product_id in crossed_zero {
        sqlx::query(
            "with next as (update shop set revision = revision + 1 returning revision)
             update products set revision = next.revision from next where id = $1",
        )
        .bind(product_id)
        .execute(&mut *db)
        .await?;
    }
    Ok(())
}

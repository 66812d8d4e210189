//! What runs out: unpaid orders, idle carts and old keys. Each call is one bounded round.

use jiff::Timestamp;
use shop::{CancelReason, OrderChange, OrderChanges, ShopError, ShopResult};

use super::{At, PgShop};

const ROUND: i64 = 200;
const SWEEP: i64 = 5000;

impl PgShop {
    /// Cancels orders whose time to pay is over, which frees their stock and coupons.
    pub async fn lapse_unpaid_orders(&self, now: Timestamp) -> ShopResult<usize> {
        let overdue: Vec<String> =
            sqlx::query_scalar("select id from orders where due_by <= $1 order by due_by limit $2")
                .bind(At(now))
                .bind(ROUND)
                .fetch_all(&self.pool)
                .await?;
        let mut lapsed = 0;
        for order_id in overdue {
            match self.lapse(&order_id, now).await {
                Ok(()) => lapsed += 1,
                // It was paid or shipped meanwhile. A shipped one must not come up again.
                Err(ShopError::Refused(_)) => {
                    let shipped = "update orders set due_by = null
                                   where id = $1 and json_array_length(parcels) > 0";
                    sqlx::query(shipped)
                        .bind(&order_id)
                        .execute(&self.pool)
                        .await?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(lapsed)
    }

    async fn lapse(&self, order_id: &str, now: Timestamp) -> ShopResult<()> {
        let change = OrderChange::Cancel {
            reason: CancelReason::NotPaidInTime,
        };
        let settlement = self.quote_change(order_id, &change, now).await?.settlement;
        self.change_order(
            &format!("lapse:{order_id}"),
            order_id,
            &change,
            &settlement,
            now,
        )
        .await?;
        Ok(())
    }

    /// Carts last 90 days untouched, the keys of cart edits 7 days, and other keys 400 days.
    pub async fn forget_old_carts_and_keys(&self, now: Timestamp) -> ShopResult<()> {
        sqlx::query(
            "with idle as (
                 delete from carts where owner in (
                     select owner from carts where touched_at < $1 - interval '90 days' limit $2)
             )
             delete from shop_effects where key in (
                 (select key from shop_effects where at < $1 - interval '400 days' limit $2)
                 union all
                 (select key from shop_effects
                  where kind = 'edit_cart' and at < $1 - interval '7 days' limit $2))",
        )
        .bind(At(now))
        .bind(SWEEP)
        .execute(&self.pool)
        .await?;
        Ok(())
    }
}

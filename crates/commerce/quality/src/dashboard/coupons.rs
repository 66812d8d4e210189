//! What coupons sold. Only paid orders count, so a cancelled one drops out.

use jiff::Timestamp;
use protocol::v1::{CouponUse, Money};
use store::At;

use crate::{Quality, Result};

/// One coupon's orders; or, with no code, one day's.
#[derive(sqlx::FromRow)]
struct Sold {
    code: Option<String>,
    day: Option<i32>,
    orders: i64,
    sales: i64,
    discount: i64,
    currency: String,
}

const SOLD: &str = "
    select code, day, count(distinct order_id) as orders, sum(total)::bigint as sales,
        sum(discount)::bigint as discount, min(currency) as currency
    from coupon_sale, width_bucket(placed_at, (select $1::text[]::timestamptz[])) day
    where placed_at >= $2 and placed_at < $3
    group by grouping sets (code, day) order by sales desc, code";

impl Quality {
    /// Each coupon's use, and how many orders used any on each day. `starts` are the days' first
    /// instants, and then the period's end.
    pub(super) async fn coupons(
        &self,
        starts: &[Timestamp],
    ) -> Result<(Vec<CouponUse>, Vec<(usize, i64)>)> {
        let sold: Vec<Sold> = sqlx::query_as(SOLD)
            .bind(Vec::from_iter(starts.iter().map(Timestamp::to_string)))
            .bind(starts.first().copied().map(At))
            .bind(starts.last().copied().map(At))
            .persistent(false)
            .fetch_all(&self.database)
            .await?;
        let daily = sold
            .iter()
            .filter_map(|sold| Some((sold.day? as usize - 1, sold.orders)));
        let by_coupon = sold.iter().filter_map(|sold| {
            let money = |minor_units| {
                Some(Money {
                    minor_units,
                    currency: sold.currency.clone(),
                })
            };
            Some(CouponUse {
                code: sold.code.clone()?,
                orders: sold.orders as u32,
                sales: money(sold.sales),
                discount: money(sold.discount),
            })
        });
        Ok((by_coupon.collect(), daily.collect()))
    }
}

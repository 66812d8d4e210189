//! The dashboard: daily totals, kept as turns are stored, and the figures that follow from them.

mod coupons;
mod feedback;
mod figures;
mod outcomes;

use jiff::{Span, Timestamp, civil::Date};
use protocol::v1::{Dashboard, DashboardRequest};

use self::figures::{COUPON_ORDERS, Totals};
pub(crate) use self::outcomes::Mark;
use crate::{
    Error, Quality, Result,
    counts::{self, Counts},
    latency, request,
};

const DEFAULT_DAYS: i64 = 30;
const MAX_DAYS: usize = 366;

impl Quality {
    pub async fn dashboard(&self, request: &DashboardRequest, now: Timestamp) -> Result<Dashboard> {
        let (from, until) = request::days(&request.from, &request.until)?;
        let until = until.unwrap_or(self.day(now).max(from.unwrap_or(Date::MIN)));
        let from = from.unwrap_or(until.saturating_sub(Span::new().days(DEFAULT_DAYS - 1)));
        let days = from
            .series(Span::new().days(1))
            .take_while(|day| *day <= until);
        let days: Vec<Date> = days.take(MAX_DAYS + 1).collect();
        if days.len() > MAX_DAYS {
            return Err(Error::Invalid(format!(
                "a period is {MAX_DAYS} days at most"
            )));
        }
        let edges = days.iter().copied().chain([until.tomorrow()?]);
        let starts: Vec<Timestamp> = edges.map(|day| self.start_of(day)).collect::<Result<_>>()?;

        let counts = sqlx::query_as(
            "select day - $1::text::date, name, key, value from daily_count
             where day between $1::text::date and $2::text::date",
        );
        let counts: Vec<(i32, String, String, i64)> = counts
            .bind(from.to_string())
            .bind(until.to_string())
            .fetch_all(&self.database)
            .await?;
        let (coupons, coupon_orders) = self.coupons(&starts).await?;

        let (mut period, mut daily) = (Totals::default(), vec![Totals::default(); days.len()]);
        let counts = counts
            .iter()
            .map(|(day, name, key, value)| (*day as usize, name.as_str(), key.as_str(), *value));
        let coupon_orders = coupon_orders
            .into_iter()
            .map(|(day, orders)| (day, COUPON_ORDERS, "", orders));
        for (day, name, key, value) in counts.chain(coupon_orders) {
            period.add(name, key, value);
            daily[day].add(name, key, value);
        }
        Ok(Dashboard {
            days: days.iter().map(Date::to_string).collect(),
            figures: figures::all(&period, &daily),
            intents: period.tallies(counts::TURNS),
            handoffs: period.tallies(counts::HANDOFFS),
            coupons,
        })
    }
}

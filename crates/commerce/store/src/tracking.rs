//! Whose turn it is to be asked about, among the parcels under way.

use jiff::{SignedDuration, Timestamp};
use shop::{CarrierEvent, ShopResult};

use super::{At, PgShop, lock_order, orders::save_parcels, parcels::WATCHED_FOR};

#[derive(Debug, sqlx::FromRow)]
pub struct ParcelCheck {
    pub order_id: String,
    pub tracking_number: String,
    answered_at: Option<At>,
}

impl PgShop {
    /// Lists the parcels that have left, and strikes off those that have arrived or are too old.
    pub async fn list_parcels_to_check(&self, now: Timestamp) -> ShopResult<()> {
        let query = sqlx::query(
            r#"with moving as (
                   select id as order_id, parcel ->> 'tracking_number' as tracking_number
                   from orders, json_array_elements(parcels) parcel
                   where parcels::jsonb @? '$[*] ? (@.state != "delivered")' and placed_at > $1
                     and parcel ->> 'state' not in ('delivered', 'lost') and parcel ->> 'tracking_number' <> ''
               ), struck as (
                   delete from parcel_checks listed where not exists (
                       select from moving
                       where order_id = listed.order_id and tracking_number = listed.tracking_number)
               )
               insert into parcel_checks (order_id, tracking_number, due_at)
               select *, $2 from moving on conflict do nothing"#,
        );
        let query = query.bind(At(now - WATCHED_FOR)).bind(At(now));
        query.execute(&self.pool).await?;
        Ok(())
    }

    /// No worker gets these again before `pause` is over, whatever becomes of this one.
    pub async fn take_parcel_checks(
        &self,
        limit: u32,
        pause: SignedDuration,
        now: Timestamp,
    ) -> ShopResult<Vec<ParcelCheck>> {
        let query = sqlx::query_as(
            "update parcel_checks set due_at = $2 where (order_id, tracking_number) in (
                 select order_id, tracking_number from parcel_checks where due_at <= $1
                 order by due_at limit $3 for update skip locked)
             returning order_id, tracking_number, answered_at",
        );
        let query = query.bind(At(now)).bind(At(now + pause));
        Ok(query.bind(i64::from(limit)).fetch_all(&self.pool).await?)
    }

    /// Takes the carrier's `events`, or with `None` marks what is known of the parcel as stale.
    pub async fn record_parcel_check(
        &self,
        check: &ParcelCheck,
        events: Option<&[CarrierEvent]>,
        now: Timestamp,
    ) -> ShopResult<()> {
        let mut db = self.pool.begin().await?;
        let mut order = lock_order(&mut db, &check.order_id).await?;
        let before = order.parcels.clone();
        for event in events.unwrap_or_default() {
            if !event.is_in_the_future(now) {
                event.apply_to(&mut order)?;
            }
        }
        for parcel in &mut order.parcels {
            if parcel.tracking_number == check.tracking_number {
                let known_at = parcel.last_seen();
                let known_at = check.answered_at.map_or(known_at, |at| at.0.max(known_at));
                parcel.stale_since =
                    (events.is_none() && !parcel.has_arrived()).then_some(known_at);
            }
        }
        if order.parcels != before {
            save_parcels(&mut db, &order).await?;
        }
        if events.is_some() {
            let answered = sqlx::query(
                "update parcel_checks set answered_at = $3 where order_id = $1 and tracking_number = $2",
            );
            let answered = answered.bind(&check.order_id).bind(&check.tracking_number);
            answered.bind(At(now)).execute(&mut *db).await?;
        }
        Ok(db.commit().await?)
    }
}

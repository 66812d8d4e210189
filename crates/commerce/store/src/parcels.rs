//! Carrier events, the history of deliveries, and parcels that have stopped moving.

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};
use shop::{
    CarrierEvent, ShopError, ShopResult,
    forecast::{Deliveries, Trip},
    policy::Policy,
    ticket::{Case, Request, Step},
};
use sqlx::types::Json;

use super::{
    At, PgShop, lock_order,
    notices::report_shipped_anyway,
    orders::save_parcels,
    tickets::{insert, of_order},
};

const HISTORY_ORDERS: i64 = 20_000;
/// Of newer orders only the quick ones have arrived, which would make estimates too hopeful.
const HISTORY_DELAY: SignedDuration = SignedDuration::from_hours(14 * 24);
pub(super) const WATCHED_FOR: SignedDuration = SignedDuration::from_hours(90 * 24);

#[async_trait]
impl Deliveries for PgShop {
    async fn past_trips(&self, now: Timestamp) -> ShopResult<Vec<Trip>> {
        let trips: Vec<Json<Trip>> = sqlx::query_scalar(
            "select jsonb_build_object(
                 'ordered_at', placed_at,
                 'shipped_at', parcel -> 'shipped_at', 'delivered_at', parcel -> 'delivered_at',
                 'region', coalesce(sale #>> '{address,region}', ''),
                 'city', coalesce(sale #>> '{address,city}', ''))
             from (select * from orders where placed_at < $1 order by placed_at desc limit $2) recent,
                 json_array_elements(parcels) parcel
             where parcel ->> 'delivered_at' is not null
               -- An import with no date of delivery gives that of shipping.
               and (imported_digest is null or parcel ->> 'delivered_at' <> parcel ->> 'shipped_at')",
        )
        .bind(At(now - HISTORY_DELAY))
        .bind(HISTORY_ORDERS)
        .fetch_all(&self.pool)
        .await?;
        Ok(trips.into_iter().map(|trip| trip.0).collect())
    }
}

impl PgShop {
    pub async fn record_carrier_event(
        &self,
        event: &CarrierEvent,
        now: Timestamp,
    ) -> ShopResult<()> {
        event.check(now)?;
        let mut db = self.pool.begin().await?;
        let mut order = lock_order(&mut db, &event.order_id).await?;
        if let Err(refusal) = event.apply_to(&mut order) {
            // A cancelled order takes no parcel, but staff must hear that one has left.
            report_shipped_anyway(&mut db, &[&order.id]).await?;
            db.commit().await?;
            return Err(refusal);
        }
        save_parcels(&mut db, &order).await?;
        Ok(db.commit().await?)
    }

    /// Opens a ticket for up to `limit` stalled or lost parcels: one for each silence. A parcel that no carrier reports
    /// on is not silent.
    pub async fn report_troubled_parcels(
        &self,
        policy: &Policy,
        limit: u32,
        now: Timestamp,
    ) -> ShopResult<()> {
        let stalled_after = 24 * i64::from(policy.delivery.stalled_after_days);
        let found: Vec<(String, String)> = sqlx::query_as(
            r#"select orders.id, parcel ->> 'tracking_number'
               from orders, json_array_elements(parcels) parcel, lateral (
                   select coalesce(parcel #>> '{latest_scan,at}', parcel ->> 'shipped_at')::timestamptz
               ) scan (at)
               where parcels::jsonb @? '$[*] ? (@.state != "delivered")' and placed_at > $1
                 and parcel ->> 'state' not in ('delivered', 'awaiting_pickup')
                 and (parcel ->> 'state' in ('lost', 'returning')
                      or parcel ->> 'latest_scan' is not null and parcel ->> 'stale_since' is null and scan.at <= $2)
                 and not exists (
                     select from tickets where order_id = orders.id
                       and terms #>> '{request,tracking_number}' = parcel ->> 'tracking_number'
                       and terms #>> '{request,kind}' in ('stalled', 'lost', 'not_received')
                       and (changed_at >= scan.at or state not in ('closed', 'rejected', 'withdrawn')))
               limit $3"#,
        )
        .bind(At(now - WATCHED_FOR))
        .bind(At(now - SignedDuration::from_hours(stalled_after)))
        .bind(i64::from(limit))
        .fetch_all(&self.pool)
        .await?;

        for (order_id, tracking_number) in found {
            let mut db = self.pool.begin().await?;
            let order = lock_order(&mut db, &order_id).await?;
            let parcel = order.parcel(&tracking_number);
            let Some(kind) = parcel.and_then(|parcel| parcel.trouble(policy, now)) else {
                continue;
            };
            let tickets = of_order(&mut *db, &order_id).await?;
            let request = Request {
                customer_id: order.customer_id.clone(),
                kind,
                order_id: Some(order_id),
                tracking_number: Some(tracking_number),
                ..Request::default()
            };
            let case = Case {
                policy,
                order: Some(&order),
                tickets: &tickets,
                products: &[],
                methods: &[],
                now,
            };
            match case.quote(&request) {
                Ok(terms) => drop(insert(&mut db, terms, Step::SYSTEM, now).await?),
                // The shopper or another worker got there first.
                Err(ShopError::Refused(_)) => continue,
                Err(error) => return Err(error),
            }
            db.commit().await?;
        }
        Ok(())
    }
}

//! Asks the carriers about parcels under way. Shoppers are answered from what is stored, so they never wait for a carrier.

use std::time::Duration;

use backends::carriers::Carriers;
use jiff::Timestamp;
use shop::Orders;
use store::{ParcelCheck, PgShop};

/// Few enough for the slowest service's rate to let them all leave within its deadline.
const PARCELS_A_ROUND: u32 = 10;

pub async fn check_due(
    records: &PgShop,
    carriers: &Carriers,
    interval: Duration,
) -> anyhow::Result<()> {
    let due = records.take_parcel_checks(PARCELS_A_ROUND, interval.try_into()?, Timestamp::now());
    let due = due.await?;
    let checks = due.iter().map(|due| check(records, carriers, due));
    futures::future::join_all(checks)
        .await
        .into_iter()
        .collect()
}

async fn check(records: &PgShop, carriers: &Carriers, due: &ParcelCheck) -> anyhow::Result<()> {
    let Some(order) = records.order(&due.order_id).await? else {
        return Ok(());
    };
    let parcel = order.parcel(&due.tracking_number);
    let Some(parcel) = parcel.filter(|parcel| !parcel.has_arrived()) else {
        return Ok(());
    };
    let events = match carriers.events(&order, parcel).await {
        Ok(None) => return Ok(()),
        Ok(events) => events,
        Err(error) => {
            tracing::warn!(order = order.id, %error, "a parcel cannot be tracked");
            None
        }
    };
    let recorded = records.record_parcel_check(due, events.as_deref(), Timestamp::now());
    Ok(recorded.await?)
}

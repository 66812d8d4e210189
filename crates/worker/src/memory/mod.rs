//! Long-term memory: lasting facts from what customers say, buy and send back.

mod histories;
mod sessions;

use sqlx::PgPool;
use store::profile::{Basket, Trends, facts};

pub use self::{
    histories::digest_histories,
    sessions::{digest_sessions, may_hold_a_fact},
};

pub async fn compute_trends(database: &PgPool) -> anyhow::Result<()> {
    let now = jiff::Timestamp::now();
    let baskets = Basket::of_the_shop(database, now).await?;
    let trends = tokio::task::spawn_blocking(move || Trends::of(&baskets, now)).await?;
    Ok(trends.write(database).await?)
}

pub async fn drop_old(database: &PgPool) -> anyhow::Result<()> {
    let old = sqlx::query(
        "with ends as (delete from ended_session where at < now() - interval '1 day')
         delete from customer_fact where at < now() - $1",
    );
    old.bind(facts::LIFETIME).execute(database).await?;
    Ok(())
}

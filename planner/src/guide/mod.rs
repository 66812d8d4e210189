//! The operator's guide: imported from tables, kept in PostgreSQL, and stood in for by the sample until then.

mod cells;
pub mod command;
mod entries;
mod read;
mod row;
#[cfg(test)]
mod tests;

use std::{sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use itinerary::Guide;
use sqlx::{PgPool, types::Json};

pub use self::read::{File, MAX_FILE_BYTES, read};
pub(crate) use self::{
    entries::{link, place},
    row::Row,
};

const CHECK_EVERY: Duration = Duration::from_secs(2);

pub fn sample() -> Guide {
    macro_rules! files {
        ($($name:literal),*) => {
            [$(File { name: $name.into(), bytes: include_bytes!(concat!("../../sample/", $name)).to_vec() }),*]
        };
    }
    let files = files!("cities.csv", "places.csv", "links.csv", "rates.csv");
    let imported = read(&files, None, None).expect("a valid sample");
    Guide {
        sample: true,
        ..imported.guide
    }
}

/// Replaces the guide.
pub async fn store(database: &PgPool, guide: &Guide) -> sqlx::Result<()> {
    let replace =
        "with old as (delete from travel_guide) insert into travel_guide (guide) values ($1)";
    sqlx::query(replace)
        .bind(Json(guide))
        .execute(database)
        .await
        .map(drop)
}

/// What `derive` makes of the guide and its revision, kept up to date for as long as it is held.
pub(crate) async fn follow<T: Send + Sync + 'static>(
    database: &PgPool,
    derive: fn(i64, Guide) -> T,
) -> sqlx::Result<Arc<ArcSwap<T>>> {
    let (mut revision, guide) = newer(database, 0).await?.unwrap_or_else(|| (0, sample()));
    let current = Arc::new(ArcSwap::from_pointee(derive(revision, guide)));
    let (held, database) = (Arc::downgrade(&current), database.clone());
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(CHECK_EVERY).await;
            let Some(current) = held.upgrade() else {
                return;
            };
            match newer(&database, revision).await {
                Ok(Some((found, guide))) => {
                    revision = found;
                    current.store(Arc::new(derive(revision, guide)));
                }
                Ok(None) => {}
                Err(error) => tracing::warn!(%error, "cannot read the guide"),
            }
        }
    });
    Ok(current)
}

async fn newer(database: &PgPool, than: i64) -> sqlx::Result<Option<(i64, Guide)>> {
    let query = sqlx::query_as(
        "select revision, guide from travel_guide where revision > $1 order by revision desc limit 1",
    );
    let found: Option<(i64, Json<Guide>)> = query.bind(than).fetch_optional(database).await?;
    Ok(found.map(|(revision, guide)| (revision, guide.0)))
}

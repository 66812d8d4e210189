//! Keeps this replica's shelves up with the shop's catalogue.

use std::{sync::Arc, time::Duration};

use arc_swap::ArcSwap;
use finder::Shelves;
use shop::Shop;
use sqlx::PgPool;
use store::profile::Trends;

const PAGE: u32 = 1000;
const PAUSE: Duration = Duration::from_millis(500);
const TRENDS_PAUSE: Duration = Duration::from_secs(300);

pub struct Feed {
    shop: Arc<dyn Shop>,
    shelves: Arc<Shelves>,
    revision: i64,
}

impl Feed {
    pub fn new(shop: Arc<dyn Shop>, shelves: Arc<Shelves>) -> Self {
        Self {
            shop,
            shelves,
            revision: 0,
        }
    }

    pub async fn catch_up(&mut self) -> anyhow::Result<()> {
        loop {
            let changes = self.shop.catalogue_changes(self.revision, PAGE).await?;
            if changes.products.is_empty() {
                return Ok(());
            }
            let shelves = self.shelves.clone();
            let stock = move || {
                changes
                    .products
                    .into_iter()
                    .for_each(|product| shelves.stock(product))
            };
            tokio::task::spawn_blocking(stock).await?;
            self.revision = changes.revision;
        }
    }

    /// Runs for ever.
    pub async fn follow(mut self) {
        loop {
            tokio::time::sleep(PAUSE).await;
            if let Err(error) = self.catch_up().await {
                tracing::warn!(%error, "the catalogue's latest changes are not searchable yet");
            }
        }
    }
}

/// Runs for ever.
pub async fn follow_trends(database: &PgPool, trends: &ArcSwap<Trends>) {
    loop {
        tokio::time::sleep(TRENDS_PAUSE).await;
        match Trends::read(database).await {
            Ok(latest) => trends.store(latest.into()),
            Err(error) => tracing::warn!(%error, "products are ranked on older sales"),
        }
    }
}

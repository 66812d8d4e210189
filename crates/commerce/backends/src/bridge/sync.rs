//! Copies the shop's catalogue into our tables, where the agents search it.

use std::{collections::HashSet, time::Duration};

use serde::Serialize;
use shop::{Catalogue, Currency, Product, ShopError, ShopResult};
use store::upsert_products;

use super::{Bridge, reading, unavailable};
use crate::contract::ListProductsRequest;

const HOLD: Duration = Duration::from_secs(60);
const MAX_PAGES: usize = 100_000;
const WITHDRAWN_A_STEP: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Synced {
    pub products: usize,
    pub changed: usize,
    /// No longer listed, and so marked as sold out.
    pub withdrawn: usize,
    /// Left out for breaking the contract, each with its cause in the log.
    pub skipped: usize,
}

impl Bridge {
    /// The demo's products and coupons would be offered as the shop's own.
    pub async fn check_database(&self) -> ShopResult<()> {
        if store::demo::is_demo(self.records.pool()).await? {
            let cause = "this database holds the demo; connect a shop in another data directory";
            return Err(ShopError::invalid(cause));
        }
        Ok(())
    }

    /// A sync holds off other workers only briefly, page by page, so one that fails or is cut short
    /// is soon due again.
    pub async fn sync_when_due(&self, every: Duration) -> ShopResult<()> {
        let claim = "update shop set sync_due_at = now() + $1 where sync_due_at <= now()";
        let claimed = sqlx::query(claim).bind(HOLD).execute(self.records.pool());
        if claimed.await?.rows_affected() == 1 {
            let synced = self.sync().await?;
            tracing::debug!(?synced, "the catalogue is up to date");
            self.put_off_sync(every).await?;
        }
        Ok(())
    }

    async fn put_off_sync(&self, by: Duration) -> ShopResult<()> {
        let update = sqlx::query("update shop set sync_due_at = now() + $1").bind(by);
        update.execute(self.records.pool()).await?;
        Ok(())
    }

    /// `None` when the shop offers no catalogue. Each page is stored as it comes.
    pub async fn sync(&self) -> ShopResult<Option<Synced>> {
        self.check_database().await?;
        let capabilities = self.capabilities().await?;
        let currency: Currency = capabilities.currency.parse()?;
        // Even an empty catalogue has a currency, without which no cart can be priced.
        if self.records.currency().await? != Some(currency) {
            self.store(currency, &[]).await?;
        }
        if !capabilities.catalogue {
            return Ok(None);
        }
        let (mut synced, mut listed) = (Synced::default(), HashSet::new());
        let mut page_token = String::new();
        for _ in 0..MAX_PAGES {
            let request = ListProductsRequest {
                page_token: page_token.clone(),
            };
            let page = self.backend.list_products(request).await;
            let page = page.map_err(unavailable)?;
            let mut products = Vec::new();
            for given in page.products {
                let id = given.id.clone();
                match reading::product(given, currency) {
                    Ok(product) if listed.insert(id.clone()) => products.push(product),
                    // Pages shift when products are added meanwhile.
                    Ok(_) => {}
                    Err(fault) => {
                        tracing::warn!(product = id, "a product is left out: {fault}");
                        synced.skipped += 1;
                    }
                }
            }
            synced.changed += self.store_changed(currency, products).await?;
            if page.next_page_token.is_empty() {
                synced.products = listed.len();
                synced.withdrawn = self.withdraw_others(currency, &listed).await?;
                return Ok(Some(synced));
            } else if page.next_page_token == page_token {
                break;
            }
            page_token = page.next_page_token;
            self.put_off_sync(HOLD).await?;
        }
        Err(ShopError::invalid("the catalogue's pages never end"))
    }

    /// An unchanged product keeps its revision, so that no agent indexes it again.
    async fn store_changed(&self, currency: Currency, mut all: Vec<Product>) -> ShopResult<usize> {
        let ids: Vec<String> = all.iter().map(|product| product.id.clone()).collect();
        let stored = self.records.products(&ids).await?;
        all.retain(|product| !stored.contains(product));
        if !all.is_empty() {
            self.store(currency, &all).await?;
        }
        Ok(all.len())
    }

    /// Orders and tickets still name them, so they stay, sold out.
    async fn withdraw_others(
        &self,
        currency: Currency,
        listed: &HashSet<String>,
    ) -> ShopResult<usize> {
        let on_sale = "select distinct product_id from variants where stock is distinct from 0";
        let on_sale = sqlx::query_scalar(on_sale).fetch_all(self.records.pool());
        let mut gone: Vec<String> = on_sale.await?;
        gone.retain(|id| !listed.contains(id));
        for ids in gone.chunks(WITHDRAWN_A_STEP) {
            let mut products = self.records.products(ids).await?;
            for variant in products.iter_mut().flat_map(|it| &mut it.variants) {
                variant.stock = Some(0);
            }
            self.store(currency, &products).await?;
        }
        Ok(gone.len())
    }

    async fn store(&self, currency: Currency, products: &[Product]) -> ShopResult<()> {
        let mut db = self.records.pool().begin().await?;
        upsert_products(&mut db, currency, products).await?;
        Ok(db.commit().await?)
    }
}

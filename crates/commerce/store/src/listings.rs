//! Products as they were last read. A listing is large and seldom changes, so only its revision, prices and stock are
//! read each time.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashlink::LruCache;
use shop::{Product, ShopResult};
use sqlx::PgPool;

use super::catalogue::{ProductRow, assemble};

const MAX_KEPT: usize = 1000;

/// A row of the view `offers`: a product's id and revision, and its variants' prices and stock.
pub(super) type Offer = (String, i64, Vec<i64>, Vec<Option<i64>>);

#[derive(Clone)]
pub(super) struct Listings(Arc<Mutex<LruCache<String, (i64, Product)>>>);

impl Default for Listings {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(LruCache::new(MAX_KEPT))))
    }
}

impl Listings {
    /// The products of these offers, in their order.
    pub(super) async fn complete(
        &self,
        pool: &PgPool,
        offers: &[Offer],
    ) -> ShopResult<Vec<Product>> {
        let mut products: Vec<_> = offers.iter().map(|offer| self.known(offer)).collect();
        let unknown = offers.iter().zip(&products).filter(|(_, it)| it.is_none());
        let unknown: Vec<&str> = unknown.map(|((id, ..), _)| id.as_str()).collect();
        if !unknown.is_empty() {
            let query = "select listing, variants, revision from catalogue where id = any($1)";
            let rows = sqlx::query_as::<_, ProductRow>(query).bind(unknown);
            for row in rows.fetch_all(pool).await? {
                let (revision, product) = (row.2, assemble(row));
                if let Some(place) = offers.iter().position(|(id, ..)| *id == product.id) {
                    products[place] = Some(product.clone());
                }
                self.lock().insert(product.id.clone(), (revision, product));
            }
        }
        Ok(products.into_iter().flatten().collect())
    }

    fn known(&self, (id, revision, prices, stocks): &Offer) -> Option<Product> {
        let mut kept = self.lock();
        let (_, product) = kept.get(id).filter(|(kept, _)| kept == revision)?;
        let mut product = product.clone();
        for ((variant, price), stock) in product.variants.iter_mut().zip(prices).zip(stocks) {
            variant.price = *price;
            variant.stock = stock.map(|units| units.try_into().unwrap_or(u32::MAX));
        }
        Some(product)
    }

    fn lock(&self) -> MutexGuard<'_, LruCache<String, (i64, Product)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

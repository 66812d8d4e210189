//! Reading products, and the feed of their changes.

use std::collections::HashSet;

use async_trait::async_trait;
use resolver::products;
use shop::{Catalogue, CatalogueChanges, Currency, Product, ShopResult, Variant};
use sqlx::{FromRow, PgExecutor, types::Json};

use super::PgShop;

pub(super) const OFFER_BY_ID: &str = "select * from offers where id = $1";

pub(super) type ProductRow = (Json<Product>, Json<Vec<Variant>>, i64);

pub(super) fn assemble((Json(product), Json(variants), _): ProductRow) -> Product {
    Product {
        variants,
        ..product
    }
}

#[async_trait]
impl Catalogue for PgShop {
    async fn currency(&self) -> ShopResult<Option<Currency>> {
        if let Some(currency) = self.currency.get() {
            return Ok(Some(*currency));
        }
        let stored = read_currency(&self.pool).await?;
        Ok(stored.map(|currency| *self.currency.get_or_init(|| currency)))
    }

    async fn products(&self, ids: &[String]) -> ShopResult<Vec<Product>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let mut seen = HashSet::new();
        let distinct = Vec::from_iter(ids.iter().filter(|id| seen.insert(*id)));
        let rows = self.offers_by_id.rows(distinct).await?;
        let offers: Vec<_> = rows
            .iter()
            .map(FromRow::from_row)
            .collect::<Result<_, _>>()?;
        self.listings.complete(&self.pool, &offers).await
    }

    async fn products_named(&self, clause: &str) -> ShopResult<Vec<Product>> {
        let terms = products::clause_terms(clause);
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        // Rare terms count most, and a common one costs no more than 200 index entries.
        let offers = sqlx::query_as(
            "select offer.* from (
                 select product_id, sum(1000000 / holders::int) as weight
                 from unnest((select $1::text[])) wanted, lateral (
                     select product_id, count(*) over () as holders
                     from (select product_id from product_terms where term = wanted limit 200) few
                 ) holding
                 group by product_id order by weight desc, product_id limit 24
             ) named, lateral (select * from offers where id = product_id limit 1) offer
             order by weight desc, (select sold from products where id = product_id) desc, product_id",
        );
        let offers = offers.bind(terms);
        let offers = offers.fetch_all(&mut *self.lines.take().await?).await?;
        self.listings.complete(&self.pool, &offers).await
    }

    async fn products_of_variants(&self, variant_ids: &[String]) -> ShopResult<Vec<Product>> {
        read_products_of_variants(&mut *self.lines.take().await?, variant_ids).await
    }

    async fn catalogue_changes(&self, revision: i64, limit: u32) -> ShopResult<CatalogueChanges> {
        let rows: Vec<ProductRow> = sqlx::query_as(
            "select listing, variants, revision from catalogue
             where revision > $1 order by revision limit $2",
        )
        .bind(revision)
        .bind(i64::from(limit))
        .fetch_all(&self.pool)
        .await?;
        let revision = rows.last().map_or(revision, |row| row.2);
        Ok(CatalogueChanges {
            products: rows.into_iter().map(assemble).collect(),
            revision,
        })
    }
}

pub(super) async fn read_currency(db: impl PgExecutor<'_>) -> ShopResult<Option<Currency>> {
    let code: Option<String> = sqlx::query_scalar("select currency from shop")
        .fetch_one(db)
        .await?;
    Ok(code.map(|code| code.parse()).transpose()?)
}

pub(super) async fn read_products_of_variants(
    db: impl PgExecutor<'_>,
    variant_ids: &[String],
) -> ShopResult<Vec<Product>> {
    if variant_ids.is_empty() {
        return Ok(Vec::new());
    }
    let rows = sqlx::query_as(
        "select listing, variants, revision from catalogue
         where id = any(array(select product_id from variants where id = any((select $1::text[])::text[])))",
    );
    Ok(rows
        .bind(variant_ids)
        .fetch_all(db)
        .await?
        .into_iter()
        .map(assemble)
        .collect())
}

//! Products, their stock, and the feed of their changes.
//!
//! Revisions come from a counter in the `shop` row. Its lock is held until commit, so they become
//! visible in order and a reader of the feed misses none. Writers lock variants by id, then the
//! counter, then products.

use std::collections::{BTreeMap, HashSet};

use async_trait::async_trait;
use sqlx::{PgConnection, PgExecutor, types::Json};

use super::PgShop;
use crate::{
    Catalogue, CatalogueChanges, Currency, Product, Refusal, ShopError, ShopResult, Variant,
    mention,
};

const BATCH: usize = 1000;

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

    // The sub-selects hide the arguments from the planner, which then keeps one plan.
    async fn products(&self, ids: &[String]) -> ShopResult<Vec<Product>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let offers = sqlx::query_as(
            "select * from offers where id = any((select $1::text[])::text[])
             order by array_position((select $1::text[]), id)",
        );
        let offers = offers.bind(ids).fetch_all(&self.pool).await?;
        self.listings.complete(&self.pool, &offers).await
    }

    async fn products_named(&self, clause: &str) -> ShopResult<Vec<Product>> {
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
        let offers = offers.bind(mention::clause_terms(clause));
        let offers = offers.fetch_all(&self.pool).await?;
        self.listings.complete(&self.pool, &offers).await
    }

    async fn products_of_variants(&self, variant_ids: &[String]) -> ShopResult<Vec<Product>> {
        read_products_of_variants(&self.pool, variant_ids).await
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

/// Adds products or replaces them, variants and all. Run it in a transaction. An empty shop takes
/// `currency` as its own, and any other must already use it.
pub async fn upsert_products(
    db: &mut PgConnection,
    currency: Currency,
    products: &[Product],
) -> ShopResult<()> {
    check(products)?;
    let ids: Vec<&str> = products.iter().map(|product| product.id.as_str()).collect();
    sqlx::query("select from variants where product_id = any($1) order by id for no key update")
        .bind(&ids)
        .execute(&mut *db)
        .await?;
    let (mut revision, own): (i64, String) = sqlx::query_as(
        "update shop set revision = revision + $1, currency = coalesce(currency, $2)
         returning revision - $1, currency",
    )
    .bind(products.len() as i64)
    .bind(currency.code())
    .fetch_one(&mut *db)
    .await?;
    if own != currency.code() {
        return Err(ShopError::invalid(format!(
            "the shop sells in {own}, not in {currency}"
        )));
    }
    for batch in products.chunks(BATCH) {
        sqlx::query(
            "insert into products (id, listing, revision)
             select product ->> 'id', product - 'variants', $2 + position
             from jsonb_array_elements($1) with ordinality given (product, position)
             on conflict (id) do update set listing = excluded.listing, revision = excluded.revision",
        )
        .bind(Json(batch))
        .bind(revision)
        .execute(&mut *db)
        .await?;
        revision += batch.len() as i64;
        replace_variants(db, batch).await?;
        replace_terms(db, batch).await?;
    }
    Ok(())
}

async fn replace_terms(db: &mut PgConnection, products: &[Product]) -> ShopResult<()> {
    let ids: Vec<&str> = products.iter().map(|product| product.id.as_str()).collect();
    let delete = sqlx::query("delete from product_terms where product_id = any($1)");
    delete.bind(&ids).execute(&mut *db).await?;
    let filed = products.iter().flat_map(|product| {
        let terms = mention::product_terms(product).into_iter();
        terms.map(|term| (term, product.id.as_str()))
    });
    let (terms, ids): (Vec<_>, Vec<_>) = filed.unzip();
    let insert =
        sqlx::query("insert into product_terms select * from unnest($1::text[], $2::text[])");
    insert.bind(terms).bind(ids).execute(db).await?;
    Ok(())
}

async fn replace_variants(db: &mut PgConnection, products: &[Product]) -> ShopResult<()> {
    let variants: BTreeMap<_, _> = products
        .iter()
        .map(|p| (p.id.as_str(), &p.variants))
        .collect();
    let kept: Vec<&str> = variants
        .values()
        .flat_map(|all| all.iter().map(|v| &*v.id))
        .collect();
    sqlx::query("delete from variants where product_id = any($1) and id <> all($2)")
        .bind(variants.keys().copied().collect::<Vec<_>>())
        .bind(&kept)
        .execute(&mut *db)
        .await?;
    let saved = sqlx::query(
        "insert into variants (id, product_id, position, options, price, stock)
         select variant ->> 'id', product.key, position, variant -> 'options',
             (variant ->> 'price')::bigint, (variant ->> 'stock')::bigint
         from jsonb_each($1) product,
             jsonb_array_elements(product.value) with ordinality given (variant, position)
         on conflict (id) do update set position = excluded.position, options = excluded.options,
             price = excluded.price, stock = excluded.stock
         where variants.product_id = excluded.product_id
         returning id",
    );
    let saved = saved
        .bind(Json(&variants))
        .try_map(|row| sqlx::Row::try_get(&row, 0));
    let saved: HashSet<String> = saved.fetch_all(db).await?.into_iter().collect();
    match kept.iter().find(|id| !saved.contains(**id)) {
        Some(id) => Err(ShopError::invalid(format!(
            "variant {id} belongs to another product"
        ))),
        None => Ok(()),
    }
}

fn check(products: &[Product]) -> ShopResult<()> {
    let (mut product_ids, mut variant_ids) = (HashSet::new(), HashSet::new());
    for product in products {
        let variants = &product.variants;
        let fault = if product.id.is_empty() || !product_ids.insert(&product.id) {
            "has an empty or repeated id"
        } else if product.title.versions().next().is_none() {
            "has no title"
        } else if variants.is_empty() {
            "has no variant"
        } else if variants
            .iter()
            .any(|v| v.id.is_empty() || !variant_ids.insert(&v.id))
        {
            "has a variant with an empty or repeated id"
        } else if variants.iter().any(|variant| variant.price < 0) {
            "has a negative price"
        } else {
            continue;
        };
        return Err(ShopError::invalid(format!(
            "product {:?} {fault}",
            product.id
        )));
    }
    Ok(())
}

/// Puts units back on the shelf, or takes them when the number is negative. Call it once in a
/// transaction, with every variant, so that locks are taken in one order.
pub async fn move_stock(db: &mut PgConnection, moves: &[(&str, i64)]) -> ShopResult<()> {
    let mut net = BTreeMap::<&str, i64>::new();
    for (variant_id, units) in moves {
        *net.entry(variant_id).or_default() += units;
    }
    let mut crossed_zero = Vec::new();
    for (variant_id, units) in net.into_iter().filter(|(_, units)| *units != 0) {
        let found: Option<(String, Option<i64>)> = sqlx::query_as(
            "select product_id, stock from variants where id = $1 for no key update",
        )
        .bind(variant_id)
        .fetch_optional(&mut *db)
        .await?;
        let (product_id, stock) = match found {
            Some((product_id, Some(stock))) => (product_id, stock),
            None if units < 0 => return Err(Refusal::NoSuchProduct.into()),
            _ => continue,
        };
        if stock + units < 0 {
            let (variant_id, available) = (variant_id.to_owned(), stock as u32);
            return Err(Refusal::OutOfStock {
                variant_id,
                available,
            }
            .into());
        }
        let update = sqlx::query("update variants set stock = stock + $2 where id = $1");
        update
            .bind(variant_id)
            .bind(units)
            .execute(&mut *db)
            .await?;
        if stock == 0 || stock + units == 0 {
            crossed_zero.push(product_id);
        }
    }
    for product_id in crossed_zero {
        sqlx::query(
            "with next as (update shop set revision = revision + 1 returning revision)
             update products set revision = next.revision from next where id = $1",
        )
        .bind(product_id)
        .execute(&mut *db)
        .await?;
    }
    Ok(())
}

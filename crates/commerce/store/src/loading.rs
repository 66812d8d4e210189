//! Storing products.
//!
//! Revisions come from a counter in the `shop` row. Its lock is held until commit, so they become
//! visible in order and a reader of the feed misses none. Writers lock variants by id, then the
//! counter, then products.

use std::collections::{BTreeMap, HashSet};

use resolver::products;
use shop::{Currency, Product, ShopError, ShopResult};
use sqlx::{PgConnection, types::Json};

const BATCH: usize = 1000;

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
        let terms = products::product_terms(product).into_iter();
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

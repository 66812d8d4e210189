//! The catalogue.

use imports::{Catalogue, Options, records::Source};
use indicatif::ProgressBar;
use serde_json::json;
use service::Settings;
use shop::{Catalogue as _, Currency};
use sqlx::{PgConnection, PgPool};
use store::{PgShop, upsert_products};

use super::{Arguments, Report};

const PRODUCTS_A_STEP: usize = 2000;

#[derive(clap::Args)]
pub struct ProductOptions {
    /// The currency of the prices [default: the shop's, or else what the file suggests]
    #[arg(long, value_name = "CODE")]
    currency: Option<Currency>,
    /// The file is the whole catalogue, so take every other product off sale
    #[arg(long)]
    withdraw_missing: bool,
}

pub async fn import(
    pool: &PgPool,
    db: &mut PgConnection,
    (name, bytes): Source<'_>,
    (arguments, options): (&Arguments, &ProductOptions),
    settings: &Settings,
) -> anyhow::Result<Report> {
    let shop = PgShop::new(pool.clone());
    let own = shop.currency().await?;
    let reading = Options {
        today: tools::policy(settings)?.date(jiff::Timestamp::now()),
        encoding: arguments.encoding.as_deref(),
        currency: options.currency.or(own),
    };
    let catalogue = imports::read_products(name, bytes, reading)?;
    let (updated, withdrawn) = store(&shop, db, &catalogue, options.withdraw_missing).await?;
    let Catalogue {
        format,
        currency,
        currency_stated,
        products,
        notes,
        specifications,
        ..
    } = catalogue;
    let variants: usize = products.iter().map(|product| product.variants.len()).sum();
    let (products, assumed) = (
        products.len(),
        options.currency.is_none() && !currency_stated,
    );

    let mut summary = vec![format!(
        "{products} products with {variants} variants, of which the shop already had {updated}."
    )];
    if withdrawn > 0 {
        summary.push(format!("{withdrawn} others go off sale."));
    }
    summary.push(match (assumed, own) {
        (false, _) => format!("Prices are in {currency}."),
        (true, Some(_)) => format!("The file names no currency, so the shop's own, {currency}, is assumed."),
        (true, None) => format!(
            "The file names no currency, so {currency} is assumed. A shop's first import sets its currency; --currency names another."
        ),
    });
    if !specifications.is_empty() {
        let columns = specifications.join(", ");
        summary.push(format!(
            "Shoppers see these columns as specifications: {columns}."
        ));
    }
    Ok(Report {
        summary: summary.join("\n"),
        figures: json!({
            "products": products, "variants": variants, "updated": updated, "withdrawn": withdrawn, "format": format,
            "currency": currency, "currencyAssumed": assumed, "specifications": specifications,
        }),
        notes,
    })
}

/// Returns how many of the products the shop already had, and how many others went off sale.
async fn store(
    shop: &PgShop,
    db: &mut PgConnection,
    catalogue: &Catalogue,
    is_whole: bool,
) -> anyhow::Result<(i64, usize)> {
    let ids: Vec<&str> = catalogue
        .products
        .iter()
        .map(|product| product.id.as_str())
        .collect();
    let withdrawn = sqlx::query_scalar(
        "select product_id from variants where stock is distinct from 0 and ($3 or product_id = any($2))
         except select unnest($1::text[])",
    );
    let withdrawn = withdrawn
        .bind(&ids)
        .bind(&catalogue.withdrawn)
        .bind(is_whole);
    let withdrawn: Vec<String> = withdrawn.fetch_all(&mut *db).await?;
    // All at once, since a checkout that waits for the catalogue's counter may hold a later step's variants.
    let known: i64 = sqlx::query_scalar(
        "select count(distinct product_id) from (
             select product_id from variants where product_id = any($1::text[] || $2::text[])
             order by id for no key update
         ) locked",
    )
    .bind(&ids)
    .bind(&withdrawn)
    .fetch_one(&mut *db)
    .await?;
    let progress = ProgressBar::new((ids.len() + withdrawn.len()) as u64);
    for step in withdrawn.chunks(PRODUCTS_A_STEP) {
        let mut products = shop.products(step).await?;
        for variant in products
            .iter_mut()
            .flat_map(|product| &mut product.variants)
        {
            variant.stock = Some(0);
        }
        upsert_products(db, catalogue.currency, &products).await?;
        progress.inc(step.len() as u64);
    }
    for step in catalogue.products.chunks(PRODUCTS_A_STEP) {
        upsert_products(db, catalogue.currency, step).await?;
        progress.inc(step.len() as u64);
    }
    store::notices::hold_back_stock(db, &ids).await?;
    progress.finish_and_clear();
    Ok((known - withdrawn.len() as i64, withdrawn.len()))
}

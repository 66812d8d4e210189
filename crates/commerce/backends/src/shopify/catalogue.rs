//! The products that are on sale in the online store.

use serde::Deserialize;
use serde_json::json;
use shop::{Currency, Money};

use super::{
    Shopify,
    api::{Connection, number},
};
use crate::{Answer, contract as shown, http::malformed};

/// Enough for the 2,048 variants that a product may have.
const MAX_VARIANT_PAGES: usize = 9;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Product {
    id: String,
    title: String,
    description: String,
    vendor: String,
    product_type: String,
    tags: Vec<String>,
    variants: Connection<Variant>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Variant {
    id: String,
    price: String,
    inventory_quantity: Option<i32>,
    inventory_policy: String,
    inventory_item: Inventory,
    selected_options: Vec<Choice>,
}

#[derive(Deserialize)]
struct Inventory {
    tracked: bool,
}

#[derive(Deserialize)]
struct Choice {
    name: String,
    value: String,
}

impl Shopify {
    pub(super) async fn products(&self, after: Option<String>) -> Answer<shown::ProductPage> {
        let currency = self.store().await?.currency_code;
        let page = self
            .api
            .query_at_leisure("Products", json!({"after": after}), "/products");
        let page: Connection<Product> = page.await?;
        let (next, mut products) = (page.next(), Vec::new());
        for product in page.nodes {
            let variants = self.all_variants(&product.id, product.variants).await?;
            let variants = variants.into_iter().map(|it| it.publish(currency));
            products.push(shown::Product {
                id: number(&product.id),
                title: shown::Text::single(product.title),
                description: shown::Text::single(product.description),
                brand: shown::Text::single(product.vendor),
                category: shown::Text::single(product.product_type),
                tags: product.tags,
                variants: variants.collect::<Answer<_>>()?,
                ..shown::Product::default()
            });
        }
        Ok(shown::ProductPage {
            products,
            next_page_token: next.unwrap_or_default(),
        })
    }

    async fn all_variants(&self, id: &str, first: Connection<Variant>) -> Answer<Vec<Variant>> {
        let (mut next, mut variants) = (first.next(), first.nodes);
        for _ in 0..MAX_VARIANT_PAGES {
            let Some(after) = next else { break };
            let variables = json!({"id": id, "after": after});
            let page = self
                .api
                .query_at_leisure("MoreVariants", variables, "/product/variants");
            let page: Connection<Variant> = page.await?;
            next = page.next();
            variants.extend(page.nodes);
        }
        Ok(variants)
    }
}

impl Variant {
    fn publish(self, currency: Currency) -> Answer<shown::Variant> {
        let counted = self.inventory_item.tracked && self.inventory_policy == "DENY";
        let options = self.selected_options.into_iter();
        // Shopify gives a product without options one with this value.
        let options = options.filter(|it| it.value != "Default Title");
        Ok(shown::Variant {
            id: number(&self.id),
            options: options
                .map(|it| shown::Attribute::single(it.name, it.value))
                .collect(),
            price: Money::parse(&self.price, currency)
                .map_err(malformed)?
                .minor,
            stock: counted.then(|| self.inventory_quantity.unwrap_or(0).max(0).unsigned_abs()),
        })
    }
}

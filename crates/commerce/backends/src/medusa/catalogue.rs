//! What Medusa's storefront sells, at the prices that shoppers see there.

use serde::Deserialize;
use shop::Currency;
use text::Localized;
use tonic::Status;

use super::{
    Medusa,
    api::{
        Id, Named,
        Side::{Admin, Store},
        minor,
    },
    orders::MANUAL_PAYMENT,
};
use crate::{Answer, contract as shown};

const PAGE: usize = 50;
/// Without `*options`, a variant's options come with no titles.
const FIELDS: &str = "id,title,subtitle,description,material,*type,*tags,*categories,*options,\
    *variants.options,*variants.calculated_price,variants.inventory_quantity,\
    variants.manage_inventory,variants.allow_backorder";

/// The store's default region and sales channel.
pub struct Storefront {
    pub publishable_key: String,
    pub region_id: String,
    pub currency: Currency,
    pub countries: Vec<String>,
    pub takes_unpaid_orders: bool,
}

#[derive(Deserialize)]
struct Stores {
    stores: Vec<Defaults>,
}

#[derive(Deserialize)]
struct Defaults {
    default_region_id: Option<String>,
    default_sales_channel_id: Option<String>,
}

#[derive(Deserialize)]
struct Regions {
    regions: Vec<Region>,
}

#[derive(Deserialize)]
struct Region {
    id: String,
    currency_code: Currency,
    countries: Vec<Country>,
    payment_providers: Vec<Id>,
}

#[derive(Deserialize)]
struct Country {
    iso_2: String,
}

#[derive(Deserialize)]
struct Keys {
    api_keys: Vec<Key>,
}

#[derive(Deserialize)]
struct Key {
    token: String,
    revoked_at: Option<String>,
    sales_channels: Vec<Id>,
}

#[derive(Deserialize)]
struct Page {
    products: Vec<Product>,
    count: usize,
}

#[derive(Deserialize)]
struct Product {
    id: String,
    title: String,
    subtitle: Option<String>,
    description: Option<String>,
    material: Option<String>,
    r#type: Option<Named>,
    tags: Vec<Named>,
    #[serde(default)]
    categories: Vec<Named>,
    variants: Vec<Variant>,
}

#[derive(Deserialize)]
struct Variant {
    id: String,
    options: Vec<Choice>,
    calculated_price: Option<Price>,
    manage_inventory: bool,
    allow_backorder: bool,
    inventory_quantity: Option<i64>,
}

#[derive(Deserialize)]
struct Choice {
    value: String,
    option: Named,
}

#[derive(Deserialize)]
struct Price {
    calculated_amount: Option<f64>,
}

impl Medusa {
    pub(super) async fn storefront(&self) -> Answer<&Storefront> {
        let find = || self.find_storefront();
        self.storefront.get_or_try_init(find).await
    }

    async fn find_storefront(&self) -> Answer<Storefront> {
        let lacks = |what| Status::unavailable(format!("Medusa has no {what}"));
        let Stores { stores } = self.api.get(Admin, "stores", &[]).await?;
        let store = stores.first().ok_or_else(|| lacks("store"))?;

        let fields = "id,currency_code,countries.iso_2,payment_providers.id";
        let mut query = vec![("fields", fields), ("order", "created_at"), ("limit", "1")];
        query.extend(store.default_region_id.as_deref().map(|id| ("id", id)));
        let Regions { mut regions } = self.api.get(Admin, "regions", &query).await?;
        let region = regions.pop().ok_or_else(|| lacks("region"))?;

        let fields = "token,revoked_at,sales_channels.id";
        let query = [
            ("type", "publishable"),
            ("fields", fields),
            ("limit", "100"),
        ];
        let Keys { api_keys } = self.api.get(Admin, "api-keys", &query).await?;
        // With several channels, Medusa cannot tell whose stock to count.
        let is_default = |key: &Key| match &key.sales_channels[..] {
            [only] => Some(&only.id) == store.default_sales_channel_id.as_ref(),
            _ => false,
        };
        let mut keys = api_keys.into_iter();
        let key = keys.find(|key| key.revoked_at.is_none() && is_default(key));
        let key =
            key.ok_or_else(|| lacks("publishable key for its default sales channel alone"))?;

        let mut providers = region.payment_providers.iter();
        Ok(Storefront {
            takes_unpaid_orders: providers.any(|provider| provider.id == MANUAL_PAYMENT),
            publishable_key: key.token,
            region_id: region.id,
            currency: region.currency_code,
            countries: region.countries.into_iter().map(|it| it.iso_2).collect(),
        })
    }

    pub(super) async fn products(&self, offset: usize) -> Answer<shown::ProductPage> {
        let storefront = self.storefront().await?;
        let query = [
            ("region_id", storefront.region_id.as_str()),
            ("order", "id"),
            ("offset", &offset.to_string()),
            ("limit", &PAGE.to_string()),
            ("fields", FIELDS),
        ];
        let store = Store(&storefront.publishable_key);
        let page: Page = self.api.get(store, "products", &query).await?;
        let next = Some(offset.saturating_add(PAGE)).filter(|next| *next < page.count);
        let products = page.products.into_iter();
        let products = products.map(|product| product.publish(storefront.currency));
        Ok(shown::ProductPage {
            // One without a price in this region is not on sale.
            products: products.filter(|it| !it.variants.is_empty()).collect(),
            next_page_token: next.map(|next| next.to_string()).unwrap_or_default(),
        })
    }
}

impl Product {
    fn publish(mut self, currency: Currency) -> shown::Product {
        // A subtitle in the other script is the title's translation.
        let (title, subtitle) = (self.title, self.subtitle.unwrap_or_default());
        let [mut title, subtitle] = [title, subtitle].map(Localized::single);
        if title.zh.is_empty() {
            title.zh = subtitle.zh;
        } else {
            title.en = subtitle.en;
        }
        // Sorted, so that a product that has not changed compares equal.
        self.variants.sort_by(|one, other| one.id.cmp(&other.id));
        let names = |all: Vec<Named>| {
            let mut names: Vec<String> = all.into_iter().map(|it| it.name).collect();
            names.sort();
            names
        };
        let kinds = self.r#type.into_iter().map(|it| it.name);
        let kinds: Vec<String> = kinds.chain(names(self.categories)).collect();
        let material = self.material.filter(|material| !material.is_empty());
        let material = material.map(|it| shown::Attribute::single("Material", it));
        let variants = self.variants.into_iter();
        shown::Product {
            id: self.id,
            title: Some(title.into()),
            description: self.description.and_then(shown::Text::single),
            brand: None,
            category: kinds.first().and_then(shown::Text::single),
            keywords: kinds,
            tags: names(self.tags),
            specifications: Vec::from_iter(material),
            variants: variants.filter_map(|it| it.publish(currency)).collect(),
        }
    }
}

impl Variant {
    fn publish(mut self, currency: Currency) -> Option<shown::Variant> {
        let counted = self.manage_inventory && !self.allow_backorder;
        let units = self.inventory_quantity.unwrap_or(0);
        // Medusa gives a product without options one of this name.
        self.options.retain(|it| it.option.name != "Default option");
        self.options.sort_by_key(|it| it.option.name.clone());
        let options = self.options.into_iter();
        let options = options.map(|it| shown::Attribute::single(it.option.name, it.value));
        Some(shown::Variant {
            id: self.id,
            options: options.collect(),
            price: minor(self.calculated_price?.calculated_amount?, currency),
            stock: counted.then(|| units.clamp(0, u32::MAX.into()) as u32),
        })
    }
}

//! What the shop sells. The serde form is one line of a JSON Lines catalogue.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::{Language, Localized};

use crate::{Currency, Refusal, ShopResult};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Product {
    pub id: String,
    pub title: Localized,
    pub brand: Localized,
    pub category: Localized,
    /// The nouns that shoppers call it by, in any language.
    pub keywords: Vec<String>,
    /// What it is for, and the marks that the return policy's exclusions name.
    pub tags: Vec<String>,
    pub description: Localized,
    pub attributes: Vec<Attribute>,
    pub faq: Vec<Faq>,
    pub reviews: Vec<Review>,
    pub sold: u64,
    pub variants: Vec<Variant>,
}

impl Product {
    pub fn find_variant<'a>(products: &'a [Self], id: &str) -> Option<(&'a Self, &'a Variant)> {
        products
            .iter()
            .find_map(|product| Some((product, product.variant(id)?)))
    }

    pub fn variant(&self, id: &str) -> Option<&Variant> {
        self.variants.iter().find(|variant| variant.id == id)
    }

    pub fn in_stock(&self) -> bool {
        self.variants.iter().any(Variant::in_stock)
    }

    /// The cheapest variant in stock, or else the cheapest.
    pub fn cheapest(&self) -> Option<&Variant> {
        self.variants
            .iter()
            .min_by_key(|variant| (!variant.in_stock(), variant.price))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Variant {
    /// Unique in the whole shop.
    pub id: String,
    #[serde(default)]
    pub options: Vec<Attribute>,
    /// In minor units of the shop's currency.
    pub price: i64,
    /// `None` when stock is not tracked.
    pub stock: Option<u32>,
}

impl Variant {
    pub fn in_stock(&self) -> bool {
        self.has(1)
    }

    pub fn has(&self, quantity: u32) -> bool {
        self.stock.is_none_or(|stock| stock >= quantity)
    }

    pub fn check_stock(&self, quantity: u32) -> Result<(), Refusal> {
        match self.stock {
            Some(available) if available < quantity => Err(Refusal::OutOfStock {
                variant_id: self.id.clone(),
                available,
            }),
            _ => Ok(()),
        }
    }
}

/// A product's specification, or a variant's option.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Attribute {
    pub name: Localized,
    pub value: Localized,
}

/// The values alone, such as `White / M`.
pub fn describe_options(options: &[Attribute], language: Language) -> String {
    options
        .iter()
        .map(|option| option.value.get(language))
        .collect::<Vec<_>>()
        .join(" / ")
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Faq {
    pub question: Localized,
    pub answer: Localized,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    /// One to five stars.
    pub rating: u8,
    pub text: Localized,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CatalogueChanges {
    /// Empty once the reader has caught up.
    pub products: Vec<Product>,
    /// Where the next read starts.
    pub revision: i64,
}

#[async_trait]
pub trait Catalogue {
    /// `None` until the shop has a catalogue.
    async fn currency(&self) -> ShopResult<Option<Currency>>;

    /// Those of `ids` that exist, in the order asked, with live prices and stock.
    async fn products(&self, ids: &[String]) -> ShopResult<Vec<Product>>;

    /// Up to 24 products whose ids or names share words with `clause`, the likeliest first. They
    /// are candidates for the resolver.
    async fn products_named(&self, clause: &str) -> ShopResult<Vec<Product>>;

    /// The products that these variants belong to, each once.
    async fn products_of_variants(&self, variant_ids: &[String]) -> ShopResult<Vec<Product>>;

    /// Up to `limit` products changed after `revision`; 0 reads the whole catalogue. Selling out
    /// and coming back into stock count as changes, and other movements of stock do not.
    async fn catalogue_changes(&self, revision: i64, limit: u32) -> ShopResult<CatalogueChanges>;
}

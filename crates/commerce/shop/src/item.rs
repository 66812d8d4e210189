//! A variant as a cart, an order or a ticket keeps it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::{Language, Localized};

use crate::{Attribute, Product, Variant, describe_options};

/// A variant as it was when chosen, with enough words to recognise it without the catalogue.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Item {
    pub product_id: String,
    pub variant_id: String,
    pub title: Localized,
    pub category: Localized,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<Attribute>,
}

impl Item {
    pub fn new(product: &Product, variant: &Variant) -> Self {
        Self {
            product_id: product.id.clone(),
            variant_id: variant.id.clone(),
            title: product.title.clone(),
            category: product.category.clone(),
            keywords: product.keywords.clone(),
            tags: product.tags.clone(),
            options: variant.options.clone(),
        }
    }

    /// The title and options, such as `Cotton T-shirt (White / M)`.
    pub fn name(&self, language: Language) -> String {
        let title = self.title.get(language);
        let options = describe_options(&self.options, language);
        match language {
            _ if options.is_empty() => title.to_owned(),
            Language::Zh => format!("{title}（{options}）"),
            Language::En => format!("{title} ({options})"),
        }
    }
}

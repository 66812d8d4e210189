//! A product as the search sees it: its kinds, qualities and measures, whatever its language.

mod reading;

use std::sync::Arc;

use retrieval::{Document, Field};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shop::{Product, Variant};

pub(crate) use self::reading::{brands, categories, compound, is_own_name};
use self::reading::{
    colours, distinct, goods, kinds_named, qualities, read, spaced, specifications, widened,
};
use crate::lexicon::class_of;
use resolver::measures::Quantity;

const MAX_DESCRIPTION_CHARS: usize = 600;

type Ids = Vec<Arc<str>>;

/// Its serde form is its product's.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Product", into = "Product")]
pub struct Listing {
    /// Without its reviews and FAQ.
    pub product: Product,
    /// What its title and keywords call it, the narrowest kind first.
    pub(crate) kinds: Ids,
    /// What its category calls it.
    pub(crate) filed_under: Ids,
    pub(crate) qualities: Ids,
    pub(crate) brands: Ids,
    /// Each variant's colours.
    pub(crate) colours: Vec<Ids>,
    pub(crate) specifications: Vec<Specification>,
    /// Its names and option values, normalised, with a space on each side of every word.
    names: String,
    rating: Option<f32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Specification {
    pub(crate) measure: Option<Arc<str>>,
    pub(crate) quantity: Quantity,
    /// Its place among the product's attributes, unless the title or an option gave it.
    pub(crate) attribute: Option<usize>,
}

impl From<Listing> for Product {
    fn from(listing: Listing) -> Self {
        listing.product
    }
}

impl From<Product> for Listing {
    fn from(mut product: Product) -> Self {
        let reviews = std::mem::take(&mut product.reviews);
        let stars: f32 = reviews.iter().map(|review| f32::from(review.rating)).sum();
        product.faq = Vec::new();
        for description in [&mut product.description.zh, &mut product.description.en] {
            *description = description.chars().take(MAX_DESCRIPTION_CHARS).collect();
        }
        let keywords = || product.keywords.iter().map(String::as_str);
        let titled = product
            .title
            .versions()
            .flat_map(|title| goods(&read(title)));
        let options = || product.variants.iter().flat_map(|variant| &variant.options);
        let names = (product.title.versions().chain(keywords()))
            .chain(product.category.versions().chain(product.brand.versions()))
            .chain(options().flat_map(|option| option.value.versions()));
        Self {
            kinds: widened(titled.chain(keywords().flat_map(kinds_named))),
            filed_under: widened(categories(&product).flat_map(kinds_named)),
            qualities: qualities(&product),
            brands: brands(&product.brand),
            colours: colours(&product),
            specifications: specifications(&product),
            names: distinct(names.map(spaced)).join("|"),
            rating: (!reviews.is_empty()).then(|| stars / reviews.len() as f32),
            product,
        }
    }
}

impl Listing {
    /// Whether `live` is this product, with the same prices and the same variants in stock.
    pub fn sells_as(&self, live: &Product) -> bool {
        let terms = |variant: &Variant| (variant.price, variant.in_stock());
        self.product.id == live.id
            && self
                .product
                .variants
                .iter()
                .map(terms)
                .eq(live.variants.iter().map(terms))
    }

    pub fn has(&self, quality: &str) -> bool {
        self.qualities.iter().any(|own| **own == *quality)
    }

    pub fn is_a(&self, kind: &str) -> bool {
        self.kinds
            .iter()
            .chain(&self.filed_under)
            .any(|own| **own == *kind)
    }

    /// The kind that its like belong to: its category where its name agrees, or else its name.
    pub fn kind(&self) -> Option<&Arc<str>> {
        let agreed = self
            .filed_under
            .first()
            .filter(|kind| self.kinds.contains(kind));
        agreed.or(self.kinds.first()).or(self.filed_under.first())
    }

    /// A catalogue's brand may be missing from a listing that has it in its title.
    pub(crate) fn is_by(&self, brand: &str) -> bool {
        let titled = || {
            self.names.match_indices(' ').any(|(at, _)| {
                let mut rest = brand;
                let words = self.names[at..].split_whitespace();
                words
                    .map_while(|word| {
                        rest = rest.strip_prefix(word)?;
                        Some(rest)
                    })
                    .any(str::is_empty)
            })
        };
        self.brands.iter().any(|own| **own == *brand) || class_of(brand).is_none() && titled()
    }

    pub(crate) fn is_named(&self, word: &str) -> bool {
        let singular = word.strip_suffix('s').filter(|stem| stem.len() > 2);
        let forms = [word, singular.unwrap_or(word), &format!("{word}s")];
        forms.iter().any(|form| self.names.contains(&spaced(form)))
    }

    pub(crate) fn specification(&self, measure: &str) -> Option<&Specification> {
        let stand_ins: &[&str] = match measure {
            "size" => &["screen", "capacity", "size"],
            "battery" => &["battery", "capacity"],
            _ => &[measure],
        };
        stand_ins.iter().find_map(|&measure| {
            let mut all = self.specifications.iter();
            all.find(|found| found.measure.as_deref() == Some(measure))
        })
    }

    pub(crate) fn amount(&self, measure: &str) -> Option<f32> {
        match measure {
            "price" => self.product.cheapest().map(|variant| variant.price as f32),
            "sales" => Some(self.product.sold as f32).filter(|&sold| sold > 0.0),
            "rating" => self.rating,
            _ => self
                .specification(measure)
                .map(|found| found.quantity.value),
        }
    }
}

impl Document for Listing {
    fn id(&self) -> &str {
        &self.product.id
    }

    fn fields(&self) -> Vec<Field<'_>> {
        let product = &self.product;
        let texts = [
            (&product.title, 1.0),
            (&product.brand, 1.0),
            (&product.category, 0.5),
            (&product.description, 0.3),
        ];
        let values = product
            .attributes
            .iter()
            .map(|attribute| (&attribute.value, 0.3));
        let localized = texts.into_iter().chain(values);
        let ids = [
            &self.kinds,
            &self.filed_under,
            &self.qualities,
            &self.brands,
        ];
        localized
            .flat_map(|(text, weight)| text.versions().map(move |text| Field::new(text, weight)))
            .chain(
                product
                    .keywords
                    .iter()
                    .chain(&product.tags)
                    .map(|word| Field::new(word, 0.5)),
            )
            .chain(
                ids.into_iter()
                    .flatten()
                    .map(|id| Field::new(marker(id), 0.2)),
            )
            .collect()
    }

    fn pieces(&self) -> Vec<String> {
        let product = &self.product;
        let openings = product
            .description
            .versions()
            .filter_map(|text| text::short_spans(text).next());
        product
            .title
            .versions()
            .chain(openings)
            .map(String::from)
            .collect()
    }
}

/// A term's id as a word that no text contains, so that the index finds a kind in any language.
pub(crate) fn marker(id: &str) -> String {
    let letters = id.chars().map(|c| match c {
        'a'..='z' => c.to_string(),
        _ => u32::from(c).to_string(),
    });
    format!("0{}0", letters.collect::<String>())
}

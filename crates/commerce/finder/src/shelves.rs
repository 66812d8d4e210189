//! The catalogue in memory: its index, and the names that only it knows.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use retrieval::Index;
use shop::Product;
use text::{Language, Localized};

use crate::lexicon::{Class, Lexicon, class_of, key, label};
use crate::listing::{categories, is_own_name};
use crate::{Heard, Listing};

#[derive(Default)]
pub struct Shelves {
    pub index: Index<Listing>,
    names: RwLock<Names>,
}

#[derive(Default)]
struct Names {
    lexicon: Lexicon,
    labels: HashMap<Arc<str>, Localized>,
    /// Units sold of each kind, each product counting one more.
    sales: HashMap<Arc<str>, u64>,
}

impl Shelves {
    /// Adds a product, or replaces the one with its id.
    pub fn stock(&self, product: Product) {
        let listing = Listing::from(product);
        let product = &listing.product;
        let own = product
            .keywords
            .iter()
            .map(String::as_str)
            .chain(categories(product));
        let own: Vec<&str> = own.filter(|name| is_own_name(name)).collect();
        let old = self.index.get(&product.id);
        let mut names = self.names.write().unwrap_or_else(PoisonError::into_inner);
        for name in own {
            let id = key(name).into();
            names.lexicon.add_with_plural(name, Class::Thing, &id);
            names
                .labels
                .entry(id)
                .or_insert_with(|| Localized::single(name));
        }
        if let Some(brand) = listing.brands.first() {
            for name in product.brand.versions() {
                names.lexicon.add(name, Class::Brand, brand);
            }
            names
                .labels
                .entry(brand.clone())
                .or_insert_with(|| product.brand.clone());
        }
        for (counted, sign) in old
            .as_deref()
            .map(|old| (old, -1))
            .into_iter()
            .chain([(&listing, 1)])
        {
            if let Some(kind) = counted.kind() {
                let sales = names.sales.entry(kind.clone()).or_default();
                *sales = sales
                    .saturating_add_signed(sign * (counted.product.sold.min(1 << 40) as i64 + 1));
            }
        }
        drop(names);
        self.index.upsert(listing);
    }

    pub fn hear(&self, message: &str) -> Heard {
        Heard::new(message, &self.names().lexicon)
    }

    /// What a reply calls a kind, a brand or a quality.
    pub fn name(&self, id: &str, language: Language) -> String {
        let names = self.names();
        let parts = id.split('+').map(|id| match names.labels.get(id) {
            Some(own) if class_of(id).is_none() => own.get(language),
            _ => label(id, language),
        });
        match (&parts.collect::<Vec<_>>()[..], language) {
            ([goods, part], Language::En) => format!("{part} for {goods}"),
            (parts, _) => parts.concat(),
        }
    }

    /// The kinds that sell most, the best first.
    pub(crate) fn best_selling_kinds(&self, count: usize) -> Vec<Arc<str>> {
        let names = self.names();
        let mut kinds: Vec<_> = names.sales.iter().filter(|(_, sold)| **sold > 0).collect();
        kinds.sort_unstable_by(|a, b| b.1.cmp(a.1).then(a.0.cmp(b.0)));
        kinds
            .into_iter()
            .take(count)
            .map(|(kind, _)| kind.clone())
            .collect()
    }

    fn names(&self) -> RwLockReadGuard<'_, Names> {
        self.names.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FromIterator<Product> for Shelves {
    fn from_iter<I: IntoIterator<Item = Product>>(products: I) -> Self {
        let shelves = Self::default();
        products
            .into_iter()
            .for_each(|product| shelves.stock(product));
        shelves
    }
}

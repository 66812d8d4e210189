//! The catalogue's items that an order file names.

use std::collections::HashMap;

use shop::{Item, Product};

/// The catalogue's items that a file names, by SKU, or by product id where that leaves no choice.
#[derive(Default)]
pub struct Goods(pub(super) HashMap<String, Item>);

impl Goods {
    pub fn add(&mut self, products: Vec<Product>) {
        for product in products {
            for variant in &product.variants {
                self.0
                    .insert(variant.id.clone(), Item::new(&product, variant));
            }
            if let [only] = &product.variants[..] {
                self.0
                    .entry(product.id.clone())
                    .or_insert_with(|| Item::new(&product, only));
            }
        }
    }
}

//! Products as their rows come in, and what is wrong with those rows.

use std::collections::HashMap;

use shop::{Attribute, Product, Variant};
use tables::Table;
use text::Localized;

use crate::cells::Cells;
use crate::columns::{Columns, Field};
use crate::numbers::Notation;
use crate::sheet::{Remarks, data_rows};
use crate::{Catalogue, Format, ImportError, Remark};

const MAX_VARIANTS: usize = 2048;
const MAX_ID_BYTES: usize = 255;

pub struct Drafts {
    format: Format,
    pub notation: Notation,
    /// Each with its first row.
    products: Vec<(usize, Product)>,
    places: HashMap<String, usize>,
    variant_rows: HashMap<String, usize>,
    pub withdrawn: Vec<String>,
    pub specifications: Vec<String>,
    remarks: Remarks,
}

pub type Read = Result<(), String>;

impl Drafts {
    pub fn new(format: Format, notation: Notation) -> Self {
        Self {
            format,
            notation,
            products: Vec::new(),
            places: HashMap::new(),
            variant_rows: HashMap::new(),
            withdrawn: Vec::new(),
            specifications: Vec::new(),
            remarks: Remarks::default(),
        }
    }

    /// Gives `read` each row of data.
    pub fn read(
        &mut self,
        table: &Table,
        columns: &Columns,
        mut read: impl FnMut(&mut Self, Cells) -> Read,
    ) {
        for cells in data_rows(table, columns, &mut self.remarks) {
            if let Err(cause) = read(self, cells) {
                self.remarks.faults.push(cells.fault(cause));
            }
        }
    }

    pub fn note(&mut self, row: usize, cause: String) {
        self.remarks.note(row, cause);
    }

    pub fn get(&mut self, id: &str) -> Option<&mut Product> {
        self.places.get(id).map(|&at| &mut self.products[at].1)
    }

    /// The options of the product's first variant.
    pub fn first_options(&self, id: &str) -> &[Attribute] {
        let product = self.places.get(id).map(|&at| &self.products[at].1);
        let first = product.and_then(|product| product.variants.first());
        first.map_or(&[], |variant| &variant.options)
    }

    /// Starts a product from the fields that every format has.
    pub fn start(
        &mut self,
        id: &str,
        cells: Cells,
        category: &[Field],
    ) -> Result<&mut Product, String> {
        let product = Product {
            id: id.into(),
            title: cells.localized(&[Field::Title]),
            brand: cells.localized(&[Field::Brand]),
            category: cells.localized(category),
            keywords: cells.list(Field::Keywords),
            tags: cells.list(Field::Tags),
            description: cells.localized(&[Field::Description, Field::Summary]),
            ..Product::default()
        };
        self.push(cells.row.number, product)
    }

    fn push(&mut self, row: usize, product: Product) -> Result<&mut Product, String> {
        if product.title.versions().next().is_none() {
            return Err("it has no title".into());
        }
        if !(1..=MAX_ID_BYTES).contains(&product.id.len()) {
            return Err(format!("its id must be 1 to {MAX_ID_BYTES} bytes long"));
        }
        if let Some(&at) = self.places.get(&product.id) {
            return Err(format!(
                "row {} has the id {:?} too",
                self.products[at].0, product.id
            ));
        }
        self.places.insert(product.id.clone(), self.products.len());
        Ok(&mut self.products.push_mut((row, product)).1)
    }

    pub fn add_whole(&mut self, row: usize, mut product: Product) {
        let (id, variants) = (product.id.clone(), std::mem::take(&mut product.variants));
        let added = self.push(row, product).map(drop);
        let added = added.and_then(|()| {
            variants
                .into_iter()
                .try_for_each(|variant| self.add_variant(&id, row, variant))
        });
        self.remarks
            .faults
            .extend(added.err().map(|cause| Remark { row, cause }));
    }

    /// A variant with no id is named after its product and options.
    pub fn add_variant(&mut self, product_id: &str, row: usize, mut variant: Variant) -> Read {
        if variant.id.is_empty() {
            variant.id = variant_id(product_id, &variant.options);
        }
        if let Some(first) = self.variant_rows.get(&variant.id) {
            // Shopify lets variants share a SKU, or have none.
            if self.format != Format::Shopify {
                return Err(format!(
                    "it repeats {:?} of row {first}; give each row its own SKU or options",
                    variant.id
                ));
            }
            let (shared, own) = (&variant.id, variant_id(product_id, &variant.options));
            let mut ids = [own.clone()]
                .into_iter()
                .chain((2..).map(|number| format!("{own}-{number}")));
            let id = ids
                .find(|id| !self.variant_rows.contains_key(id))
                .unwrap_or(own);
            self.note(
                row,
                format!("row {first} is {shared:?} too, so this variant is {id:?}"),
            );
            variant.id = id;
        }
        self.variant_rows.insert(variant.id.clone(), row);
        let product = self
            .get(product_id)
            .ok_or_else(|| format!("its product {product_id:?} is not in the file"))?;
        match () {
            () if variant.price < 0 => return Err("its price is below zero".into()),
            () if product.variants.len() == MAX_VARIANTS => {
                return Err(format!("a product has at most {MAX_VARIANTS} variants"));
            }
            () => product.variants.push(variant),
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Catalogue, ImportError> {
        let withdrawn: std::collections::HashSet<&String> = self.withdrawn.iter().collect();
        let mut products = Vec::with_capacity(self.products.len());
        for (row, product) in self.products {
            let cause = match () {
                () if withdrawn.contains(&product.id) => "it is not for sale",
                () if product.variants.is_empty() => "it has no price",
                () => {
                    products.push(product);
                    continue;
                }
            };
            self.remarks
                .note(row, format!("{:?} is left out: {cause}", product.id));
        }
        let notes = self.remarks.finish()?;
        if products.is_empty() && self.withdrawn.is_empty() {
            return Err(ImportError::Empty("product that can be sold"));
        }
        Ok(Catalogue {
            format: self.format,
            currency: self.notation.currency,
            currency_stated: self.notation.currency_stated,
            products,
            withdrawn: self.withdrawn,
            notes,
            specifications: self.specifications,
        })
    }
}

pub fn attribute(name: &str, value: &str) -> Attribute {
    Attribute {
        name: Localized::single(name),
        value: Localized::single(value),
    }
}

pub fn slug(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_alphanumeric() && c != '+')
        .filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

fn variant_id(product_id: &str, options: &[Attribute]) -> String {
    let values = options
        .iter()
        .flat_map(|option| option.value.versions())
        .map(slug);
    values.fold(product_id.to_owned(), |id, value| format!("{id}-{value}"))
}

//! Shopify's product CSV: the rows of one handle are a product's variants and pictures.

use shop::{Attribute, Variant};
use text::Localized;

use crate::cells::Cells;
use crate::columns::Field;
use crate::draft::{Drafts, Read};
use crate::options::add_paired;

pub fn read(drafts: &mut Drafts, cells: Cells) -> Read {
    let (handle, row) = (cells.get(Field::Handle), cells.row.number);
    if handle.is_empty() {
        return Err("it has no handle".into());
    }
    let cell = |keys: &[&str]| cells.under(keys).unwrap_or_default();
    if drafts.get(handle).is_none() {
        drafts.start(handle, cells, &[Field::Type, Field::Category])?;
        if cells.denies(Field::Published) {
            drafts.withdrawn.push(handle.into());
        }
    }
    let grams = drafts
        .notation
        .measure(cell(&["variantgrams", "weightvalue"]), "g");
    if let Some((product, grams)) = drafts.get(handle).zip(grams.filter(|&grams| grams > 0.0)) {
        product.attributes = vec![weight(product.attributes.first(), grams)];
    }
    let mut options = Vec::new();
    add_paired(cells, drafts.first_options(handle), &mut options);
    let Some(price) = drafts.notation.price(cells, &[Field::Price])? else {
        let is_picture = options.is_empty()
            && cells
                .first(&[Field::Sku, Field::Title, Field::Stock])
                .is_empty();
        return if is_picture {
            Ok(())
        } else {
            Err("it has no price".into())
        };
    };
    let untracked = cells.under(&["variantinventorytracker", "inventorytracker"]) == Some("");
    let oversells = cell(&["variantinventorypolicy", "continuesellingwhenoutofstock"])
        .eq_ignore_ascii_case("continue");
    let stock = drafts.notation.count(cells, Field::Stock)?;
    let stock = stock.filter(|&stock| !oversells && (stock > 0 || !untracked));
    let id = cells.get(Field::Sku).trim_start_matches('\'').into();
    drafts.add_variant(
        handle,
        row,
        Variant {
            id,
            options,
            price,
            stock,
        },
    )
}

/// The range of the variants' weights, once it takes in `grams`.
fn weight(so_far: Option<&Attribute>, grams: f32) -> Attribute {
    let ends = so_far
        .into_iter()
        .flat_map(|weight| weight.value.en.split(['–', ' ']));
    let ends = ends.filter_map(|end| end.parse::<f32>().ok());
    let (least, most) = ends.fold((grams, grams), |(least, most), end| {
        (least.min(end), most.max(end))
    });
    let value = if least == most {
        format!("{least} g")
    } else {
        format!("{least}–{most} g")
    };
    Attribute {
        name: Localized::new("重量", "Weight"),
        value: Localized::single(value),
    }
}

//! The short names that shoppers call a model by: "Aero 14", "City Pack", "Pacelet Hook".

use shop::Product;
use text::{is_han, normalize, words};

/// Normalised, and of two words or more, since one word is too often an everyday one.
pub fn model_names(product: &Product) -> Vec<String> {
    let brands: Vec<_> = product.brand.versions().map(normalize).collect();
    let mut names = Vec::new();
    for title in product.title.versions().map(normalize) {
        let rest = brands
            .iter()
            .find_map(|brand| title.strip_prefix(brand.as_str()));
        let latin = words(rest.unwrap_or(&title)).take_while(|word| word.is_ascii());
        let latin: Vec<_> = latin.collect();
        let is_a_word =
            |word: &str| word.len() > 2 && word.bytes().all(|b| b.is_ascii_alphabetic());
        // A Chinese title translates every word but the model's name. Elsewhere only a number shows one.
        let is_translated = title.contains(is_han);
        match latin[..] {
            [first, second, ..]
                if is_a_word(first)
                    && (second.bytes().all(|b| b.is_ascii_digit())
                        || is_translated && is_a_word(second)) =>
            {
                names.push(format!("{first} {second}"));
            }
            _ => {}
        }
        if let Some(first) = latin.first().filter(|_| is_translated) {
            names.extend(brands.iter().map(|brand| format!("{brand} {first}")));
        }
    }
    names
}

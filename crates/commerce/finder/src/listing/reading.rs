//! Reading a product's texts through the word lists.

use std::sync::Arc;

use shop::{Attribute, Product};
use text::{Localized, normalize};

use super::{Ids, Specification};
use crate::lexicon::{Class, Term, key, terms, with_wider};
use resolver::measures::quantities;

const DENIALS: &[&str] = &[
    "no",
    "none",
    "not ",
    "false",
    "passive",
    "无",
    "否",
    "没有",
    "不支持",
    "不保",
    "不可",
    "被动",
];

pub(super) fn read(text: &str) -> Vec<Term> {
    terms(&normalize(text))
}

pub(super) fn spaced(text: &str) -> String {
    text::words(&normalize(text)).fold(" ".to_owned(), |all, word| all + word + " ")
}

pub(super) fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

pub(super) fn widened(ids: impl Iterator<Item = Arc<str>>) -> Ids {
    distinct(ids.flat_map(|id| with_wider(&id)))
}

pub(crate) fn compound(goods: &str, part: &str) -> Arc<str> {
    format!("{goods}+{part}").into()
}

/// The goods that a name stands for: not the laptop of a laptop bag, or of a bag for laptops.
pub(super) fn goods(terms: &[Term]) -> Ids {
    let mut found = Vec::new();
    let subject = terms
        .iter()
        .take_while(|term| term.class != Class::For)
        .count();
    for (at, term) in terms[..subject].iter().enumerate() {
        let next = terms.get(at + 1);
        match next.map(|next| (next.class, &next.id)) {
            Some((Class::Part, part)) if term.class.is_goods() => {
                found.push(compound(&term.id, part))
            }
            Some((Class::Thing, _)) => {}
            // "Coffee, 20 bags" counts them.
            _ if !found.is_empty() && terms[at - 1].id.parse::<u32>().is_ok() => {}
            _ if term.class == Class::Part => {
                let fitted = terms[subject..]
                    .iter()
                    .filter(|other| other.class.is_goods());
                found.extend(fitted.map(|other| compound(&other.id, &term.id)));
                found.push(term.id.clone());
            }
            _ if term.class.is_goods() => found.push(term.id.clone()),
            _ => {}
        }
    }
    found
}

/// Each level of a path such as `Clothing > Hoodies`, the narrowest first.
pub(crate) fn categories(product: &Product) -> impl Iterator<Item = &str> {
    product
        .category
        .versions()
        .flat_map(|path| path.rsplit(['>', '/', ',']).map(str::trim))
}

/// Whether only this catalogue knows a keyword or category as the name of a kind.
pub(crate) fn is_own_name(name: &str) -> bool {
    let terms = read(name);
    let known =
        |term: &Term| term.class.is_goods() || term.class.is_quality() || term.class == Class::Stop;
    !terms.iter().all(known)
}

pub(super) fn kinds_named(name: &str) -> Ids {
    let mut kinds = goods(&read(name));
    if is_own_name(name) {
        kinds.push(key(name).into());
    }
    kinds
}

fn is_denial(value: &Localized) -> bool {
    value.versions().map(normalize).any(|value| {
        let opens = |denial: &&str| denial.len() > 3 && value.starts_with(denial);
        DENIALS.contains(&value.as_str()) || DENIALS.iter().any(opens)
    })
}

pub(super) fn qualities(product: &Product) -> Ids {
    let affirmed = product
        .attributes
        .iter()
        .filter(|attribute| !is_denial(&attribute.value));
    // A fit of "in-ear" is a quality, and so is a "water resistance" of anything. A guide to sizes
    // or care speaks of other things.
    let brief = affirmed.filter(|attribute| {
        attribute
            .value
            .versions()
            .all(|value| text::width(value) <= 48)
    });
    let texts = [&product.title, &product.category, &product.description].into_iter();
    let texts = texts.chain(brief.flat_map(|attribute| [&attribute.name, &attribute.value]));
    let texts = texts.flat_map(Localized::versions).chain(
        product
            .tags
            .iter()
            .chain(&product.keywords)
            .map(String::as_str),
    );
    widened(texts.flat_map(|text| {
        let terms = read(text);
        let stated = terms.iter().enumerate().filter(|&(at, term)| {
            term.class.is_quality() && (at == 0 || terms[at - 1].class != Class::Not)
        });
        stated.map(|(_, term)| term.id.clone()).collect::<Ids>()
    }))
}

pub(crate) fn brands(brand: &Localized) -> Ids {
    let known = brand
        .versions()
        .flat_map(read)
        .filter(|term| term.class == Class::Brand);
    let own = brand.versions().map(|name| Arc::from(key(name)));
    distinct(known.map(|term| term.id).chain(own))
}

pub(super) fn colours(product: &Product) -> Vec<Ids> {
    let named = |texts: &mut dyn Iterator<Item = &str>| -> Ids {
        let terms = texts
            .flat_map(read)
            .filter(|term| term.class == Class::Colour);
        distinct(terms.map(|term| term.id))
    };
    let is_colour = |attribute: &&Attribute| {
        attribute
            .name
            .versions()
            .any(|name| name.to_lowercase().contains("colo") || name.contains('色'))
    };
    let stated = product
        .attributes
        .iter()
        .filter(is_colour)
        .flat_map(|a| a.value.versions());
    let overall = named(&mut product.title.versions().chain(stated));
    let of_variant = |options: &[Attribute]| {
        let own = named(&mut options.iter().flat_map(|option| option.value.versions()));
        if own.is_empty() && !options.iter().any(|option| is_colour(&option)) {
            overall.clone()
        } else {
            own
        }
    };
    product
        .variants
        .iter()
        .map(|variant| of_variant(&variant.options))
        .collect()
}

pub(super) fn specifications(product: &Product) -> Vec<Specification> {
    let first = |text: &Localized| {
        text.versions()
            .find_map(|text| quantities(&normalize(text)).next())
    };
    let measure = |name: &Localized| {
        name.versions()
            .map(read)
            .find_map(|terms| match &terms[..] {
                [only, _] if only.class == Class::Measure => Some(only.id.clone()),
                _ => None,
            })
    };
    let attributes = product
        .attributes
        .iter()
        .enumerate()
        .map(|(at, attribute)| (Some(at), attribute));
    let options = distinct(product.variants.iter().flat_map(|variant| &variant.options));
    let stated = attributes.chain(options.into_iter().map(|option| (None, option)));
    let stated = stated.filter_map(|(attribute, found)| {
        Some(Specification {
            quantity: first(&found.value)?.0,
            measure: measure(&found.name),
            attribute,
        })
    });
    let title = normalize(&product.title.versions().collect::<Vec<_>>().join(" "));
    let titled = quantities(&title).map(|(quantity, _)| Specification {
        measure: None,
        quantity,
        attribute: None,
    });
    stated.chain(titled).collect()
}

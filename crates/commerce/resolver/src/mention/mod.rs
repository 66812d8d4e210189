//! Which product a shopper means: by id or link, by name, by place in the list, or by saying "it".

mod models;
mod name;
mod position;
mod tokens;

use std::ops::Range;

pub use models::model_names;
pub use tokens::{clause_terms, product_terms};

use self::{name::Name, tokens::Clause};
use shop::Product;

/// A match by keyword scores this little under one by title, so the conversation decides.
const TIE: f32 = 0.2;

/// The products that a clause could be about.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seen<'a> {
    /// The one last talked about.
    pub focus: Option<&'a Product>,
    /// The last list, in the order shown.
    pub shown: &'a [Product],
    /// Newest first.
    pub bought: &'a [Product],
    /// What `Catalogue::products_named` found for the clause.
    pub named: &'a [Product],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Meant<'a> {
    /// The clause itself points at it.
    Named(&'a Product),
    /// The clause points at nothing, and this one is under discussion.
    Implied(&'a Product),
    /// The shopper has to choose.
    Several(Vec<&'a Product>),
    Unknown,
}

impl<'a> Meant<'a> {
    pub fn candidates(&self) -> &[&'a Product] {
        match self {
            Self::Named(product) | Self::Implied(product) => std::slice::from_ref(product),
            Self::Several(products) => products,
            Self::Unknown => &[],
        }
    }
}

/// One place in a clause that points at a product.
#[derive(Clone, Debug, PartialEq)]
struct Mention<'a> {
    meant: Meant<'a>,
    tokens: Range<usize>,
    /// False for a noun in passing, such as the phone in "does it pair with a phone".
    is_subject: bool,
}

/// The product that `clause` is about, and the clause without the words that named it.
pub fn resolve<'a>(clause: &str, seen: &Seen<'a>) -> (Meant<'a>, String) {
    let clause = Clause::new(clause);
    let found = find(&clause, seen);
    let implied = implied(&clause, seen);
    let subject = found.iter().find(|mention| mention.is_subject);
    let in_passing = found
        .first()
        .filter(|_| !matches!(implied, Meant::Implied(_)));
    let chosen = match (subject, &implied) {
        (None, Meant::Several(_)) => None,
        _ => subject.or(in_passing),
    };
    match chosen {
        Some(chosen) => {
            let same = found.iter().filter(|other| other.meant == chosen.meant);
            (
                chosen.meant.clone(),
                clause.without(same.map(|mention| mention.tokens.clone())),
            )
        }
        None => (implied, clause.without([])),
    }
}

/// Every product that `clause` points at, in its order, and the clause without those words.
pub fn resolve_all<'a>(clause: &str, seen: &Seen<'a>) -> (Vec<Meant<'a>>, String) {
    let clause = Clause::new(clause);
    let found = find(&clause, seen);
    let rest = clause.without(found.iter().map(|mention| mention.tokens.clone()));
    let mut all: Vec<_> = found.into_iter().map(|mention| mention.meant).collect();
    all.dedup();
    (all, rest)
}

/// Those of `products` whose titles have the most of the clause's words. For a choice, where any word may tell.
pub fn closest<'a>(clause: &str, products: &[&'a Product]) -> Vec<&'a Product> {
    let clause = Clause::new(clause);
    let score = |product| {
        let names = name::find(&clause, product, 0).into_iter();
        names.map(|name| name.score).fold(0.0, f32::max)
    };
    let best = products
        .iter()
        .map(|product| score(product))
        .fold(0.0, f32::max);
    products
        .iter()
        .copied()
        .filter(|product| best - score(product) < TIE)
        .collect()
}

fn implied<'a>(clause: &Clause, seen: &Seen<'a>) -> Meant<'a> {
    let one_of = |products: &'a [Product]| match products {
        [] => Meant::Unknown,
        [only] => Meant::Implied(only),
        several => Meant::Several(several.iter().collect()),
    };
    match seen.focus {
        _ if clause.speaks_of_a_purchase() && !seen.bought.is_empty() => {
            let in_focus = seen
                .focus
                .filter(|focus| seen.bought.iter().any(|p| p.id == focus.id));
            in_focus.map_or_else(|| one_of(seen.bought), Meant::Implied)
        }
        _ if clause.speaks_of_all() && seen.shown.len() > 1 => one_of(seen.shown),
        Some(focus) => Meant::Implied(focus),
        None => one_of(seen.shown),
    }
}

fn find<'a>(clause: &Clause, seen: &Seen<'a>) -> Vec<Mention<'a>> {
    let focus = seen.focus.map_or(&[][..], std::slice::from_ref);
    let circles = if clause.speaks_of_a_purchase() {
        [seen.bought, focus, seen.shown, seen.named]
    } else {
        [focus, seen.shown, seen.bought, seen.named]
    };
    let mut names: Vec<Name> = Vec::new();
    for (circle, products) in circles.into_iter().enumerate() {
        names.extend(
            products
                .iter()
                .flat_map(|product| name::find(clause, product, circle)),
        );
    }
    names.retain(|name| name.names_something(clause, seen));
    // Stable, so that equal scores stay in the order of the circles.
    names.sort_by(|a, b| b.score.total_cmp(&a.score));

    let mut found = position::find(clause, seen.shown, &names);
    for best in &names {
        if found
            .iter()
            .any(|mention| overlap(&mention.tokens, &best.tokens))
        {
            continue;
        }
        let rivals = names
            .iter()
            .filter(|name| overlap(&name.tokens, &best.tokens));
        let rivals: Vec<_> = rivals
            .filter(|name| (best.score - name.score).abs() < TIE)
            .collect();
        let is_subject = clause.is_subject(&best.tokens, best.is_exact());
        found.push(Mention {
            meant: nearest(&rivals),
            tokens: best.tokens.clone(),
            is_subject,
        });
    }
    found.sort_by_key(|mention| mention.tokens.start);
    found
}

/// A whole title wins. Otherwise the products closest to the conversation do.
fn nearest<'a>(rivals: &[&Name<'a>]) -> Meant<'a> {
    let distance = |name: &Name| (!name.is_whole_title(), name.circle);
    let least = rivals.iter().map(|name| distance(name)).min();
    let mut products: Vec<&Product> = Vec::new();
    for name in rivals.iter().filter(|name| Some(distance(name)) == least) {
        if products.iter().all(|product| product.id != name.product.id) {
            products.push(name.product);
        }
    }
    match products[..] {
        [only] => Meant::Named(only),
        _ => Meant::Several(products),
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

#[cfg(test)]
mod tests;

//! Which product a shopper means: by id or link, by name or kind, by place in the list, or as the best at something.

mod models;
mod terms;
#[cfg(test)]
mod tests;

pub use models::model_names;
use shop::{Attribute, Product};
pub use terms::{clause_terms, product_terms};
use text::{Localized, normalize};

use crate::{
    Candidate, Resolved,
    measures::{Degree, amounts},
    names_something, resolve, variants,
};

/// The products that words could be about.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seen<'a> {
    /// The one last talked about.
    pub focus: Option<&'a Product>,
    /// The last list, in the order shown.
    pub shown: &'a [Product],
    pub bought: &'a [Product],
    /// What the catalogue has for the words, and for any id that came with them.
    pub named: &'a [Product],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Meant<'a> {
    One(&'a Product),
    /// It beats the others by this specification.
    Best(&'a Product, &'a Attribute),
    /// The shopper has to choose.
    Several(Vec<&'a Product>),
    Unknown,
}

impl<'a> Meant<'a> {
    pub fn among(products: Vec<&'a Product>) -> Self {
        match products[..] {
            [] => Self::Unknown,
            [only] => Self::One(only),
            _ => Self::Several(products),
        }
    }

    pub fn candidates(&self) -> &[&'a Product] {
        match self {
            Self::One(product) | Self::Best(product, _) => std::slice::from_ref(product),
            Self::Several(products) => products,
            Self::Unknown => &[],
        }
    }

    pub fn one(&self) -> Option<&'a Product> {
        self.candidates()
            .first()
            .copied()
            .filter(|_| self.candidates().len() == 1)
    }
}

impl<'a> Seen<'a> {
    /// The product under discussion, or else the list.
    pub fn in_hand(&self) -> Meant<'a> {
        self.focus
            .map_or_else(|| Meant::among(self.shown.iter().collect()), Meant::One)
    }

    pub fn by_id(&self, id: &str) -> Option<&'a Product> {
        self.all().into_iter().find(|product| product.id == id)
    }

    /// What some marked words mean. Where several fit, those nearest to the conversation do.
    pub fn find(&self, words: &str) -> Meant<'a> {
        if let Some(product) = self.linked(words) {
            return Meant::One(product);
        } else if !names_something(words) {
            return self.in_hand();
        }
        let bare = variants::without_values(words);
        // "The green one" is a colour of what is in hand before it is a green tea.
        if !names_something(&bare) && self.in_hand() != Meant::Unknown {
            let close = Self {
                named: &[],
                bought: &[],
                ..*self
            };
            return match close.nearest(close.called(words).1) {
                Meant::Unknown => self.in_hand(),
                found => found,
            };
        }
        let (_, mut found) = self.called(words);
        if let Some(degree) = Degree::read(words)
            && (found.is_empty() || degree.measure() == "price")
            && let Some(best) = self.best(&degree, words)
        {
            return best;
        }
        if found.is_empty() {
            // The kettle is meant even in a colour that it does not come in. Choosing the variant will say so.
            found = self.called(&bare).1;
            found.retain(|product| {
                names_something(&bare) && !variants::within(product, words).is_empty()
            });
        }
        self.nearest(found)
    }

    /// For a whole sentence in answer to "which?", where most words name nothing.
    pub fn find_loosely(&self, answer: &str) -> Meant<'a> {
        match self.find(answer) {
            Meant::Unknown => {
                let (all, near) = (self.all(), self.called(answer).0.loosely());
                self.nearest(near.found().iter().map(|&at| all[at]).collect())
            }
            found => found,
        }
    }

    /// The products whose whole title or model name is in a message, each with that name. A mark may have been missed.
    pub fn spot(&self, message: &str) -> Vec<(&'a Product, String)> {
        let message = normalize(message);
        let spotted = self.all().into_iter().filter_map(|product| {
            let titles = product.title.versions().map(normalize);
            let mut names = titles
                .filter(|title| text::words(title).count() > 1)
                .chain(model_names(product));
            Some((product, names.find(|name| message.contains(name))?))
        });
        spotted.collect()
    }

    fn all(&self) -> Vec<&'a Product> {
        let mut all: Vec<&Product> = Vec::new();
        for product in self
            .shown
            .iter()
            .chain(self.focus)
            .chain(self.bought)
            .chain(self.named)
        {
            if all.iter().all(|known| known.id != product.id) {
                all.push(product);
            }
        }
        all
    }

    /// A plain word or a short number counts as an id only in a link.
    fn linked(&self, words: &str) -> Option<&'a Product> {
        let text = normalize(words);
        let is_plain = |code: &str| {
            code.bytes().all(|b| b.is_ascii_alphabetic())
                || code.len() < 6 && code.bytes().all(|b| b.is_ascii_digit())
        };
        let codes: Vec<&str> = terms::codes(&text)
            .filter(|code| text.contains('/') || !is_plain(code))
            .collect();
        let mut all = self.all().into_iter();
        all.find(|product| terms::ids(product).any(|id| codes.contains(&id.as_str())))
    }

    fn called(&self, words: &str) -> (Resolved, Vec<&'a Product>) {
        let all = self.all();
        let candidates = all.iter().enumerate().map(|(at, product)| {
            let mut candidate = candidate(product);
            if at < self.shown.len() {
                candidate.place = Some(at + 1);
                // "The 399 one". The currency is unknown here, and most have a hundred minor units.
                candidate
                    .traits
                    .extend(candidate.price.map(|minor| (minor / 100).to_string()));
            }
            candidate
        });
        let resolved = resolve(words, &candidates.collect::<Vec<_>>());
        let found = resolved.found().iter().map(|&at| all[at]).collect();
        (resolved, found)
    }

    fn nearest(&self, found: Vec<&'a Product>) -> Meant<'a> {
        let focus = self.focus.map_or(&[][..], std::slice::from_ref);
        Meant::among(narrowed(found, &[focus, self.shown, self.bought]))
    }

    fn best(&self, degree: &Degree, words: &str) -> Option<Meant<'a>> {
        let name = self
            .all()
            .into_iter()
            .find_map(|product| specification(degree, product));
        let subject = degree.subject(
            words,
            name.map_or(&Localized::default(), |found| &found.name),
        );
        let rivals = match names_something(&subject) {
            true => narrowed(self.called(&subject).1, &[self.shown]),
            false if self.shown.is_empty() => self.in_hand().candidates().to_vec(),
            false => self.shown.iter().collect(),
        };
        let unranked = || (!rivals.is_empty()).then(|| Meant::among(rivals.clone()));
        best(degree, &rivals).or_else(unranked)
    }
}

/// Those of `found` in the first circle that has any, or else all.
fn narrowed<'a>(found: Vec<&'a Product>, circles: &[&[Product]]) -> Vec<&'a Product> {
    let inner = circles.iter().map(|circle| {
        let is_within = |product: &&Product| circle.iter().any(|own| own.id == product.id);
        found.iter().copied().filter(is_within).collect::<Vec<_>>()
    });
    inner
        .into_iter()
        .find(|inner| !inner.is_empty())
        .unwrap_or(found)
}

/// Those of `rivals` that go furthest, or `None` unless every one states the measure.
pub fn best<'a>(degree: &Degree, rivals: &[&'a Product]) -> Option<Meant<'a>> {
    let each = |amount: fn(&Product) -> Option<f64>| {
        rivals
            .iter()
            .map(|product| amount(product))
            .collect::<Option<Vec<f64>>>()
    };
    let mut stated = Vec::new();
    let amounts = match degree.measure() {
        "price" => each(|product| Some(product.cheapest()?.price as f64)),
        "sales" => each(|product| (product.sold > 0).then_some(product.sold as f64)),
        "rating" => each(|product| {
            let stars = product
                .reviews
                .iter()
                .map(|review| f64::from(review.rating));
            (!product.reviews.is_empty()).then(|| stars.sum::<f64>() / product.reviews.len() as f64)
        }),
        _ => {
            stated = rivals
                .iter()
                .map(|product| specification(degree, product))
                .collect::<Option<_>>()?;
            amounts(stated.iter().map(|found| &found.value))
        }
    };
    let furthest = degree.furthest(&amounts?);
    match furthest[..] {
        [] => None,
        [at] if !stated.is_empty() => Some(Meant::Best(rivals[at], stated[at])),
        _ => Some(Meant::among(
            furthest.into_iter().map(|at| rivals[at]).collect(),
        )),
    }
}

/// The attribute that `degree` is about, or the furthest value of such an option.
fn specification<'a>(degree: &Degree, product: &'a Product) -> Option<&'a Attribute> {
    let stated = product.attributes.iter().map(|attribute| vec![attribute]);
    let measured = stated.chain(variants::axes(product)).filter_map(|values| {
        let amounts = amounts(values.iter().map(|found| &found.value))?;
        Some(values[*degree.furthest(&amounts).first()?])
    });
    let measured: Vec<&Attribute> = measured.collect();
    let names: Vec<_> = measured.iter().map(|found| &found.name).collect();
    degree.among(&names).map(|at| measured[at])
}

/// A product as the scorer sees it.
pub fn candidate(product: &Product) -> Candidate {
    let texts = |texts: &mut dyn Iterator<Item = &Localized>| -> Vec<String> {
        texts
            .flat_map(Localized::versions)
            .map(String::from)
            .collect()
    };
    let options = variants::axes(product).into_iter().flatten();
    let attributes = product
        .attributes
        .iter()
        .flat_map(|found| [&found.name, &found.value]);
    let about = texts(&mut attributes.chain([&product.description]));
    Candidate {
        names: product.title.versions().map(String::from).collect(),
        kinds: terms::nouns(product).map(String::from).collect(),
        traits: texts(&mut options.map(|option| &option.value).chain([&product.brand])),
        about: [about, product.tags.clone()].concat(),
        price: product.cheapest().map(|variant| variant.price),
        ..Candidate::default()
    }
}

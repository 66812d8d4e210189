//! Which variant of a product some option words ask for.

mod phrase;
#[cfg(test)]
mod tests;
mod tokens;

use shop::{Attribute, Product, Variant};

use self::phrase::{Axis, Phrase};
use crate::measures::{Degree, amounts};

const MAX_PHRASES: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice<'a> {
    /// In stock, and not the current one.
    One(&'a Variant),
    /// The words ask for the current one, which may be out of stock.
    Same,
    /// These are in stock and fit what was understood, the nearest to the current one first. Even
    /// a single one must be shown and not assumed: it differs in something that was not asked for.
    Several(Vec<&'a Variant>),
    /// All that fit are out of stock.
    SoldOut,
    NotSold,
    /// The words say nothing of this product's options.
    Unsaid,
}

/// `wanted` has one phrase for each mark. What they leave out stays as in `current`, if such a variant is in stock.
pub fn choose<'a>(
    product: &'a Product,
    wanted: &[impl AsRef<str>],
    current: Option<&[Attribute]>,
) -> Choice<'a> {
    let mut demand = Demand::new(product, current);
    for words in rejoined(wanted, &demand.axes) {
        let phrase = Phrase::read(&words, product, &demand.axes);
        if phrase.foreign.is_some() {
            return Choice::NotSold;
        }
        demand.add(phrase);
    }
    demand.settle()
}

/// Joins the halves of a phrase that was marked in two: "size" and "L", "no" and "backlight".
fn rejoined(wanted: &[impl AsRef<str>], axes: &[Axis<'_>]) -> Vec<String> {
    let wanted = wanted
        .iter()
        .map(AsRef::as_ref)
        .filter(|words| !words.trim().is_empty());
    let mut wanted: Vec<String> = wanted.take(MAX_PHRASES).map(String::from).collect();
    while wanted.len() > 1
        && let Some(at) = wanted.iter().position(|words| phrase::is_half(words, axes))
    {
        let first = at.min(wanted.len() - 2);
        let second = wanted.remove(first + 1);
        wanted[first] = format!("{} {second}", wanted[first]);
    }
    wanted
}

/// The variants, in stock or not, that have the values which a question names. Empty if it names one that is not sold.
pub fn fitting<'a>(product: &'a Product, question: &str) -> Vec<&'a Variant> {
    let mut demand = Demand::new(product, None);
    let phrase = Phrase::read_exactly(question, product, &demand.axes);
    let is_sold = phrase.foreign.is_none();
    demand.add(phrase);
    let all = product.variants.iter();
    all.filter(|variant| is_sold && demand.is_met_by(variant))
        .collect()
}

/// The words without their colours, sizes and amounts.
pub fn without_values(words: &str) -> String {
    let mut text = tokens::plain(words);
    for token in tokens::tokens(&text).into_iter().rev() {
        if !matches!(token.kind, tokens::Kind::Word | tokens::Kind::Number) {
            text.replace_range(token.bytes, " ");
        }
    }
    text
}

/// The variants in stock other than the current one, the nearest to it first.
pub fn others<'a>(product: &'a Product, current: Option<&[Attribute]>) -> Vec<&'a Variant> {
    let all = product.variants.iter();
    let mut others: Vec<_> = all.filter(|v| v.in_stock() && !is(v, current)).collect();
    others.sort_by_key(|variant| distance(variant, current));
    others
}

/// In how many options a variant differs from the current one.
pub fn distance(variant: &Variant, current: Option<&[Attribute]>) -> usize {
    changes(variant, current).count()
}

fn changes<'a>(
    variant: &'a Variant,
    current: Option<&[Attribute]>,
) -> impl Iterator<Item = &'a Attribute> {
    let is_new = move |option: &&Attribute| current.is_some_and(|now| !now.contains(option));
    variant.options.iter().filter(is_new)
}

fn is(variant: &Variant, current: Option<&[Attribute]>) -> bool {
    current.is_some() && distance(variant, current) == 0
}

/// The options among other words, as phrases for [`choose`]: "blue" of "blue mug", and nothing of "Blue Ridge Mug".
pub fn within(product: &Product, words: &str) -> Vec<String> {
    let mut text = tokens::plain(words);
    let title = product.title.versions().chain(product.brand.versions());
    let title: Vec<_> = title
        .flat_map(|name| tokens::tokens(&tokens::plain(name)))
        .collect();
    for token in tokens::tokens(&text) {
        if title.iter().any(|own| token.is(own)) {
            text.replace_range(token.bytes.clone(), &" ".repeat(token.bytes.len()));
        }
    }
    let axes = axes(product);
    let phrase = Phrase::read_exactly(&text, product, &axes);
    let foreign = phrase
        .foreign
        .filter(|word| !axes.is_empty() && word.parse::<f32>().is_err());
    spell(&phrase.needs).chain(foreign).collect()
}

/// `later`, with whatever of `earlier` it leaves standing: "blue", "M" and then "L" make "blue", "L".
pub fn amend(
    product: &Product,
    earlier: &[impl AsRef<str>],
    later: &[impl AsRef<str>],
) -> Vec<String> {
    let axes = axes(product);
    let read = |words: &str| Phrase::read(words, product, &axes).needs;
    let later = later.iter().map(AsRef::as_ref).take(MAX_PHRASES);
    let replaced: Vec<&Attribute> = later.clone().flat_map(read).flatten().collect();
    let earlier = earlier.iter().take(MAX_PHRASES);
    let mut standing: Vec<_> = earlier.flat_map(|words| read(words.as_ref())).collect();
    standing.retain(|need| {
        need.iter()
            .all(|old| replaced.iter().all(|new| new.name != old.name))
    });
    spell(&standing).chain(later.map(String::from)).collect()
}

/// Words that [`choose`] reads as this option and no other.
pub fn phrase(option: &Attribute) -> String {
    let [name, value] =
        [&option.name, &option.value].map(|text| text.versions().last().unwrap_or_default());
    format!("{name}: {value}")
}

/// Phrases about one option are alternatives, so a need that spans two cannot be spelt.
fn spell<'n>(needs: &'n [Vec<&Attribute>]) -> impl Iterator<Item = String> + 'n {
    let of_one_option =
        |need: &&Vec<&Attribute>| need.iter().all(|option| option.name == need[0].name);
    needs
        .iter()
        .filter(of_one_option)
        .flatten()
        .map(|option| phrase(option))
}

/// Whether `words` name any of these options' values.
pub fn names_any(words: &str, options: &[Attribute]) -> bool {
    let axes: Vec<Axis> = options.iter().map(|option| vec![option]).collect();
    let phrase = Phrase::read_exactly(words, &Product::default(), &axes);
    phrase.needs.iter().any(|need| !need.is_empty())
}

/// Whether picking one of these for the shopper changes neither fit nor price.
pub fn differ_only_in_colour(variants: &[&Variant]) -> bool {
    variants.windows(2).all(|pair| {
        pair[0].price == pair[1].price
            && changes(pair[0], Some(&pair[1].options)).all(|option| is_colour(&[option]))
    })
}

/// Each option's distinct values, in the catalogue's order.
pub fn axes(product: &Product) -> Vec<Vec<&Attribute>> {
    let mut axes: Vec<Axis> = Vec::new();
    for option in product.variants.iter().flat_map(|variant| &variant.options) {
        match axes.iter_mut().find(|axis| axis[0].name == option.name) {
            Some(axis) if axis.contains(&option) => {}
            Some(axis) => axis.push(option),
            None => axes.push(vec![option]),
        }
    }
    axes
}

pub fn is_size(axis: &[&Attribute]) -> bool {
    let mut names = axis[0].name.versions();
    names.any(|name| name.to_lowercase().contains("size") || name.contains(['码', '尺']))
}

pub fn is_colour(axis: &[&Attribute]) -> bool {
    let mut names = axis[0].name.versions();
    names.any(|name| name.to_lowercase().contains("colo") || name.contains('色'))
}

/// What all the phrases together ask for.
struct Demand<'a, 'c> {
    product: &'a Product,
    current: Option<&'c [Attribute]>,
    axes: Vec<Axis<'a>>,
    /// A variant must have one option of each.
    needs: Vec<Vec<&'a Attribute>>,
    /// Superlatives, each with its option, or none for the price.
    utmost: Vec<(Degree, Option<usize>)>,
    /// A comparative of the price.
    price: Option<Degree>,
    understood: bool,
    /// Something was not understood, or was left to choose.
    unsure: bool,
}

impl<'a, 'c> Demand<'a, 'c> {
    fn new(product: &'a Product, current: Option<&'c [Attribute]>) -> Self {
        Self {
            product,
            current,
            axes: axes(product),
            needs: Vec::new(),
            utmost: Vec::new(),
            price: None,
            understood: false,
            unsure: false,
        }
    }

    fn has_now(&self, option: &Attribute) -> bool {
        self.current.is_some_and(|now| now.contains(option))
    }

    fn is_met_by(&self, variant: &Variant) -> bool {
        let has = |option: &&Attribute| variant.options.contains(option);
        self.needs.iter().all(|need| need.iter().any(has))
    }

    fn add(&mut self, phrase: Phrase<'a>) {
        let graded = phrase.degree.is_some_and(|degree| self.grade(degree));
        let understood = graded
            || phrase.same
            || phrase.given
            || !phrase.needs.is_empty()
            || !phrase.open.is_empty();
        self.understood |= understood;
        self.unsure |= !understood || phrase.doubtful || !phrase.open.is_empty() && !phrase.same;
        for axis in phrase.open.into_iter().filter(|_| self.current.is_some()) {
            let all = self.axes[axis].iter().copied();
            let need = all
                .filter(|option| self.has_now(option) == phrase.same)
                .collect();
            self.needs.push(need);
        }
        for need in phrase.needs {
            let is_alike = |other: &&mut Vec<&Attribute>| {
                let mut all = other.iter().chain(&need);
                !other.is_empty() && all.all(|option| option.name == other[0].name)
            };
            match self.needs.iter_mut().find(is_alike) {
                // "Waterproof" and "IPX7" narrow each other, while "blue" and "green" are alternatives.
                Some(other) if other.iter().any(|option| need.contains(option)) => {
                    other.retain(|option| need.contains(option));
                }
                Some(other) => other.extend(need),
                None => self.needs.push(need),
            }
        }
    }

    fn ranks(&self, axis: usize) -> Option<Vec<f64>> {
        amounts(self.axes[axis].iter().map(|option| &option.value))
    }

    /// Whether the product has anything that `degree` could be about.
    fn grade(&mut self, degree: Degree) -> bool {
        if degree.measure() == "price" {
            if degree.utmost || self.current.is_none() {
                self.utmost.push((degree, None));
            } else {
                self.price = Some(degree);
            }
            return true;
        }
        let ordered = (0..self.axes.len()).filter_map(|axis| Some((axis, self.ranks(axis)?)));
        let ordered: Vec<_> = ordered.collect();
        let names: Vec<_> = ordered
            .iter()
            .map(|(axis, _)| &self.axes[*axis][0].name)
            .collect();
        let Some((axis, ranks)) = degree.among(&names).map(|at| &ordered[at]) else {
            return false;
        };
        let options = &self.axes[*axis];
        match options.iter().position(|option| self.has_now(option)) {
            Some(now) if !degree.utmost => {
                let mut beyond: Vec<usize> = (0..ranks.len()).collect();
                beyond.retain(|&at| degree.passes(ranks[at], ranks[now]));
                beyond.sort_by(|&a, &b| {
                    (ranks[a] - ranks[now])
                        .abs()
                        .total_cmp(&(ranks[b] - ranks[now]).abs())
                });
                // A bigger size is the next one, while more storage is any.
                if is_size(options) {
                    beyond = beyond.get(degree.steps - 1).copied().into_iter().collect();
                }
                self.needs
                    .push(beyond.into_iter().map(|at| options[at]).collect());
            }
            _ => {
                self.unsure |= !degree.utmost && options.len() > 2;
                self.utmost.push((degree, Some(*axis)));
            }
        }
        true
    }

    fn amount(&self, variant: &Variant, axis: Option<usize>) -> Option<f64> {
        let Some(axis) = axis else {
            return Some(variant.price as f64);
        };
        let at = self.axes[axis]
            .iter()
            .position(|option| variant.options.contains(option))?;
        Some(self.ranks(axis)?[at])
    }

    fn settle(mut self) -> Choice<'a> {
        if !self.understood {
            return Choice::Unsaid;
        }
        let (current, variants) = (self.current, &self.product.variants);
        // Of "from M to L", or of a black that may be the frame or the lens, the new one is meant.
        for need in &mut self.needs {
            let is_new = |option: &&Attribute| current.is_none_or(|now| !now.contains(option));
            if need.iter().any(is_new) {
                need.retain(is_new);
            }
        }
        let now = variants.iter().find(|variant| is(variant, current));
        let mut fitting: Vec<&Variant> = variants.iter().collect();
        fitting.retain(|variant| {
            let priced = self.price.as_ref().zip(now);
            self.is_met_by(variant)
                && priced.is_none_or(|(degree, now)| {
                    degree.passes(variant.price as f64, now.price as f64)
                })
        });
        let is_settled = self.utmost.is_empty() && !self.unsure;
        if fitting.is_empty() {
            return Choice::NotSold;
        } else if is_settled && fitting.iter().any(|variant| is(variant, current)) {
            return Choice::Same;
        }
        fitting.retain(|variant| variant.in_stock());
        for (degree, axis) in &self.utmost {
            fitting.retain(|variant| self.amount(variant, *axis).is_some());
            let amounts: Vec<f64> = fitting
                .iter()
                .filter_map(|v| self.amount(v, *axis))
                .collect();
            fitting = degree
                .furthest(&amounts)
                .into_iter()
                .map(|at| fitting[at])
                .collect();
        }
        if fitting.iter().any(|variant| is(variant, current)) {
            fitting.retain(|variant| !is(variant, current));
            if !self.unsure || fitting.is_empty() {
                return if self.unsure {
                    Choice::Unsaid
                } else {
                    Choice::Same
                };
            }
        }
        fitting.sort_by_key(|variant| distance(variant, current));
        let is_asked_for = |option: &Attribute| {
            let graded = self
                .utmost
                .iter()
                .filter_map(|(_, axis)| Some(&self.axes[(*axis)?]));
            self.needs
                .iter()
                .chain(graded)
                .any(|need| need.contains(&option))
        };
        let by_price = self.utmost.iter().any(|(_, axis)| axis.is_none());
        let mut kept = fitting.clone();
        kept.retain(|variant| {
            by_price && fitting.len() == 1 || changes(variant, current).all(is_asked_for)
        });
        match kept[..] {
            _ if fitting.is_empty() => Choice::SoldOut,
            [only] if !self.unsure => Choice::One(only),
            [_, _, ..] if !self.unsure => Choice::Several(kept),
            _ => Choice::Several(fitting),
        }
    }
}

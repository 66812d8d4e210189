//! Settling which variant of a product the shopper wants.

use resolver::wanted::{self, Wanted};
use protocol::bus::{Command, Offer, Outcome};
use serde_json::json;
use service::Outcomes;
use shop::{Currency, Item, Money, Product, Refusal, Variant, describe_options};
use text::pattern;
use tools::{slots, which::MAX_OFFERS};

use crate::errand::{Errand, Step, Stop};

/// Option values chosen by tapping.
pub const OPTIONS: &str = "options";

/// One product's variants, as a shopper is asked about them.
pub struct Shelf<'a> {
    pub errand: &'a Errand<'a>,
    pub product: &'a Product,
    pub currency: Currency,
}

impl<'a> Shelf<'a> {
    /// The variant to add, with any colours that were passed over; or else what to say.
    pub fn choose(
        &self,
        bought: Option<&Item>,
    ) -> Step<Result<(&'a Variant, Vec<String>), Outcome>> {
        let (errand, product) = (self.errand, self.product);
        let words = format!(
            "{}\n{}",
            errand.words(),
            errand.slot(OPTIONS).unwrap_or_default()
        );
        let before = bought.and_then(|item| product.variant(&item.variant_id));
        let tapped = errand.tapped(product);
        let options = before.map(|variant| &variant.options[..]);
        let asked_for = match (tapped, wanted::variant(product, &words, options), before) {
            (Some(one), ..) | (_, Wanted::One(one), _) => vec![one],
            (.., Some(before)) if product.variants.len() == 1 => vec![before],
            (_, Wanted::NotSold, _) => Vec::new(),
            (_, Wanted::Open(open), _) => before.map_or(open, |before| vec![before]),
        };
        let left: Vec<&Variant> = asked_for.iter().copied().filter(|v| v.in_stock()).collect();
        let all: Vec<&Variant> = product.variants.iter().filter(|v| v.in_stock()).collect();
        Ok(match &left[..] {
            [] if all.is_empty() => Err(self.sold_out()?),
            [] => Err(self.ask(
                if asked_for.is_empty() {
                    "variant.not_sold"
                } else {
                    "variant.sold_out"
                },
                &all,
            )?),
            [only] => Ok((*only, Vec::new())),
            [first, others @ ..] if wanted::differ_only_in_colour(&left) => {
                let others = others
                    .iter()
                    .map(|v| describe_options(&v.options, errand.language()));
                Ok((*first, others.collect()))
            }
            _ if left.len() > MAX_OFFERS => Err(self.ask_one_option(&left)?),
            _ => Err(self.ask("variant.which", &left)?),
        })
    }

    /// The variant that is to replace `item`, or else a question.
    pub fn replace(&self, item: &Item) -> Step<&'a Variant> {
        let (errand, product) = (self.errand, self.product);
        let tapped = errand.tapped(product);
        // The latest words that name a variant count, so that one that is not sold can be put right.
        let mut read = errand
            .messages()
            .map(|text| wanted::variant(product, text, Some(&item.options)));
        let latest = read.rfind(|wanted| !matches!(wanted, Wanted::Open(_)));
        let key = match tapped.map(Wanted::One).or(latest) {
            Some(Wanted::One(variant)) if variant.in_stock() => return Ok(variant),
            Some(Wanted::One(_)) => "variant.sold_out",
            Some(Wanted::NotSold) => "variant.not_sold",
            _ if self.asks_for_the_same(item) => {
                return Err(Stop::Refused(Refusal::NothingToChange));
            }
            _ => "variant.which_instead",
        };
        let others = product
            .variants
            .iter()
            .filter(|v| v.in_stock() && v.id != item.variant_id);
        // Those that differ in one option are the likely ones.
        let distance = |v: &&Variant| {
            v.options
                .iter()
                .filter(|o| !item.options.contains(o))
                .count()
        };
        let nearest = others.clone().map(|variant| distance(&variant)).min();
        let others: Vec<&Variant> = others.filter(|v| Some(distance(v)) == nearest).collect();
        Err(match others[..] {
            [] => errand.done("variant.no_other", json!({"name": errand.name(item)}))?,
            _ => self.ask(key, &others)?,
        }
        .into())
    }

    fn asks_for_the_same(&self, item: &Item) -> bool {
        let target = pattern!(r"(?i)(?:[换改][成为]|\bto\b)(.*)").captures(&self.errand.text);
        let answer = (self.errand.asked == slots::VARIANT).then_some(self.errand.text.as_str());
        let target = target
            .and_then(|target| Some(target.get(1)?.as_str()))
            .or(answer);
        target.is_some_and(|target| wanted::names_any(target, &item.options))
    }

    fn ask(&self, key: &str, variants: &[&Variant]) -> Step {
        let language = self.errand.language();
        let one_price = variants
            .windows(2)
            .all(|pair| pair[0].price == pair[1].price);
        let offer = |variant: &&Variant| {
            let mut label = describe_options(&variant.options, language);
            if !one_price || label.is_empty() {
                label = format!(
                    "{label} {}",
                    self.errand.price(Money::new(variant.price, self.currency))
                );
            }
            Command::fill(slots::VARIANT, &variant.id).offered_as(label.trim())
        };
        let offers = variants.iter().map(offer).take(2 * MAX_OFFERS).collect();
        self.errand.ask(
            key,
            json!({"title": self.product.title.get(language)}),
            slots::VARIANT,
            offers,
        )
    }

    /// With too many variants to list, asks for the first option that still varies.
    fn ask_one_option(&self, left: &[&Variant]) -> Step {
        let language = self.errand.language();
        let mut axes = wanted::axes(self.product);
        for axis in &mut axes {
            axis.retain(|option| left.iter().any(|variant| variant.options.contains(option)));
        }
        // A colour can be picked for the shopper, so it is asked last.
        let open = axes.iter().filter(|axis| axis.len() > 1);
        let Some(axis) = open.min_by_key(|axis| wanted::is_colour(axis)) else {
            return self.ask("variant.which", left);
        };
        let so_far = self.errand.slot(OPTIONS).unwrap_or_default();
        let values = axis.iter().map(|option| option.value.get(language));
        let offers: Vec<Offer> = values
            .map(|value| Command::fill(OPTIONS, format!("{so_far}\n{value}")).offered_as(value))
            .take(2 * MAX_OFFERS)
            .collect();
        let values = json!({"title": self.product.title.get(language), "option": axis[0].name.get(language)});
        self.errand
            .ask("variant.which_option", values, OPTIONS, offers)
    }

    fn sold_out(&self) -> Step {
        let similar = Command::start("product.find").with(slots::DETAIL, "similar");
        let similar = self
            .errand
            .offer("similar", similar.with(slots::PRODUCT, &self.product.id))?;
        let title = self.product.title.get(self.errand.language());
        Ok(self
            .errand
            .done("cart.sold_out", json!({"title": title}))?
            .offer(vec![similar]))
    }
}

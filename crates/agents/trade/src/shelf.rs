//! Settling which variant of a product the shopper wants.

use protocol::bus::{Command, Offer, Outcome};
use resolver::{
    Candidate, Resolved,
    variants::{self, Choice},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use service::Outcomes;
use shop::{Attribute, Currency, Item, Money, Product, Refusal, Variant, describe_options};
use tools::{slots, which::MAX_OFFERS};

use crate::errand::{Errand, Step, Stop};

/// The [`Asked`] of the last question, as JSON. A flow clears it once the variant is settled.
pub const OPTIONS: &str = "options";

/// What an answer to a question about variants builds on.
#[derive(Default, Serialize, Deserialize)]
struct Asked {
    product: String,
    /// The option words so far.
    wanted: Vec<String>,
    /// The variants that were listed.
    shown: Vec<String>,
}

/// One product's variants, as a shopper is asked about them.
pub struct Shelf<'a> {
    pub errand: &'a Errand<'a>,
    pub product: &'a Product,
    pub currency: Currency,
}

impl<'a> Shelf<'a> {
    /// The variant to add, with any colours that were passed over; or else a question.
    /// What `wanted` leaves open is as in `before`.
    pub fn choose(
        &self,
        wanted: &[String],
        before: Option<&Item>,
    ) -> Step<(&'a Variant, Vec<String>)> {
        let all = variants::others(self.product, None);
        if all.is_empty() {
            return Err(self.sold_out()?.into());
        }
        let before = before.and_then(|item| self.product.variant(&item.variant_id));
        let (wanted, choice) = self.hear(wanted, before.map(|variant| &variant.options[..]));
        let question = match (choice, before) {
            (Choice::One(variant), _) => return Ok((variant, Vec::new())),
            (Choice::Same, Some(before)) if before.in_stock() => return Ok((before, Vec::new())),
            (Choice::Unsaid, Some(before)) if wanted.is_empty() && before.in_stock() => {
                return Ok((before, Vec::new()));
            }
            (Choice::Unsaid, None) if wanted.is_empty() => return self.choose_among(&all, &wanted),
            (Choice::Several(left), None) if left.len() > 1 => {
                return self.choose_among(&left, &wanted);
            }
            (Choice::Several(left), _) => self.ask("variant.which", &left, &wanted),
            (Choice::Unsaid, _) if !wanted.is_empty() => self.ask("variant.which", &all, &[]),
            (Choice::NotSold, _) => self.ask("variant.not_sold", &all, &[]),
            _ => self.ask("variant.sold_out", &all, &[]),
        };
        Err(question?.into())
    }

    fn choose_among(
        &self,
        left: &[&'a Variant],
        wanted: &[String],
    ) -> Step<(&'a Variant, Vec<String>)> {
        let speaks_of_colour = |variant: &&Variant| {
            let colours = variant.options.iter().filter(|o| variants::is_colour(&[o]));
            variants::names_any(&wanted.join(", "), &colours.cloned().collect::<Vec<_>>())
        };
        match left {
            [first, others @ ..]
                if variants::differ_only_in_colour(left)
                    && !others.iter().any(speaks_of_colour) =>
            {
                let name = |v: &&Variant| describe_options(&v.options, self.errand.language());
                Ok((first, others.iter().map(name).collect()))
            }
            _ if left.len() > MAX_OFFERS => Err(self.ask_one_option(left, wanted)?.into()),
            _ => Err(self.ask("variant.which", left, wanted)?.into()),
        }
    }

    /// The variant that is to replace `item`, or else a question.
    pub fn replace(&self, item: &Item, wanted: &[String]) -> Step<&'a Variant> {
        let current = Some(&item.options[..]);
        let (wanted, choice) = self.hear(wanted, current);
        let key = match choice {
            Choice::One(variant) if variant.id != item.variant_id => return Ok(variant),
            Choice::One(_) | Choice::Same => return Err(Stop::Refused(Refusal::NothingToChange)),
            Choice::Several(left) => {
                return Err(self.ask("variant.which_instead", &left, &wanted)?.into());
            }
            Choice::SoldOut => "variant.sold_out",
            Choice::NotSold => "variant.not_sold",
            Choice::Unsaid => "variant.which_instead",
        };
        let others = variants::others(self.product, current);
        Err(match others[..] {
            [] => self
                .errand
                .done("variant.no_other", json!({"name": self.errand.name(item)}))?,
            _ => self.ask(key, &others, &[])?,
        }
        .into())
    }

    /// All the option words that stand, and what they or a tap ask for.
    fn hear(&self, wanted: &[String], current: Option<&[Attribute]>) -> (Vec<String>, Choice<'a>) {
        let (errand, product) = (self.errand, self.product);
        let asked = errand
            .slot(OPTIONS)
            .and_then(|json| serde_json::from_str(json).ok());
        let asked = asked.filter(|asked: &Asked| asked.product == product.id);
        let is_answer =
            asked.is_some() && [slots::VARIANT, OPTIONS].contains(&errand.asked.as_str());
        let asked = asked.unwrap_or_default();
        let latest = match errand.slot(slots::WANTED) {
            _ if !is_answer => wanted.to_vec(),
            Some(marked) => marked.lines().map(String::from).collect(),
            None => vec![errand.text.clone()],
        };
        let picked = || is_answer.then(|| self.picked(&asked.shown, &latest.join(" ")))?;
        let wanted = variants::amend(product, &asked.wanted, &latest);
        let choice = match errand.tapped(product).or_else(picked) {
            Some(variant) if variant.in_stock() => Choice::One(variant),
            Some(_) => Choice::SoldOut,
            None => variants::choose(product, &wanted, current),
        };
        (wanted, choice)
    }

    /// The variant of "the second" or "the cheaper one", among those that were listed.
    fn picked(&self, shown: &[String], answer: &str) -> Option<&'a Variant> {
        if shown.len() < 2 || !variants::within(self.product, answer).is_empty() {
            return None;
        }
        let candidate = |(id, place): (&String, usize)| Candidate {
            place: Some(place),
            price: self.product.variant(id).map(|variant| variant.price),
            ..Candidate::default()
        };
        let candidates: Vec<_> = shown.iter().zip(1..).map(candidate).collect();
        match resolver::resolve(answer, &candidates) {
            Resolved::One(at) => self.product.variant(&shown[at]),
            _ => None,
        }
    }

    fn ask(&self, key: &str, variants: &[&Variant], wanted: &[String]) -> Step {
        let language = self.errand.language();
        let shown = &variants[..variants.len().min(2 * MAX_OFFERS)];
        let one_price = self
            .product
            .variants
            .windows(2)
            .all(|pair| pair[0].price == pair[1].price);
        let label = |variant: &&Variant| {
            let options = describe_options(&variant.options, language);
            if one_price && !options.is_empty() {
                return options;
            }
            let price = self.errand.price(Money::new(variant.price, self.currency));
            format!("{options} {price}").trim().to_owned()
        };
        let offer = |v: &&Variant| Command::fill(slots::VARIANT, &v.id).offered_as(label(v));
        // Buttons alone would hide the prices in a channel that has none.
        let listed: Vec<String> = shown.iter().filter(|_| !one_price).map(label).collect();
        let values = json!({"title": self.product.title.get(language)});
        let text = [vec![self.errand.tell(key, values)?], listed]
            .concat()
            .join("\n- ");
        let question = Outcome::ask(text, slots::VARIANT, shown.iter().map(offer).collect());
        Ok(self.remember(question, wanted, shown))
    }

    /// With too many variants to list, asks for the first option that still varies.
    fn ask_one_option(&self, left: &[&Variant], wanted: &[String]) -> Step {
        let language = self.errand.language();
        let mut axes = variants::axes(self.product);
        for axis in &mut axes {
            axis.retain(|option| left.iter().any(|variant| variant.options.contains(option)));
        }
        // A colour can be picked for the shopper, so it is asked last.
        let open = axes.iter().filter(|axis| axis.len() > 1);
        let Some(axis) = open.min_by_key(|axis| variants::is_colour(axis)) else {
            return self.ask("variant.which", left, wanted);
        };
        let offer = |option: &&Attribute| {
            Command::fill(slots::WANTED, variants::phrase(option))
                .offered_as(option.value.get(language))
        };
        let offers: Vec<Offer> = axis.iter().map(offer).take(2 * MAX_OFFERS).collect();
        let values = json!({"title": self.product.title.get(language), "option": axis[0].name.get(language)});
        let question = self
            .errand
            .ask("variant.which_option", values, OPTIONS, offers)?;
        Ok(self.remember(question, wanted, &[]))
    }

    /// Empties the slots that an answer fills, so that what is in them next is the answer.
    fn remember(&self, question: Outcome, wanted: &[String], shown: &[&Variant]) -> Outcome {
        let asked = Asked {
            product: self.product.id.clone(),
            wanted: wanted.to_vec(),
            shown: shown.iter().map(|variant| variant.id.clone()).collect(),
        };
        let question = question.keep(OPTIONS, json!(asked).to_string());
        question.keep(slots::WANTED, "").keep(slots::VARIANT, "")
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

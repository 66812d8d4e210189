//! Getting an address that a carrier can deliver to, from words or from the form.

use std::{collections::BTreeMap, ops::RangeInclusive};

use protocol::{
    bus::{Command, Offer, Outcome},
    slots::FORM,
    v1::{Form, form::Field},
};
use resolver::orders::Purchases;
use serde::{Deserialize, Serialize};
use serde_json::json;
use service::Outcomes;
use shop::{Address, Order};
use text::is_han;
use tools::{memory, slots, trade::ViewCustomer, which::MAX_OFFERS};

use crate::{
    details::{self, AddressWords, in_fields, names_a_street, part_spoken_of, renumbered},
    errand::{Errand, Step},
    orders,
};

/// The slot that holds the [`Draft`] between turns, as JSON.
pub const DRAFT: &str = "address_draft";
const PHONE_DIGITS: RangeInclusive<usize> = 7..=15;

/// The address as it stands after everything that the shopper has said.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Draft {
    /// The address that it started from. If that is no longer the one in question, the draft is void.
    old: Address,
    pub address: Address,
    /// Words that may be the recipient or a part of the place.
    unplaced: Vec<String>,
    /// The shopper has said that the place has none.
    has_no_postcode: bool,
    /// Talk after the address in the latest message.
    #[serde(skip)]
    remark: String,
    /// The latest message spoke of a place, and gave too little of it.
    #[serde(skip)]
    is_partial: bool,
    /// The latest message gave some part of an address.
    #[serde(skip)]
    pub is_given: bool,
}

impl Draft {
    pub fn of(errand: &Errand<'_>, old: &Address) -> Self {
        let old = in_fields(old);
        let stored = errand
            .slot(DRAFT)
            .and_then(|json| serde_json::from_str::<Self>(json).ok());
        let mut draft = match stored {
            Some(draft) if draft.old == old || draft.address == old => draft,
            // A new place that was meant for one order goes for the next too.
            Some(mut draft) if draft.address.line1 != draft.old.line1 => {
                if draft.address.recipient == draft.old.recipient {
                    draft.address.recipient.clone_from(&old.recipient);
                }
                if draft.address.phone == draft.old.phone {
                    draft.address.phone.clone_from(&old.phone);
                }
                draft
            }
            _ => {
                let mut draft = Self {
                    old: old.clone(),
                    address: old,
                    ..Self::default()
                };
                for text in errand.earlier.iter().chain([&errand.text]) {
                    draft.hear(errand, text, "");
                }
                return draft;
            }
        };
        draft.old = old;
        match errand
            .slot(FORM)
            .and_then(|json| serde_json::from_str(json).ok())
        {
            Some(filled) => draft.fill_in(filled),
            None => draft.hear(errand, &errand.text, &errand.asked),
        }
        draft
    }

    /// Takes the address of the record that the shopper points at, if they do. `order_id` is the order being changed.
    pub async fn copy_from_record(
        &mut self,
        errand: &Errand<'_>,
        order_id: &str,
        orders: &[Order],
    ) -> Step<()> {
        let Some(words) = errand.slot(slots::ADDRESS_OF) else {
            return Ok(());
        };
        // A street that is spelled out stands, whatever else it is said to be.
        let marked = errand.slot(slots::ADDRESS).unwrap_or_default();
        if !AddressWords::read(marked).given.line1.is_empty() {
            return Ok(());
        }
        let saved = errand.call::<ViewCustomer>(()).await?.address;
        let purchases = Purchases {
            in_hand: order_id.into(),
            ..orders::purchases(errand, orders)
        };
        let found = purchases.addresses(&words.replace('\n', " "), saved.as_ref(), &self.old);
        let choices = match found[..] {
            [only] => {
                *self = self.moved_to(only);
                return Ok(());
            }
            [] => saved
                .iter()
                .chain(purchases.addresses("", None, &self.old))
                .collect(),
            _ => found.clone(),
        };
        let mut offers: Vec<Offer> = Vec::new();
        for address in choices
            .into_iter()
            .filter(|it| it.to_string() != self.old.to_string())
        {
            if offers
                .iter()
                .all(|offer| offer.label != address.to_string())
            {
                offers.push(
                    self.moved_to(address)
                        .chosen()
                        .offered_as(address.to_string()),
                );
            }
        }
        offers.truncate(MAX_OFFERS);
        let values = json!({"missing": found.is_empty(), "any": !offers.is_empty()});
        let question = errand.ask("address_part.which_record", values, "place", Vec::new())?;
        Err(self.kept_with(errand, question.offer(offers))?.into())
    }

    fn moved_to(&self, address: &Address) -> Self {
        let mut new = in_fields(address);
        for (field, old) in [
            (&mut new.recipient, &self.address.recipient),
            (&mut new.phone, &self.address.phone),
        ] {
            if field.is_empty() {
                field.clone_from(old);
            }
        }
        Self {
            old: self.old.clone(),
            has_no_postcode: new.postcode.is_empty(),
            address: new,
            is_given: true,
            ..Self::default()
        }
    }

    /// For talk after the address that is dealt with otherwise.
    pub fn forget_remark(&mut self) {
        self.remark.clear();
    }

    pub fn is_changed(&self) -> bool {
        self.address != self.old
    }

    /// A field that is left out stays as it is.
    fn fill_in(&mut self, filled: BTreeMap<String, String>) {
        for (name, field) in self.address.fields() {
            if let Some(value) = filled.get(name) {
                *field = value.split_whitespace().collect::<Vec<_>>().join(" ");
            }
        }
        self.unplaced.clear();
        self.is_given = true;
    }

    fn hear(&mut self, errand: &Errand<'_>, text: &str, asked: &str) {
        let marked = marked_span(text, errand.slot(slots::ADDRESS).unwrap_or_default());
        if errand.slot(slots::CODE).is_some() && marked.is_empty() {
            return;
        }
        let (text, words) = best_reading(text, marked, asked == "place");
        let order_id = errand
            .slot(slots::ORDER)
            .or(errand.recall(memory::LAST_ORDER));
        let order_id = order_id.unwrap_or_default().trim_start_matches('#');
        let before = self.address.clone();
        self.is_given = words.shows_an_address();
        let edited = words.applied_to(&self.address);
        let is_whole = !words.is_partial && words.is_all_in(text, &edited, &self.address, order_id);
        // In a checkout, a bare number is more likely about the goods, unless it replaces the house's.
        let count = errand.slot(slots::HOW_MANY);
        let house = text::words(&self.address.line1).find(|word| word.parse::<u32>().is_ok());
        let names_the_house = house != count && text::words(text).any(|word| Some(word) == house);
        let is_about_it = errand.flow != "order.place"
            || !marked.is_empty()
            || self.is_changed() && (count.is_none() || names_the_house);
        let name = details::bare_name(marked).filter(|_| part_spoken_of(text) == Some("recipient"));
        self.is_partial = false;
        match asked {
            _ if !words.given.line1.is_empty() => {
                (self.address, self.has_no_postcode) = (edited, false);
                (self.unplaced, self.remark) = (words.unplaced, words.remark);
            }
            "city" => {
                let town = AddressWords::read_town(text);
                if !town.given.city.is_empty() {
                    self.address = town.town_of(&self.address);
                    self.unplaced = town.unplaced;
                }
            }
            "postcode" => self.address.postcode = AddressWords::read_town(text).given.postcode,
            "recipient"
                if !words.shows_an_address()
                    && (!marked.is_empty() || part_spoken_of(text).is_none()) =>
            {
                if let Some(name) = details::bare_name(marked).or(details::bare_name(text)) {
                    self.address.recipient = name.into();
                }
            }
            "phone" if words.given.phone.is_empty() && is_a_phone(text) => {
                self.address.phone = text.trim().into();
            }
            _ if !words.shows_an_address() && name.is_some() => {
                self.address.recipient = name.unwrap_or_default().into();
            }
            _ if words.shows_an_address() && is_whole => self.address = edited,
            _ if words.shows_an_address() || words.is_partial && is_about_it => {
                self.is_partial = true
            }
            _ if is_about_it && (order_id.is_empty() || !text.contains(order_id)) => {
                let edited = Some(edited).filter(|edited| is_whole && *edited != self.address);
                if let Some(new) = edited.or_else(|| renumbered(&self.address, text)) {
                    self.address = new;
                }
            }
            _ => {}
        }
        self.is_given |= self.address != before;
    }

    /// Stops with a question, unless a carrier could deliver there.
    pub fn check(&self, errand: &Errand<'_>) -> Step<()> {
        let address = &self.address;
        let needs_postcode = !self.old.postcode.is_empty()
            && ![&self.old, address]
                .iter()
                .any(|it| it.line1.contains(is_han))
            && !self.has_no_postcode;
        let question = if self.is_partial || !names_a_street(&address.line1) {
            self.ask(errand, "place")?
        } else if let Some(words) = self.unplaced.first() {
            self.ask_what_it_is(errand, words)?
        } else if !address.city.contains(char::is_alphabetic) {
            self.ask(errand, "city")?.offer(self.same_city(errand)?)
        } else if address.postcode.is_empty() && needs_postcode {
            let none = Self {
                has_no_postcode: true,
                ..self.clone()
            };
            self.ask(errand, "postcode")?
                .offer(vec![errand.offer("no_postcode", none.chosen())?])
        } else if address.recipient.is_empty() && !self.old.recipient.is_empty() {
            self.ask(errand, "recipient")?
        } else if address.phone != self.old.phone && !is_a_phone(&address.phone) {
            self.ask(errand, "phone")?
        } else {
            return Ok(());
        };
        Err(question.into())
    }

    /// Asks for `part`: `place`, `city`, `postcode`, `recipient` or `phone`.
    pub fn ask(&self, errand: &Errand<'_>, part: &str) -> Step {
        let again = errand.asked == part
            || self.is_partial
            || part == "place" && self.is_changed() && !names_a_street(&self.address.line1);
        let key = match part {
            "city" | "postcode" => format!("address_part.{part}"),
            _ if self.old == Address::default() && !(again && part == "place") => {
                format!("checkout.ask_{part}")
            }
            _ => "change.ask_address".into(),
        };
        let values = json!({
            "address": orders::address(errand, &self.old)?,
            "street": self.address.line1,
            "part": part,
            "again": again,
        });
        self.kept_with(errand, errand.ask(&key, values, part, Vec::new())?)
    }

    fn ask_what_it_is(&self, errand: &Errand<'_>, words: &str) -> Step {
        let mut neither = self.clone();
        neither.unplaced.remove(0);
        let (mut person, mut place) = (neither.clone(), neither.clone());
        person.address.recipient = words.into();
        place.address.add_to_line2(words);
        let offers = [
            ("is_recipient", person),
            ("is_place", place),
            ("is_neither", neither),
        ];
        let offers = offers.map(|(label, draft)| errand.offer(label, draft.chosen()));
        let offers = offers.into_iter().collect::<Step<_>>()?;
        self.kept_with(
            errand,
            errand.ask(
                "address_part.unplaced",
                json!({"words": words}),
                DRAFT,
                offers,
            )?,
        )
    }

    fn same_city(&self, errand: &Errand<'_>) -> Step<Vec<Offer>> {
        let old = &self.old;
        if old.city.is_empty() || old.city.contains(is_han) != self.address.line1.contains(is_han) {
            return Ok(Vec::new());
        }
        let mut same = self.clone();
        same.address.city.clone_from(&old.city);
        same.address.region.clone_from(&old.region);
        same.address.country.clone_from(&old.country);
        let label = errand.tell("offer.same_city", json!({"city": old.city}))?;
        Ok(vec![same.chosen().offered_as(label)])
    }

    fn chosen(&self) -> Command {
        Command::fill(DRAFT, json!(self).to_string())
    }

    /// Keeps the draft for the next turn, and adds the form and what was left out of the address.
    pub fn kept_with(&self, errand: &Errand<'_>, mut outcome: Outcome) -> Step {
        if !self.remark.is_empty() {
            let left_out = errand.tell("address_part.left_out", json!({"words": self.remark}))?;
            outcome = outcome.show(|reply| reply.text = format!("{left_out}\n{}", reply.text));
        }
        let kept = outcome.keep(DRAFT, json!(self).to_string()).keep(FORM, "");
        let kept = kept.keep(slots::ADDRESS, "").keep(slots::ADDRESS_OF, "");
        Ok(kept.with_form(self.form(errand)?))
    }

    fn form(&self, errand: &Errand<'_>) -> Step<Form> {
        let mut address = self.address.clone();
        let fields = address.fields().map(|(name, value)| {
            Ok(Field {
                name: name.into(),
                label: errand.phrase(&format!("address_field.{name}"))?,
                value: std::mem::take(value),
                required: matches!(name, "line1" | "city"),
                autocomplete: autocomplete(name).into(),
            })
        });
        Ok(Form {
            title: errand.phrase("offer.address_form")?,
            fields: fields.into_iter().collect::<Step<_>>()?,
            ..Form::default()
        })
    }
}

fn is_a_phone(text: &str) -> bool {
    let digits = text.chars().filter(char::is_ascii_digit).count();
    PHONE_DIGITS.contains(&digits) && !text.contains(char::is_alphabetic)
}

fn autocomplete(field: &str) -> &'static str {
    match field {
        "recipient" => "name",
        "phone" => "tel",
        "line1" => "address-line1",
        "line2" => "address-line2",
        "city" => "address-level2",
        "region" => "address-level1",
        "postcode" => "postal-code",
        _ => "country-name",
    }
}

/// From the first of the marks in `text` to the last, since one address may be marked in pieces.
fn marked_span<'t>(text: &'t str, marks: &str) -> &'t str {
    let (lower, marks) = (text.to_ascii_lowercase(), marks.to_ascii_lowercase());
    let places = marks
        .lines()
        .filter_map(|mark| lower.rfind(mark).map(|at| at..at + mark.len()));
    let span = places.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
    span.map_or("", |span| &text[span])
}

/// The words around a mark say what it is, and a mark may be cut short. So the whole message is read, unless it is
/// only the marks that give the right street.
fn best_reading<'t>(text: &'t str, marked: &'t str, is_asked_for: bool) -> (&'t str, AddressWords) {
    let (whole, part) = (
        AddressWords::read_as(text, is_asked_for),
        AddressWords::read_as(marked, true),
    );
    let (ours, theirs) = (&whole.given.line1, &part.given.line1);
    let agree = !ours.is_empty() && (ours.contains(theirs) || marked.contains(ours));
    let lacks_town = whole.given.city.is_empty() && !part.given.city.is_empty();
    if theirs.is_empty() || agree && !lacks_town {
        (text, whole)
    } else {
        (marked, part)
    }
}

/// The address in place of `old`, once the shopper has given one or pointed at one.
pub async fn changed(
    errand: &Errand<'_>,
    old: &Address,
    order_id: &str,
    orders: &[Order],
) -> Step<Draft> {
    let mut draft = Draft::of(errand, old);
    draft.copy_from_record(errand, order_id, orders).await?;
    if !draft.is_changed() && !draft.is_given {
        let mut said = errand.earlier.iter().chain([&errand.text]).rev();
        let part = said.find_map(|text| part_spoken_of(text));
        return Err(draft.ask(errand, part.unwrap_or("place"))?.into());
    }
    draft.check(errand)?;
    Ok(draft)
}

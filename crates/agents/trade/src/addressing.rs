//! Getting an address that a carrier can deliver to, from words or from the form.

use std::{collections::BTreeMap, ops::RangeInclusive};

use protocol::{
    bus::{Command, Offer, Outcome},
    slots::FORM,
    v1::{Form, form::Field},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use service::Outcomes;
use shop::Address;
use text::{is_han, pattern};
use tools::{memory, slots};

use crate::{
    details::{self, AddressWords, in_fields, names_a_street, part_spoken_of, renumbered},
    errand::{Errand, Step},
    orders,
};

/// The slot that holds the [`Draft`] between turns, as JSON.
const DRAFT: &str = "address_draft";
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
}

impl Draft {
    pub fn of(errand: &Errand<'_>, old: &Address) -> Self {
        let old = in_fields(old);
        let stored = errand
            .slot(DRAFT)
            .and_then(|json| serde_json::from_str::<Self>(json).ok());
        let Some(mut draft) = stored.filter(|draft| draft.old == old || draft.address == old)
        else {
            let address = old.clone();
            let mut draft = Self {
                old,
                address,
                ..Self::default()
            };
            errand
                .messages()
                .for_each(|text| draft.hear(errand, text, ""));
            return draft;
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
    }

    fn hear(&mut self, errand: &Errand<'_>, text: &str, asked: &str) {
        let words = AddressWords::read_as(text, asked == "place");
        let order_id = errand
            .slot(slots::ORDER)
            .or(errand.recall(memory::LAST_ORDER));
        let order_id = order_id.unwrap_or_default().trim_start_matches('#');
        let edited = words.applied_to(&self.address);
        let is_whole = !words.is_partial && words.is_all_in(text, &edited, &self.address, order_id);
        // In a checkout, a bare number is more likely about the goods.
        let is_about_it = errand.flow != "order.place" || self.is_changed();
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
            "recipient" if !words.shows_an_address() && !asks_for_another(text) => {
                if let Some(name) = details::bare_name(text) {
                    self.address.recipient = name.into();
                }
            }
            "phone" if words.given.phone.is_empty() && is_a_phone(text) => {
                self.address.phone = text.trim().into();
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

/// The address in place of `old`, once the shopper has given one.
pub fn changed(errand: &Errand<'_>, old: &Address) -> Step<Draft> {
    let draft = Draft::of(errand, old);
    let restates = AddressWords::read(&errand.text).shows_an_address();
    if !draft.is_changed() && !restates {
        let part = errand.messages().rev().find_map(part_spoken_of);
        return Err(draft.ask(errand, part.unwrap_or("place"))?.into());
    }
    draft.check(errand)?;
    Ok(draft)
}

/// Whether the words ask for another address, phone number or recipient.
pub fn asks_for_another(text: &str) -> bool {
    let another = pattern!(
        r"(?i)[换改错]|别的|其他|另|不是|不对|公司|单位|学校|\b(instead|different|(an)?other|change|wrong|new|else|office|work)\b"
    );
    another.is_match(text) && part_spoken_of(text).is_some()
}

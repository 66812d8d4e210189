//! The parts of an address in a message. What cannot be placed is kept apart, for the shopper to be asked.

mod chinese;
mod edit;
mod shapes;
mod street;
#[cfg(test)]
mod tests;
mod units;
mod western;

use std::sync::LazyLock;

use serde::Deserialize;
use shop::Address;
use text::{is_han, pattern, phrases::listed};

use self::units::Unit;
pub use self::{
    edit::in_fields,
    units::{names_a_street, renumbered},
};
use super::{captured, tidy};

#[derive(Deserialize)]
struct Places {
    provinces: String,
    cities: String,
    countries: String,
}

static PLACES: LazyLock<Places> =
    LazyLock::new(|| toml::from_str(include_str!("places.toml")).expect("valid lists"));

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AddressWords {
    /// The fields that were given. The rest are empty.
    pub given: Address,
    /// Flats, floors and the like, of the street that is given or else of the one that stands.
    units: Vec<Unit>,
    /// Words beside a street that may be a person or a place.
    pub unplaced: Vec<String>,
    /// Talk that follows a street, such as a wish for the courier.
    pub remark: String,
    /// It speaks of another place, and gives too little of it.
    pub is_partial: bool,
}

impl AddressWords {
    pub fn read(text: &str) -> Self {
        Self::read_as(text, false)
    }

    /// When an address has been asked for, words need less of its usual shape to count.
    pub fn read_as(text: &str, is_asked_for: bool) -> Self {
        let phones = pattern!(
            r"(?i)(?:(?:联系)?(?:电话|手机)(?:号码?)?|\b(?:phone|tel|mobile)(?: number)?)?(?:改成|改为|换成|是|\sis|\sto)?[\s:：]*(\+\d[\d -]{8,16}\d|\b(?:1\d{2}[ -]?\d{4}[ -]?\d{4}|0\d{2,4}[ -]?\d{3,4} ?\d{3,4}|\d{3}[ -]?\d{3}[ -]?\d{4})\b)"
        );
        let recipients = pattern!(
            r"(?:收件人|收货人|联系人|姓名|名字)(?:姓名|名字)?(?:改成|改为|换成|是|写|叫)[\s:：]*(?:[我他她]\p{Han}{1,3}[\s,，]+)?([\p{Han}A-Za-z·]{2,10})|(?:收件人|收货人|联系人|姓名)[\s:：]+([\p{Han}A-Za-z·]{2,10})|(?i:\b(?:recipient|name|attn)(?: name)?(?: o[nf] [\w# ]+?)?(?: is| to| should be|:)?)\s+(\p{Lu}[\p{L}'-]+(?: \p{Lu}[\p{L}'-]+){0,2})"
        );
        // A courier cannot ask for "my mother".
        let relation =
            pattern!(r"^(?:[我他她你别另]|其他|家人|朋友|同事|老[公婆]|[爸妈]|Someone|My )");
        let mut words = Self::default();
        words.given.phone = captured(phones, text)
            .unwrap_or_default()
            .replace([' ', '-'], "");
        let rest = phones.replace(text, ",");
        let recipient = captured(recipients, &rest).filter(|name| !relation.is_match(name));
        words.given.recipient = tidy(recipient.unwrap_or_default()).into();
        let rest = recipients.replace(&rest, ",");
        if rest.contains(is_han) {
            chinese::read(&rest, &mut words);
        }
        // A Chinese sentence may hold an address abroad.
        if words.given.line1.is_empty() && !words.is_partial {
            western::read(&rest, is_asked_for, &mut words);
        }
        words
    }

    /// Whether every number in `text` is accounted for, so that no room or flat has been dropped.
    pub fn is_all_in(&self, text: &str, address: &Address, old: &Address, order_id: &str) -> bool {
        let known = format!(
            "{address} {old} {} {}",
            self.remark,
            self.unplaced.join(" ")
        );
        let known: Vec<&str> = numbers(&known).collect();
        let is_known = |number: &str| {
            known.contains(&number)
                || [&*address.postcode, &self.given.phone, order_id]
                    .iter()
                    .any(|id| id.contains(number))
        };
        numbers(text).all(is_known)
    }

    /// An answer to the question of which town a street is in.
    pub fn read_town(text: &str) -> Self {
        let mut words = Self::default();
        if text.contains(is_han) {
            words.given = chinese::town(after_lead_in(text));
        } else {
            western::read_after_street(after_lead_in(text), &mut words);
        }
        words
    }

    /// Whether it gives any part that could be nothing but an address's.
    pub fn shows_an_address(&self) -> bool {
        self.given != Address::default() || self.units.iter().any(Unit::is_unmistakable)
    }

    /// Takes a name, or keeps it to ask about when there is one already.
    fn name(&mut self, name: &str) {
        if self.given.recipient.is_empty() {
            self.given.recipient = name.into();
        } else {
            self.unplaced.push(name.into());
        }
    }
}

/// The part of an address that the words speak of, whether or not they give it.
pub fn part_spoken_of(text: &str) -> Option<&'static str> {
    let parts = [
        (pattern!(r"(?i)地址|address"), "place"),
        (pattern!(r"(?i)电话|手机号|号码|phone"), "phone"),
        (
            pattern!(r"(?i)收[件货]人|名字|姓名|recipient|name"),
            "recipient",
        ),
        (
            pattern!(r"(?i)[寄送][到去往]|\b(send|ship|deliver) (it |them )?(to|somewhere)\b"),
            "place",
        ),
    ];
    let spoken_of = parts.into_iter().find(|(words, _)| words.is_match(text));
    spoken_of.map(|(_, part)| part)
}

fn after_lead_in(piece: &str) -> &str {
    let lead_in = pattern!(
        r"(?i)^.*(?:[改换][成为到寄]|[寄送发搬][到往至去给]|地址[是为写填改换]?|应该是|住在|[:：]|\bto\b|\bis\b|\bit'?s\b|\bshould be\b|\blive at\b|\buse\b)|^[是在]"
    );
    tidy(
        lead_in
            .find(piece)
            .map_or(piece, |found| &piece[found.end()..]),
    )
}

/// Whether the words are said to somebody, and so are no name of a person or a place.
fn is_talk(piece: &str) -> bool {
    let talk = pattern!(
        r"(?i)[我你请帮吗]|麻烦|尽快|订单|地址|\b(?:i|my|you|it|please|order|can|and|not|from|address)\b"
    );
    talk.is_match(piece)
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit())
        .filter(|digits| !digits.is_empty())
}

/// The longest of the listed names that `text` starts with.
fn opening<'a>(list: &str, text: &'a str) -> Option<&'a str> {
    let names = listed(list).filter(|name| text.starts_with(name));
    names
        .map(|name| &text[..name.len()])
        .max_by_key(|name| name.len())
}

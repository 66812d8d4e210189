//! Lasting facts: hearing them in a message, and recalling those that bear on a wish.

use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use regex::Regex;
use resolver::variants;
use retrieval::Vector;
use shop::Product;
use store::profile::{Fact, Forecast, Kind};

use crate::{
    Heard, Limit, Listing, Wish,
    lexicon::{Class, Lexicon, class_of, with_wider},
    listing::brands,
};

const MAX_SENTENCE_CHARS: usize = 200;
const RECALLED: usize = 8;
/// The cosine from which what was said of one kind of product bears on a wish for another.
const RELATED: f32 = 0.6;

/// The shopper speaks of themselves in general, and not of this one purchase.
static LASTING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u:\b)(i( really| now| actually| only)? (always|usually|normally|often|never|prefer|love|like|hate|dislike|don't like|do not like|can't stand|no longer|wear|take a size|run|swim|cycle|travel|commute|have an? (cat|dog|kid|baby))|i('m| am) (an? |allergic|into )|my (favou?rite|(shoe )?size|skin))|我.{0,4}(一直|一向|平时|通常|经常|每天|从来|喜欢|偏爱|讨厌|不爱|穿|养了|是)|过敏";
    Regex::new(pattern).expect("a valid pattern")
});
static SOMEONE_ELSES: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u:\b)(he|she|his|her|gift|present|this one|that one)(?-u:\b)|[他她送]|我(的)?([爸妈哥姐弟妹儿女男老朋同孩])|喜欢[这那第]";
    Regex::new(pattern).expect("a valid pattern")
});

/// Whether `message` may hold a lasting fact, before any look-up is spent on it.
pub fn may_last(message: &str) -> bool {
    LASTING.is_match(&text::normalize(message))
}

/// The lasting facts of a message. `named` are products whose brands it may speak of.
pub fn lasting_facts(message: &str, named: &[Product], at: Timestamp) -> Vec<Fact> {
    let mut lexicon = Lexicon::default();
    for product in named {
        if let Some(id) = brands(&product.brand).first() {
            product
                .brand
                .versions()
                .for_each(|name| lexicon.add(name, Class::Brand, id));
        }
    }
    let mut facts = Vec::new();
    // A clause at a time: in "I prefer black, show me red for once" only the first lasts.
    let clauses =
        text::sentences(message).flat_map(|sentence| sentence.split([',', '，', ';', '；']));
    for clause in clauses
        .map(str::trim)
        .filter(|clause| clause.chars().count() <= MAX_SENTENCE_CHARS)
    {
        if !may_last(clause) || SOMEONE_ELSES.is_match(&text::normalize(clause)) {
            continue;
        }
        let heard = Heard::new(clause, &lexicon);
        let scope = heard.kinds.first().map_or("", |(kind, _)| kind);
        let mut add = |kind, topic: &str, subject: &str| {
            let fact = Fact::new(kind, format!("{topic}:{scope}"), subject, clause, at);
            facts.push(Fact {
                scope: scope.into(),
                ..fact
            });
        };
        for need in heard
            .needs
            .iter()
            .filter(|need| class_of(need) == Some(Class::Use))
        {
            add(Kind::Preference, need, need);
        }
        for limit in &heard.limits {
            match limit {
                Limit::Colour(ids) => add(Kind::Preference, "colour", &ids[0]),
                Limit::Brand(ids) => add(Kind::Preference, "brand", &ids[0]),
                Limit::Feature(id) => add(Kind::Preference, id, id),
                Limit::NotColour(id) | Limit::NotBrand(id) => add(Kind::Dislike, id, id),
                Limit::Without(id) if class_of(id).is_some_and(Class::is_quality) => {
                    add(Kind::Dislike, id, id)
                }
                Limit::Size(size) => add(
                    Kind::Size,
                    if is_number(size) {
                        "size number"
                    } else {
                        "size letter"
                    },
                    size,
                ),
                _ => {}
            }
        }
    }
    facts
}

fn is_number(size: &str) -> bool {
    size.starts_with(|c: char| c.is_ascii_digit())
}

/// What is known of this shopper beyond the wish.
#[derive(Clone, Debug, Default)]
pub struct Leanings {
    facts: Vec<Fact>,
    pub(crate) forecast: Forecast,
}

impl Leanings {
    /// Keeps the facts that bear on the wish. `meaning` is its vector, with the encoder's id.
    pub fn recall(
        facts: Vec<Fact>,
        forecast: Forecast,
        wish: &Wish,
        meaning: Option<(&str, &[f32])>,
    ) -> Self {
        let meaning = meaning.map(|(encoder, vector)| (encoder, Vector::new(vector)));
        let kinds: Vec<Arc<str>> = wish
            .kinds
            .iter()
            .flat_map(|(kind, _)| with_wider(kind))
            .collect();
        let relevance = |fact: &Fact| {
            let comparable = meaning
                .as_ref()
                .filter(|(encoder, _)| *encoder == fact.encoder);
            let cosine = comparable.map_or(0.0, |(_, vector)| {
                vector.cosine(&Vector::from_bytes(&fact.vector))
            });
            let applies = fact.scope.is_empty() || kinds.iter().any(|kind| **kind == fact.scope);
            cosine + if applies { RELATED } else { 0.0 }
        };
        let (preferences, mut kept): (Vec<Fact>, Vec<Fact>) = facts
            .into_iter()
            .filter(|fact| relevance(fact) >= RELATED)
            .partition(|fact| fact.kind == Kind::Preference);
        let mut preferences: Vec<_> = preferences
            .into_iter()
            .map(|fact| (relevance(&fact), fact))
            .collect();
        preferences.sort_by(|a, b| b.0.total_cmp(&a.0));
        kept.extend(preferences.into_iter().take(RECALLED).map(|(_, fact)| fact));
        Self {
            facts: kept,
            forecast,
        }
    }

    /// The shopper's preferences that the listing meets.
    pub fn met_by(&self, listing: &Listing) -> impl Iterator<Item = &Fact> {
        self.facts.iter().filter(|fact| {
            fact.kind == Kind::Preference
                && (describes(listing, &fact.subject)
                    || listing
                        .colours
                        .iter()
                        .flatten()
                        .any(|colour| **colour == fact.subject))
        })
    }

    /// Whether they dislike it, have complained of it, or could not have it in their size.
    pub(crate) fn object_to(&self, listing: &Listing) -> bool {
        self.facts.iter().any(|fact| match fact.kind {
            Kind::Dislike => {
                describes(listing, &fact.subject)
                    || listing
                        .colours
                        .iter()
                        .all(|colours| colours.iter().any(|colour| **colour == fact.subject))
            }
            Kind::Complaint => fact.subject == listing.product.id,
            Kind::Size => {
                let mut sized = listing
                    .product
                    .variants
                    .iter()
                    .filter(|variant| variants::names_any(&fact.subject, &variant.options))
                    .peekable();
                sized.peek().is_some() && sized.all(|variant| !variant.in_stock())
            }
            Kind::Preference | Kind::Purchase | Kind::Refund => false,
        })
    }
}

fn describes(listing: &Listing, term: &str) -> bool {
    class_of(term) != Some(Class::Colour) && listing.has(term)
        || listing.brands.iter().any(|brand| **brand == *term)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_shoppers_say_of_themselves_in_general_lasts() {
        for (message, expected) in [
            ("I prefer black, show me red for once", "preference black"),
            ("I'm allergic to wool", "dislike wool"),
            ("我对羊毛过敏", "dislike wool"),
            ("我不喜欢入耳式的耳机", "dislike inear"),
            ("我平时穿42码", "size 42"),
            ("我每天跑步", "preference running"),
            ("show me black earbuds", ""),
            ("我妈喜欢红色", ""),
            ("I like that one in white", ""),
        ] {
            let facts = lasting_facts(message, &[], Timestamp::UNIX_EPOCH);
            let found: Vec<String> = facts
                .iter()
                .map(|fact| format!("{} {}", fact.kind.code(), fact.subject))
                .collect();
            assert_eq!(found.join(", "), expected, "{message}");
        }
    }
}

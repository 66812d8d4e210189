//! Everything that the shopper has asked for so far, and how one more message changes it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Direction;
use crate::lexicon::{Class, class_of, with_wider};
use crate::{Heard, Limit, Listing};

const MAX_TERMS: usize = 12;
const MAX_SEEN: usize = 30;
const MAX_TEXT_CHARS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ask {
    Search,
    Refine,
    Similar,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Wish {
    /// Any of these kinds, each with the shopper's word for it.
    pub kinds: Vec<(Arc<str>, String)>,
    pub names: Vec<String>,
    pub asides: Vec<String>,
    pub needs: Vec<Arc<str>>,
    pub limits: Vec<Limit>,
    pub directions: Vec<Direction>,
    /// The last direction alone decides the order.
    pub sorted: bool,
    pub text: String,
    /// The product that results should resemble.
    pub like: Option<String>,
    /// Products shown for this wish.
    pub seen: Vec<String>,
    /// Whether this turn leaves those out.
    pub unseen_only: bool,
    pub vague: bool,
}

impl Wish {
    /// The wish after `heard`. `shown` is the last list, and `meant` the one product being talked of.
    pub fn after(
        self,
        mut heard: Heard,
        ask: Ask,
        shown: &[Arc<Listing>],
        meant: Option<&Arc<Listing>>,
    ) -> Self {
        if ask == Ask::Refine && heard.in_passing && !self.kinds.is_empty() {
            let kinds = heard.kinds.drain(..);
            heard.asides.extend(kinds.map(|(kind, _)| kind.to_string()));
        }
        let compared = meant.map_or(shown, std::slice::from_ref);
        let is_about = |listing: &Listing| heard.kinds.iter().all(|(kind, _)| listing.is_a(kind));
        let like = compared
            .first()
            .filter(|like| ask == Ask::Similar && is_about(like));
        let follows = like.is_some() || self.is_continued_by(&heard, ask, compared);
        let mut wish = if follows { self } else { Self::default() };
        // A comparison lasts only while the list meets it.
        wish.limits.retain(|limit| {
            let is_met =
                |listing: &Arc<Listing>| listing.offer(std::slice::from_ref(limit)).is_some();
            !matches!(limit, Limit::Beyond { .. }) || like.is_none() && shown.iter().any(is_met)
        });
        if let Some(anchor) = compared.first().filter(|_| follows) {
            let is_wished = wish.kinds.iter().any(|(kind, _)| anchor.is_a(kind));
            if !is_wished && (meant.is_some() || wish == Self::default())
                || like.is_some() && wish.kinds.is_empty()
            {
                let kinds = anchor.kind().map(|kind| (kind.clone(), String::new()));
                wish = Self {
                    kinds: kinds.into_iter().collect(),
                    ..Self::default()
                };
            }
            if heard.wants_another_brand {
                heard
                    .limits
                    .extend(anchor.brands.first().cloned().map(Limit::NotBrand));
            }
            for direction in heard.directions.iter().filter(|_| !heard.superlative) {
                let than = direction
                    .furthest(compared)
                    .and_then(|best| best.amount(&direction.measure));
                heard.limits.extend(than.map(|than| Limit::Beyond {
                    direction: direction.clone(),
                    than,
                }));
            }
        }
        if let Some(like) = like {
            wish.like = Some(like.product.id.clone());
            wish.names.clear();
            heard.names.clear();
            heard
                .limits
                .retain(|limit| !matches!(limit, Limit::Brand(_) | Limit::Feature(_)));
        }
        let adds_nothing = heard.limits.is_empty()
            && heard.needs.is_empty()
            && heard.directions.is_empty()
            && heard.lifts.is_none();
        wish.unseen_only = follows
            && like.is_none()
            && adds_nothing
            && (heard.wants_others || ask == Ask::Refine && heard.kinds.is_empty());
        wish.add(heard);
        wish
    }

    fn is_continued_by(&self, heard: &Heard, ask: Ask, compared: &[Arc<Listing>]) -> bool {
        let related =
            |a: &Arc<str>, b: &Arc<str>| with_wider(a).contains(b) || with_wider(b).contains(a);
        let same_kind = heard.kinds.iter().all(|(kind, _)| {
            self.kinds.iter().any(|(own, _)| related(own, kind))
                || self.kinds.is_empty() && compared.iter().any(|listing| listing.is_a(kind))
        });
        let awaits_kind = self.kinds.is_empty() && self.seen.is_empty() && *self != Self::default();
        match ask {
            _ if awaits_kind => true,
            Ask::Refine | Ask::Similar => same_kind,
            Ask::Search if heard.kinds.is_empty() => {
                let narrows =
                    !heard.limits.is_empty() || !heard.directions.is_empty() || heard.wants_others;
                heard.names.is_empty()
                    && (!heard.vague && !heard.needs.is_empty()
                        || narrows && (heard.needs.is_empty() || !heard.vague))
            }
            Ask::Search => {
                same_kind
                    && heard.needs.is_empty()
                    && (heard.wants_others
                        || heard.wants_another_brand
                        || !heard.directions.is_empty() && !heard.superlative)
            }
        }
    }

    fn add(&mut self, heard: Heard) {
        if !heard.kinds.is_empty() {
            self.kinds = heard.kinds;
        }
        if !self.kinds.is_empty() || !heard.names.is_empty() {
            self.names = heard.names;
        }
        let is_use = |need: &Arc<str>| class_of(need) == Some(Class::Use);
        if heard.needs.iter().any(is_use) {
            self.needs.retain(|need| !is_use(need));
        }
        for need in heard.needs {
            self.needs.retain(|earlier| *earlier != need);
            self.needs.push(need);
        }
        self.limits.retain(|limit| {
            !matches!(
                (heard.lifts, limit),
                (Some(Class::Colour), Limit::Colour(_) | Limit::NotColour(_))
                    | (Some(Class::Brand), Limit::Brand(_) | Limit::NotBrand(_))
                    | (Some(Class::Measure), Limit::Budget { .. })
            )
        });
        for limit in heard.limits {
            if matches!(limit, Limit::Budget { .. }) {
                self.directions.retain(|direction| !direction.is_price());
            }
            self.limits.retain(|earlier| !limit.replaces(earlier));
            self.limits.push(limit);
        }
        self.sorted = heard.superlative;
        for direction in heard.directions {
            self.directions
                .retain(|earlier| earlier.measure != direction.measure);
            self.directions.push(direction);
        }
        self.vague = heard.vague;
        self.asides = heard.asides;
        keep_last(&mut self.asides, MAX_TERMS);
        let text = self
            .text
            .split_whitespace()
            .chain(heard.wanted_text.split_whitespace());
        self.text = text
            .collect::<Vec<_>>()
            .join(" ")
            .chars()
            .take(MAX_TEXT_CHARS)
            .collect();
        keep_last(&mut self.kinds, 3);
        keep_last(&mut self.names, MAX_TERMS);
        keep_last(&mut self.needs, MAX_TERMS);
        keep_last(&mut self.limits, MAX_TERMS);
    }

    /// Whether the lexicon has every word of it, so that a sentence vector would add nothing.
    pub fn is_plain(&self) -> bool {
        !self.kinds.is_empty() && self.names.is_empty() && self.asides.is_empty()
    }

    pub fn note_shown(&mut self, ids: &[String]) {
        self.seen.retain(|id| !ids.contains(id));
        self.seen.extend_from_slice(ids);
        keep_last(&mut self.seen, MAX_SEEN);
    }

    /// The needs that are purposes.
    pub fn uses(&self) -> impl Iterator<Item = &Arc<str>> {
        self.needs
            .iter()
            .filter(|need| class_of(need) == Some(Class::Use))
    }
}

fn keep_last<T>(items: &mut Vec<T>, count: usize) {
    items.drain(..items.len().saturating_sub(count));
}

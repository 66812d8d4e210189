//! From a wish to the products that fit it, or to the reason why none does.

mod unnamed;

use std::{ops::Deref, sync::Arc};

use retrieval::{Hit, Query, Survey};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::lexicon::{Class, class_of, with_wider};
use crate::listing::marker;
use crate::rank::{rank, varied};
use crate::{Direction, Leanings, Limit, Listing, Shelves, Wish};

/// How many products are ranked, and how many are looked through for an extreme such as the cheapest.
const RANKED: usize = 200;
const SCANNED: usize = 5000;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub enum Finding {
    /// In stock and within every limit, the best first.
    Products(Vec<Arc<Listing>>, Option<Note>),
    /// No kind of product can be told. These are worth offering.
    WhichKind(Vec<Arc<str>>),
    NotSold,
    SoldOut(Arc<Listing>),
    /// Everything that fits has been shown, or is to be avoided.
    NoOthers,
    /// The limit that rules everything out, and the cheapest price without it.
    OutOfReach(Limit, Option<i64>),
}

impl Finding {
    pub fn listings(&self) -> &[Arc<Listing>] {
        match self {
            Self::Products(listings, _) => listings,
            _ => &[],
        }
    }
}

/// How the products fall short of the wish.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub enum Note {
    /// They stand in for this one.
    SoldOut(Arc<Listing>),
    /// They are of this wider kind.
    Wider(Arc<str>),
    /// None is listed for this purpose.
    NotListedFor(Arc<str>),
    /// Nothing goes further this way than the one product given.
    Furthest(Direction),
    /// The listings do not state this measure.
    Unmeasured(Arc<str>),
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub shelves: &'a Shelves,
    pub wish: &'a Wish,
    /// The sentence vector of the wish's text.
    pub vector: Option<&'a [f32]>,
    pub avoid: &'a [String],
    pub leanings: &'a Leanings,
    /// The most products to give.
    pub count: usize,
}

/// A search under way. It may choose from its survey several times.
#[derive(Clone, Copy)]
struct Hunt<'a> {
    search: Search<'a>,
    survey: &'a Survey<'a, Listing>,
}

impl<'a> Deref for Hunt<'a> {
    type Target = Search<'a>;

    fn deref(&self) -> &Search<'a> {
        &self.search
    }
}

impl<'a> Search<'a> {
    pub fn run(self) -> Finding {
        let (search, survey) = (self, &self.survey());
        Hunt { search, survey }.run()
    }

    /// Every product's relevance, whether or not it fits.
    pub fn survey(self) -> Survey<'a, Listing> {
        let wish = self.wish;
        let kinds = wish
            .kinds
            .iter()
            .flat_map(|(kind, _)| with_wider(kind))
            .filter(|kind| {
                class_of(kind) != Some(Class::Department)
                    || wish.kinds.iter().any(|(own, _)| own == kind)
            });
        let limited = wish.limits.iter().flat_map(|limit| match limit {
            Limit::Brand(ids) => &ids[..],
            Limit::Feature(id) => std::slice::from_ref(id),
            _ => &[],
        });
        let markers: Vec<String> = kinds
            .chain(wish.needs.iter().chain(limited).cloned())
            .map(|id| marker(&id))
            .collect();
        let mut query = Query::new(&wish.text, self.vector).with_hints(&markers.join(" "));
        if let Some(vector) = wish
            .like
            .as_ref()
            .and_then(|id| self.shelves.index.vector(id))
        {
            query = query.with_vector(vector);
        }
        self.shelves.index.survey(query)
    }

    fn is_welcome(self, listing: &Listing) -> bool {
        let (wish, id) = (self.wish, &listing.product.id);
        !(self.avoid.contains(id)
            || wish.like.as_ref() == Some(id)
            || wish.unseen_only && wish.seen.contains(id))
    }

    fn fits(self, listing: &Listing) -> bool {
        self.is_welcome(listing) && listing.offer(&self.wish.limits).is_some()
    }
}

impl Hunt<'_> {
    fn run(self) -> Finding {
        let wish = self.wish;
        if wish.kinds.is_empty() {
            return self.without_a_kind();
        }
        let kinds = || wish.kinds.iter().map(|(kind, _)| kind);
        // A category may be as loose as "Computers" on a bag, so names are trusted first.
        let by_name = |listing: &Listing| {
            kinds().any(|kind| {
                listing.kinds.contains(kind)
                    || class_of(kind) == Some(Class::Department) && listing.is_a(kind)
            })
        };
        // A long title may name its kind late, or not at all.
        let by_words = |listing: &Listing| {
            let named = wish
                .names
                .iter()
                .filter(|name| listing.is_named(name))
                .count();
            named >= 2 || named == 1 && wish.kinds.iter().any(|(_, said)| listing.is_named(said))
        };
        let by_category = |listing: &Listing| kinds().any(|kind| listing.is_a(kind));
        if let Some(finding) = self
            .among(&|listing| by_name(listing) || by_words(listing))
            .or_else(|| self.among(&by_category))
        {
            return finding;
        }
        let wider = kinds()
            .flat_map(with_wider)
            .filter(|kind| class_of(kind) == Some(Class::Thing));
        for kind in wider {
            if let Some(Finding::Products(ranked, _)) =
                self.among(&|listing| listing.kinds.contains(&kind))
            {
                return Finding::Products(ranked, Some(Note::Wider(kind)));
            }
        }
        Finding::NotSold
    }

    /// `None` when the shop has no such product at all.
    fn among(self, is_kind: &dyn Fn(&Listing) -> bool) -> Option<Finding> {
        let wish = self.wish;
        let depth = if wish.sorted { SCANNED } else { RANKED };
        let mut hits = self.survey.best(depth, |listing| {
            is_kind(listing) && listing.within(&wish.limits).next().is_some()
        });
        let mut note = None;
        let comparison = wish
            .limits
            .last()
            .filter(|limit| matches!(limit, Limit::Beyond { .. }));
        // A model that is asked for by name comes before any purpose, and is replaced if sold out.
        let is_named = |listing: &Listing| {
            !wish.names.is_empty() && wish.names.iter().all(|name| listing.is_named(name))
        };
        let named: Vec<_> = hits
            .iter()
            .map(|hit| hit.document.clone())
            .filter(|listing| is_named(listing))
            .collect();
        if !named.is_empty() && named.iter().all(|listing| !listing.product.in_stock()) {
            return Some(self.replacing(named[0].clone()));
        }
        for need in wish.uses().filter(|_| named.is_empty()) {
            let serves = |listing: &Listing| {
                listing.has(need) && (wish.unseen_only || self.is_welcome(listing))
            };
            if narrow(&mut hits, serves) {
                continue;
            }
            // "Cheaper" keeps the purpose, where the last list served it.
            let served = wish
                .seen
                .iter()
                .filter_map(|id| self.shelves.index.get(id))
                .any(|seen| seen.has(need));
            if comparison.is_some() && served {
                hits.clear();
            }
            note = Some(Note::NotListedFor(need.clone()));
        }
        if hits.is_empty() {
            return self.why_none(is_kind);
        }
        hits.retain(|hit| self.is_welcome(&hit.document));
        let Some(best) = hits.first().map(|hit| hit.document.clone()) else {
            return Some(Finding::NoOthers);
        };
        hits.retain(|hit| self.fits(&hit.document));
        if hits.is_empty() {
            return Some(self.replacing(best));
        }
        narrow(&mut hits, |listing| !self.leanings.object_to(listing));
        let like = wish.like.as_ref().and_then(|id| self.shelves.index.get(id));
        let unmeasured = wish.directions.last().filter(|way| {
            !wish.seen.is_empty() && hits.iter().all(|hit| way.reach(&hit.document).is_none())
        });
        let note = note
            .or(like
                .clone()
                .filter(|like| !like.product.in_stock())
                .map(Note::SoldOut))
            .or(unmeasured.map(|way| Note::Unmeasured(way.measure.clone())));
        Some(Finding::Products(
            varied(
                rank(hits, wish, like.as_deref(), self.leanings),
                self.wish,
                self.count,
            ),
            note,
        ))
    }

    fn replacing(self, sold_out: Arc<Listing>) -> Finding {
        let mut wish = self.wish.clone();
        wish.kinds = sold_out
            .kind()
            .map(|kind| (kind.clone(), String::new()))
            .into_iter()
            .collect();
        wish.like = Some(sold_out.product.id.clone());
        // What is left of a name such as "the retro speaker" would rule out every stand-in.
        wish.limits
            .retain(|limit| !matches!(limit, Limit::Feature(id) if sold_out.is_named(id)));
        let search = Search {
            wish: &wish,
            ..self.search
        };
        let hits = search.survey().best(RANKED, |listing| {
            sold_out.kind().is_some_and(|kind| listing.is_a(kind)) && search.fits(listing)
        });
        if hits.is_empty() {
            return Finding::SoldOut(sold_out);
        }
        Finding::Products(
            varied(
                rank(hits, &wish, Some(&sold_out), self.leanings),
                self.wish,
                self.count,
            ),
            Some(Note::SoldOut(sold_out)),
        )
    }

    fn why_none(self, is_kind: &dyn Fn(&Listing) -> bool) -> Option<Finding> {
        let wish = self.wish;
        let mut all = self.survey.best(SCANNED, is_kind);
        let any = all.first()?.document.clone();
        all.retain(|hit| self.is_welcome(&hit.document) && hit.document.product.in_stock());
        if all.is_empty() {
            return Some(if any.product.in_stock() {
                Finding::NoOthers
            } else {
                Finding::SoldOut(any)
            });
        }
        for (at, limit) in wish.limits.iter().enumerate().rev() {
            let mut others = wish.limits.clone();
            others.remove(at);
            let mut left: Vec<&Arc<Listing>> = all
                .iter()
                .map(|hit| &hit.document)
                .filter(|l| l.offer(&others).is_some())
                .collect();
            for need in wish.uses() {
                if left.iter().any(|listing| listing.has(need)) {
                    left.retain(|listing| listing.has(need));
                }
            }
            let Some(cheapest) = left
                .iter()
                .filter_map(|listing| Some(listing.offer(&others)?.price))
                .min()
            else {
                continue;
            };
            if let Limit::Beyond { direction, .. } = limit
                && at + 1 == wish.limits.len()
                && let Some(listing) = direction.furthest(left).cloned()
            {
                return Some(Finding::Products(
                    vec![listing],
                    Some(Note::Furthest(direction.clone())),
                ));
            }
            return Some(Finding::OutOfReach(limit.clone(), Some(cheapest)));
        }
        Some(wish.limits.last().map_or(Finding::NoOthers, |limit| {
            Finding::OutOfReach(limit.clone(), None)
        }))
    }
}

/// Keeps the hits that `keep` likes, unless it likes none. Says whether it liked any.
fn narrow(hits: &mut Vec<Hit<Listing>>, keep: impl Fn(&Listing) -> bool) -> bool {
    let any = hits.iter().any(|hit| keep(&hit.document));
    if any {
        hits.retain(|hit| keep(&hit.document));
    }
    any
}

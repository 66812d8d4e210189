//! A wish that names no known kind of product.

use std::{collections::HashSet, sync::Arc};

use retrieval::Hit;

use super::{Finding, Hunt, RANKED, Search};
use crate::rank::{rank, varied};
use crate::{Limit, Listing, Wish};

const KINDS_OFFERED: usize = 5;
/// The cosine from which a product is taken for what unknown words describe.
const SAME_MEANING: f32 = 0.6;
/// The cosine from which its kind is worth offering.
const RELATED_MEANING: f32 = 0.35;
const NEARLY_AS_GOOD: f32 = 0.1;
const FEW: usize = 20;

impl Hunt<'_> {
    pub(super) fn without_a_kind(self) -> Finding {
        let wish = self.wish;
        if let Some(finding) = self.by_names() {
            return finding;
        }
        if wish.names.is_empty() && wish.directions.iter().any(|way| &*way.measure == "sales") {
            let kinds = self.shelves.best_selling_kinds(KINDS_OFFERED).into_iter();
            let wish = &Wish {
                kinds: kinds.map(|kind| (kind, String::new())).collect(),
                ..wish.clone()
            };
            if !wish.kinds.is_empty() {
                return Search {
                    wish,
                    ..self.search
                }
                .run();
            }
        }
        let branded = wish
            .limits
            .iter()
            .any(|limit| matches!(limit, Limit::Brand(_) | Limit::Feature(_)));
        let is_described = |listing: &Listing| match wish.uses().next() {
            Some(_) => wish.uses().any(|need| listing.has(need)),
            None => wish.needs.iter().any(|need| listing.has(need)) || branded,
        };
        // A filter that lets nothing through is the slowest, since it is put to every product.
        let described = if branded || !wish.needs.is_empty() {
            self.survey.best(RANKED, |listing| {
                is_described(listing) && self.fits(listing)
            })
        } else {
            Vec::new()
        };
        let names_goods = !wish.names.is_empty() && !wish.vague;
        if names_goods || described.is_empty() {
            let near = self.near_in_meaning(SAME_MEANING);
            let ids: HashSet<_> = near.iter().map(|hit| &hit.document.product.id).collect();
            let is_near = |listing: &Listing| ids.contains(&listing.product.id);
            // Meaning alone is trusted only where it points one way.
            let agree = near
                .iter()
                .all(|hit| hit.document.kind() == near[0].document.kind());
            if !near.is_empty()
                && (agree || names_goods)
                && let Some(finding) = self.among(&is_near)
            {
                return finding;
            }
        }
        if names_goods && wish.uses().next().is_none() {
            return Finding::NotSold;
        }
        let is_guess = described.is_empty();
        let hits = if is_guess && !wish.asides.is_empty() {
            self.near_in_meaning(RELATED_MEANING)
        } else {
            described
        };
        let ranked = rank(hits, wish, None, self.leanings);
        let mut kinds: Vec<Arc<str>> = Vec::new();
        for kind in ranked.iter().filter_map(|one| one.listing.kind()) {
            if !kinds.contains(kind) && kinds.len() < KINDS_OFFERED {
                kinds.push(kind.clone());
            }
        }
        let brand = wish
            .limits
            .iter()
            .find(|limit| matches!(limit, Limit::Brand(_)));
        match (kinds.len(), brand) {
            (_, Some(_)) if !is_guess => Finding::Products(varied(ranked, wish, self.count), None),
            (0 | 1, _) if !names_goods && !is_guess => {
                Finding::Products(varied(ranked, wish, self.count), None)
            }
            (0, Some(brand)) => Finding::OutOfReach(brand.clone(), None),
            (0 | 1, None) if names_goods => Finding::NotSold,
            (0, None) => Finding::WhichKind(self.shelves.best_selling_kinds(KINDS_OFFERED)),
            _ => Finding::WhichKind(kinds),
        }
    }

    /// For goods that no list knows: the products whose names hold most of the unknown words.
    fn by_names(self) -> Option<Finding> {
        let names = Some(&self.wish.names).filter(|names| !names.is_empty())?;
        let held = |listing: &Listing| names.iter().filter(|name| listing.is_named(name)).count();
        let most = self
            .survey
            .best(FEW, |_| true)
            .iter()
            .map(|hit| held(&hit.document))
            .max()?;
        let is_sure = most >= 2 || most == 1 && names.len() == 1;
        is_sure.then(|| self.among(&|listing| held(listing) >= most.div_ceil(2)))?
    }

    fn near_in_meaning(self, least: f32) -> Vec<Hit<Listing>> {
        let is_aside = |listing: &Listing| self.wish.asides.iter().any(|aside| listing.is_a(aside));
        let mut hits = self.survey.best(RANKED, |listing| !is_aside(listing));
        let best = hits
            .iter()
            .filter_map(|hit| hit.similarity)
            .fold(0.0, f32::max);
        hits.retain(|hit| hit.similarity >= Some(least.max(best - NEARLY_AS_GOOD)));
        hits
    }
}

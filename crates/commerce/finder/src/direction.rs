//! Which way along a measure a shopper wants to go.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Listing;

/// More, or less, of a measure such as `weight`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Direction {
    pub measure: Arc<str>,
    pub up: bool,
}

impl Direction {
    pub fn is_price(&self) -> bool {
        &*self.measure == "price"
    }

    /// Higher for a product that lies further this way.
    pub(crate) fn reach(&self, listing: &Listing) -> Option<f32> {
        listing
            .amount(&self.measure)
            .map(|amount| if self.up { amount } else { -amount })
    }

    pub(crate) fn furthest<'a>(
        &self,
        listings: impl IntoIterator<Item = &'a Arc<Listing>>,
    ) -> Option<&'a Arc<Listing>> {
        let measured = listings
            .into_iter()
            .filter_map(|listing| Some((listing, self.reach(listing)?)));
        measured
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(listing, _)| listing)
    }
}

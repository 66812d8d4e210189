//! What an application adds to replies and hand-off summaries, which the engine carries without reading.

use protocol::v1::{HandoffSummary, Reply};

/// The defaults are for an application whose replies have only text, citations, links and a table.
pub trait Cards: Send + Sync {
    /// Adds the cards of one agent's part to the turn's reply.
    fn merge(&self, _reply: &mut Reply, _part: Reply) {}

    /// Notes in the session's summary what a reply's cards are about.
    fn note(&self, _summary: &mut HandoffSummary, _reply: &Reply) {}

    /// What was noted, as named values for the hand-off's texts. `opening` gets them all, and each that has a text
    /// `summary.NAME` gets a line of the summary.
    fn describe(&self, _summary: &HandoffSummary) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

pub struct NoCards;

impl Cards for NoCards {}

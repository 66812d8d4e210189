//! What a turn keeps in PostgreSQL: its open flows, its lapsed proposals and its hand-off.

use dialogue::{Ending, Note, Part};
use jiff::Timestamp;
use protocol::v1::{HandoffSummary, Reply};
use service::{tools::operation, try_query};

use super::Conversation;
use crate::{handoff::HandoffRequest, open_flows, wording::add_paragraph};

impl Conversation<'_> {
    /// A failure here costs no safety: a lapsed proposal is out of the session already, and its row expires.
    pub(super) async fn store(&self, ending: &mut Ending) {
        for fault in &ending.faults {
            tracing::error!("{fault}");
        }
        if ending.lapsed.is_empty() && ending.saved.is_empty() && ending.closed.is_empty() {
            return;
        }
        let change = open_flows::Change {
            customer_id: self.shopper.id.clone(),
            saved: std::mem::take(&mut ending.saved),
            closed: std::mem::take(&mut ending.closed),
            lapsed: std::mem::take(&mut ending.lapsed),
        };
        if self.in_database(self.runtime.keeper.call(change)).await == Some(false) {
            ending
                .parts
                .retain(|part| !matches!(part, Part::Note(Note::Declined(_) | Note::Stopped(_))));
            ending.parts.insert(0, Part::Note(Note::TooLate));
        }
    }

    /// A yes that finds no proposal may have counted already, in a turn that Redis has lost.
    pub(super) async fn recall_consent(&self, ending: &mut Ending, first_turn: bool) {
        let stray = ending.parts.iter_mut().find(|part| match part {
            Part::Note(Note::Chat(kind)) => first_turn && kind == dialogue::ACKNOWLEDGED,
            part => matches!(part, Part::Note(Note::NothingToConfirm(_))),
        });
        let Some(stray) = stray else { return };
        let consented = operation::consented_by(
            &self.runtime.context.database,
            &self.shopper.id,
            &self.request.session_id,
            &self.request.message_id,
        );
        if self.in_database(consented).await == Some(true) {
            *stray = Part::Note(Note::TooLate);
        }
    }

    /// The query is boxed, so that the many turns which make none do not carry its state.
    pub(super) fn in_database<T>(
        &self,
        query: impl Future<Output = Result<T, impl ToString>>,
    ) -> impl Future<Output = Option<T>> {
        let limit = self.runtime.context.settings.agent_timeout;
        Box::pin(try_query(limit, query))
    }

    /// Queues the conversation, and adds to the reply what happens next.
    pub(super) async fn fetch_a_person(&self, reply: &mut Reply, summary: HandoffSummary) {
        let request = HandoffRequest {
            customer_id: &self.shopper.id,
            session_id: &self.request.session_id,
            own_staff: self.request.own_staff,
            language: self.language,
            now: Timestamp::from_millisecond(self.now).unwrap_or_default(),
            summary,
        };
        let handoff = reply.handoff.get_or_insert_default();
        let outlook = self.runtime.handoffs.join(request, handoff).await;
        add_paragraph(&mut reply.text, outlook);
    }
}

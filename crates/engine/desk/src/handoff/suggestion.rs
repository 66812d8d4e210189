//! A suggested reply: what the assistant would answer, or else an opening.

use access::Staff;
use protocol::{ApiError, v1::SuggestedReply};
use runtime::say;
use text::Value;
use tokio::time::timeout;

use super::{Cases, case, claims::check_holder};

/// The latest message is often only "get me a person", so a few before it are tried too.
const MESSAGES_TRIED: usize = 3;

impl Cases {
    pub async fn suggest_reply(&self, staff: &Staff, id: &str) -> Result<SuggestedReply, ApiError> {
        let case = case::read(&self.runtime.context.database, id).await?;
        check_holder(&case, staff)?;
        let mut dialogue = self
            .runtime
            .dialogue(&case.customer_id, &case.session_id)
            .await?;
        // With no open flow there is no proposal, so no words can be taken for consent.
        dialogue.flows.clear();
        dialogue.question = None;
        let summary = dialogue.summary.take().or_else(|| case.summary.clone());
        let summary = summary.unwrap_or_default();
        let search = async {
            for exchange in summary.recent.iter().rev().take(MESSAGES_TRIED) {
                let answer = self
                    .runtime
                    .dry_run(&case, dialogue.clone(), &exchange.shopper);
                if let Some(reply) = answer.await {
                    return Some(SuggestedReply {
                        text: reply.text,
                        answers: exchange.shopper.clone(),
                        citations: reply.citations,
                    });
                }
            }
            None
        };
        let found = timeout(self.runtime.context.settings.turn_timeout, search).await;
        Ok(found.ok().flatten().unwrap_or_else(|| {
            let mut values = self.runtime.wording.cards.describe(&summary);
            values.push(("staff", staff.name.clone()));
            let values = Value::from_pairs(values);
            let language = self.runtime.language(&case.language);
            SuggestedReply {
                text: say(&self.queue.texts, language, "opening", values),
                ..SuggestedReply::default()
            }
        }))
    }
}

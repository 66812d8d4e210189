//! A suggested reply: what the assistant would answer, from the agents' replay subjects, where nothing is written.

use async_nats::Request;
use dialogue::{Moment, Part, StepError, Turn};
use jiff::Timestamp;
use prost::Message;
use protocol::{
    ApiError, ErrorCode, GUEST_PREFIX,
    bus::{Call, Dialogue, Envelope, Outcome, command, envelope},
    subjects,
    v1::{Case, Reply, SuggestedReply},
};
use text::context;
use tokio::time::timeout;

use super::{case, claims::check_holder};
use crate::{INTENT_AGENT, Runtime, Staff, wording::say};

/// The latest message is often only "get me a person", so a few before it are tried too.
const MESSAGES_TRIED: usize = 3;

impl Runtime {
    pub(crate) async fn suggest_reply(
        &self,
        staff: &Staff,
        id: &str,
    ) -> Result<SuggestedReply, ApiError> {
        let case = case::read(&self.context.database, id).await?;
        check_holder(&case, staff)?;
        let mut dialogue = self.dialogue(&case.customer_id, &case.session_id).await?;
        // With no open flow there is no proposal, so no words can be taken for consent.
        dialogue.flows.clear();
        dialogue.question = None;
        let summary = dialogue.summary.take().or_else(|| case.summary.clone());
        let summary = summary.unwrap_or_default();
        let search = async {
            for exchange in summary.recent.iter().rev().take(MESSAGES_TRIED) {
                let answer = self.would_answer(&case, dialogue.clone(), &exchange.shopper);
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
        let found = timeout(self.context.settings.turn_timeout, search).await;
        Ok(found.ok().flatten().unwrap_or_else(|| {
            let order = summary.order_ids.last().cloned();
            let values = context!(staff => staff.name.as_str(), order => order);
            let language = self.language(&case.language);
            SuggestedReply {
                text: say(&self.desk.texts, language, "opening", values),
                ..SuggestedReply::default()
            }
        }))
    }

    /// The agents' own words, unless they have none or would fetch a person.
    async fn would_answer(&self, case: &Case, dialogue: Dialogue, text: &str) -> Option<Reply> {
        if text.is_empty() {
            return None;
        }
        let (language, tokens_spent) = (self.language(&case.language), dialogue.tokens_spent);
        let (guest, now) = (case.customer_id.starts_with(GUEST_PREFIX), Timestamp::now());
        let complete = |call| Call {
            customer_id: case.customer_id.clone(),
            guest,
            session_id: case.session_id.clone(),
            message_id: format!("suggestion-{}", case.id),
            language: language.code().into(),
            now: now.as_millisecond(),
            tokens_spent,
            tokens_spent_today: self.sessions.tokens_today(now.as_millisecond()),
            ..call
        };
        let moment = Moment {
            guest,
            ..Moment::default()
        };
        let mut turn = Turn::new(&self.application, dialogue, moment);
        let reading = complete(Call {
            text: text.into(),
            situation: Some(turn.situation()),
            memory: turn.memory_for(INTENT_AGENT),
            ..Call::default()
        });
        let mut commands = self.rehearse(INTENT_AGENT, reading).await?.commands;
        commands.retain(|command| command.kind() != command::Kind::HandOff);
        turn.apply(commands);
        while let Some(steps) = Some(turn.next_steps()).filter(|steps| !steps.is_empty()) {
            for step in steps {
                let flow = step.call.flow.clone();
                let outcome = self.rehearse(step.agent, complete(step.call)).await;
                let failed = StepError::Failed(ErrorCode::AgentFailed);
                turn.absorb(&flow, outcome.ok_or(failed));
            }
        }
        let (dialogue, mut ending) = turn.end(|offer| self.wording.offer(language, offer));
        // A person's message has no buttons: only the options of a real question stay, as a numbered list.
        if dialogue.question.is_none_or(|asked| asked.slot.is_empty()) {
            ending.choices.clear();
        }
        (ending.proposal, ending.form) = (None, None);
        ending.parts.retain(|part| matches!(part, Part::Said(_)));
        Some(self.wording.reply(language, ending))
            .filter(|reply| reply.handoff.is_none() && !reply.text.is_empty())
    }

    async fn rehearse(&self, agent: &str, call: Call) -> Option<Outcome> {
        let envelope = Envelope {
            sender: self.context.name.into(),
            receiver: agent.into(),
            kind: Some(envelope::Kind::Call(Box::new(call))),
            ..Envelope::default()
        };
        let request = Request::new()
            .payload(envelope.encode_to_vec().into())
            .timeout(Some(self.context.settings.turn_timeout));
        let nats = &self.context.nats;
        let answer = nats.send_request(subjects::replay(agent), request).await;
        match Envelope::decode(answer.ok()?.payload).ok()?.kind? {
            envelope::Kind::Outcome(outcome) => Some(*outcome),
            _ => None,
        }
    }
}

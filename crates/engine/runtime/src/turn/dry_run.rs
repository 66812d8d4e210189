//! A turn on the agents' replay subjects, where nothing is written.

use async_nats::Request;
use dialogue::{Moment, Part, StepError, Turn};
use futures::future::BoxFuture;
use jiff::Timestamp;
use prost::Message;
use protocol::{
    ErrorCode, GUEST_PREFIX,
    bus::{Call, Dialogue, Envelope, Outcome, command, envelope},
    subjects,
    v1::{Case, Reply},
};

use super::Runtime;
use crate::bus::INTENT_AGENT;

impl Runtime {
    /// The agents' own words for a message in the case's session, unless they have none or would fetch a person.
    pub fn dry_run<'a>(
        &'a self,
        case: &'a Case,
        dialogue: Dialogue,
        text: &'a str,
    ) -> BoxFuture<'a, Option<Reply>> {
        Box::pin(async move {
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
            let mut commands = self.call_replay(INTENT_AGENT, reading).await?.commands;
            commands.retain(|command| command.kind() != command::Kind::HandOff);
            turn.apply(commands);
            while let Some(steps) = Some(turn.next_steps()).filter(|steps| !steps.is_empty()) {
                for step in steps {
                    let flow = step.call.flow.clone();
                    let outcome = self.call_replay(step.agent, complete(step.call)).await;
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
        })
    }

    async fn call_replay(&self, agent: &str, call: Call) -> Option<Outcome> {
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

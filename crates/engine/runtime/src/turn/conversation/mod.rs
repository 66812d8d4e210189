//! Drives the engine through one message: makes the calls that it asks for.

mod storing;

use std::time::Duration;

use access::Shopper;
use dialogue::{Moment, Note, Part, Step, StepError, Turn};
use futures::future::join_all;
use protocol::{
    ApiError, ErrorCode,
    bus::{Call, CallRecord, Command, Dialogue, Outcome, TurnRecord, command::Kind, flow::Wait},
    v1::{Reply, SendRequest},
};
use serde_json::json;
use service::tools::operation;
use text::{
    Language,
    yes::{Yes, has_explicit_yes, plain_yes},
};
use tokio::sync::mpsc;

use super::{Runtime, intake::remember};
use crate::{
    admission,
    bus::{CallScope, INTENT_AGENT},
    open_flows,
    sessions::Lease,
    summary,
};

/// The priorities of reading a message, whose flow is not yet known.
const URGENT_READING: u32 = 1;
const ORDINARY_READING: u32 = 2;

pub struct Conversation<'a> {
    runtime: &'a Runtime,
    shopper: &'a Shopper,
    request: &'a SendRequest,
    now: i64,
    scope: CallScope,
    parts: Option<mpsc::Sender<String>>,
    language: Language,
    tokens_spent: u32,
    calls: Vec<CallRecord>,
}

impl<'a> Conversation<'a> {
    pub fn new(
        runtime: &'a Runtime,
        shopper: &'a Shopper,
        request: &'a SendRequest,
        now: i64,
        scope: CallScope,
        parts: Option<mpsc::Sender<String>>,
    ) -> Self {
        let language = runtime.language(&request.language);
        Self {
            runtime,
            shopper,
            request,
            now,
            scope,
            parts,
            language,
            tokens_spent: 0,
            calls: Vec::new(),
        }
    }

    /// Fails only if an agent shed the turn before any had acted.
    pub async fn run(
        mut self,
        dialogue: Dialogue,
        lease: &Lease,
    ) -> Result<(Dialogue, TurnRecord), ApiError> {
        let mut shown_language = Language::from_tag(&dialogue.language);
        self.language = shown_language.unwrap_or(self.language);
        let spent_before = dialogue.tokens_spent;
        self.tokens_spent = spent_before;
        let moment = Moment {
            number: lease.number,
            answered: lease.answered,
            guest: self.shopper.guest,
        };
        let mut flows = dialogue.flows.iter();
        let proposing = flows.find(|flow| flow.waits_for() == Wait::Consent);
        let proposed = proposing.map_or_else(String::new, |flow| flow.prompt.clone());
        let mut turn = Turn::new(&self.runtime.application, dialogue, moment);
        let handoffs = &self.runtime.handoffs;
        let claimed_in = handoffs.claimed_in(&self.shopper.id, &self.request.session_id);
        let with_staff = claimed_in.is_some();
        if let Some(language) = claimed_in {
            // Nobody reads the message, and Redis may have forgotten the language.
            self.language = *shown_language.get_or_insert(language);
            turn.stand_by();
        } else {
            shown_language = self.read_message(&mut turn).await.or(shown_language);
            self.language = shown_language.unwrap_or(self.language);
            self.run_steps(&mut turn).await;
        }
        if self.was_shed() {
            return Err(admission::overloaded());
        }

        let wording = &self.runtime.wording;
        let (mut dialogue, mut ending) = turn.end(|offer| wording.offer(self.language, offer));
        self.store(&mut ending).await;
        self.recall_consent(&mut ending, lease.number == 1).await;
        let transitions = std::mem::take(&mut ending.transitions);
        let chat = ending.parts.iter().find_map(|part| match part {
            Part::Note(Note::Chat(kind)) => Some(kind.clone()),
            Part::Note(Note::Clarify) => Some("clarify".into()),
            _ => None,
        });
        if dialogue.started_at == 0 {
            dialogue.started_at = self.now;
        }
        let started_at = dialogue.started_at;
        if with_staff {
            ending.parts.clear();
        }
        let mut reply = Reply {
            with_staff,
            message_id: self.request.message_id.clone(),
            number: lease.number,
            ..wording.reply(self.language, ending)
        };
        let summary = dialogue.summary.get_or_insert_default();
        summary::note(
            summary,
            &self.runtime.application,
            (&self.request.text, &reply),
            &transitions,
            &proposed,
        );
        wording.cards.note(summary, &reply);
        if reply.handoff.is_some() {
            // Boxed, so that the turns that hand nothing off do not carry its state.
            Box::pin(self.fetch_a_person(&mut reply, summary.clone())).await;
        }

        dialogue.language = shown_language
            .map(Language::code)
            .unwrap_or_default()
            .into();
        dialogue
            .last_message_id
            .clone_from(&self.request.message_id);
        dialogue.tokens_spent = self.tokens_spent;
        if self.tokens_spent > spent_before {
            let used = self.tokens_spent - spent_before;
            self.runtime
                .sessions
                .spend_tokens(used.into(), self.now)
                .await;
        }
        remember(&mut dialogue, &self.request.text, &reply.text);
        Ok((
            dialogue,
            TurnRecord {
                reply: Some(reply),
                calls: self.calls,
                transitions,
                started_at,
                chat: chat.unwrap_or_default(),
                ..TurnRecord::default()
            },
        ))
    }

    fn was_shed(&self) -> bool {
        let shed = |call: &CallRecord| {
            call.outcome.is_empty() && call.result == ErrorCode::Overloaded.to_string()
        };
        let idle = |call: &CallRecord| call.agent == INTENT_AGENT || shed(call);
        self.calls.iter().any(shed) && self.calls.iter().all(idle)
    }

    /// Gives the engine the message's commands, and returns the language that its words show.
    async fn read_message(&mut self, turn: &mut Turn<'_>) -> Option<Language> {
        if apply_unread(turn, self.request) {
            return None;
        }
        self.understand(turn).await
    }

    async fn understand(&mut self, turn: &mut Turn<'_>) -> Option<Language> {
        let text = &self.request.text;
        let call = Call {
            text: text.clone(),
            situation: Some(turn.situation()),
            memory: turn.memory_for(INTENT_AGENT),
            ..Call::default()
        };
        let priority = if self.runtime.is_urgent(self.shopper, self.request) {
            URGENT_READING
        } else {
            ORDINARY_READING
        };
        let (result, record) = self
            .runtime
            .bus
            .call(
                INTENT_AGENT,
                priority,
                self.complete(call),
                self.scope.for_reading(&self.runtime.context.settings),
                drop,
            )
            .await;
        self.keep(record);
        let reading = match result {
            Ok(reading) => reading,
            Err(code) => {
                turn.fail_to_understand(code);
                let has_words = text.split_whitespace().nth(1).is_some();
                return if text.contains(text::is_han) {
                    Some(Language::Zh)
                } else {
                    has_words.then_some(Language::En)
                };
            }
        };
        if turn.needs_saved_flows(&reading.commands) {
            let load = open_flows::load(&self.runtime.context.database, &self.shopper.id);
            turn.adopt(self.in_database(load).await.unwrap_or_default());
        }
        turn.apply(reading.commands);
        if reading.angry {
            turn.notice_anger();
        }
        Language::from_tag(&reading.language)
    }

    async fn run_steps(&mut self, turn: &mut Turn<'_>) {
        loop {
            let steps = turn.next_steps();
            if steps.is_empty() {
                return;
            }
            let flows: Vec<String> = steps.iter().map(|step| step.call.flow.clone()).collect();
            // Only the lead streams, or the parts would interleave.
            let results = join_all(
                steps
                    .into_iter()
                    .enumerate()
                    .map(|(index, step)| self.run_step(step, index == 0)),
            )
            .await;
            for (flow, (result, record)) in flows.iter().zip(results) {
                record.into_iter().for_each(|record| self.keep(record));
                turn.absorb(flow, result);
            }
        }
    }

    async fn run_step(
        &self,
        step: Step<'_>,
        leads: bool,
    ) -> (Result<Outcome, StepError>, Option<CallRecord>) {
        if !step.call.operation_id.is_empty() {
            // Consent is on record before the agent hears of it, so the worker can finish what the agent does not.
            let database = &self.runtime.context.database;
            let confirm = operation::confirm(
                database,
                &step.call.operation_id,
                &self.shopper.id,
                &self.request.message_id,
            );
            match self.in_database(confirm).await {
                Some(true) => {}
                Some(false) => return (Err(StepError::Expired), None),
                None => return (Err(StepError::Failed(ErrorCode::Unavailable)), None),
            }
        }
        let show = |text| {
            if let Some(parts) = self.parts.as_ref().filter(|_| leads) {
                // A slow client misses parts, and still gets the whole reply.
                let _ = parts.try_send(text);
            }
        };
        let (result, record) = self
            .runtime
            .bus
            .call(
                step.agent,
                step.priority,
                self.complete(step.call),
                self.scope,
                show,
            )
            .await;
        (result.map_err(StepError::Failed), Some(record))
    }

    fn complete(&self, call: Call) -> Call {
        Call {
            customer_id: self.shopper.id.clone(),
            guest: self.shopper.guest,
            session_id: self.request.session_id.clone(),
            message_id: self.request.message_id.clone(),
            channel: self.request.channel,
            attachments: self.request.attachments.clone(),
            language: self.language.code().into(),
            now: self.now,
            tokens_spent: self.tokens_spent,
            tokens_spent_today: self.runtime.sessions.tokens_today(self.now),
            ..call
        }
    }

    fn keep(&mut self, record: CallRecord) {
        if record.agent != INTENT_AGENT {
            self.scope.due = None;
        } else if !record.model_uses.is_empty() {
            // Time spent on a model is no reason to shed.
            let waited = Duration::from_micros(record.micros.into());
            self.scope.due = self.scope.due.map(|due| due + waited);
        }
        for used in &record.model_uses {
            self.tokens_spent = self
                .tokens_spent
                .saturating_add(used.prompt_tokens)
                .saturating_add(used.completion_tokens);
        }
        self.calls.push(record);
    }
}

/// Gives the engine a message that needs no reading, and says whether this was one.
pub fn apply_unread(turn: &mut Turn<'_>, request: &SendRequest) -> bool {
    if !request.choice_id.is_empty() {
        turn.choose(&request.choice_id);
    } else if !request.confirm.is_empty() {
        turn.confirm(&request.confirm);
    } else if !request.decline.is_empty() {
        turn.apply(vec![Command::named(Kind::Decline, &request.decline)]);
    } else if let Some(form) = &request.form {
        turn.fill_form(&form.id, json!(form.values).to_string());
    } else if request.text.trim().is_empty() {
        // A photo alone belongs to whatever is open.
        turn.apply(vec![Command::of(Kind::Fill)]);
    } else if let Some(affirmations) = turn.affirmations()
        && let Some(yes) = plain_yes(&request.text, affirmations)
    {
        turn.agree(yes == Yes::Explicit);
    } else {
        if let Some(own) = turn.affirmations()
            && has_explicit_yes(&request.text, own, turn.other_affirmations())
        {
            turn.notice_yes();
        }
        return false;
    }
    true
}

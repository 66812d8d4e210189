//! A session after the fact: its recorded turns, its state rebuilt from them, and how today's agents answer its calls.

use dialogue::{Application, Moment, StepError, Turn};
use prost::Message;
use protocol::{
    ErrorCode, GUEST_PREFIX,
    bus::{CallRecord, Dialogue, Outcome, TurnRecord},
    v1::Transition,
};

use crate::{
    bus::INTENT_AGENT,
    compare::{differences, gist},
    turn::{apply_unread, intake::remember},
};

/// Takes a session through one recorded turn, with today's flows and the outcomes of that time.
/// Returns its new state, and the moves that its flows make today.
pub fn advance(
    application: &Application,
    dialogue: Dialogue,
    record: &TurnRecord,
) -> (Dialogue, Vec<Transition>) {
    let request = record.request.clone().unwrap_or_default();
    let moment = Moment {
        number: record.reply.as_ref().map_or(0, |reply| reply.number),
        answered: record.answered,
        guest: record.customer_id.starts_with(GUEST_PREFIX),
    };
    let mut turn = Turn::new(application, dialogue, moment);
    let mut calls = record.calls.iter().peekable();
    let with_staff = record.reply.as_ref().is_some_and(|reply| reply.with_staff);
    let reading = calls.next_if(|call| call.agent == INTENT_AGENT);
    if with_staff {
        turn.stand_by();
    } else if !apply_unread(&mut turn, &request) {
        match reading.and_then(outcome) {
            Some(reading) => {
                turn.apply(reading.commands);
                if reading.angry {
                    turn.notice_anger();
                }
            }
            None => turn.fail_to_understand(ErrorCode::AgentFailed),
        }
    }
    while !with_staff
        && let steps = turn.next_steps()
        && !steps.is_empty()
    {
        for step in steps {
            let call = calls.next_if(|call| call.agent == step.agent);
            let failed = StepError::Failed(ErrorCode::AgentFailed);
            turn.absorb(&step.call.flow, call.and_then(outcome).ok_or(failed));
        }
    }
    let (mut dialogue, ending) = turn.end(|_| String::new());
    let replied = record.reply.as_ref().map_or("", |reply| &reply.text);
    remember(&mut dialogue, &request.text, replied);
    (dialogue, ending.transitions)
}

/// What differs between a recorded call's answer and `today`'s, from the replay subject.
pub fn changes(record: &TurnRecord, call: &CallRecord, today: &Outcome) -> Vec<&'static str> {
    let Some(mut then) = outcome(call) else {
        return vec!["outcome"];
    };
    if today.stopped_at_write {
        then.tool_calls = call.tool_calls.clone();
        return differences(&then, today);
    }
    let kept = Outcome::decode(&gist(&mut today.clone())[..]).unwrap_or_default();
    let mut changes = differences(&then, &kept);
    // The record has the words of an outcome that did not wait only as part of the turn's reply.
    let [replied, words] =
        [&record.reply, &today.reply].map(|it| it.as_ref().map_or("", |it| &it.text));
    if kept.reply.is_none() && !replied.contains(words) && !changes.contains(&"text") {
        changes.push("text");
    }
    changes
}

fn outcome(call: &CallRecord) -> Option<Outcome> {
    Outcome::decode(call.outcome.clone())
        .ok()
        .filter(|_| !call.outcome.is_empty())
}

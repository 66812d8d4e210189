//! A message that arrives while a flow waits for the answer to its question.

use protocol::bus::command::Kind;
use protocol::bus::{Command, Question};
use tools::slots::{ORDER, REASON};

use super::carrying;
use crate::clause::{Clause, Reader};
use crate::cues::Cue;
use crate::labels::*;
use crate::message::{Message, Part};
use crate::split::{Joint, holds_a_name_or_address};

/// A request less sure than this is taken for an answer.
const DIGRESSES_ABOVE: f32 = 0.5;
/// When any words may be the answer.
const DIGRESSES_FROM_FREE_TEXT_ABOVE: f32 = 0.8;

/// `None` when the message, or a part of it, is about something else.
pub fn answer(
    reader: Reader<'_>,
    message: &Message,
    flow: &str,
    question: &Question,
) -> Option<Command> {
    let adds_a_request = |part: &Part| {
        let follows_a_refusal = matches!(
            message.parts[0].clause.intent.as_str(),
            NO | STOP | NEGATION
        );
        (part.joint == Joint::Also || follows_a_refusal)
            && part.clause.is_request()
            && part.clause.intent != flow
            && part.clause.confidence > DIGRESSES_FROM_FREE_TEXT_ABOVE
            && !part.clause.withdraws()
            && part.clause.intent != PROBLEM
    };
    if message.parts.iter().any(adds_a_request) {
        return None;
    }
    Some(match kind_of(&message.whole, flow, question)? {
        Kind::Stop => Command::of(Kind::Stop),
        kind => {
            let mut answer = carrying(reader, kind, &message.whole, flow);
            // A tax number or a phone number may look like an order's.
            if kind == Kind::Fill && question.free_text && question.slot != ORDER {
                answer.slots.remove(ORDER);
            }
            answer
        }
    })
}

fn kind_of(clause: &Clause, flow: &str, question: &Question) -> Option<Kind> {
    let (cues, intent) = (&clause.cues, clause.intent.as_str());
    let names_another_action = intent != flow && cues.actions().any(|named| named == intent);
    // "I was given another pair" tells why, and orders nothing.
    let tells_a_story = is_shopping(intent) && clause.is_a_statement() && !cues.has(Cue::Wish);
    let gives_a_reason = question.slot == REASON
        && !names_another_action
        && (clause.reason.is_some() || tells_a_story || matches!(intent, PROBLEM | COMPLAINT));
    let least = if question.free_text {
        DIGRESSES_FROM_FREE_TEXT_ABOVE
    } else {
        DIGRESSES_ABOVE
    };
    Some(match intent {
        _ if gives_a_reason
            || question.free_text && holds_a_name_or_address(&clause.plain.text) =>
        {
            Kind::Fill
        }
        STOP | NEGATION => Kind::Stop,
        NO if !question.free_text => Kind::Stop,
        _ if flow != REFUND && clause.withdraws() || flow != CANCEL && clause.is_bare_cancel() => {
            Kind::Stop
        }
        CORRECTION => Kind::Correct,
        _ if intent == flow && cues.any(&[Cue::Rejects, Cue::Excludes]) => Kind::Correct,
        // "Dunno" is no town's name.
        HEDGE if question.free_text && clause.confidence > least => return None,
        YES | NO | HEDGE | FRAGMENT | BACKGROUND => Kind::Fill,
        PROBLEM | COMPLAINT | RETURN | EXCHANGE
            if matches!(flow, RETURN | EXCHANGE)
                && !names_another_action
                && !clause.things.is_empty() =>
        {
            Kind::Fill
        }
        OUT_OF_SCOPE if question.free_text && !cues.has(Cue::Question) => Kind::Fill,
        // A gift note or a name may read like chat. Only "one moment" and the like are set aside.
        SMALLTALK if question.free_text && clause.detail(SMALLTALK) == Some("chat") => Kind::Fill,
        RESUME | SMALLTALK | HUMAN if clause.confidence > DIGRESSES_ABOVE => return None,
        _ if intent == flow || clause.confidence < least => Kind::Fill,
        CART_ADD if flow == COMPARE => return None,
        // "The one I ordered yesterday" and "make it a large" read like requests of their own.
        VIEW | CART_ADD | ASK | FIND if !cues.has(Cue::Question) && clause.confidence < 0.9 => {
            Kind::Fill
        }
        CART_ADD | CART_CHANGE | EXCHANGE | CHANGE
            if matches!(flow, EXCHANGE | CHANGE | CART_ADD | CART_CHANGE | PLACE)
                && clause.things.is_empty() =>
        {
            Kind::Fill
        }
        _ => return None,
    })
}

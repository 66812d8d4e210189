//! A message that arrives while a proposal waits for consent.

use protocol::bus::Command;
use protocol::bus::command::Kind;
use tools::slots::{NOT_THING, THING};

use super::consent::{self, RESERVATIONS};
use super::{carrying, commands_for};
use crate::clause::{Clause, Reader};
use crate::cues::Cue;
use crate::labels::*;
use crate::message::Message;
use crate::slots;
use crate::split::Joint;

/// What follows a yes has to be this surely another request, or it might be a reservation.
const NEW_REQUEST_ABOVE: f32 = 0.6;
const MIGHT_CORRECT_ABOVE: f32 = 0.2;

/// `None` when the message is about something else.
pub async fn answer(reader: Reader<'_>, message: &Message, flow: &str) -> Option<Vec<Command>> {
    let whole = &message.whole;
    let is_yes = |clause| consent::is_given(clause, flow, reader);
    if is_yes(whole) {
        return Some(vec![Command::of(Kind::Confirm)]);
    }
    if let [first, _, ..] = &message.parts[..] {
        let rest = message.parts.iter().find(|part| !is_yes(&part.clause));
        if let Some(rest) = rest.filter(|_| is_yes(&first.clause)) {
            let others = Message::read(&whole.typed[rest.bytes.start..], reader).await;
            return Some(after_yes(reader, &first.clause, rest.joint, &others, flow).await);
        }
        let refusal = message
            .parts
            .windows(2)
            .rfind(|pair| pair[0].clause.refuses(flow));
        if let Some([refusal, after]) = refusal {
            let others = Message::read(&whole.typed[after.bytes.start..], reader).await;
            let next = &others.whole;
            // "No, cancel that" is one refusal, and no second errand.
            if next.is_bare_cancel() && flow != CANCEL {
                return Some(vec![Command::of(Kind::Decline)]);
            }
            // After "keep the shirt", the same errand for another item is a new one.
            let is_new = if next.intent == flow {
                whole.withdraws() && consent::names_something_else(next, reader.context)
            } else {
                !changes_the_terms(reader, next, flow)
            };
            if next.is_request() && is_new && !next.withdraws() {
                let mut commands = vec![Command::of(Kind::Decline)];
                commands.extend(commands_for(reader, &others).await);
                return Some(commands);
            }
            // Whatever explains "don't return it yet" changes no term, though it may name a product.
            let is_outright =
                refusal.clause.cues.refuses(flow) || refusal.clause.withdraws() && flow != REFUND;
            if is_outright
                && next.intent != flow
                && !matches!(next.intent.as_str(), FRAGMENT | CORRECTION)
                && !next.is_request()
            {
                return Some(vec![Command::of(Kind::Decline)]);
            }
        }
    }
    let command = match kind_of(reader, whole, flow)? {
        Kind::Correct => correction(reader, whole, flow),
        kind => Command::of(kind),
    };
    Some(vec![command])
}

/// In "the shirt stays, I meant the lamp", the thing that is not proposed is the one meant.
fn correction(reader: Reader<'_>, clause: &Clause, flow: &str) -> Command {
    let command = carrying(reader, Kind::Correct, clause, flow);
    let things = clause
        .things
        .iter()
        .map(|thing| &clause.plain.text[thing.bytes.clone()]);
    let (proposed, others): (Vec<_>, Vec<_>) =
        things.partition(|thing| consent::is_proposed(thing, reader.context));
    match (&proposed[..], &others[..]) {
        ([old, ..], [new]) if clause.cues.has(Cue::Correction) && is_about_an_order(flow) => {
            command.with(THING, *new).with(NOT_THING, *old)
        }
        _ => command,
    }
}

/// What a message that is not consent does to the proposal.
fn kind_of(reader: Reader<'_>, clause: &Clause, flow: &str) -> Option<Kind> {
    let (cues, intent) = (&clause.cues, clause.intent.as_str());
    let restates = intent == flow
        && clause
            .reason
            .as_deref()
            .is_none_or(|reason| reason == "changed_mind");
    Some(match intent {
        _ if cues.opens_with_yes() && cues.any(&[Cue::Condition, Cue::Contrast]) => Kind::Hedge,
        _ if changes_the_terms(reader, clause, flow) => Kind::Correct,
        // "No, XL" is a no to one of the terms.
        NO if !has_no_options(flow) && clause.probability(CORRECTION) > MIGHT_CORRECT_ABOVE => {
            Kind::Correct
        }
        NO | NEGATION => Kind::Decline,
        STOP => Kind::Stop,
        // "Don't order it" is about the order proposed, and no earlier one.
        CANCEL if flow == PLACE && !consent::names_something_else(clause, reader.context) => {
            Kind::Decline
        }
        _ if clause.withdraws() && flow != REFUND || clause.is_bare_cancel() && flow != CANCEL => {
            Kind::Decline
        }
        _ if cues.refuses(flow) => Kind::Decline,
        YES | HEDGE | RESUME => Kind::Hedge,

        // The request over again starts afresh, and so is proposed again.
        _ if restates && has_no_options(flow) => return None,
        FRAGMENT => Kind::Correct,
        _ if intent == flow => Kind::Correct,
        _ => return None,
    })
}

/// A yes stands only when what follows it can be neither a condition nor a change of mind.
async fn after_yes(
    reader: Reader<'_>,
    yes: &Clause,
    joint: Joint,
    rest: &Message,
    flow: &str,
) -> Vec<Command> {
    let (clause, intent) = (&rest.whole, rest.whole.intent.as_str());
    let is_a_reason =
        clause.reason.is_some() && matches!(intent, FRAGMENT | BACKGROUND | PROBLEM | COMPLAINT);
    let is_a_remark =
        is_a_reason || intent == flow && has_no_options(flow) || clause.labels().top().0 == THANKS;
    let may_be_a_term = intent == flow
        || intent == FRAGMENT
        || !has_no_options(flow)
            && joint != Joint::Also
            && (clause.is_a_scrap() || is_shopping(intent) && intent != FIND);
    let draws_back = |clause: &Clause| {
        matches!(clause.intent.as_str(), NO | STOP | NEGATION | HEDGE) || clause.withdraws()
    };
    if clause
        .cues
        .any(&[Cue::Condition, Cue::Contrast, Cue::Doubt, Cue::Suppose])
        || rest.clauses().any(draws_back)
    {
        vec![Command::of(Kind::Hedge)]
    } else if is_a_remark
        && !clause.cues.any(&RESERVATIONS)
        && !changes_the_terms(reader, clause, flow)
    {
        vec![Command::of(Kind::Confirm)]
    } else if changes_the_terms(reader, clause, flow) || !is_a_remark && may_be_a_term {
        vec![carrying(reader, Kind::Correct, clause, flow)]
    } else if clause.is_request() && !is_a_remark {
        let is_a_remedy = |intent| matches!(intent, RETURN | EXCHANGE | CANCEL | CHANGE | PRICE);
        let is_an_alternative = is_a_remedy(flow)
            && is_a_remedy(intent)
            && !consent::names_something_else(clause, reader.context);
        let asks_about_the_terms =
            matches!(intent, POLICY | REFUND | COUPON) && joint != Joint::Also;
        // "Ok" before a new subject may only be a way to start the sentence.
        let is_firm = joint > Joint::Pause
            || yes.cues.has(Cue::Agree)
            || yes.cues.actions().next().is_some()
            || intent == FIND;
        let stands = is_firm
            && clause.confidence > NEW_REQUEST_ABOVE
            && !is_an_alternative
            && !asks_about_the_terms
            && !clause.cues.has(Cue::Correction);
        let mut commands = Vec::from_iter(stands.then(|| Command::of(Kind::Confirm)));
        commands.extend(commands_for(reader, rest).await);
        commands
    } else {
        vec![Command::of(Kind::Hedge)]
    }
}

/// Whether the flow's terms follow from the item alone, so that asking for it again changes nothing.
fn has_no_options(flow: &str) -> bool {
    matches!(flow, CANCEL | RETURN | PRICE | REFUND)
}

/// Whether it turns the proposal towards another order, item, address or size.
fn changes_the_terms(reader: Reader<'_>, clause: &Clause, flow: &str) -> bool {
    let intent = clause.intent.as_str();
    let stays_on_the_errand = intent == flow || matches!(intent, FRAGMENT | YES | NO | HEDGE);
    intent == CORRECTION
        || matches!(
            (flow, intent),
            (PLACE, CHANGE) | (EXCHANGE | CHANGE, CART_CHANGE)
        )
        || stays_on_the_errand
            && slots::refer_to_something(&slots::of(clause, flow, reader.context.today))
}

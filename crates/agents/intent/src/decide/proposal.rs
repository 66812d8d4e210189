//! A message that arrives while a proposal waits, and is no plain yes. Whatever it is, it gives no consent.

use protocol::bus::Command;
use protocol::bus::command::Kind;
use tools::slots::{NOT_THING, QUANTITY, THING};

use super::{carrying, commands_for, request};
use crate::clause::{Clause, Reader};
use crate::context::Context;
use crate::cues::Cue;
use crate::labels::*;
use crate::message::{Message, Part};
use crate::slots;

/// A request less sure than this is more likely an unclear answer than a new subject.
const NEW_REQUEST_ABOVE: f32 = 0.5;
const MIGHT_CORRECT_ABOVE: f32 = 0.2;

/// `None` when the message is about something else.
pub async fn answer(reader: Reader<'_>, message: &Message, flow: &str) -> Option<Vec<Command>> {
    let whole = &message.whole;
    if let Some(commands) = after_refusal(reader, message, flow).await {
        return Some(commands);
    }
    if asks_about_the_terms(reader, whole, flow) {
        let question = request::start(reader, whole, POLICY);
        return Some(vec![
            Command::of(stance_beside_a_question(message, flow)),
            question,
        ]);
    }
    if let Some(commands) = after_yes(reader, message, flow).await {
        return Some(commands);
    }
    let command = match kind_of(reader, whole, flow)? {
        Kind::Correct if !asks_for_what_it_names(message, flow) => Command::of(Kind::Hedge),
        Kind::Correct => correction(reader, whole, flow),
        Kind::Fill => carrying(reader, Kind::Fill, whole, flow),
        kind => Command::of(kind),
    };
    Some(vec![command])
}

/// A refusal that is followed by its reason, or by another request.
async fn after_refusal(reader: Reader<'_>, message: &Message, flow: &str) -> Option<Vec<Command>> {
    let (whole, decline) = (&message.whole, Command::of(Kind::Decline));
    let mut pairs = message.parts.array_windows();
    let [refusal, after] = pairs.rfind(|[first, _]| first.clause.refuses(flow))?;
    let others = Message::read(&whole.typed[after.bytes.start..], reader).await;
    let next = &others.whole;
    // "No, cancel that" is one refusal, and no second errand.
    if next.is_bare_cancel() && flow != CANCEL {
        return Some(vec![decline]);
    }
    // After "keep the shirt", the same errand for another item is a new one.
    let is_new = if next.intent == flow {
        whole.withdraws() && names_something_else(next, reader.context)
    } else {
        !changes_the_terms(reader, next, flow)
    };
    if next.is_request() && is_new && !next.withdraws() {
        return Some([vec![decline], commands_for(reader, &others).await].concat());
    }
    // Whatever explains "don't return it yet" changes no term, though it may name a product.
    let is_outright =
        refusal.clause.cues.refuses(flow) || refusal.clause.withdraws() && flow != REFUND;
    let explains = next.intent != flow
        && !matches!(next.intent.as_str(), FRAGMENT | CORRECTION)
        && !next.is_request();
    (is_outright && explains).then(|| vec![decline])
}

/// A yes that is followed by another request, which is served while the proposal is put again.
async fn after_yes(reader: Reader<'_>, message: &Message, flow: &str) -> Option<Vec<Command>> {
    let mut parts = message.parts.iter();
    parts.next().filter(|first| first.clause.intent == YES)?;
    let rest = parts.find(|part| part.clause.intent != YES)?;
    let others = Message::read(&message.whole.typed[rest.bytes.start..], reader).await;
    let next = &others.whole;
    let is_a_remedy = |intent| matches!(intent, RETURN | EXCHANGE | CANCEL | CHANGE | PRICE);
    let is_an_alternative = is_a_remedy(flow)
        && is_a_remedy(&next.intent)
        && !names_something_else(next, reader.context);
    let is_further = next.is_request()
        && next.intent != flow
        && next.confidence > NEW_REQUEST_ABOVE
        && !is_an_alternative
        && !next.cues.has(Cue::Reservation)
        && !next.withdraws()
        && !changes_the_terms(reader, next, flow);
    if !is_further {
        return None;
    }
    let hedge = vec![Command::of(Kind::Hedge)];
    Some([hedge, commands_for(reader, &others).await].concat())
}

/// Whether it asks what the proposal would cost, take or lead to.
fn asks_about_the_terms(reader: Reader<'_>, clause: &Clause, flow: &str) -> bool {
    let asks = clause.cues.has(Cue::Question) && !clause.withdraws();
    let is_on_topic = match clause.intent.as_str() {
        POLICY => match clause.likeliest_kind(POLICY) {
            TERMS => true,
            BUYING => matches!(flow, PLACE | CHANGE | EXCHANGE),
            _ => false,
        },
        REFUND | COUPON => asks && flow != PLACE,
        // Of what is not yet ordered, "when will it come?" tracks nothing.
        TRACK => {
            asks && matches!(flow, PLACE | EXCHANGE)
                && !clause.cues.any(&[Cue::Order, Cue::Definite])
        }
        _ => false,
    };
    is_on_topic && !names_something_else(clause, reader.context)
}

/// Only a question and nothing else leaves a bare "ok" enough.
fn stance_beside_a_question(message: &Message, flow: &str) -> Kind {
    let (cues, parts) = (&message.whole.cues, &message.parts);
    let declines = |part: &Part| part.clause.refuses(flow) || part.clause.intent == STOP;
    if parts.last().is_some_and(declines) {
        Kind::Decline
    } else if cues.opens_with_yes()
        || cues.any(&[Cue::Negation, Cue::Reservation])
        || parts
            .iter()
            .any(|part| !part.clause.cues.has(Cue::Question))
    {
        Kind::Hedge
    } else {
        Kind::Inquire
    }
}

/// Whether the errand should turn to a thing that the message names. "Keep the shirt" names one to spare it.
fn asks_for_what_it_names(message: &Message, flow: &str) -> bool {
    let whole = &message.whole;
    if whole.things.is_empty() || !matches!(flow, CANCEL | RETURN | EXCHANGE | PRICE) {
        return true;
    }
    let naming = [
        Cue::Definite,
        Cue::Points,
        Cue::Polite,
        Cue::Order,
        Cue::Agree,
        Cue::Correction,
        Cue::Excludes,
    ];
    let asks = |clause: &Clause| {
        let is_spared = clause.cues.any(&[Cue::Question, Cue::Forbids]) || clause.withdraws();
        !clause.things.is_empty()
            && !is_spared
            && (clause.intent == CORRECTION && clause.cues.any(&[Cue::Correction, Cue::Excludes])
                || clause.names_the_errand(flow)
                || clause.cues.only_name(&clause.things, &naming))
    };
    message.clauses().any(asks)
}

/// In "the shirt stays, I meant the lamp", the thing that is not proposed is the one meant.
fn correction(reader: Reader<'_>, clause: &Clause, flow: &str) -> Command {
    let mut command = carrying(reader, Kind::Correct, clause, flow);
    let (proposed, others): (Vec<_>, Vec<_>) =
        things(clause).partition(|thing| is_proposed(thing, reader.context));
    let rejects = clause.cues.any(&[Cue::Rejects, Cue::Excludes]);
    match (&proposed[..], &others[..]) {
        ([old, ..], [new]) if clause.cues.has(Cue::Correction) && is_about_an_order(flow) => {
            return command.with(THING, *new).with(NOT_THING, *old);
        }
        // "Just the backpack" narrows the proposal, and does not turn away from its order.
        ([_, ..], []) if !rejects => command.set_kind(Kind::Fill),
        _ => {}
    }
    command
}

/// What the message as a whole does to the proposal.
fn kind_of(reader: Reader<'_>, clause: &Clause, flow: &str) -> Option<Kind> {
    let (cues, intent) = (&clause.cues, clause.intent.as_str());
    let repeats_the_request = intent == flow
        && has_no_options(flow)
        && clause.names_the_errand(flow)
        && !cues.opens_with_yes()
        && !cues.has(Cue::Question)
        && clause
            .reason
            .as_deref()
            .is_none_or(|reason| reason == "changed_mind");
    let refuses = matches!(intent, NO | NEGATION);
    let found = slots::of(clause, flow, reader.context.today);
    let counts = found.contains_key(QUANTITY);
    Some(match intent {
        // "No, only one."
        YES | NO | HEDGE if counts && flow == RETURN => Kind::Fill,
        // "I still want the backpack" names it only to keep it.
        _ if refuses && !names_something_else(clause, reader.context) && has_no_options(flow) => {
            Kind::Decline
        }
        // "My mistake", with nothing to put in its place.
        CORRECTION if has_no_options(flow) && found.is_empty() => Kind::Decline,
        _ if changes_the_terms(reader, clause, flow) => Kind::Correct,
        // "No, XL" is a no to one of the terms.
        NO if clause.probability(CORRECTION) > MIGHT_CORRECT_ABOVE => Kind::Correct,
        _ if refuses => Kind::Decline,
        STOP => Kind::Stop,
        // "Don't order it" is about the order proposed, and no earlier one.
        CANCEL if flow == PLACE && !names_something_else(clause, reader.context) => Kind::Decline,
        // And "go ahead with the order" is the opposite of cancelling it.
        PLACE if flow == CANCEL && !names_something_else(clause, reader.context) => Kind::Decline,
        SMALLTALK if clause.likeliest_kind(SMALLTALK) == THINK => Kind::Decline,
        _ if clause.withdraws() && flow != REFUND || clause.is_bare_cancel() && flow != CANCEL => {
            Kind::Decline
        }
        _ if cues.refuses(flow) => Kind::Decline,
        // Only the flow's agent can tell whether "ok, in XL" changes a term.
        YES | HEDGE if matches!(flow, EXCHANGE | CHANGE | PLACE) => Kind::Correct,
        YES | HEDGE | RESUME | BACKGROUND => Kind::Hedge,
        // It starts afresh, and so is proposed again.
        _ if repeats_the_request => return None,
        FRAGMENT => Kind::Correct,
        _ if intent == flow => Kind::Correct,
        SMALLTALK | HUMAN => return None,
        _ if clause.confidence < NEW_REQUEST_ABOVE => Kind::Hedge,
        _ => return None,
    })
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

fn things(clause: &Clause) -> impl Iterator<Item = &str> {
    let things = clause.things.iter();
    things.map(|thing| &clause.plain.text[thing.bytes.clone()])
}

/// Whether it names an order or a product that the proposal does not.
fn names_something_else(clause: &Clause, context: &Context) -> bool {
    let mut names = things(clause).chain(clause.plain.order.as_deref());
    names.any(|name| !is_proposed(name, context))
}

fn is_proposed(name: &str, context: &Context) -> bool {
    let proposal = text::normalize(&context.situation.proposal);
    proposal.contains(name.to_lowercase().trim_end_matches('s'))
}

//! The command for one clause that answers nothing.

use protocol::bus::Command;
use protocol::bus::command::Kind;

use super::{carrying, offers};
use crate::clause::{Clause, Reader};
use crate::cues::Cue;
use crate::labels::*;
use crate::slots;

/// Below this, and with a close second, the shopper is asked. A wrong guess costs them no more
/// than a question does, since nothing takes effect without consent.
const ACTS_ABOVE: f32 = 0.22;
const CLOSE_SHARE: f32 = 0.75;
/// A reading that is worth offering, or trying for words that ask nothing by themselves.
const PLAUSIBLE_ABOVE: f32 = 0.1;
const MAX_READINGS: usize = 3;

pub fn command(reader: Reader<'_>, clause: &Clause) -> Command {
    let chat = |kind: &str| Command::named(Kind::Chat, kind);
    match clause.intent.as_str() {
        _ if clause.plain.is_only_a_reference() => fragment(reader, clause),
        _ if clause
            .plain
            .text
            .chars()
            .all(|c| c.is_ascii_punctuation() || "。、 ".contains(c)) =>
        {
            chat("unclear")
        }
        SMALLTALK if clause.likeliest_kind(SMALLTALK) == THINK => chat("wait"),
        SMALLTALK => chat(clause.detail(SMALLTALK).unwrap_or("chat")),
        OUT_OF_SCOPE => by_keyword(reader, clause).unwrap_or_else(|| chat(OUT_OF_SCOPE)),
        NO | NEGATION if reader.context.active().is_some() => Command::of(Kind::Stop),
        STOP => Command::of(Kind::Stop),
        // With no proposal this is no consent, and the engine offers to take up what was set aside.
        YES if !reader.context.situation.other_flows.is_empty() => Command::of(Kind::Hedge),
        YES | HEDGE => chat("ack"),
        NO => Command::of(Kind::Decline),
        NEGATION => {
            let refused = clause.cues.actions().next().unwrap_or_default();
            chat("negation").with(protocol::slots::REFUSED, refused)
        }
        RESUME => {
            let open = &reader.context.situation.other_flows;
            let named = || clause.cues.actions();
            let flow = named()
                .find(|&named| open.iter().any(|flow| flow == named))
                .or_else(|| named().next());
            Command::named(Kind::Resume, flow.unwrap_or_default()).with_text(&clause.typed)
        }
        FRAGMENT | CORRECTION | BACKGROUND => fragment(reader, clause),
        // With only orders on the table, "how much was the second one" is about an order.
        ASK if reader.context.topic() == Some(VIEW)
            && !reader.context.has_products
            && clause.things.is_empty()
            && slots::position(&slots::in_digits(&clause.plain.text)).is_some() =>
        {
            start(reader, clause, VIEW)
        }
        // Whoever has seen no products and gives a budget has not chosen yet.
        CART_ADD
            if !reader.context.has_products
                && clause.cues.actions().next().is_none()
                && slots::of(clause, FIND, reader.context.today)
                    .contains_key(tools::slots::BUDGET_MAX) =>
        {
            start(reader, clause, FIND)
        }
        intent => unsure(reader, clause).unwrap_or_else(|| start(reader, clause, intent)),
    }
}

pub fn start(reader: Reader<'_>, clause: &Clause, intent: &str) -> Command {
    if intent == HUMAN {
        return Command::person();
    }
    let mut command = Command {
        name: intent.to_owned(),
        ..carrying(reader, Kind::Start, clause, intent)
    };
    let errand = match reader.context.topic() {
        Some(RETURN) => Some("return"),
        Some(EXCHANGE) => Some("exchange"),
        Some(PROBLEM) => Some("repair"),
        _ => None,
    };
    if let Some(errand) = errand.filter(|_| intent == POLICY) {
        command = command.with(tools::slots::ERRAND, errand);
    }
    offers::completed(command, reader.context.offers())
}

fn plausible(clause: &Clause) -> Vec<(&str, f32)> {
    let mut ranked = clause.ranked();
    ranked.retain(|&(intent, probability)| is_request(intent) && probability > PLAUSIBLE_ABOVE);
    ranked.truncate(MAX_READINGS);
    ranked
}

fn unsure(reader: Reader<'_>, clause: &Clause) -> Option<Command> {
    if clause.confidence > ACTS_ABOVE {
        return None;
    }
    by_keyword(reader, clause).or_else(|| {
        let ranked = plausible(clause);
        let is_close = ranked.get(1)?.1 > CLOSE_SHARE * clause.confidence;
        let readings = ranked
            .iter()
            .map(|&(intent, _)| start(reader, clause, intent))
            .collect();
        is_close.then(|| Command {
            readings,
            ..Command::of(Kind::Clarify)
        })
    })
}

/// The safety net: a return, a refund or a complaint that is named is not lost to a weak reading.
fn by_keyword(reader: Reader<'_>, clause: &Clause) -> Option<Command> {
    let is_usable = clause.confidence < 0.5 && !clause.cues.has(Cue::Negation);
    let named = clause
        .cues
        .actions()
        .find(|&named| matches!(named, RETURN | COMPLAINT));
    named
        .filter(|_| is_usable)
        .map(|intent| start(reader, clause, intent))
}

/// Words with no request of their own continue the topic, or else suggest one.
fn fragment(reader: Reader<'_>, clause: &Clause) -> Command {
    let (context, plain) = (reader.context, &clause.plain);
    if let (Some(FIND), Ok(place @ 1..=9)) = (context.topic(), plain.text.parse::<u8>()) {
        // The products were numbered, and the number is too small for a budget.
        return Command::start(ASK)
            .with(tools::slots::POSITION, place.to_string())
            .with_text(&clause.typed);
    }
    let has_thing = !clause.things.is_empty();
    let has_position = slots::of(clause, ASK, context.today).contains_key(tools::slots::POSITION);
    let is_remark =
        clause.intent == BACKGROUND && !has_thing && !has_position && plain.order.is_none();
    let continues = |&topic: &&str| match topic {
        _ if plain.order.is_some() => is_about_an_order(topic),
        _ if plain.product.is_some() => matches!(topic, ASK | COMPARE | CART_ADD),
        FIND => !(has_position || clause.cues.has(Cue::Points)),
        _ if clause.reason.is_some() => {
            matches!(topic, RETURN | EXCHANGE | PROBLEM | COMPLAINT | CANCEL)
        }
        _ => !is_remark,
    };
    if let Some(topic) = context.topic().filter(continues) {
        let kind = if clause.intent == CORRECTION {
            Kind::Correct
        } else {
            Kind::Fill
        };
        return carrying(reader, kind, clause, topic);
    }
    let is_theirs = clause.cues.has(Cue::Definite) || clause.intent == BACKGROUND;
    let likeliest = plausible(clause).first().map(|&(intent, _)| intent);
    let is_bare = plain.is_only_a_reference() || context.topic() == Some(FIND);
    let intent = match (likeliest.filter(|_| !is_bare), clause.reason.as_deref()) {
        (Some(intent), _) => intent,
        _ if plain.order.is_some() => VIEW,
        _ if plain.is_only_a_reference()
            || plain.product.is_some()
            || context.has_products && (has_position || has_thing) =>
        {
            ASK
        }
        (_, Some("size")) => EXCHANGE,
        (_, Some("changed_mind")) => RETURN,
        (_, Some(_)) => PROBLEM,
        _ if has_thing && is_theirs => VIEW,
        _ if has_thing => FIND,
        _ => return Command::named(Kind::Chat, if is_remark { "wait" } else { "unclear" }),
    };
    start(reader, clause, intent)
}

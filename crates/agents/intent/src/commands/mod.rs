//! From a reading to commands, given what the conversation is waiting for.

mod answers;
mod budget;
mod offers;
mod requests;
mod slots;

use protocol::bus::{Command, Reading, Request, command::Kind};
use tools::slots::ADDS;

pub use self::{answers::AFFIRMS_ABOVE, offers::by_label_or_number};
use crate::{labels::*, scene::Scene};

/// A reading that is less sure than this is asked about, where acting on it would propose something.
const SURE_ABOVE: f32 = 0.5;
const DOUBTFUL_BELOW: f32 = 0.7;

pub fn of(typed: &str, reading: &Reading, scene: &Scene) -> Vec<Command> {
    if let Some(reason) = reading.requests.iter().find_map(alarm) {
        return vec![Command::hand_off(reason)];
    }
    if let Some(picked) = by_label_or_number(typed, scene) {
        return vec![picked];
    }
    let requests = tidy(&reading.requests, scene);
    let (mut commands, mut waiting) = (Vec::new(), scene.active());
    for request in &requests {
        let is_alone = requests.len() == 1;
        let answer = match waiting {
            Some(flow) if scene.situation.awaits_consent => {
                answers::to_proposal(request, flow, scene, is_alone.then(|| reading.reader()))
            }
            Some(flow) => answers::to_question(request, flow, scene),
            None if is_alone => offers::picked(request, scene).map(|picked| vec![picked]),
            None => None,
        };
        let leaves = |it: &Command| {
            matches!(
                it.kind(),
                Kind::Decline | Kind::Stop | Kind::Fill | Kind::Correct
            )
        };
        if answer.iter().flatten().any(leaves) {
            waiting = None;
        }
        commands.extend(answer.unwrap_or_else(|| requests::commands(request, scene)));
    }
    // "Yes, and the lamp" keeps what was proposed.
    if requests.len() > 1 && requests[0].label == YES {
        for command in commands.iter_mut().filter(|it| it.kind() == Kind::Correct) {
            command.set_kind(Kind::Fill);
            command.slots.insert(ADDS.into(), "1".into());
        }
    }
    // Whoever both changes a proposal and says yes to it gets the new one.
    if commands.iter().any(|it| {
        matches!(
            it.kind(),
            Kind::Decline | Kind::Stop | Kind::Fill | Kind::Correct
        )
    }) {
        commands.retain(|it| !matches!(it.kind(), Kind::Hedge | Kind::Inquire));
    }
    commands.dedup_by(|a, b| (a.kind(), b.kind()) == (Kind::Hedge, Kind::Hedge));
    if commands.is_empty() {
        commands.push(Command::named(Kind::Chat, "unclear"));
    }
    commands
}

pub fn alarm(request: &Request) -> Option<&'static str> {
    // Even a fair chance of danger is for a person.
    let may_be_danger = request.rival == DANGER && request.confidence < 0.7;
    match &*request.label {
        _ if may_be_danger => Some("safety"),
        DANGER => Some("safety"),
        LEGAL => Some("legal"),
        _ => None,
    }
}

/// Joins neighbours that are one request, and drops what only goes with a request.
fn tidy(requests: &[Request], scene: &Scene) -> Vec<Request> {
    let mut kept: Vec<Request> = Vec::new();
    for next in requests {
        match kept.last_mut() {
            Some(last) if are_one(last, next) || restates(last, next, scene) => {
                if matches!(last.intent(), PROBLEM | COMPLAINT) {
                    last.label.clone_from(&next.label);
                }
                if last.reason.is_empty() {
                    last.reason.clone_from(&next.reason);
                }
                last.words = format!("{} {}", last.words, next.words);
                last.marks.extend_from_slice(&next.marks);
                last.confidence = last.confidence.max(next.confidence);
            }
            _ => kept.push(next.clone()),
        }
    }
    let counts = |it: &Request| {
        let answers = scene.active().is_some() && (it.label == THINK || is_reply(&it.label));
        is_request(&it.label) && it.confidence > SURE_ABOVE || answers && it.label != BACKGROUND
    };
    if kept.iter().any(counts) {
        kept.retain(counts);
        // Beside a sure request, a doubtful question is most often a part of its story.
        if kept.iter().any(|it| it.confidence > DOUBTFUL_BELOW) {
            kept.retain(|it| it.confidence > DOUBTFUL_BELOW || !only_reads(it.intent()));
        }
    } else if let Some(surest) = kept.iter().max_by(|a, b| {
        let rank = |it: &Request| it.confidence + f32::from(is_request(&it.label));
        rank(a).total_cmp(&rank(b))
    }) {
        kept = vec![surest.clone()];
    }
    kept
}

/// The same errand for no other order, or a fault and its remedy.
fn are_one(first: &Request, second: &Request) -> bool {
    let is_remedy = matches!(first.intent(), PROBLEM | COMPLAINT)
        && matches!(second.intent(), RETURN | EXCHANGE);
    let asks_anew = matches!(first.intent(), POLICY | ASK)
        || first.has(&[mark::ITEM]) && !matches!(first.intent(), RETURN | EXCHANGE | CART_ADD);
    let amends = |it: &Request| matches!(&*it.label, FRAGMENT | CORRECTION);
    amends(first) && amends(second)
        || first.label == second.label
            && !(second.has(&[mark::ORDER]) || asks_anew && second.has(&[mark::ITEM]))
        || is_remedy && !second.names_a_subject()
}

/// "Forget the lamp. Exchange the rug" is one change to the errand in hand.
fn restates(first: &Request, second: &Request, scene: &Scene) -> bool {
    first.label == CORRECTION
        && !first.has(&[mark::OPTION, mark::COUNT])
        && Some(second.intent()) == scene.active()
}

/// A command with the request's words and slots.
fn carrying(kind: Kind, request: &Request, scene: &Scene) -> Command {
    Command {
        slots: slots::of(request, scene),
        ..Command::of(kind).with_text(&request.words)
    }
}

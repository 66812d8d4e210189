//! The commands for a request that answers nothing.

use protocol::bus::{Command, Mark, Request, command::Kind};
use tools::slots::{ADDS, DETAIL, ERRAND, LAST_RESORT, ORDER, PRODUCT};

use super::{SURE_ABOVE, carrying, offers, slots};
use crate::{labels::*, scene::Scene};

/// Below this even a flow that only reads is not worth a guess.
const GUESSES_ABOVE: f32 = 0.25;

pub fn commands(request: &Request, scene: &Scene) -> Vec<Command> {
    let command = command(request, scene);
    let numbers = slots::order_numbers(request);
    if command.kind() != Kind::Start || numbers.len() < 2 || request.has(&[mark::OTHER]) {
        return vec![command];
    }
    let for_each = numbers
        .into_iter()
        .map(|it| command.clone().with(ORDER, it));
    for_each.collect()
}

fn command(request: &Request, scene: &Scene) -> Command {
    let chat = |kind: &str| Command::named(Kind::Chat, kind);
    match request.intent() {
        _ if request
            .words
            .chars()
            .all(|c| c.is_ascii_punctuation() || "。？、 ".contains(c)) =>
        {
            chat("unclear")
        }
        SMALLTALK if request.label == THINK => chat("wait"),
        SMALLTALK => chat(request.label.split_once('/').map_or("chat", |it| it.1)),
        OUT_OF_SCOPE if scene.active().is_some() => chat(OUT_OF_SCOPE),
        OUT_OF_SCOPE => {
            let question = Command::start(POLICY).with(DETAIL, "stray");
            question
                .with(LAST_RESORT, OUT_OF_SCOPE)
                .with_text(&request.words)
        }
        STOP => Command::of(Kind::Stop),
        // With no proposal this is no consent, and the engine offers to take up what was set aside.
        YES if !scene.situation.other_flows.is_empty() => Command::of(Kind::Hedge),
        YES | HEDGE => chat("ack"),
        NO => Command::of(Kind::Decline),
        NEGATION => chat("negation").with_text(&request.words),
        RESUME => Command::named(Kind::Resume, intent_of(&request.rival)).with_text(&request.words),
        WHY if scene.topic().is_some_and(is_about_an_order) => {
            question(request, scene).with(DETAIL, "why")
        }
        WHY => question(request, scene),
        FRAGMENT | CORRECTION | BACKGROUND => fragment(request, scene),
        intent
            if request.confidence
                > if only_reads(intent) {
                    GUESSES_ABOVE
                } else {
                    SURE_ABOVE
                } =>
        {
            start(request, scene)
        }
        _ => clarify(request, scene),
    }
}

fn clarify(request: &Request, scene: &Scene) -> Command {
    let labels = [&request.label, &request.rival].into_iter();
    let readings = labels.filter(|it| !it.is_empty() && is_request(it));
    let mut readings: Vec<_> = readings
        .map(|it| start(&relabelled(request, it), scene))
        .collect();
    if readings.iter().all(|it| it.kind() != Kind::HandOff) {
        readings.push(Command::person());
    }
    Command {
        readings,
        ..Command::of(Kind::Clarify)
    }
}

fn relabelled(request: &Request, label: &str) -> Request {
    Request {
        label: label.into(),
        ..request.clone()
    }
}

fn start(request: &Request, scene: &Scene) -> Command {
    match request.intent() {
        HUMAN => Command::person(),
        POLICY => question(request, scene),
        intent => {
            let command = Command {
                name: intent.into(),
                ..carrying(Kind::Start, request, scene)
            };
            offers::completed(command, scene.offers())
        }
    }
}

/// A question for the shop's documents. A follow-up is completed with the message that it follows.
pub fn question(request: &Request, scene: &Scene) -> Command {
    let mut command = Command {
        name: POLICY.into(),
        ..carrying(Kind::Start, request, scene)
    };
    if request.intent() != POLICY {
        command.slots.remove(DETAIL);
    }
    if matches!(&*request.label, MORE | WHY)
        && scene.proposing().is_none()
        && let Some(before) = scene.earlier_messages().pop()
    {
        command.text = format!("{before} {}", request.words);
    }
    match scene.topic() {
        Some(RETURN) => command.with(ERRAND, "return"),
        Some(EXCHANGE) => command.with(ERRAND, "exchange"),
        Some(PROBLEM) => command.with(ERRAND, "repair"),
        _ => command,
    }
}

/// Words with no request of their own continue the topic, or else suggest one.
fn fragment(request: &Request, scene: &Scene) -> Command {
    let kind = match &*request.label {
        CORRECTION => Kind::Correct,
        _ => Kind::Fill,
    };
    let follow_up = carrying(kind, request, scene).with(ADDS, "");
    let (has_item, has_link) = (
        request.has(&[mark::ITEM]),
        follow_up.slots.contains_key(PRODUCT),
    );
    let has_number = follow_up.slots.contains_key(ORDER) || request.has(&[mark::NUMBER]);
    let has_reason = !request.reason.is_empty();
    let is_remark = request.label == BACKGROUND && !request.names_a_subject() && !has_link;
    let label = match scene.topic() {
        Some(topic) if has_number && is_about_an_order(topic) => return follow_up,
        _ if has_number => VIEW,
        _ if request.has(&[mark::CODE]) => COUPON,
        Some(ASK | COMPARE | CART_ADD) if has_link => return follow_up,
        _ if has_link => ASK,
        Some(FIND) if slots::picks_from_a_list(request) => {
            let marks = vec![Mark {
                kind: mark::ITEM.into(),
                words: request.words.clone(),
                id: String::new(),
            }];
            let picked = if has_item {
                request.clone()
            } else {
                Request {
                    marks,
                    ..request.clone()
                }
            };
            return start(&relabelled(&picked, ASK), scene);
        }
        Some(RETURN | EXCHANGE | PROBLEM | COMPLAINT | CANCEL) if has_reason => return follow_up,
        Some(POLICY) if !is_remark => MORE,
        Some(_) if !is_remark && !has_reason => return follow_up,
        _ if request.reason == "size" => EXCHANGE,
        _ if has_reason && !matches!(&*request.reason, "changed_mind" | "mistake") => PROBLEM,
        // Whoever comes back in a new session may simply give the address that they were asked for.
        None if request.has(&[mark::ADDRESS]) => "order.change/address",
        _ if only_reads(intent_of(&request.rival)) => &request.rival,
        _ if has_item && request.label == BACKGROUND || request.has(&[mark::ORDER]) => VIEW,
        _ if has_item && scene.has_products => ASK,
        _ if has_item => FIND,
        _ => return Command::named(Kind::Chat, if is_remark { "listening" } else { "unclear" }),
    };
    start(&relabelled(request, label), scene)
}

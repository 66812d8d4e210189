//! What a request means while a proposal or a question waits. `None` is a change of subject.

use protocol::bus::{Command, Request, command::Kind, reading::Reader};
use tools::slots::{ADDS, DETAIL};

use super::{DOUBTFUL_BELOW, SURE_ABOVE, carrying, offers, requests};
use crate::{examples::SCHEME, labels::*, scene::Scene};

/// How sure the local reader must be of a longer yes.
pub const AFFIRMS_ABOVE: f32 = 0.9;
/// How sure it must be of a change of subject, when any words may be the answer.
const LEAVES_FREE_TEXT_ABOVE: f32 = 0.75;

/// `sole_reader` is the reader, if this is the message's only request.
pub fn to_proposal(
    request: &Request,
    flow: &str,
    scene: &Scene,
    sole_reader: Option<Reader>,
) -> Option<Vec<Command>> {
    let (label, intent) = (request.label.as_str(), request.intent());
    let (is_about_it, rival) = (!request.names_a_subject(), intent_of(&request.rival));
    let kind = match intent {
        YES if sole_reader == Some(Reader::Encoder) && affirms(request, flow, scene) => {
            Kind::Affirm
        }
        // If the item is the proposed one, the engine finds nothing changed and asks again.
        YES if request.has(&[mark::ITEM]) => Kind::Correct,
        YES | HEDGE if has_new_values(request, scene) => Kind::Correct,
        YES | HEDGE | RESUME | BACKGROUND => Kind::Hedge,
        NO | NEGATION => Kind::Decline,
        STOP => Kind::Stop,
        SMALLTALK if label == THINK => Kind::Decline,
        // "My mistake", with nothing to put in its place.
        CORRECTION if is_bare(request, flow) => Kind::Decline,
        // What may as well be a refusal must not become a new proposal.
        CORRECTION if request.confidence < DOUBTFUL_BELOW && matches!(rival, NO | NEGATION) => {
            Kind::Decline
        }
        CORRECTION => Kind::Correct,
        FRAGMENT => Kind::Fill,
        COUPON if flow == PLACE && request.has(&[mark::CODE]) => Kind::Correct,
        _ if is_on_the_terms(request, flow) => {
            let question = requests::question(request, scene);
            // Only a question and nothing else leaves a bare "ok" enough.
            let is_alone = sole_reader.is_some() && text::split::pieces(&request.words).len() < 2;
            let stance = if is_alone { Kind::Inquire } else { Kind::Hedge };
            return Some(vec![Command::of(stance), question]);
        }
        // "Cancel that" is about the proposal, and "go ahead with the order" is the opposite of cancelling it.
        CANCEL if flow != CANCEL && is_about_it => Kind::Decline,
        PLACE if flow == CANCEL && is_about_it => Kind::Decline,
        REFUND if label == WITHDRAW && flow != REFUND && is_about_it => Kind::Decline,
        // The request again starts afresh, and so is proposed again.
        _ if intent == flow && is_bare(request, flow) => return None,
        _ if intent == flow || amends(intent, flow) => Kind::Correct,
        _ if request.confidence < SURE_ABOVE && (rival == CORRECTION || amends(rival, flow)) => {
            Kind::Correct
        }
        SMALLTALK | HUMAN => return None,
        _ if request.confidence < SURE_ABOVE => Kind::Hedge,
        _ => return None,
    };
    Some(vec![match kind {
        Kind::Affirm => carrying(kind, request, scene),
        Kind::Fill => answer(kind, request, flow, scene).with(ADDS, "1"),
        Kind::Correct => answer(kind, request, flow, scene),
        _ => Command::of(kind),
    }])
}

/// A sure yes, to a flow that the reader knows, with no value that the proposal lacks. The engine compares its items.
fn affirms(request: &Request, flow: &str, scene: &Scene) -> bool {
    request.confidence > AFFIRMS_ABOVE
        && SCHEME.flows.iter().any(|known| known == flow)
        && !request.has(&[mark::NOT, mark::OTHER])
        && !has_new_values(request, scene)
}

fn has_new_values(request: &Request, scene: &Scene) -> bool {
    let proposal = text::normalize(&scene.situation.proposal);
    let is_proposed = |word: &str| text::words(&proposal).any(|own| own == word);
    let is_a_value = |kind: &str| !matches!(kind, mark::ITEM | mark::ALL | mark::COUNT);
    let mut values = request.marks.iter().filter(|it| is_a_value(&it.kind));
    values.any(|value| !text::words(&text::normalize(&value.words)).all(is_proposed))
}

/// Whether it asks what the proposal would cost, take or lead to.
fn is_on_the_terms(request: &Request, flow: &str) -> bool {
    let is_on_topic = match &*request.label {
        TERMS | MORE | WHY => return true,
        BUYING => matches!(flow, PLACE | CHANGE | EXCHANGE),
        // Of what is not yet ordered, "when will it come?" tracks nothing.
        TRACK => matches!(flow, PLACE | EXCHANGE),
        "refund.status/status" | COUPON => flow != PLACE,
        _ => false,
    };
    is_on_topic && !request.names_a_subject()
}

/// Whether it adds nothing to a flow whose terms follow from the item alone.
fn is_bare(request: &Request, flow: &str) -> bool {
    matches!(flow, CANCEL | RETURN | PRICE | REFUND)
        && request.marks.is_empty()
        && request.reason.is_empty()
}

/// Whether words that would start `intent` by themselves are, within `flow`, a change of its terms.
fn amends(intent: &str, flow: &str) -> bool {
    matches!(
        (flow, intent),
        (PLACE, CHANGE)
            | (EXCHANGE | CHANGE, CART_CHANGE)
            | (EXCHANGE, CHANGE)
            | (CHANGE, EXCHANGE)
    )
}

pub fn to_question(request: &Request, flow: &str, scene: &Scene) -> Option<Vec<Command>> {
    if let Some(picked) = offers::picked(request, scene) {
        return Some(vec![picked]);
    }
    let (question, intent) = (scene.question()?, request.intent());
    if let Some(source) = as_a_source(request).filter(|_| question.slot == "place") {
        return Some(vec![answer(Kind::Fill, &source, flow, scene)]);
    }
    let least = if question.free_text {
        LEAVES_FREE_TEXT_ABOVE
    } else {
        SURE_ABOVE
    };
    let kind = match intent {
        STOP | NEGATION => Kind::Stop,
        NO if !question.free_text => Kind::Stop,
        CORRECTION => Kind::Correct,
        // "Dunno" is no town's name.
        HEDGE if question.free_text => return Some(vec![Command::named(Kind::Chat, "unclear")]),
        YES | NO | HEDGE | FRAGMENT | BACKGROUND => Kind::Fill,
        REFUND if request.label == WITHDRAW && flow != REFUND && !request.names_a_subject() => {
            Kind::Stop
        }
        // An unsure "cancel" may be about the question.
        CANCEL if flow != CANCEL && !request.names_a_subject() && request.confidence < least => {
            Kind::Stop
        }
        // A fault, told in answer, is the reason or the story that was asked for.
        PROBLEM | COMPLAINT if matches!(flow, RETURN | EXCHANGE | COMPLAINT) => Kind::Fill,
        SMALLTALK | HUMAN | RESUME if request.confidence > SURE_ABOVE => return None,
        _ if intent == flow || amends(intent, flow) || request.confidence < least => Kind::Fill,
        CART_CHANGE if flow == CART_ADD => Kind::Fill,
        _ => return None,
    };
    Some(vec![match kind {
        Kind::Stop => Command::of(kind),
        _ => answer(kind, request, flow, scene),
    }])
}

/// An order that is named in answer to "where to?" lends its address.
fn as_a_source(request: &Request) -> Option<Request> {
    let mut request = request.clone();
    let [only] = &mut request.marks[..] else {
        return None;
    };
    let is_an_order = std::mem::replace(&mut only.kind, mark::SOURCE.into()) == mark::ORDER;
    let is_all_of_it = only.words == request.words;
    // A bare number may be a house's or a postcode.
    (request.label == FRAGMENT && is_an_order && !is_all_of_it).then_some(request)
}

fn answer(kind: Kind, request: &Request, flow: &str, scene: &Scene) -> Command {
    let mut command = carrying(kind, request, scene).with(ADDS, "");
    // A bare answer is no evidence of which kind of errand this is.
    if request.intent() != flow || request.confidence < LEAVES_FREE_TEXT_ABOVE {
        command.slots.remove(DETAIL);
    }
    command
}

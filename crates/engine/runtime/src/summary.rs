//! The summary for the person who takes over. The session keeps it up, so a hand-off waits for no record and no model.

use dialogue::Application;
use protocol::v1::{
    HandoffSummary, Reply, Transition,
    handoff_summary::{Deed, Exchange},
};

/// Of each list.
const KEPT: usize = 5;
const MESSAGE_BYTES: usize = 600;
const REPLY_BYTES: usize = 300;
const DEED_BYTES: usize = 900;

/// Adds a turn. `proposed` is the text of the proposal that awaited consent when it began.
pub fn note(
    summary: &mut HandoffSummary,
    application: &Application,
    (message, reply): (&str, &Reply),
    transitions: &[Transition],
    proposed: &str,
) {
    for intent in &reply.intents {
        if application.flow(intent).is_some() {
            make_latest(&mut summary.wants, intent);
        }
    }
    let deed = transitions
        .iter()
        .find_map(|transition| Some((transition, conclusion(application, transition)?)));
    if let Some((transition, consented)) = deed {
        let deed = Deed {
            intent: transition.flow.clone(),
            outcome: excerpt(&reply.text, DEED_BYTES),
            grounds: excerpt(if consented { proposed } else { "" }, DEED_BYTES),
        };
        push(&mut summary.done, deed);
    }
    let exchange = Exchange {
        shopper: excerpt(message, MESSAGE_BYTES),
        assistant: excerpt(&reply.text, REPLY_BYTES),
    };
    push(&mut summary.recent, exchange);
}

/// If an agent has just ended a flow that can have an effect: whether it acted on consent, or else refused.
fn conclusion(application: &Application, transition: &Transition) -> Option<bool> {
    let states = &application.flow(&transition.flow)?.states;
    let from = states.get(&transition.from)?;
    let concluded = states.values().any(|state| state.consent)
        && from.on.contains_key(&transition.on)
        && (from.consent || !states.contains_key(&transition.to));
    concluded.then_some(from.consent)
}

/// Puts `name` at the end of one of the summary's lists.
pub fn make_latest(names: &mut Vec<String>, name: &str) {
    if names.last().is_none_or(|last| last != name) {
        names.retain(|known| known != name);
        push(names, name.into());
    }
}

fn push<T>(list: &mut Vec<T>, item: T) {
    list.drain(..list.len().saturating_sub(KEPT - 1));
    list.push(item);
}

fn excerpt(text: &str, bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(bytes)];
    [kept, if kept.len() < text.len() { "…" } else { "" }].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOOK: &str = r#"
        name = "book"
        priority = 1
        writes = true
        start = "propose"
        states.propose = { agent = "clerk", on = { proposed = "apply", done = "end" } }
        states.apply = { agent = "clerk", consent = true, on = { done = "end" } }"#;

    fn after(turns: &[[&str; 4]]) -> HandoffSummary {
        let application = Application::parse("", "", &[BOOK]).unwrap();
        let mut summary = HandoffSummary::default();
        for [from, on, to, text] in turns {
            let transition = Transition {
                flow: "book".into(),
                from: (*from).into(),
                on: (*on).into(),
                to: (*to).into(),
                turn: 1,
            };
            let reply = Reply {
                text: (*text).into(),
                intents: vec!["book".into(), "smalltalk".into()],
                ..Reply::default()
            };
            note(
                &mut summary,
                &application,
                (text, &reply),
                &[transition],
                "terms",
            );
        }
        summary
    }

    #[test]
    fn effects_and_refusals_are_deeds_and_declined_proposals_are_not() {
        let summary = after(&[
            ["propose", "done", "end", "refused"],
            ["propose", "proposed", "apply", "shall I?"],
            ["apply", "declined", "end", "left"],
            ["apply", "done", "end", "booked"],
        ]);
        let deeds = summary
            .done
            .iter()
            .map(|deed| [&*deed.outcome, &*deed.grounds]);
        assert!(deeds.eq([["refused", ""], ["booked", "terms"]]));
        assert_eq!(summary.wants, ["book"]);
    }

    #[test]
    fn a_long_conversation_leaves_a_short_summary() {
        let long = "长".repeat(8000);
        let summary = after(&[["apply", "done", "end", &long]; 20]);
        assert_eq!((summary.done.len(), summary.recent.len()), (KEPT, KEPT));
        assert_eq!(
            summary.recent[0].shopper,
            "长".repeat(MESSAGE_BYTES / 3) + "…"
        );
    }
}

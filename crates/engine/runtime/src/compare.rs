//! Where two answers to one call differ.

use prost::Message;
use protocol::{bus::Outcome, v1::Reply};

/// `replayed` came from a replay subject. If it stopped at a write, it agrees when `live` made that same write.
pub fn differences(live: &Outcome, replayed: &Outcome) -> Vec<&'static str> {
    if replayed.stopped_at_write {
        let write = replayed
            .tool_calls
            .last()
            .map(|call| (&call.tool, &call.arguments));
        let mut made = live.tool_calls.iter();
        let same = made.any(|call| Some((&call.tool, &call.arguments)) == write);
        return if same { Vec::new() } else { vec!["write"] };
    }
    let [(a, a_text, a_cards), (b, b_text, b_cards)] = [live, replayed].map(|outcome| {
        let mut outcome = outcome.clone();
        let mut cards = outcome.reply.take().unwrap_or_default();
        (outcome, std::mem::take(&mut cards.text), cards)
    });
    // A proposal's id is a digest of its terms.
    let terms = |outcome: &Outcome| outcome.proposal.as_ref().map(|it| it.id.clone());
    let parts = [
        ("outcome", a.name == b.name),
        ("text", a_text == b_text),
        ("cards", a_cards == b_cards),
        ("question", a.question == b.question),
        ("proposal", terms(&a) == terms(&b)),
        (
            "commands",
            (&a.commands, &a.language, a.angry) == (&b.commands, &b.language, b.angry),
        ),
        ("slots", a.slots == b.slots),
        ("memory", a.memory == b.memory),
    ];
    let different = parts.into_iter().filter(|(_, same)| !same);
    different.map(|(part, _)| part).collect()
}

/// Encodes what of an outcome moves the session's state. The turn's reply has the rest.
pub fn gist(outcome: &mut Outcome) -> Vec<u8> {
    let asks = outcome
        .question
        .as_ref()
        .is_some_and(|it| !it.slot.is_empty());
    let reply = outcome.reply.take();
    outcome.reply = reply
        .as_ref()
        .filter(|_| asks || outcome.proposal.is_some())
        .map(|reply| Reply {
            text: reply.text.clone(),
            ..Reply::default()
        });
    let encoded = outcome.encode_to_vec();
    outcome.reply = reply;
    encoded
}

#[cfg(test)]
mod tests {
    use protocol::bus::{Command, ToolCall};
    use service::Outcomes;

    use super::*;

    #[test]
    fn timings_are_no_difference() {
        let reading = |micros| Outcome {
            commands: vec![Command::start("find")],
            tool_calls: vec![ToolCall {
                micros,
                ..ToolCall::default()
            }],
            ..Outcome::done("hello")
        };
        let live = reading(1);
        assert!(differences(&live, &reading(2)).is_empty());
        let other = Outcome::done("hi").keep("size", "L");
        assert_eq!(differences(&live, &other), ["text", "commands", "slots"]);
    }

    #[test]
    fn a_replay_that_stops_at_a_write_is_judged_by_that_write() {
        let writing = |arguments: &str, stopped_at_write| Outcome {
            stopped_at_write,
            tool_calls: vec![ToolCall {
                arguments: arguments.into(),
                ..ToolCall::default()
            }],
            ..Outcome::default()
        };
        assert!(differences(&writing("1", false), &writing("1", true)).is_empty());
        assert_eq!(
            differences(&writing("1", false), &writing("2", true)),
            ["write"]
        );
    }
}

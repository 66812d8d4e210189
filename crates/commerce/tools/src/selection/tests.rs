use jiff::tz::TimeZone;
use protocol::bus::Call;
use shop::fixtures::{days_ago, delivered_order, line};

use super::*;
use crate::which;

fn orders() -> Vec<Order> {
    let lines = |titles: &[&str]| titles.iter().map(|title| line("", title, &[])).collect();
    vec![
        delivered_order("W1", 1, lines(&["Desk Lamp", "Wool Rug", "Gaming Mouse"])),
        delivered_order("W2", 5, lines(&["Oak Jug", "Floor Lamp"])),
    ]
}

/// Plays messages, each of slots such as `items=lamp,rug;adds=1`, and gives what each leaves chosen. `yes` consents.
fn play(grain: Grain, messages: &[&str]) -> Vec<String> {
    let (orders, mut call) = (orders(), Call::default());
    let mut replies = Vec::new();
    for message in messages {
        if *message == "yes" {
            let done = conclude(&Task::live(call.clone()), Outcome::done(""));
            call.slots = done.commands[0].slots.clone();
        }
        for (slot, value) in message.split(';').filter_map(|part| part.split_once('=')) {
            let mentions: Vec<_> = value
                .split(',')
                .map(|words| json!({"words": words}))
                .collect();
            let value = if slot.ends_with("items") {
                json!(mentions).to_string()
            } else {
                value.into()
            };
            call.slots.insert(slot.into(), value);
        }
        call.text = message.to_string();
        let task = Task::live(call.clone());
        let purchases = Purchases {
            orders: &orders,
            now: days_ago(0).to_zoned_datetime(TimeZone::UTC),
            in_hand: String::new(),
            binds: true,
            listed: Vec::new(),
        };
        let mut selection = Selection::new(&task, purchases, grain, &[]);
        let (outcome, chosen) = match selection.settle(|_, _| true) {
            Ok(chosen) => (Outcome::edge("proposed", ""), chosen),
            Err(unclear) => (
                which::ask(String::new(), &unclear.unwrap(), &task),
                Vec::new(),
            ),
        };
        let ids: Vec<_> = chosen.iter().map(|it| it.found.id()).collect();
        replies.push(if ids.is_empty() {
            outcome.name.clone()
        } else {
            ids.join(" ")
        });
        let outcome = conclude(&task, selection.keep(outcome, &chosen));
        call.asked = outcome.question.map(|it| it.slot).unwrap_or_default();
        call.slots.extend(outcome.slots);
        call.slots.retain(|_, value| !value.is_empty());
    }
    replies
}

#[test]
fn messages_add_replace_and_narrow() {
    let replies = play(
        Grain::Lines,
        &[
            "items=mouse",
            "items=rug;adds=1",
            "order=W1",
            "items=rug",
            "items=desk lamp",
            "all=1",
            "not_items=rug",
        ],
    );
    let expected = [
        "W1/3",
        "W1/3 W1/2",
        "W1/3 W1/2",
        "W1/2",
        "W1/1",
        "W1/1 W1/2 W1/3",
        "W1/1 W1/3",
    ];
    assert_eq!(replies, expected);
}

#[test]
fn only_what_is_open_is_asked() {
    assert_eq!(play(Grain::Lines, &["items=lamp,rug"]), ["W1/1 W1/2"]);
    assert_eq!(
        play(Grain::Lines, &["items=lamp", "the floor one I think"]),
        ["asked", "W2/2"]
    );
    assert_eq!(
        play(Grain::Lines, &["items=lamp", "items=lamp,floor"]),
        ["asked", "W2/2"]
    );
    assert_eq!(
        play(Grain::Lines, &["items=Bronze Jug", "hmm"]),
        ["asked", "asked"]
    );
    assert_eq!(
        play(Grain::Lines, &["all=1", "hmm", "order=W2"]),
        ["asked", "asked", "W2/1 W2/2"]
    );
}

#[test]
fn all_but_some() {
    assert_eq!(
        play(Grain::Lines, &["all=1;not_items=mouse"]),
        ["W1/1 W1/2"]
    );
    assert_eq!(
        play(Grain::Lines, &["all=1;order=W1;not_items=kettle"]),
        ["asked"]
    );
    assert_eq!(
        play(Grain::OrdersOrLines, &["order=W2", "items=jug"]),
        ["W2/1 W2/2", "W2/1"]
    );
}

#[test]
fn orders_are_served_one_after_another() {
    assert_eq!(
        play(Grain::Lines, &["items=rug,jug,mouse", "yes"]),
        ["W1/2 W1/3", "W2/1"]
    );
    let all = play(
        Grain::OrdersOrLines,
        &["all=1;which_order=delivered", "yes"],
    );
    assert_eq!(all, ["W1/1 W1/2 W1/3", "W2/1 W2/2"]);
}

//! From a message's readings to commands, given what the conversation is waiting for.

mod offers;
mod proposal;
mod question;
mod request;
mod several;

use protocol::bus::Command;
use protocol::bus::command::Kind;
use tools::slots::{DETAIL, THING};

use crate::clause::{Clause, Reader};
use crate::cues::Cue;
use crate::labels::{COMPLAINT, DANGER, FIND, PROBLEM, RETURN, is_about_an_order, is_shopping};
use crate::message::Message;
use crate::slots;

pub async fn commands(reader: Reader<'_>, message: &Message) -> Vec<Command> {
    let (context, whole) = (reader.context, &message.whole);
    if let Some(alarm) = message.alarm() {
        let reason = if alarm == DANGER { "safety" } else { "legal" };
        return vec![Command::hand_off(reason)];
    }
    if let Some(flow) = context.proposing() {
        if let Some(commands) = proposal::answer(reader, message, flow).await {
            return commands;
        }
    } else if let Some(picked) = offers::picked(whole, context) {
        return vec![picked];
    } else if let Some((flow, asked)) = context.active().zip(context.question())
        && let Some(command) = question::answer(reader, message, flow, asked)
    {
        return vec![command];
    }
    commands_for(reader, message).await
}

/// A command for each request in the message.
async fn commands_for(reader: Reader<'_>, message: &Message) -> Vec<Command> {
    if message.parts.is_empty() {
        return several::errands(&message.whole, request::command(reader, &message.whole));
    }
    let negated: Vec<_> = message
        .clauses()
        .skip(1)
        .filter(|clause| clause.is_negated())
        .collect();
    let unwanted: Vec<&str> = negated.iter().map(|clause| clause.typed.as_str()).collect();
    let mut last_thing = negated
        .into_iter()
        .filter_map(slots::thing)
        .next_back()
        .map(String::from);
    let mut commands: Vec<Command> = Vec::new();
    for clause in &message.requests(reader).await {
        let mut command = request::command(reader, clause);
        let is_unhappy =
            |earlier: &Command| matches!(earlier.name.as_str(), RETURN | PROBLEM | COMPLAINT);
        let seeks_another = command.name == FIND && commands.last().is_some_and(is_unhappy);
        let follows_a_negation = commands.is_empty();
        let refers_back =
            seeks_another || follows_a_negation || clause.cues.any(&[Cue::Points, Cue::SameKind]);
        match (slots::thing(clause), &last_thing) {
            (Some(thing), _) => last_thing = Some(thing.to_owned()),
            (None, Some(thing)) if refers_back => command = about(thing, command),
            _ => {}
        }
        if command.name == FIND && !unwanted.is_empty() {
            command = command.with(tools::slots::UNWANTED, unwanted.join(", "));
        }
        if is_about_an_order(&command.name)
            && reader.context.has_orders
            && message.names_things_in_passing(clause)
        {
            command.slots.remove(THING);
        }
        if is_shopping(&command.name)
            && let background = message.background(clause)
            && !background.is_empty()
        {
            command = command.with(tools::slots::BACKGROUND, background.join("\n"));
        }
        commands.extend(several::errands(clause, command));
    }
    commands
}

/// Names the product that an earlier clause named. Searches read it from the text.
fn about(thing: &str, mut command: Command) -> Command {
    if is_shopping(&command.name) {
        command.text = format!("{thing} {}", command.text);
        command.vector.clear();
    }
    command.with(THING, thing)
}

/// A command with the clause's words, vector and slots, read for the flow `intent`.
fn carrying(reader: Reader<'_>, kind: Kind, clause: &Clause, intent: &str) -> Command {
    let mut slots = slots::of(clause, intent, reader.context.today);
    // A bare answer is no evidence of which kind of errand this is.
    if kind != Kind::Start && (clause.intent != intent || clause.confidence < 0.8) {
        slots.remove(DETAIL);
    }
    let meaning = reader.meanings.known(&clause.typed);
    let vector = meaning.map(|meaning| meaning.vector).unwrap_or_default();
    Command {
        slots,
        vector,
        ..Command::of(kind).with_text(&clause.typed)
    }
}

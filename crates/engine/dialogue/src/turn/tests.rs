//! The engine on a toy application, whose agents ask for a `what` and propose or answer once they have one.

use proptest::{prelude::*, test_runner::RngSeed};
use protocol::{
    bus::{Call, Outcome, Question},
    v1::Proposal,
};

use super::*;

const BOOK: &str = r#"
    name = "book"
    priority = 1
    writes = true
    acts.book = { confirm = {}, decline = {}, affirmations = ["book it"] }
    start = "propose"
    states.propose = { agent = "clerk", on = { asked = "propose", proposed = "apply" } }
    states.apply = { agent = "clerk", consent = true, on = { done = "end" } }"#;
const LOOK: &str = r#"
    name = "look"
    priority = 2
    start = "answer"
    states.answer = { agent = "guide", on = { asked = "answer", done = "end" } }"#;

struct Session {
    application: Application,
    dialogue: Dialogue,
    number: u32,
    batches: Vec<Vec<Call>>,
}

impl Session {
    fn new() -> Self {
        let rebook = BOOK.replace("book", "rebook");
        let suggest = LOOK.replace("\"look\"", "\"suggest\"\nafter = ['book']");
        let flows = [BOOK, LOOK, &rebook, &suggest];
        let application =
            Application::parse("subject = ['what']\nrejected.what = 'not_what'", "", &flows)
                .unwrap();
        Self {
            application,
            dialogue: Dialogue::default(),
            number: 0,
            batches: Vec::new(),
        }
    }

    fn send(&mut self, commands: Vec<Command>) -> Ending {
        self.take_turn(self.number, |turn| turn.apply(commands))
    }

    fn yes(&mut self) -> Ending {
        self.take_turn(self.number, |turn| turn.agree(true))
    }

    fn ok(&mut self) -> Ending {
        self.take_turn(self.number, |turn| turn.agree(false))
    }

    fn take_turn(&mut self, answered: u32, message: impl FnOnce(&mut Turn<'_>)) -> Ending {
        self.number += 1;
        self.batches.clear();
        let moment = Moment {
            number: self.number,
            answered,
            guest: false,
        };
        let mut turn = Turn::new(&self.application, self.dialogue.clone(), moment);
        message(&mut turn);
        loop {
            let calls: Vec<Call> = turn
                .next_steps()
                .into_iter()
                .map(|step| step.call)
                .collect();
            if calls.is_empty() {
                break;
            }
            for call in &calls {
                turn.absorb(&call.flow, Ok(act(call, self.number)));
            }
            self.batches.push(calls);
        }
        let (dialogue, ending) = turn.end(|_| "label".into());
        self.dialogue = dialogue;
        ending
    }

    fn applied(&self) -> Vec<&str> {
        let calls = self.batches.iter().flatten();
        calls
            .filter(|call| call.action == "apply")
            .map(|call| call.operation_id.as_str())
            .collect()
    }

    fn flows_run(&self) -> Vec<Vec<&str>> {
        self.batches
            .iter()
            .map(|batch| batch.iter().map(|call| call.flow.as_str()).collect())
            .collect()
    }
}

fn act(call: &Call, turn: u32) -> Outcome {
    let outcome = |name: &str| Outcome {
        name: name.into(),
        ..Outcome::default()
    };
    match (call.action.as_str(), call.slots.get("what")) {
        (_, None) => Outcome {
            question: Some(Question {
                slot: "what".into(),
                ..Question::default()
            }),
            ..outcome("asked")
        },
        ("propose", Some(what)) => {
            let proposal = Proposal {
                id: format!("{}:{what}@{turn}", call.flow),
                ..Proposal::default()
            };
            Outcome {
                proposal: Some(proposal),
                reply: Some(Reply {
                    text: format!("{what}?"),
                    ..Reply::default()
                }),
                ..outcome("proposed")
            }
        }
        _ => Outcome {
            reply: Some(Reply {
                text: "done".into(),
                ..Reply::default()
            }),
            ..outcome("done")
        },
    }
}

fn about(flow: &str, what: &str) -> Command {
    Command::start(flow).with("what", what)
}

#[test]
fn a_dependent_flow_runs_in_the_turn_that_ends_the_first_while_a_free_read_runs_at_once() {
    let mut session = Session::new();
    session.send(vec![
        about("suggest", "x"),
        about("look", "y"),
        about("book", "room"),
    ]);
    assert_eq!(session.flows_run(), [["book", "look"]]);
    let ending = session.yes();
    assert_eq!(session.flows_run(), [["book"], ["suggest"]]);
    assert_eq!(ending.agents, ["clerk", "guide"]);
}

#[test]
fn two_writes_are_proposed_one_after_the_other() {
    let mut session = Session::new();
    session.send(vec![about("book", "room"), about("book", "car")]);
    let ending = session.yes();
    assert_eq!(session.applied(), ["book:room@1"]);
    assert_eq!(ending.proposal.unwrap().id, "book:car@2");
}

#[test]
fn a_correction_steps_back_and_the_old_proposal_lapses() {
    let mut session = Session::new();
    session.send(vec![about("book", "room")]);
    let ending = session.send(vec![Command::of(Kind::Correct).with("what", "car")]);
    assert_eq!(ending.lapsed, ["book:room@1"]);
    assert_eq!(ending.proposal.unwrap().id, "book:car@2");
}

#[test]
fn a_digression_returns_to_the_question_but_not_to_a_proposal() {
    let mut session = Session::new();
    session.send(vec![Command::start("book")]);
    assert!(
        session
            .send(vec![about("look", "y")])
            .parts
            .contains(&Part::Note(Note::BackToQuestion))
    );
    assert!(
        session
            .send(vec![Command::fill("what", "room")])
            .proposal
            .is_some()
    );
    assert!(session.send(vec![about("look", "y")]).proposal.is_none());
    session.yes();
    assert!(session.applied().is_empty());
    assert_eq!(
        session
            .send(vec![Command::of(Kind::Resume)])
            .proposal
            .unwrap()
            .id,
        "book:room@6"
    );
}

#[test]
fn a_yes_sent_before_the_proposal_only_repeats_it() {
    let mut session = Session::new();
    session.send(vec![about("book", "room")]);
    assert!(
        session
            .take_turn(0, |turn| turn.agree(true))
            .proposal
            .is_some()
    );
    assert!(session.applied().is_empty());
    session.yes();
    assert_eq!(session.applied(), ["book:room@1"]);
}

#[test]
fn after_an_unclear_answer_only_an_explicit_yes_or_a_named_button_consents() {
    let unclear_answers = [
        Command::of(Kind::Confirm),
        Command::of(Kind::Hedge),
        Command::of(Kind::Correct),
        Command::named(Kind::Chat, "thanks"),
    ];
    for (unclear, taps) in unclear_answers.into_iter().zip([true, false, true, false]) {
        let mut session = Session::new();
        session.send(vec![about("book", "room")]);
        assert_eq!(session.send(vec![unclear]).choices.len(), 2);
        let again = session.ok();
        assert!(session.applied().is_empty() && again.proposal.is_some());
        if taps {
            session.take_turn(3, |turn| turn.choose(&again.choices[0].id));
        } else {
            session.yes();
        }
        assert_eq!(session.applied(), [again.proposal.unwrap().id]);
    }
}

#[test]
fn a_longer_yes_consents_only_if_it_is_explicit_and_names_the_same_terms() {
    let affirm = |session: &mut Session, is_explicit: bool, what: &str| {
        session.take_turn(session.number, |turn| {
            if is_explicit {
                turn.notice_yes();
            }
            turn.apply(vec![Command::of(Kind::Affirm).with("what", what)]);
        });
        session.applied().len()
    };
    let mut session = Session::new();
    session.send(vec![about("book", "a room")]);
    assert_eq!(affirm(&mut session, false, "a room"), 0);
    assert_eq!(affirm(&mut session, true, "a hall"), 0);
    assert_eq!(affirm(&mut session, true, "a hall"), 1);
}

#[test]
fn the_same_answer_again_offers_a_person_and_at_last_fetches_one() {
    let mut session = Session::new();
    for _ in 0..5 {
        assert_eq!(session.send(vec![about("look", "a room")]).handoff, None);
    }
    let mut look = || session.send(vec![Command::of(Kind::Fill)]);
    let again = look();
    assert_eq!(
        (&again.parts[0], again.choices.len()),
        (&Part::Note(Note::Repeated(true)), 1)
    );
    assert_eq!(look().handoff, None);
    assert_eq!(look().handoff.as_deref(), Some("fruitless"));
}

#[test]
fn a_question_about_the_proposal_is_answered_and_leaves_it_standing() {
    let mut session = Session::new();
    let proposal = session.send(vec![about("book", "room")]).proposal;
    let answer = session.send(vec![about("look", "y"), Command::of(Kind::Inquire)]);
    assert_eq!(session.flows_run(), [["look"]]);
    assert_eq!((answer.proposal, answer.parts.len()), (proposal, 2));
    session.ok();
    assert_eq!(session.applied(), ["book:room@1"]);
}

#[test]
fn second_thoughts_after_the_effect_hear_that_it_is_done() {
    let mut session = Session::new();
    session.send(vec![about("book", "room")]);
    session.yes();
    let done = [Part::Note(Note::AlreadyDone("done".into()))];
    assert_eq!(session.send(vec![Command::of(Kind::Stop)]).parts, done);
    for _ in 0..5 {
        session.send(vec![Command::named(Kind::Chat, "chat")]);
    }
    let dont = |words| vec![Command::named(Kind::Chat, "negation").with_text(words)];
    assert_eq!(session.send(dont("Don't book it")).parts, done);
    assert_ne!(session.send(dont("Don't look")).parts, done);
}

#[test]
fn a_proposal_lapses_when_a_person_has_the_conversation() {
    let mut session = Session::new();
    let proposal = session.send(vec![about("book", "room")]).proposal.unwrap();
    let mut turn = Turn::new(&session.application, session.dialogue, Moment::default());
    turn.stand_by();
    let (dialogue, ending) = turn.end(|_| "label".into());
    assert_eq!((ending.lapsed, ending.parts), (vec![proposal.id], vec![]));
    session.dialogue = dialogue;
    session.yes();
    assert!(session.applied().is_empty());
}

#[test]
fn three_fruitless_questions_end_in_a_hand_off() {
    let mut session = Session::new();
    session.send(vec![Command::start("book")]);
    let handoffs: Vec<_> = (0..3)
        .map(|_| session.send(vec![Command::of(Kind::Fill)]).handoff)
        .collect();
    assert_eq!(handoffs, [None, None, Some("fruitless".into())]);
}

fn any_command() -> impl Strategy<Value = Command> {
    let name = prop::sample::select(vec![
        "", "book", "rebook", "look", "suggest", "wait", "unclear",
    ]);
    let kind = prop_oneof![3 => Just(Kind::Start as i32), 4 => 0..14];
    (kind, name, prop::option::weighted(0.7, "[ab]")).prop_map(|(kind, name, what)| Command {
        kind,
        name: name.into(),
        slots: what
            .map(|what| ("what".to_owned(), what))
            .into_iter()
            .collect(),
        ..Command::default()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn only_a_timely_yes_to_the_last_replys_proposal_applies_it_and_only_once(
        messages in prop::collection::vec((prop::collection::vec(any_command(), 0..3), 0..2u32), 1..16),
    ) {
        let mut session = Session::new();
        let (mut shown, mut spent): (Option<String>, Vec<String>) = (None, Vec::new());
        for (commands, unseen) in messages {
            // A message that no reader saw is a plain yes.
            let said_yes = commands.is_empty();
            let answered = session.number.saturating_sub(unseen);
            let ending = session.take_turn(answered, |turn| {
                if said_yes { turn.agree(true) } else { turn.apply(commands) }
            });
            for id in session.applied() {
                let proposed_in: u32 = id.rsplit('@').next().unwrap().parse().unwrap();
                prop_assert!(said_yes && proposed_in <= answered);
                prop_assert_eq!(Some(id), shown.as_deref());
                prop_assert!(!spent.iter().any(|old| old == id));
                spent.push(id.into());
            }
            prop_assert!(ending.faults.is_empty() && !ending.parts.is_empty(), "{:?}", ending);
            prop_assert!(session.dialogue.flows.len() <= 8);
            shown = ending.proposal.map(|proposal| proposal.id);
        }
    }
}

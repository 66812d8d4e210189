//! Runs the messages in `cases/`, whose format `docs/understanding.md` describes.

use std::{fmt::Write, path::PathBuf};

use intent_agent::{Lexicon, Scene, Understanding, Understood};
use protocol::bus::{Command, Question, Situation};
use serde::Deserialize;

struct Subject {
    understanding: Understanding,
    lexicon: Lexicon,
}

impl Subject {
    async fn with_ngrams() -> Self {
        let understanding = Understanding::start(&[], &Default::default())
            .await
            .unwrap();
        let mut lexicon = understanding.lexicon();
        for line in include_str!("../../../../demo/products.jsonl").lines() {
            lexicon.learn(&serde_json::from_str(line).unwrap());
        }
        Self {
            understanding,
            lexicon,
        }
    }

    async fn with_the_reader() -> Self {
        let mut subject = Self::with_ngrams().await;
        let reader = Understanding::load_reader(&Default::default()).await;
        subject.understanding.reader = Some(reader.unwrap());
        subject
    }

    async fn understand(&self, text: &str, situation: &Situation) -> Understood {
        let topic = &situation.last_intent;
        let scene = Scene {
            has_products: topic.starts_with("product") || topic.starts_with("cart"),
            today: jiff::civil::date(2026, 12, 30),
            ..Scene::opening(situation)
        };
        self.understanding
            .understand(text, &scene, &self.lexicon)
            .await
    }
}

/// Reads a heading such as `active=return.request; asks=order; offers=Kettle|Lamp`.
fn situation(heading: &str) -> Situation {
    let (mut situation, mut question) = (Situation::default(), Question::default());
    for (key, value) in heading
        .split(';')
        .filter_map(|setting| setting.trim().split_once('='))
    {
        match key {
            "active" => situation.active_flow = value.into(),
            "last" => situation.last_intent = value.into(),
            "paused" => situation.other_flows.push(value.into()),
            "proposes" => (situation.awaits_consent, situation.proposal) = (true, value.into()),
            "asks" => question.slot = value.into(),
            "asks_freely" => (question.slot, question.free_text) = (value.into(), true),
            "offers" => {
                let offer = |(label, number): (&str, u8)| {
                    Command::fill("offer", number.to_string()).offered_as(label)
                };
                question.offers = value.split('|').zip(1..).map(offer).collect();
            }
            _ => panic!("no setting {key}"),
        }
    }
    Situation {
        question: Some(question),
        ..situation
    }
}

/// A command's kind, name and slots, and what holds for the whole message.
fn facts(command: &Command, understood: &Understood) -> Vec<String> {
    let language = understood
        .language
        .map_or("none", |language| language.code());
    let mut facts = vec![
        command.kind().as_str_name().to_owned(),
        command.name.clone(),
        format!("language={language}"),
    ];
    for (slot, value) in command.slots.iter().filter(|(_, value)| !value.is_empty()) {
        let mentions = serde_json::from_str::<Vec<tools::slots::Mention>>(value);
        let words =
            mentions.map(|all| Vec::from_iter(all.into_iter().map(|it| it.words)).join(","));
        facts.push(format!(
            "{slot}={}",
            words.as_ref().unwrap_or(value).replace([' ', '\n'], "_")
        ));
    }
    facts.extend(understood.reading.angry.then(|| "angry".to_owned()));
    facts
}

fn meets(understood: &Understood, expected: &str) -> bool {
    let all: Vec<_> = understood
        .commands
        .iter()
        .map(|command| facts(command, understood))
        .collect();
    let has = |facts: &[String], wanted: &str| {
        facts
            .iter()
            .any(|fact| fact == wanted || fact.split('=').next() == Some(wanted))
    };
    let fits = |(facts, wanted): (&Vec<String>, &str)| {
        wanted.split_whitespace().all(|wanted| {
            wanted
                .strip_prefix('!')
                .map_or_else(|| has(facts, wanted), |unwanted| !has(facts, unwanted))
        })
    };
    match expected.strip_prefix("never ") {
        Some(unwanted) => !all.iter().any(|facts| has(facts, unwanted)),
        None => {
            all.len() == expected.split(" + ").count()
                && all.iter().zip(expected.split(" + ")).all(fits)
        }
    }
}

/// Returns the cases that failed, and prints the totals.
async fn failures(subject: &Subject, cases: &str) -> String {
    let (mut failures, mut current, mut count, mut encoded) =
        (String::new(), Situation::default(), 0, 0);
    for line in cases
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("# "))
    {
        let Some((texts, expected)) = line.split_once(" => ") else {
            current = situation(line.strip_prefix("##").expect("a heading or a case"));
            continue;
        };
        for text in texts.split(" | ") {
            let understood = subject.understand(text, &current).await;
            let is_encoded = understood.reading.reader() == protocol::bus::reading::Reader::Encoder;
            (count, encoded) = (count + 1, encoded + usize::from(is_encoded));
            if !expected
                .split(" | ")
                .any(|expected| meets(&understood, expected))
            {
                let found: Vec<_> = understood
                    .commands
                    .iter()
                    .map(|command| facts(command, &understood).join(" "))
                    .collect();
                let requests = understood.reading.requests.iter();
                let read =
                    Vec::from_iter(requests.map(|it| format!("{} {:.2}", it.label, it.confidence)));
                let (found, read) = (found.join(" + "), read.join(", "));
                writeln!(failures, "{text} => {expected}  BUT {found} ({read})").unwrap();
            }
        }
    }
    println!(
        "{} of {count} wrong; {encoded} reached the encoder",
        failures.lines().count()
    );
    failures
}

const CASES: &str = concat!(
    include_str!("cases/consent.txt"),
    include_str!("cases/dialogue.txt"),
    include_str!("cases/requests.txt"),
    include_str!("cases/plain.txt")
);

#[tokio::test]
async fn plain_messages_are_read_with_no_model() {
    let failures = failures(
        &Subject::with_ngrams().await,
        include_str!("cases/plain.txt"),
    )
    .await;
    assert!(failures.is_empty(), "{failures}");
}

#[tokio::test]
#[ignore = "needs the encoder's model"]
async fn the_cases_hold_with_the_reader() {
    let given =
        std::env::var_os("CASES").map(|path| std::fs::read_to_string(PathBuf::from(path)).unwrap());
    let failures = failures(
        &Subject::with_the_reader().await,
        given.as_deref().unwrap_or(CASES),
    )
    .await;
    assert!(failures.is_empty(), "{failures}");
}

#[tokio::test]
#[ignore = "needs the encoder's model"]
async fn the_forward_pass_gives_pytorchs_scores() {
    #[derive(Deserialize)]
    struct Reference {
        text: String,
        act: String,
        flow: String,
        scores: Vec<f32>,
    }
    let references: Vec<Reference> =
        serde_json::from_str(intent_agent::tuning().note("references")).unwrap();
    let reader = Understanding::load_reader(&Default::default())
        .await
        .unwrap();
    assert!(references.len() >= 8);
    for Reference {
        text,
        act,
        flow,
        scores,
    } in references
    {
        let ours = reader
            .scores(
                &text,
                reader::Prompted {
                    act: &act,
                    flow: &flow,
                },
            )
            .await
            .unwrap();
        // Scores span about ten, and the Rust pass also rounds its states to bytes.
        let is_close = ours
            .iter()
            .zip(&scores)
            .all(|(ours, theirs)| (ours - theirs).abs() < 0.5);
        assert!(is_close, "{text}: {ours:?} against {scores:?}");
    }
}

#[test]
#[ignore = "needs the encoder's model"]
fn fuzz_any_text_gives_a_command() {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let subjects = [
        runtime.block_on(Subject::with_ngrams()),
        runtime.block_on(Subject::with_the_reader()),
    ];
    let headings = [
        "",
        "last=product.find",
        "active=order.cancel; proposes=x",
        "active=cart.add; asks=variant; offers=S|M",
    ];
    let examples = [
        "退两个杯子，顺便查下FW10002345",
        "under 50 bucks http://a.example/p/1 and 第二个 tomorrow",
        "tuihuo",
    ];
    fuzz::texts(&examples, |text| {
        let situation = situation(headings[text.len() % headings.len()]);
        for subject in &subjects {
            assert!(
                !runtime
                    .block_on(subject.understand(text, &situation))
                    .commands
                    .is_empty()
            );
        }
    });
}

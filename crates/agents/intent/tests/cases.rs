//! Runs the messages in `cases/`, whose format `docs/understanding.md` describes.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

use intent_agent::{Context, ProductWords, Understanding, Understood};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use protocol::bus::{Command, Question, Situation};

static NGRAMS: LazyLock<Understanding> = LazyLock::new(|| {
    Understanding::train(
        &intent_agent::examples(&[], None).unwrap(),
        &Default::default(),
    )
    .unwrap()
});

static VOCABULARY: LazyLock<ProductWords> = LazyLock::new(|| {
    let mut vocabulary = ProductWords::default();
    for line in include_str!("../../../../demo/products.jsonl").lines() {
        vocabulary.learn(&serde_json::from_str(line).unwrap());
    }
    vocabulary
});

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

async fn understand(
    understanding: &Understanding,
    text: &str,
    situation: &Situation,
) -> Understood {
    let is_shopping = ["product", "cart"]
        .iter()
        .any(|start| situation.last_intent.starts_with(start));
    let context = Context {
        situation,
        has_products: is_shopping,
        has_orders: !is_shopping && !situation.last_intent.is_empty(),
        today: jiff::civil::date(2026, 12, 30),
    };
    understanding
        .understand(text, &context, &VOCABULARY, None)
        .await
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
    facts.extend(
        command
            .slots
            .iter()
            .map(|(slot, value)| format!("{slot}={}", value.replace(' ', "_"))),
    );
    facts.extend(understood.angry.then(|| "angry".to_owned()));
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
async fn failures(understanding: &Understanding, cases: &str) -> String {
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
            let understood = understand(understanding, text, &current).await;
            (count, encoded) = (count + 1, encoded + usize::from(understood.encoded));
            if !expected
                .split(" | ")
                .any(|expected| meets(&understood, expected))
            {
                let found: Vec<_> = understood
                    .commands
                    .iter()
                    .map(|command| facts(command, &understood).join(" "))
                    .collect();
                writeln!(
                    failures,
                    "{text} => {expected}  BUT {} ({:.2})",
                    found.join(" + "),
                    understood.confidence
                )
                .unwrap();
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
    include_str!("cases/requests.txt")
);

#[tokio::test]
async fn the_cases_hold_on_ngrams_alone() {
    let failures = failures(&NGRAMS, CASES).await;
    assert!(failures.is_empty(), "{failures}");
}

#[tokio::test]
#[ignore = "needs the encoder's model"]
async fn the_cases_hold_with_the_encoder() {
    let given =
        std::env::var_os("CASES").map(|path| std::fs::read_to_string(PathBuf::from(path)).unwrap());
    let cascade = NGRAMS
        .with_encoder(encoder::Encoder::shared(&Default::default()))
        .await
        .unwrap();
    let failures = failures(&cascade, given.as_deref().unwrap_or(CASES)).await;
    assert!(failures.is_empty(), "{failures}");
}

fn for_any_text(pattern: &'static str, check: impl Fn(&str, &tokio::runtime::Runtime)) {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap();
    let config = Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&pattern, |text| {
        check(&text, &runtime);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn any_text_gives_a_command() {
    let situations = [
        "",
        "last=product.find",
        "active=order.cancel; proposes=x",
        "active=cart.add; asks=variant; offers=S|M",
    ]
    .map(situation);
    let scraps = "(\\PC|[0-9]{1,22}|[一两十百千万第个月周号块以内]{1,9}|[ ,.，。?#/-]|http://|顺便| and |yes|不是|耳机|tuihuo|hundred |İ){0,14}";
    for_any_text(scraps, |text, runtime| {
        for situation in &situations {
            assert!(
                !runtime
                    .block_on(understand(&NGRAMS, text, situation))
                    .commands
                    .is_empty()
            );
        }
    });
}

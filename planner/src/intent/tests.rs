//! Plays `cases.txt`, on n-grams alone.

use classifier::{Cache, Classifier};
use protocol::bus::{Command, Situation};
use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use serde_json::Value;

use super::{Earlier, Masked, Names, Reader, commands, examples};
use crate::{
    heard::{Heard, Last},
    report::Report,
};

fn heard(command: &Command) -> Heard {
    let json = command.slots.get(Heard::SLOT);
    json.map_or_else(Heard::default, |json| serde_json::from_str(json).unwrap())
}

#[tokio::test]
async fn messages_are_read_as_the_cases_say() {
    let folder = tempfile::tempdir().unwrap();
    let classifier = Classifier::train(&examples(), Cache::at(folder.path())).unwrap();
    let (names, situation) = (Names::of(&crate::guide::sample()), Situation::default());
    let (mut wrong, mut last) = (Vec::new(), Last::default());
    for case in include_str!("cases.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let mut parts = case.split(" | ");
        let (text, label) = (parts.next().unwrap(), parts.next().unwrap());
        let earlier = Earlier {
            has_plan: label != "trip.plan/new",
            last: if text.starts_with("> ") {
                last
            } else {
                Last::default()
            },
            is_saved: true,
            listed: vec!["kyoto/gion".into(), "kyoto/nijocastle".into()],
        };
        let reader = Reader {
            classifier: &classifier,
            earlier: &earlier,
            today: jiff::civil::date(2027, 1, 6),
        };
        let text = text.trim_start_matches("> ");
        let commands = commands(reader, text, &Masked::new(text, &names), &situation).await;
        let labels = commands.iter().map(|command| {
            let first = Heard {
                also: Vec::new(),
                ..heard(command)
            };
            Last::new(&command.name, &first).label
        });
        let read = labels.collect::<Vec<_>>().join(" ");
        let command = commands.last().unwrap();
        last = Last::new(&command.name, &heard(command));
        if read != label {
            wrong.push(format!("{text}: {read}"));
        }
        let heard = serde_json::json!(heard(command));
        for (path, wanted) in parts
            .flat_map(str::split_whitespace)
            .filter_map(|fact| fact.split_once('='))
        {
            let found = heard
                .pointer(&format!("/{path}"))
                .unwrap_or(&Value::Null)
                .to_string()
                .replace('"', "");
            if found != wanted {
                wrong.push(format!("{text}: {path} is {found}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn scraps_of_messages_keep_their_names_and_give_sound_facts() {
    let names = Names::of(&crate::guide::sample());
    let cases = include_str!("cases.txt")
        .lines()
        .filter_map(|line| line.split(" | ").next());
    let odd = [
        "99999999999999999999",
        "%@",
        "第0天",
        "2月31日",
        "0.0.0",
        "🙂",
        "İ",
        "-",
    ];
    let sources: Vec<Vec<char>> = cases
        .chain(odd)
        .map(|text| text.chars().collect())
        .collect();
    let mut random = SmallRng::seed_from_u64(1);
    for _ in 0..2000 {
        let mut typed = String::new();
        for _ in 0..5 {
            let source = sources.choose(&mut random).unwrap();
            let start = random.random_range(0..=source.len() / 2);
            typed.extend(source[start..].iter().take(random.random_range(1..24)));
        }
        let masked = Masked::new(&typed, &names);
        for part in masked.clauses().into_iter().map(|bytes| masked.part(bytes)) {
            assert_eq!(
                part.text.matches(['%', '@']).count(),
                part.names.len(),
                "{typed}"
            );
        }
        assert!(
            masked.hear(jiff::civil::date(2027, 1, 6)).is_sound(),
            "{typed}"
        );
    }
}

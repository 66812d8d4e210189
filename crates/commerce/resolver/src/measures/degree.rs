//! Comparatives and superlatives, and the specification that each is about.

use std::sync::LazyLock;

use text::{Localized, is_han, normalize, numbers::in_digits, words};

use super::lists;

/// The names of measures, and the words that ask for more or less of each. The search reads them too.
pub const WORDS: &str = include_str!("../../words/measures.txt");

/// The measure of words such as "bigger", which take any that is named beside them.
const ANY: &str = "size";
/// They give a direction only where no adjective does.
const UP: &str =
    "more most max maximum up best top taller tallest faster fastest harder hardest tight 多 快 紧";
const DOWN: &str =
    "less least fewer fewest min minimum down short shortest slower easier easiest 少";
const REVERSING: &str = "too less least 太 偏 了 不";
const UTMOST: &str = "most least max maximum min minimum top 最";
/// The small words of a comparison, which name nothing.
const GRAMMAR: &str =
    "whichever which whatever has have is are last lasts two three 更 比 较 点 一 些 哪 要 有";
/// What an adjective is about when nothing is named beside it, the likeliest first.
const IMPLIED: &[(&str, &[&str])] = &[
    (
        "big bigger biggest large larger largest small smaller smallest tiny tight up down 大 小 紧",
        &[
            "size", "尺码", "screen", "capacity", "diameter", "length", "height", "storage",
        ],
    ),
    (
        "long longer longest short shorter shortest 长 短 久",
        &["length", "长度", "battery"],
    ),
    ("harder hardest easier easiest", &["difficulty"]),
    ("high higher highest taller tallest 高", &["height", "高度"]),
];

struct Entry {
    phrase: Vec<String>,
    measure: &'static str,
    /// `None` for the measure's own name.
    up: Option<bool>,
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let (mut entries, mut up) = (Vec::new(), None);
    for line in WORDS.lines().filter(|line| !line.starts_with('#')) {
        match line {
            "" | "[measure]" => {}
            "[more]" | "[less]" => up = Some(line == "[more]"),
            _ => {
                let first = line.split(' ').next().unwrap_or_default();
                let (measure, names) = line.split_once(": ").unwrap_or((first, line));
                entries.extend(names.split(' ').map(|name| Entry {
                    phrase: stems(name),
                    measure,
                    up,
                }));
            }
        }
    }
    entries
});

/// Brightness is a name, and bright an adjective.
fn stem(word: &str) -> String {
    if word.ends_with("ness") {
        word.into()
    } else {
        text::stem(word).into()
    }
}

fn stems(text: &str) -> Vec<String> {
    words(&normalize(text)).map(stem).collect()
}

/// Takes the longest name of a measure, or the longest adjective, out of `said`.
fn take(said: &mut Vec<String>, wanted: impl Fn(&Entry) -> bool) -> Option<&'static Entry> {
    let found = ENTRIES.iter().filter(|entry| wanted(entry));
    let found = found.filter_map(|entry| {
        let mut runs = said.windows(entry.phrase.len());
        Some((entry, runs.position(|run| run == entry.phrase)?))
    });
    let (entry, at) = found.max_by_key(|(entry, _)| (entry.phrase.len(), entry.measure != ANY))?;
    said.drain(at..at + entry.phrase.len());
    Some(entry)
}

fn measure_of(name: &Localized) -> Option<&'static str> {
    name.versions()
        .find_map(|name| take(&mut stems(name), |entry| entry.up.is_none()))
        .map(|entry| entry.measure)
}

/// Such as "cheapest", "more storage", "too small" or "two sizes up".
#[derive(Clone, Debug, PartialEq)]
pub struct Degree {
    pub up: bool,
    /// A superlative.
    pub utmost: bool,
    /// Two in "two sizes up", and otherwise one.
    pub steps: usize,
    measure: &'static str,
    implied: &'static [&'static str],
    /// The stems beside the adjective, which may name a specification.
    beside: Vec<String>,
}

impl Degree {
    pub fn read(text: &str) -> Option<Self> {
        let text = normalize(text);
        let has = |row: &str| words(&text).any(|word| lists(row, word));
        let mut beside = stems(&text);
        // 重量 is a name and 重 an adjective, while "long battery life" has one of each.
        let named = take(&mut beside.clone(), |entry| entry.up.is_none());
        let mut unnamed = beside.clone();
        take(&mut unnamed, |entry| {
            entry.up.is_none() && entry.phrase[0].starts_with(is_han)
        });
        let adjective = take(&mut unnamed, |entry| entry.up.is_some());
        let up = match adjective {
            Some(adjective) => {
                take(&mut beside, |entry| std::ptr::eq(entry, adjective));
                adjective.up? != has(REVERSING)
            }
            None if has(UP) != has(DOWN) => has(UP),
            None => return None,
        };
        let own = adjective.map(|entry| entry.measure).filter(|&m| m != ANY);
        let implied = IMPLIED.iter().find(|(row, _)| has(row));
        let steps = words(&in_digits(&text)).find_map(|word| word.parse().ok());
        Some(Self {
            up,
            utmost: has(UTMOST) || words(&text).any(|word| word.ends_with("est")),
            steps: steps.filter(|steps| (1..=3).contains(steps)).unwrap_or(1),
            measure: own.or(named.map(|entry| entry.measure)).unwrap_or(ANY),
            implied: implied.map_or(&[], |implied| implied.1),
            beside,
        })
    }

    /// Such as `price`, `rating` or `sales`, which no specification holds.
    pub fn measure(&self) -> &'static str {
        self.measure
    }

    /// Those of the words that say what is compared: "kettle" of "the kettle with the longest cord".
    pub fn subject(&self, text: &str, specification: &Localized) -> String {
        let mut left = self.beside.clone();
        take(&mut left, |entry| entry.up.is_none());
        let name: Vec<String> = specification.versions().flat_map(stems).collect();
        left.retain(|word| !name.contains(word));
        let is_grammar = |word: &str| {
            [GRAMMAR, UP, DOWN, UTMOST]
                .iter()
                .any(|row| lists(row, word))
        };
        let text = normalize(text);
        let kept = words(&text)
            .filter(|word| !is_grammar(word) && left.iter().any(|own| *own == stem(word)));
        kept.collect::<Vec<_>>().join(" ")
    }

    /// Which of these specifications' names it is about.
    pub fn among(&self, names: &[&Localized]) -> Option<usize> {
        let is_a = |measure: &str| {
            names.iter().position(|name| {
                measure_of(name).map_or_else(
                    || {
                        name.versions()
                            .any(|name| normalize(name).contains(measure))
                    },
                    |own| own == measure,
                )
            })
        };
        let said = |name: &Localized| {
            let shares = name.versions().map(stems).map(|name| {
                let said = name.iter().filter(|word| self.beside.contains(word));
                let letters: usize = said.clone().map(|word| word.chars().count()).sum();
                if letters > 1 {
                    100 * said.count() / name.len()
                } else {
                    0
                }
            });
            shares.max().unwrap_or(0)
        };
        let named = (0..names.len()).rev().max_by_key(|&at| said(names[at]));
        let named = named.filter(|&at| said(names[at]) > 0);
        match self.measure {
            ANY => named.or_else(|| self.implied.iter().find_map(|measure| is_a(measure))),
            measure => is_a(measure).or(named),
        }
    }

    /// The places of the amounts that lie furthest this way.
    pub fn furthest(&self, amounts: &[f64]) -> Vec<usize> {
        let is_passed = |own: f64| amounts.iter().any(|&other| self.passes(other, own));
        (0..amounts.len())
            .filter(|&at| !is_passed(amounts[at]))
            .collect()
    }

    pub fn passes(&self, amount: f64, than: f64) -> bool {
        if self.up {
            amount > than
        } else {
            amount < than
        }
    }
}

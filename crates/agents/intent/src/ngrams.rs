//! Reading without the encoder: n-grams give the label, and a lexicon the marks. It finds one request in a message.
//!
//! It takes microseconds, so it reads what is plain beyond doubt. With no model it reads everything.

use classifier::{Cache, Classifier, Example};
use foldhash::{HashMap, HashSet};
use protocol::bus::{Mark, Reading, Request, reading::Reader};
use shop::Product;
use text::phrases::Phrases;

use crate::{
    examples::{Marked, SCHEME},
    labels::*,
    plain::{order_numbers, plain},
    scene::Scene,
};

/// Put after an answer to a question or a proposal, in training and in service.
const ANSWERING: &str = " §§";
/// The labels whose plainest wordings need no encoder. None of them proposes anything.
const PLAIN_LABELS: [&str; 6] = [
    TRACK,
    CART_VIEW,
    HUMAN,
    "smalltalk/greet",
    "smalltalk/thanks",
    "smalltalk/bye",
];
const PLAIN_ABOVE: f32 = 0.9;
/// A phrase is taken for a mark if the examples mark it in this share of its uses.
const MARKED_SHARE: f32 = 0.55;

/// The phrases that the examples mark, and the catalogue's names.
#[derive(Clone, Debug, Default)]
pub struct Lexicon(Phrases<&'static str>);

impl Lexicon {
    fn of(examples: &[Marked]) -> Self {
        let mut counts: HashMap<(String, &str), f32> = HashMap::default();
        for mark in examples.iter().flat_map(|example| &example.marks) {
            let kind = if mark.kind == mark::NOT {
                mark::ITEM
            } else {
                &mark.kind
            };
            let kind = SCHEME.marks.iter().find(|known| *known == kind);
            let words = text::normalize(&mark.words);
            if let Some(kind) = kind.filter(|_| words.parse::<f32>().is_err()) {
                *counts.entry((words, kind)).or_default() += 1.0;
            }
        }
        let mut phrases = Phrases::<String>::default();
        counts
            .keys()
            .for_each(|(words, _)| phrases.entry(words).clone_from(words));
        let mut uses: HashMap<&str, f32> = HashMap::default();
        for Marked { example, .. } in examples {
            let found = phrases.spans(&example.text).into_iter();
            found
                .filter_map(|span| span.value)
                .for_each(|words| *uses.entry(words).or_default() += 1.0);
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by(|a, b| a.0.cmp(&b.0));
        let mut lexicon = Self::default();
        for ((words, kind), count) in counts {
            if count >= MARKED_SHARE * uses.get(&*words).copied().unwrap_or_default() {
                *lexicon.0.entry(&words) = kind;
            }
        }
        lexicon
    }

    /// Names are never forgotten, since a product that is no longer sold can still be returned.
    pub fn learn(&mut self, product: &Product) {
        for title in product.title.versions() {
            let words = Vec::from_iter(title.split_whitespace());
            // A model's name is some part of the title.
            for pair in words.windows(2) {
                *self.0.entry(&pair.join(" ")) = mark::ITEM;
            }
        }
        let names = [&product.brand, &product.title, &product.category];
        let names = names.into_iter().flat_map(|name| name.versions());
        // A title ends with what the thing is.
        let nouns = product
            .title
            .versions()
            .filter_map(|it| it.rsplit_once(' '));
        let nouns = nouns
            .map(|(_, noun)| noun)
            .filter(|it| it.len() > 2 && it.chars().all(char::is_alphabetic));
        for name in names
            .chain(nouns)
            .chain(product.keywords.iter().map(String::as_str))
        {
            let other_number = name
                .strip_suffix('s')
                .map_or_else(|| format!("{name}s"), String::from);
            for form in [name, &other_number] {
                // One character is as often a part of another word.
                if form.chars().nth(1).is_some() {
                    *self.0.entry(form) = mark::ITEM;
                }
            }
        }
    }

    /// The marks of a normalised text, and its other words.
    fn marks<'t>(&self, text: &'t str) -> (Vec<Mark>, Vec<&'t str>) {
        let (mut found, mut others) = (Vec::<(std::ops::Range<usize>, &str)>::new(), Vec::new());
        let numbers = order_numbers(text);
        for span in self.0.spans(text) {
            let is_a_number = numbers.iter().any(|it| it.contains(&span.bytes.start));
            let kind = is_a_number.then_some(&mark::ORDER).or(span.value);
            match (kind, found.last_mut()) {
                (None, _) => others.push(&text[span.bytes]),
                (Some(kind), Some((open, its_kind)))
                    if its_kind == kind
                        && matches!(&text[open.end..span.bytes.start], "" | " " | "-") =>
                {
                    open.end = span.bytes.end
                }
                (Some(kind), _) => found.push((span.bytes, kind)),
            }
        }
        let marks = found.into_iter().map(|(bytes, kind)| Mark {
            kind: kind.into(),
            words: text[bytes].into(),
            id: String::new(),
        });
        (marks.collect(), others)
    }
}

pub struct Ngrams {
    classifier: Classifier,
    /// For each of the plain labels, the unmarked words that its examples use more than once.
    usual_words: HashMap<&'static str, HashSet<String>>,
    /// The same for a yes.
    agreeing_words: HashSet<String>,
    pub lexicon: Lexicon,
}

impl Ngrams {
    /// Blocks for a few seconds unless the weights are cached.
    pub fn train(
        marked: &[Marked],
        others: Vec<Example>,
        cache: Cache,
    ) -> Result<Self, classifier::Error> {
        let placed = |mut example: Example, is_answer: bool| {
            example.text += if is_answer { ANSWERING } else { "" };
            example
        };
        let others = others.into_iter().map(|example| {
            let is_answer = matches!(&*example.labels[0], YES | NO | HEDGE | STOP | CORRECTION);
            placed(example, is_answer)
        });
        let all = marked
            .iter()
            .map(|it| placed(it.example.clone(), it.is_answer));
        let all: Vec<_> = all.chain(others).filter(|it| !it.text.is_empty()).collect();
        let lexicon = Lexicon::of(marked);
        Ok(Self {
            classifier: Classifier::train(&all, cache)?,
            usual_words: PLAIN_LABELS
                .map(|label| (label, usual_words(marked, label)))
                .into_iter()
                .collect(),
            agreeing_words: usual_words(marked, YES),
            lexicon,
        })
    }

    /// The errand that the words speak of, whatever they ask.
    pub fn errand_in(&self, typed: &str) -> Option<String> {
        let heads = self.classifier.quick(&plain(typed));
        let errands = || heads.head(0).iter().filter(|(label, _)| is_request(label));
        let all: f32 = errands().map(|(_, share)| share).sum();
        let likeliest = reader::labelled(errands());
        (likeliest.confidence > all / 2.0).then_some(likeliest.label)
    }

    /// Whether a yes has words that are neither marked, nor the proposal's, nor usual in a yes. It may be meant for somebody else.
    pub fn strays(&self, yes: &Request, proposal: &str) -> bool {
        let marked = yes.marks.iter().map(|it| it.words.as_str());
        let known = text::normalize(&Vec::from_iter(marked.chain([proposal])).join(" "));
        text::words(&text::normalize(&yes.words)).any(|word| {
            !self.agreeing_words.contains(word) && text::words(&known).all(|own| own != word)
        })
    }

    /// Also says whether the reading is plain beyond doubt.
    pub fn read(&self, typed: &str, scene: &Scene, lexicon: &Lexicon) -> (Reading, bool) {
        let is_answer = scene.active().is_some();
        let heads = self
            .classifier
            .quick(&(plain(typed) + if is_answer { ANSWERING } else { "" }));
        let text = text::normalize(typed);
        let (marks, words) = lexicon.marks(&text);
        let mut request = Request {
            words: typed.into(),
            reason: heads.head(1).top().0.into(),
            marks,
            ..reader::labelled(heads.head(0).iter())
        };
        let numbers = words.iter().filter_map(|word| number(word, &request.label));
        request.marks.extend(Vec::from_iter(numbers));
        let is_usual = |usual: &HashSet<String>| words.iter().all(|word| usual.contains(*word));
        let is_plain = !is_answer
            && request.confidence > PLAIN_ABOVE
            && heads.head(2).probability("") > PLAIN_ABOVE
            && self.usual_words.get(&*request.label).is_some_and(is_usual)
            && request.marks.len() <= usize::from(request.label == TRACK)
            && request
                .marks
                .iter()
                .all(|it| matches!(&*it.kind, mark::ITEM | mark::ORDER));
        let reading = Reading {
            requests: vec![request],
            angry: !heads.head(2).top().0.is_empty(),
            reader: Reader::Ngrams.into(),
        };
        (reading, is_plain)
    }
}

/// What a bare number is, going by its length and the request.
fn number(word: &str, label: &str) -> Option<Mark> {
    let digits = word
        .bytes()
        .all(|byte| byte.is_ascii_digit())
        .then_some(word.len())?;
    let kind = match (digits, intent_of(label)) {
        (1..=2, CART_ADD | CART_CHANGE | RETURN | CANCEL) => mark::COUNT,
        (2.., FIND) => mark::MAX,
        (4.., TRACK | VIEW | CANCEL | RETURN | EXCHANGE | REFUND) => mark::ORDER,
        _ => return None,
    };
    Some(Mark {
        kind: kind.into(),
        words: word.into(),
        id: String::new(),
    })
}

/// The words of courtesy count for every label.
fn usual_words(examples: &[Marked], label: &str) -> HashSet<String> {
    let mut counts: HashMap<&str, u32> = HashMap::default();
    let is_alike =
        |own: &str| own == label || matches!(own, "smalltalk/greet" | "smalltalk/thanks");
    for Marked { example, marks, .. } in examples {
        if is_alike(&example.labels[0]) && example.labels[2].is_empty() {
            let marked: Vec<_> = marks.iter().map(|it| text::normalize(&it.words)).collect();
            let is_marked = |word: &str| {
                marked
                    .iter()
                    .any(|it| text::words(it).any(|own| own == word))
            };
            let words = text::words(&example.text).filter(|word| !is_marked(word));
            words.for_each(|word| *counts.entry(word).or_default() += 1);
        }
    }
    let usual = counts.into_iter().filter(|(_, count)| *count > 1);
    usual.map(|(word, _)| word.into()).collect()
}

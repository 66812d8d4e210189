//! What a merchant has taught. A lesson holds for its own sentence and those close to it, and leaves every other alone.

use classifier::Example;
use encoder::{Encoder, Role, dot};
use protocol::bus::Request;

use crate::{examples::SCHEME, labels::*, plain::plain};

/// How alike a message and a lesson must be, to overrule a reader that is sure and one that is not.
const OVERRULES_ABOVE: f32 = 0.86;
const HELPS_ABOVE: f32 = 0.72;
const SURE_ABOVE: f32 = 0.8;

#[derive(Clone)]
struct Lesson {
    example: Example,
    pairs: Vec<[char; 2]>,
    /// Empty with no encoder.
    vector: Vec<f32>,
}

#[derive(Clone)]
pub struct Lessons {
    lessons: Vec<Lesson>,
    encoder: Encoder,
}

impl Lessons {
    /// Of two for one sentence, the later holds.
    pub async fn learn(examples: &[Example], encoder: Encoder) -> Self {
        let texts: Vec<_> = examples.iter().map(|example| &example.text).collect();
        let vectors = encoder.encode_bulk(&texts, Role::Query, |encoding| encoding.vector);
        let mut vectors = vectors.await.unwrap_or_default().into_iter();
        let lesson = |example: &Example| Lesson {
            pairs: pairs(&example.text),
            vector: vectors.next().unwrap_or_default(),
            example: example.clone(),
        };
        Self {
            lessons: examples.iter().map(lesson).collect(),
            encoder,
        }
    }

    /// These and `later`, which overrule them.
    pub fn and(mut self, later: Self) -> Self {
        self.lessons.extend(later.lessons);
        self
    }

    /// The lesson on this very message.
    pub fn on(&self, typed: &str) -> Option<&Example> {
        let sentence = (!self.lessons.is_empty()).then(|| plain(typed))?;
        let is_same = |it: &&Example| text::words(&it.text).eq(text::words(&sentence));
        self.lessons.iter().map(|it| &it.example).rfind(is_same)
    }

    /// The nearest lesson, if it is near enough to count against the reader's own view.
    pub async fn near(&self, request: &Request, encodes: bool) -> Option<&Example> {
        let sentence = (!self.lessons.is_empty()).then(|| plain(&request.words))?;
        let own_pairs = pairs(&sentence);
        let vector = match encodes {
            true => self.encoder.query(&sentence).await.unwrap_or_default(),
            false => Vec::new(),
        };
        let likeness = |lesson: &Lesson| {
            let shared = own_pairs
                .iter()
                .filter(|it| lesson.pairs.binary_search(it).is_ok());
            let spelt = 2.0 * shared.count() as f32 / (own_pairs.len() + lesson.pairs.len()) as f32;
            let is_comparable = vector.len() == lesson.vector.len();
            spelt.max(if is_comparable {
                dot(&vector, &lesson.vector)
            } else {
                0.0
            })
        };
        let all = self.lessons.iter().map(|it| (likeness(it), &it.example));
        let (likeness, lesson) = all.max_by(|a, b| a.0.total_cmp(&b.0))?;
        // The reader cannot be sure against a flow that it has never heard of.
        let is_known = SCHEME
            .labels
            .iter()
            .any(|it| intent_of(it) == intent_of(&lesson.labels[0]));
        let is_sure = is_known && request.confidence > SURE_ABOVE;
        (likeness
            > if is_sure {
                OVERRULES_ABOVE
            } else {
                HELPS_ABOVE
            })
        .then_some(lesson)
    }
}

/// Gives a request the lesson's label. Where that is only an intent, and the reader's too, the reader's detail stays.
pub fn teach(request: &mut Request, lesson: &Example) {
    let (label, reason) = (&lesson.labels[0], &lesson.labels[1]);
    if request.intent() != label || matches!(&*request.label, DANGER | LEGAL) {
        request.label.clone_from(label);
    }
    if !reason.is_empty() {
        request.reason.clone_from(reason);
    }
    (request.confidence, request.rival) = (1.0, String::new());
}

/// Its distinct pairs of neighbouring characters, in order.
fn pairs(text: &str) -> Vec<[char; 2]> {
    let letters = text.chars().filter(|c| c.is_alphanumeric());
    let padded: Vec<char> = [' '].into_iter().chain(letters).chain([' ']).collect();
    let mut pairs: Vec<[char; 2]> = padded.array_windows().copied().collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

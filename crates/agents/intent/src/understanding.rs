//! From a message to its reading and its commands, with no I/O but the local models.

use std::sync::Arc;

use classifier::{Cache, Example};
use encoder::{Encoder, LoadError, Settings, Tuning};
use protocol::bus::{Command, Reading, Request};
use reader::Reader;
use text::Language;

use crate::{
    commands, examples,
    labels::*,
    language::Languages,
    lessons::{Lessons, teach},
    ngrams::{Lexicon, Ngrams},
    plain::order_numbers,
    scene::Scene,
};

/// The reader's weights, which `make reader` trains.
pub fn tuning() -> Tuning {
    static WEIGHTS: &[u8] = include_bytes!("../model/reader.safetensors");
    Tuning::of(WEIGHTS).expect("valid weights")
}

#[derive(Clone)]
pub struct Understanding {
    ngrams: Arc<Ngrams>,
    languages: Arc<Languages>,
    /// Once there is a model.
    pub reader: Option<Arc<Reader>>,
    lessons: Arc<Lessons>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Understood {
    pub reading: Reading,
    /// Never empty.
    pub commands: Vec<Command>,
    /// Only when the words show one.
    pub language: Option<Language>,
}

impl Understanding {
    /// With n-grams alone, which take a few seconds to train unless they are cached.
    pub async fn start(merchants: &[Example], settings: &Settings) -> anyhow::Result<Self> {
        let (cache, added) = (settings.cache_dir().join("classifier"), merchants.to_vec());
        let trained = tokio::task::spawn_blocking(move || {
            let (marked, others) = (examples::marked(), examples::unmarked().chain(added));
            let others: Vec<_> = others.collect();
            let languages = Languages::learn(marked.iter().map(|it| &it.example).chain(&others));
            Ngrams::train(&marked, others, Cache::at(cache)).map(|ngrams| (ngrams, languages))
        });
        let (ngrams, languages) = trained.await??;
        Ok(Self {
            ngrams: Arc::new(ngrams),
            languages: Arc::new(languages),
            reader: None,
            lessons: Arc::new(Lessons::learn(merchants, Encoder::off()).await),
        })
    }

    /// Waits for the model, however long the network is down.
    pub async fn load_reader(settings: &Settings) -> Result<Arc<Reader>, LoadError> {
        Reader::load(tuning(), settings).await
    }

    pub(crate) fn taught(&self, lessons: Arc<Lessons>) -> Self {
        Self {
            lessons,
            ..self.clone()
        }
    }

    /// The examples' marked phrases, to which a catalogue adds its names.
    pub fn lexicon(&self) -> Lexicon {
        self.ngrams.lexicon.clone()
    }

    pub async fn understand(
        &self,
        typed: &str,
        scene: &Scene<'_>,
        lexicon: &Lexicon,
    ) -> Understood {
        let reading = self.read(typed, scene, lexicon).await;
        Understood {
            commands: commands::of(typed, &reading, scene),
            language: self.language(&reading, scene),
            reading,
        }
    }

    pub(crate) async fn read(&self, typed: &str, scene: &Scene<'_>, lexicon: &Lexicon) -> Reading {
        // A name or an address in pinyin is wanted as it was typed.
        let wants_free_text = scene.question().is_some_and(|it| it.free_text);
        let spelt = self
            .languages
            .in_characters(typed)
            .filter(|_| !wants_free_text);
        let text = spelt.as_deref().unwrap_or(typed).trim();
        let (mut reading, is_plain) = self.ngrams.read(text, scene, lexicon);
        // N-grams know the merchant's own flows, which the reader does not.
        let own_flow = reading.requests.first().cloned().filter(|it| {
            it.confidence > 0.5
                && examples::SCHEME
                    .labels
                    .iter()
                    .all(|ours| intent_of(ours) != it.intent())
        });
        let seems_a_yes = reading
            .requests
            .iter()
            .all(|it| it.label == YES && it.confidence > commands::AFFIRMS_ABOVE);
        if let Some(reader) = self
            .reader
            .as_ref()
            .filter(|_| !is_plain && own_flow.is_none())
            && let Ok(read) = reader.read(text, scene.prompted()).await
        {
            reading = read;
            reading
                .requests
                .iter_mut()
                .for_each(|it| mark_order_numbers(it, scene));
        }
        // A yes can be consent, so it is sure only if the n-grams and each of its words bear it out.
        for yes in reading.requests.iter_mut().filter(|it| it.label == YES) {
            if !seems_a_yes || self.ngrams.strays(yes, &scene.situation.proposal) {
                yes.confidence = yes.confidence.min(commands::AFFIRMS_ABOVE);
            }
        }
        for request in reading.requests.iter_mut().filter(|it| it.label == RESUME) {
            request.rival = self.ngrams.errand_in(&request.words).unwrap_or_default();
        }
        self.apply_lessons(text, &mut reading, !is_plain).await;
        reading
    }

    async fn apply_lessons(&self, text: &str, reading: &mut Reading, encodes: bool) {
        // "Yes" and its like mean what the conversation makes them mean.
        let is_teachable = |it: &Request| !matches!(&*it.label, YES | NO | STOP);
        if let Some(lesson) = self.lessons.on(text) {
            let mut whole = Request {
                words: text.into(),
                marks: reading
                    .requests
                    .iter()
                    .flat_map(|it| it.marks.clone())
                    .collect(),
                ..reading.requests.first().cloned().unwrap_or_default()
            };
            teach(&mut whole, lesson);
            reading.requests = vec![whole];
            reading.angry |= !lesson.labels[2].is_empty();
            return;
        }
        for request in reading.requests.iter_mut().filter(|it| is_teachable(it)) {
            if let Some(lesson) = self.lessons.near(request, encodes).await {
                teach(request, lesson);
            }
        }
    }

    pub(crate) fn language(&self, reading: &Reading, scene: &Scene) -> Option<Language> {
        self.languages.shown_by(reading, scene)
    }
}

/// An order's number has a syntax, so it is not left to the tagger alone.
fn mark_order_numbers(request: &mut Request, scene: &Scene) {
    let gives_other_numbers = request.intent() == INVOICE
        || scene.topic() == Some(INVOICE)
        || scene.question().is_some_and(|it| it.free_text);
    if gives_other_numbers || is_shopping(request.intent()) || request.has(&[mark::ORDER]) {
        return;
    }
    let text = text::normalize(&request.words);
    let number = order_numbers(&text)
        .into_iter()
        .map(|bytes| text[bytes].trim_start_matches([' ', '#']));
    let is_marked = |number: &&str| {
        request
            .marks
            .iter()
            .any(|it| text::normalize(&it.words).contains(number))
    };
    let unmarked = number.filter(|number| !is_marked(number)).take(1).last();
    request
        .marks
        .extend(unmarked.map(|words| protocol::bus::Mark {
            kind: mark::ORDER.into(),
            words: words.into(),
            id: String::new(),
        }));
}

//! The whole of understanding, with no I/O but the models.

use std::sync::Arc;
use std::time::{Duration, Instant};

use classifier::{Cache, Classifier, Example};
use encoder::Encoder;
use protocol::bus::Command;
use service::Task;
use text::Language;

use crate::clause::{Clause, Reader};
use crate::context::Context;
use crate::decide;
use crate::language::Languages;
use crate::meanings::Meanings;
use crate::message::Message;
use crate::second_opinion::{self, Descriptions};
use crate::vocabulary::ProductWords;

/// A message's clauses take this long to encode only under overload.
const ENCODING_TIME: Duration = Duration::from_millis(750);

#[derive(Clone)]
pub struct Understanding {
    classifier: Classifier,
    languages: Arc<Languages>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Understood {
    /// Never empty.
    pub commands: Vec<Command>,
    /// Only when the words show one.
    pub language: Option<Language>,
    pub angry: bool,
    /// The probability of the whole message's likeliest intent.
    pub confidence: f32,
    /// Whether any of it went to the encoder.
    pub encoded: bool,
}

impl Understanding {
    /// Trains on n-grams alone, which blocks for about a second unless the weights are cached.
    pub fn train(
        examples: &[Example],
        settings: &encoder::Settings,
    ) -> Result<Self, classifier::Error> {
        let languages = Arc::new(Languages::learn(examples));
        let cache = Cache::at(settings.cache_dir().join("classifier"));
        Ok(Self {
            classifier: Classifier::train(examples, cache)?,
            languages,
        })
    }

    pub(crate) fn classifier(&self) -> &Classifier {
        &self.classifier
    }

    /// Adds the encoder stage, once there is a model.
    pub async fn with_encoder(&self, encoder: Encoder) -> Result<Self, classifier::Error> {
        Ok(Self {
            classifier: self.classifier.with_encoder(encoder).await?,
            ..self.clone()
        })
    }

    /// With a `task`, its language model is asked when the classifier is unsure.
    pub async fn understand(
        &self,
        typed: &str,
        context: &Context<'_>,
        vocabulary: &ProductWords,
        task: Option<(&Task, &Descriptions)>,
    ) -> Understood {
        let mut reader = Reader {
            classifier: &self.classifier,
            meanings: &Meanings::new(context),
            vocabulary,
            context,
            encodes_until: Instant::now() + ENCODING_TIME,
        };
        // A name or an address in pinyin is wanted as it was typed.
        let wants_free_text = context
            .question()
            .is_some_and(|question| question.free_text);
        let spelt = self
            .languages
            .in_characters(typed)
            .filter(|_| !wants_free_text);
        let mut message = Message::read(spelt.as_deref().unwrap_or(typed).trim(), reader).await;
        if let Some((task, descriptions)) = task {
            let asked = Instant::now();
            second_opinion::ask(task, descriptions, context, &mut message).await;
            reader.encodes_until += asked.elapsed();
        }
        let commands = decide::commands(reader, &message).await;
        let is_an_address =
            wants_free_text && crate::split::holds_a_name_or_address(&message.whole.plain.text);
        Understood {
            commands,
            language: self
                .languages
                .shown_by(&message.whole)
                .filter(|_| !is_an_address),
            angry: message.whole.is_angry(),
            confidence: message.whole.confidence,
            encoded: message
                .clauses()
                .any(|clause: &Clause| clause.reading.vector.is_some()),
        }
    }
}

use std::sync::Arc;

use encoder::{Encoder, Model};

use crate::calibration::Calibration;
use crate::corpus::Corpus;
use crate::linear::Input;
use crate::ngrams::Ngrams;
use crate::spelling::Speller;
use crate::stages::{Careful, Quick, blend};
use crate::vectors::{self, Layers};
use crate::{Cache, Distribution, Error, Example, Reading};

/// A trained classifier. Clones share it. Texts to read come from [`text::normalize`].
#[derive(Clone)]
pub struct Classifier {
    corpus: Arc<Corpus>,
    cache: Cache,
    quick: Arc<Quick>,
    encoded: Option<Arc<Encoded>>,
}

struct Encoded {
    encoder: Encoder,
    model: Arc<Model>,
    speller: Speller,
    careful: Careful,
}

/// What the encoder makes of a text.
#[derive(Clone)]
pub struct Meaning {
    stage: Arc<Encoded>,
    votes: Vec<f32>,
    pub vector: Vec<f32>,
}

impl Classifier {
    /// Trains on n-grams alone, which blocks for about a second unless the weights are cached.
    pub fn train(examples: &[Example], cache: Cache) -> Result<Self, Error> {
        let corpus = Corpus::new(examples)?;
        let train = || Ok::<_, Error>(Quick::train(&corpus, &inputs(&corpus, None)));
        let quick = Arc::new(cache.get_or_make("ngrams", &corpus.digest(), train)?);
        Ok(Self {
            corpus: Arc::new(corpus),
            cache,
            quick,
            encoded: None,
        })
    }

    /// The classifier with both stages. It waits for the model, however long the network is
    /// down, so run it in the background and serve with `self` meanwhile.
    pub async fn with_encoder(&self, encoder: Encoder) -> Result<Self, Error> {
        let model = encoder.eventually_ready().await?;
        let (this, (sender, trained)) = (self.clone(), tokio::sync::oneshot::channel());
        // Not `spawn_blocking`, which would hold up the runtime's shutdown.
        std::thread::spawn(move || sender.send(this.train_both(encoder, model)).is_ok());
        trained.await.map_err(|_| Error::Interrupted)?
    }

    fn train_both(self, encoder: Encoder, model: Arc<Model>) -> Result<Self, Error> {
        let Self { corpus, cache, .. } = self;
        let key = format!("{} {}", corpus.digest(), model.id());
        let (quick, careful) = cache.get_or_make("cascade", &key, || {
            let layers = vectors::of_corpus(&corpus, &encoder, &model, &cache)?;
            Ok::<_, Error>(Careful::train(
                &corpus,
                &inputs(&corpus, Some(&model)),
                &layers,
            ))
        })?;
        let speller = Speller::new(corpus.rows.iter().map(|row| row.text.as_str()));
        let encoded = Some(Arc::new(Encoded {
            speller,
            encoder,
            model,
            careful,
        }));
        Ok(Self {
            corpus,
            cache,
            quick: Arc::new(quick),
            encoded,
        })
    }

    /// The encoder's model, once [`Self::with_encoder`] has added the careful stage.
    pub fn model(&self) -> Option<&Model> {
        self.encoded.as_ref().map(|encoded| &*encoded.model)
    }

    /// The cascade: the quick reading when it is sure or the encoder cannot help just now.
    pub async fn read(&self, text: &str) -> Reading {
        let quick = self.quick(text);
        if quick.is_sure() {
            return quick;
        }
        let meaning = self.meaning(text).await;
        meaning.map_or(quick, |meaning| self.careful(text, &meaning))
    }

    /// Takes microseconds.
    pub fn quick(&self, text: &str) -> Reading {
        self.reading(&self.quick.calibration, &self.linear_scores(text), None)
    }

    /// Takes milliseconds, spent off the async threads.
    pub async fn meaning(&self, text: &str) -> Result<Meaning, encoder::Error> {
        let not_ready = |reason: &str| encoder::Error::NotReady(reason.into());
        let stage = self.encoded.clone();
        let stage = stage.ok_or_else(|| not_ready("examples are not encoded"))?;
        let text = &stage.speller.mend(text, &stage.model);
        let encoding = stage.encoder.encode(text).await?;
        let meaning = tokio::task::spawn_blocking(move || Meaning {
            votes: stage.careful.kernel.scores(&Layers::of(&encoding)),
            vector: encoding.vector,
            stage,
        });
        meaning
            .await
            .map_err(|_| not_ready("the process is stopping"))
    }

    /// Both stages together. `meaning` is that of `text`, or of what matters in it.
    pub fn careful(&self, text: &str, meaning: &Meaning) -> Reading {
        let Encoded {
            speller,
            model,
            careful,
            ..
        } = &*meaning.stage;
        let mut scores = meaning.votes.clone();
        blend(&mut scores, &self.linear_scores(&speller.mend(text, model)));
        self.reading(&careful.calibration, &scores, Some(meaning.vector.clone()))
    }

    fn linear_scores(&self, text: &str) -> Vec<f32> {
        self.quick.linear.scores(&input(text, self.model()))
    }

    fn reading(
        &self,
        calibration: &Calibration,
        scores: &[f32],
        vector: Option<Vec<f32>>,
    ) -> Reading {
        let heads = self
            .corpus
            .heads
            .iter()
            .enumerate()
            .map(|(index, head)| Distribution {
                labels: head.labels.clone(),
                probabilities: calibration.probabilities(&self.corpus.heads, index, scores),
            });
        Reading {
            heads: heads.collect(),
            sure_above: self.quick.sure_above,
            vector,
        }
    }
}

fn input(text: &str, model: Option<&Model>) -> Input {
    let meaning = model
        .map(|model| model.static_vector(text))
        .unwrap_or_default();
    Input {
        ngrams: Ngrams::of(text),
        meaning,
    }
}

fn inputs(corpus: &Corpus, model: Option<&Model>) -> Vec<Input> {
    corpus
        .rows
        .iter()
        .map(|row| input(&row.text, model))
        .collect()
}

//! Short-text classification as a cascade of two stages.
//!
//! The quick stage is a linear model over n-grams and answers in microseconds. When it is not
//! sure, the careful stage adds kernel regression over the encoder's layers. One classifier can
//! have several heads, such as intent and mood, which share all the work. Training is
//! deterministic and does not depend on the order of the examples.

mod cache;
mod calibration;
mod cascade;
mod corpus;
mod evaluation;
mod kernel;
mod linear;
mod matrix;
mod ngrams;
mod packed;
mod projection;
mod reading;
mod spelling;
mod stages;
mod vectors;

pub use cache::Cache;
pub use cascade::{Classifier, Meaning};
pub use corpus::{Example, OUT_OF_SCOPE};
pub use evaluation::{Report, Tally, folds};
pub use reading::{Distribution, Reading};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there are {0} examples; training needs from 2 to {max}", max = corpus::MAX_EXAMPLES)]
    ExampleCount(usize),
    #[error("there are {0} different labels; the limit is {max}", max = corpus::MAX_LABELS)]
    LabelCount(usize),
    #[error("the example {text:?} {fault}")]
    Example { text: String, fault: &'static str },
    #[error("training stopped before it finished")]
    Interrupted,
    #[error(transparent)]
    Encoder(#[from] encoder::Error),
}

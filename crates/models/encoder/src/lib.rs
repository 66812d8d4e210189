//! Sentence vectors from a BERT-family model, computed in int8 on the CPU.
//!
//! [`Encoder`] is the handle. It never makes a caller wait for a download: until the model is
//! loaded every call returns [`Error::NotReady`], and the caller serves without vectors.

mod bert;
mod download;
mod error;
mod handle;
mod hub;
mod kernels;
mod model;
mod settings;
mod tokenizer;
mod tuned;
mod weights;
mod worker;

pub use download::above_progress;
pub use error::{Error, LoadError};
pub use handle::Encoder;
pub use hub::{is_on_disk, locate};
pub use model::{Encoding, Model, Role, mean_row};
use rten_simd::{Isa, SimdOp};
pub use settings::{DEFAULT_MODEL, Settings};
pub use tokenizer::Token;
pub use tuned::{Tuned, Tuning};

/// The cosine of two unit vectors.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Independent sums let the compiler use vector instructions.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// Scales `vector` to unit length. A zero vector stays zero.
pub fn make_unit(vector: &mut [f32]) {
    let scale = dot(vector, vector).sqrt().max(1e-12).recip();
    vector.iter_mut().for_each(|value| *value *= scale);
}

/// Runs `work` compiled for this CPU's widest registers, as far as it is inlined.
#[inline(always)]
pub fn wide<T>(work: impl FnOnce() -> T) -> T {
    struct Work<F>(F);
    impl<T, F: FnOnce() -> T> SimdOp for Work<F> {
        type Output = T;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }
    Work(work).dispatch()
}

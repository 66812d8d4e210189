//! The words to search with in one call. However many listings and documents they are put to, they are encoded once.

use encoder::Encoder;
use tokio::sync::OnceCell;

pub(crate) struct Asking<'a> {
    pub(crate) text: &'a str,
    vector: OnceCell<Option<Vec<f32>>>,
}

impl<'a> Asking<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self {
            text,
            vector: OnceCell::new(),
        }
    }

    pub(crate) fn is_encoded(&self) -> bool {
        self.vector.initialized()
    }

    /// `None` without an encoder.
    pub(crate) async fn vector(&self, encoder: &Encoder) -> Option<&[f32]> {
        let encode = async || encoder.query(self.text).await.ok();
        self.vector.get_or_init(encode).await.as_deref()
    }
}

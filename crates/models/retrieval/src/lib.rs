//! One hybrid index for products, passages and memories.
//!
//! An [`Index`] lives in the process and takes changes while it serves. It answers from words alone
//! until vectors arrive. A [`VectorStore`] brings those from PostgreSQL, and queues the texts that
//! have none for the workers' [`EncodingQueue`].

mod alignment;
mod best_first;
mod dense;
mod document;
mod index;
mod lexical;
mod query;
mod queue;
mod store;
mod terms;
mod vector;

pub use document::{Document, Field, Piece};
pub use index::{Index, Survey};
pub use query::{Hit, Query};
pub use queue::EncodingQueue;
pub use store::{StoreError, VectorStore, delete_unused, stored};
pub use terms::{keywords, load_dictionary};
pub use text::pieces;
pub use vector::{ContentHash, Vector};

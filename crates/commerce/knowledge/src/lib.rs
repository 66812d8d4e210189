//! The merchant's documents: loading, chunks, versions, and how well they answer.
//!
//! This crate stores text and knows nothing of vectors. The consult agent indexes what it holds.

mod base;
mod block;
mod chunk;
mod documents;
mod fetch;
mod load;
mod precedents;
mod reader;
mod snapshot;
mod uploads;
mod usage;
mod versions;

pub use base::{Error, KnowledgeBase, Result};
pub use chunk::{Chunk, Contents};
pub use documents::{Added, DocumentInfo, Status, Validity};
pub use fetch::{FetchError, Fetched, Reach, fetch};
pub use load::{LoadError, MAX_FILE_BYTES, load};
pub use precedents::Precedent;
pub use reader::{ReadError, become_reader_if_asked, load_apart};
pub use snapshot::{Revision, Snapshot, Version};
pub use uploads::{Upload, UploadState};
pub use usage::{Asked, Unanswered};
pub use versions::{State, VersionInfo};

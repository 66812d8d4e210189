//! Turns in PostgreSQL: storing, finding, tracing and exporting them.

pub(crate) mod copy;
mod export;
mod forget;
pub(crate) mod lines;
pub(crate) mod recorded;
mod search;
mod trace;

pub use forget::{blank_lines, delete_old_turns};
pub use recorded::mentions;
pub use trace::trace;

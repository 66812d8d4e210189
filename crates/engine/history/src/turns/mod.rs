//! Recorded turns, stored a batch at a time.

mod copy;
mod forget;
pub mod lines;
pub mod recorded;
mod store;
mod trace;

pub use self::{
    forget::{blank_lines, delete_old_turns},
    recorded::mentions,
    store::{MayHoldAFact, store},
    trace::trace,
};

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("a recorded turn is unreadable: {0}")]
    Encoding(#[from] prost::DecodeError),
    #[error("a recorded turn's time is unreadable: {0}")]
    Time(#[from] jiff::Error),
}

//! The intent agent: turns a shopper's message into commands from a closed set.
//!
//! The classifier says what each clause asks for, and code decides what that means for the
//! conversation as it stands. It never gives consent: the orchestrator takes a plain yes itself.

mod agent;
mod clause;
mod context;
mod courtesy;
mod cues;
mod decide;
mod examples;
mod labels;
mod language;
mod learning;
mod meanings;
mod message;
mod plain;
mod priors;
mod reason;
mod run_on;
mod second_opinion;
mod slots;
mod story;
mod understanding;
mod vocabulary;

use text::{pattern, phrases, split};

pub use agent::run;
pub use context::Context;
pub use examples::{ExamplesError, examples};
pub use second_opinion::Descriptions;
pub use understanding::{Understanding, Understood};
pub use vocabulary::ProductWords;

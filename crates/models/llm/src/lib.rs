//! The language-model client, its tiers and budgets.
//!
//! A model only ever improves on an answer that the caller already has, so every error here means
//! the same thing: use the local answer.

mod allowance;
mod cache;
mod client;
mod completion;
mod error;
mod events;
mod grounding;
mod prompt;
mod provider;
mod sentences;
mod settings;
mod transport;

pub use allowance::{Allowance, Spent, Usage};
pub use client::Llm;
pub use error::Error;
pub use grounding::{Facts, Promises};
pub use prompt::{Image, Prompt, Tier};
pub use provider::Provider;
pub use sentences::Sentences;
pub use settings::{Deadlines, Settings};

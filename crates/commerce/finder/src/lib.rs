//! Hears what a shopper wishes for, and finds and ranks the products that fit. No I/O.
//!
//! Wishes and listings are both read through one bilingual word list, so a limit holds whichever
//! language each is written in.

mod compare;
mod direction;
mod find;
mod hear;
mod leanings;
mod lexicon;
mod limit;
mod listing;
mod rank;
mod shelves;
#[cfg(test)]
mod tests;
mod wish;

pub use compare::{Standout, standouts, telling_attributes};
pub use direction::Direction;
pub use find::{Finding, Note, Search};
pub use hear::Heard;
pub use leanings::{Leanings, lasting_facts, may_last};
pub use lexicon::{Class, label};
pub use limit::Limit;
pub use listing::Listing;
pub use shelves::Shelves;
pub use wish::{Ask, Wish};

//! Reads a shopper's words against the shop: [`mention`] finds the product, [`pick`] the order or line, and
//! [`wanted`] the variant and quantity.

pub mod mention;
pub mod pick;
mod score;
pub mod wanted;

pub use score::{Candidate, Resolved, names_something, resolve, resolve_with};

//! Turns a shopper's marked words into things. One scorer, [`resolve`], serves [`products`] and [`orders`], while
//! [`variants`] weighs options and [`Count`] reads how many.

mod count;
pub mod measures;
pub mod orders;
pub mod payments;
pub mod products;
mod score;
pub mod variants;

pub use count::Count;
pub use score::{Candidate, Resolved, names_something, resolve};

//! What is known of shoppers across sessions: each one's lasting facts, and what they buy together.

pub mod facts;
mod profiles;
mod trends;

pub use facts::{Fact, Kind};
pub use profiles::Profiles;
pub use trends::{Basket, Forecast, Trends};

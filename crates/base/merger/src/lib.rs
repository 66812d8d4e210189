//! Fewer round trips to PostgreSQL.

mod lines;
mod lookups;
mod merger;

pub use self::{
    lines::Lines,
    lookups::Lookups,
    merger::{Error, Merger},
};

//! Turns as staff work with them: finding, tracing and exporting them.

mod export;
mod search;
mod trace;

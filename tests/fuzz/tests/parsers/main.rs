//! The libraries' public parsers. The agents' private ones are fuzzed beside their code.

mod files;
mod models;
mod pdf;
mod words;

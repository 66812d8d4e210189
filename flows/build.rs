//! Cargo runs a script that names no files whenever one in the manifest's `include` is new or changed.
//! That rebuilds the macros, so every crate that uses them sees a new folder.

fn main() {}

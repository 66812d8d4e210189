//! Joins the marked examples into one file, for the program to hold.

use std::{env, fs, io, path::Path};

const FOLDER: &str = "examples/marked";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let entries = fs::read_dir(FOLDER)?.map(|entry| Ok(entry?.path()));
    let mut files = entries.collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "txt"));
    files.sort();
    let texts = files.iter().map(fs::read_to_string);
    let joined = texts.collect::<io::Result<Vec<_>>>()?.join("\n@ opening\n");
    let folder = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("marked.txt"), joined)
}

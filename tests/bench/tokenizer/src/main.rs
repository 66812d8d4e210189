//! Weighs and times the encoder's tokenizer beside the `tokenizers` crate.
//! It is given a `tokenizer.json`, and then files of lines.

// Included as source, so that the tokenizer is weighed without the encoder.
#[allow(dead_code)]
#[path = "../../../../crates/models/encoder/src/error.rs"]
mod error;
#[allow(dead_code)]
#[path = "../../../../crates/models/encoder/src/tokenizer/mod.rs"]
mod tokenizer;

use std::{
    alloc::{GlobalAlloc, Layout, System},
    env, fs,
    hint::black_box,
    sync::atomic::{AtomicIsize, Ordering::Relaxed},
    time::Instant,
};

use anyhow::{Context, Error, Result, ensure};
use tokenizers::EncodeOptions;

use self::{error::LoadError, tokenizer::Tokenizer};

const MAX_TOKENS: usize = 128;
const ROUNDS: usize = 5;
/// A round is timed in parts of this many lines, and each part's quickest time counts.
const PART: usize = 50;

type Side<'a> = dyn Fn(&str) -> Vec<u32> + 'a;

/// Counts the bytes in use, which is fairer than resident memory after a load that frees much.
struct Counting(AtomicIsize);

#[global_allocator]
static HEAP: Counting = Counting(AtomicIsize::new(0));

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size() as isize, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size() as isize, Relaxed);
        unsafe { System.dealloc(memory, layout) }
    }
}

/// What `load` gives, and the megabytes that it holds.
fn weigh<T>(load: impl FnOnce() -> Result<T>) -> Result<(T, isize)> {
    let before = HEAP.0.load(Relaxed);
    let loaded = load()?;
    Ok((loaded, (HEAP.0.load(Relaxed) - before) / 1_000_000))
}

fn main() -> Result<()> {
    let file = env::args().nth(1).context("name a tokenizer.json")?;
    let files = env::args().skip(2).map(fs::read_to_string);
    let files = files.collect::<Result<Vec<_>, _>>()?;
    let lines = Vec::from_iter(files.iter().flat_map(|file| file.lines()));
    ensure!(!lines.is_empty(), "name some text files");

    let (ours, our_mb) = weigh(|| {
        let file = serde_json::from_str(&fs::read_to_string(&file)?)?;
        Ok(Tokenizer::new(file)?)
    })?;
    let (theirs, their_mb) = weigh(|| tokenizers::from_file(&file).map_err(Error::msg))?;
    let options = EncodeOptions::default();
    let ours = |line: &str| ours.encode(line, MAX_TOKENS);
    let theirs = |line: &str| {
        let encoded = theirs.encode(line, &options).wait();
        encoded.expect("any text encodes")[0].ids().to_vec()
    };
    let alike = lines.iter().filter(|line| ours(line) == theirs(line));
    println!(
        "{} of {} lines get the same ids",
        alike.count(),
        lines.len()
    );

    let sides: [&Side; 2] = [&ours, &theirs];
    let mut quickest = sides.map(|_| vec![f64::MAX; lines.len().div_ceil(PART)]);
    for _ in 0..ROUNDS {
        for (side, quickest) in sides.iter().zip(&mut quickest) {
            for (part, quickest) in lines.chunks(PART).zip(quickest) {
                let started = Instant::now();
                part.iter().for_each(|line| drop(black_box(side(line))));
                *quickest = quickest.min(started.elapsed().as_secs_f64() * 1e6);
            }
        }
    }
    let [our_us, their_us] = quickest.map(|parts| parts.iter().sum::<f64>() / lines.len() as f64);
    println!("Ours: {our_us:.1} µs a line, and {our_mb} MB");
    println!("tokenizers: {their_us:.1} µs a line, and {their_mb} MB");
    Ok(())
}

//! Times a search among 100,000 documents, and checks its vector recall against exact search.
//!
//! The documents are synthetic: words by Zipf's law, and three vectors each around 2,000 subjects.

use std::time::Instant;

use rand::{RngExt, SeedableRng, rngs::StdRng};
use retrieval::{Document, Field, Index, Query, Vector};

const DOCUMENTS: usize = 100_000;
const PIECES: usize = 3;
const SUBJECTS: usize = 2_000;
const QUERIES: u32 = 50;

struct Text {
    id: String,
    words: String,
}

impl Document for Text {
    fn id(&self) -> &str {
        &self.id
    }

    fn fields(&self) -> Vec<Field<'_>> {
        vec![Field::new(&self.words, 1.0)]
    }

    fn pieces(&self) -> Vec<String> {
        (0..PIECES).map(|piece| piece.to_string()).collect()
    }
}

fn words(random: &mut StdRng, count: usize) -> String {
    (0..count)
        .map(|_| format!("{} ", 50_000_f32.powf(random.random()) as u32 + 9))
        .collect()
}

fn near(centre: &[f32], random: &mut StdRng) -> Vec<f32> {
    centre
        .iter()
        .map(|value| value + random.random_range(-1.0..1.0))
        .collect()
}

fn main() {
    let random = &mut StdRng::seed_from_u64(1);
    let subjects: Vec<_> = (0..SUBJECTS).map(|_| near(&[0.0; 384], random)).collect();
    let text = |id: usize| Text {
        id: id.to_string(),
        words: words(random, 40),
    };
    let started = Instant::now();
    let index: Index<Text> = (0..DOCUMENTS).map(text).collect();
    println!("indexing words: {:.1?}", started.elapsed());
    let vector = |row: usize| Vector::new(&near(&subjects[row / PIECES % SUBJECTS], random));
    let vectors: Vec<_> = (0..DOCUMENTS * PIECES).map(vector).collect();
    index.encode_with(|_| vectors.clone());

    let (mut spent, mut recalled) = (std::time::Duration::ZERO, 0);
    for subject in &subjects[..QUERIES as usize] {
        let (text, vector) = (words(random, 5), near(subject, random));
        let started = Instant::now();
        index.search(&Query::new(&text, Some(&vector)), 10, |_| true);
        spent += started.elapsed();

        let wanted = Vector::new(&vector);
        let nearest = |rows: &[Vector]| {
            rows.iter()
                .map(|row| row.cosine(&wanted))
                .fold(-1.0, f32::max)
        };
        let mut exact: Vec<f32> = vectors.chunks(PIECES).map(nearest).collect();
        let tenth = *exact.select_nth_unstable_by(9, |a, b| b.total_cmp(a)).1;
        let hits = index.search(&Query::new("", Some(&vector)), 10, |_| true);
        recalled += hits
            .iter()
            .filter(|hit| hit.similarity >= Some(tenth))
            .count();
    }
    println!("a search: {:.1?}", spent / QUERIES);
    println!(
        "vector recall@10: {:.3}",
        recalled as f32 / (10 * QUERIES) as f32
    );
}

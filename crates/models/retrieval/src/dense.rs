//! The vectors of an index, with their sign bits side by side for a quick first pass.

use multiversion::multiversion;

use crate::Vector;
use crate::best_first::best_first;
use crate::vector::Signs;

/// Signs tell near-twins apart badly, so this many are compared exactly.
const REFINED: usize = 4000;

/// The vector of a slot that shares the most sign bits with a query: one more than those bits, then its row.
/// As one number, it is kept without a branch. It is 0 if the slot has no vector.
#[derive(Clone, Copy, Default)]
struct Agreement(u64);

/// The slots with a vector, in the order of their nearness to a query.
pub(crate) struct Nearness {
    agreement: Vec<Agreement>,
    refined: Vec<(f32, u32)>,
}

impl Nearness {
    /// The [`REFINED`] nearest, by their cosines.
    pub(crate) fn near(&self) -> impl Iterator<Item = u32> {
        self.refined.iter().map(|&(_, slot)| slot)
    }

    /// The rest, by their signs.
    pub(crate) fn far(&self) -> impl Iterator<Item = u32> {
        by_signs(&self.agreement).skip(REFINED)
    }
}

fn by_signs(agreement: &[Agreement]) -> impl Iterator<Item = u32> {
    best_first(agreement, |found| (found.0 >> 32) as u32)
}

#[derive(Default)]
pub(crate) struct Dense {
    signs: Vec<Signs>,
    /// The slot that each row belongs to.
    owners: Vec<Option<u32>>,
    vectors: Vec<Vector>,
    free: Vec<u32>,
}

impl Dense {
    /// Returns the vector's row. All vectors of one index come from one encoder.
    pub(crate) fn insert(&mut self, owner: u32, vector: Vector) -> u32 {
        let signs = vector.signs();
        let Some(row) = self.free.pop() else {
            self.signs.extend(signs);
            self.owners.push(Some(owner));
            self.vectors.push(vector);
            return self.owners.len() as u32 - 1;
        };
        let at = row as usize;
        self.signs[at * signs.len()..][..signs.len()].copy_from_slice(&signs);
        self.owners[at] = Some(owner);
        self.vectors[at] = vector;
        row
    }

    pub(crate) fn remove(&mut self, row: u32) {
        self.owners[row as usize] = None;
        self.free.push(row);
    }

    pub(crate) fn get(&self, row: u32) -> &Vector {
        &self.vectors[row as usize]
    }

    pub(crate) fn best_cosine(
        &self,
        rows: impl Iterator<Item = u32>,
        query: &Vector,
    ) -> Option<f32> {
        let rows = Vec::from_iter(rows);
        cosines(self, &rows, query).into_iter().reduce(f32::max)
    }

    pub(crate) fn nearness(&self, query: &Vector, slots: usize) -> Nearness {
        let agreement = agreement(self, &query.signs(), slots);
        let near = Vec::from_iter(by_signs(&agreement).take(REFINED));
        let rows = Vec::from_iter(near.iter().map(|&slot| agreement[slot as usize].0 as u32));
        let mut refined = Vec::from_iter(cosines(self, &rows, query).into_iter().zip(near));
        refined.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        Nearness { agreement, refined }
    }
}

#[multiversion(targets = "simd")]
fn cosines(dense: &Dense, rows: &[u32], query: &Vector) -> Vec<f32> {
    let mut cosines = Vec::with_capacity(rows.len());
    for &row in rows {
        cosines.push(dense.get(row).cosine(query));
    }
    cosines
}

// Counting bits is one instruction, which Rust's default x86 target does not assume.
#[multiversion(targets("x86_64+popcnt"))]
fn agreement(dense: &Dense, wanted: &[Signs], slots: usize) -> Vec<Agreement> {
    let mut best = vec![Agreement::default(); slots];
    let rows = dense.signs.chunks_exact(wanted.len().max(1));
    for ((signs, owner), row) in rows.zip(&dense.owners).zip(0_u64..) {
        let Some(owner) = owner else { continue };
        let mut same = 1;
        for (a, b) in signs.iter().zip(wanted) {
            for (a, b) in a.iter().zip(b) {
                same += (a ^ b).count_zeros();
            }
        }
        let best = &mut best[*owner as usize];
        best.0 = best.0.max(u64::from(same) << 32 | row);
    }
    best
}

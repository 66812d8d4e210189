//! The vectors of an index, with their sign bits side by side for a quick first pass.

use crate::Vector;
use crate::best_first::best_first;
use crate::vector::Signs;

/// Signs tell near-twins apart badly, so this many are compared exactly.
const REFINED: usize = 4000;

/// The vector of a slot that shares the most sign bits with a query: one more than those bits, then its row.
/// As one number, it is kept without a branch. It is 0 if the slot has no vector.
#[derive(Clone, Copy, Default)]
pub(crate) struct Agreement(u64);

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

    /// The slots with a vector, nearest to `query` first: the [`REFINED`] best by their cosines, and the rest by signs.
    pub(crate) fn nearest<'a>(
        &self,
        query: &Vector,
        agreement: &'a [Agreement],
    ) -> (Vec<u32>, impl Iterator<Item = u32> + use<'a>) {
        let mut by_signs = best_first(agreement, |found| (found.0 >> 32) as u32);
        let mut refined: Vec<(f32, u32)> = by_signs
            .by_ref()
            .take(REFINED)
            .map(|slot| (0.0, slot))
            .collect();
        encoder::wide(
            #[inline(always)]
            || {
                for (cosine, slot) in &mut refined {
                    *cosine = self.get(agreement[*slot as usize].0 as u32).cosine(query);
                }
            },
        );
        refined.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        (
            refined.into_iter().map(|(_, slot)| slot).collect(),
            by_signs,
        )
    }

    pub(crate) fn agreement(&self, query: &Vector, slots: usize) -> Vec<Agreement> {
        let wanted = query.signs();
        let mut best = vec![Agreement::default(); slots];
        let rows = self.signs.chunks_exact(wanted.len().max(1));
        encoder::wide(
            #[inline(always)]
            || {
                for ((signs, owner), row) in rows.zip(&self.owners).zip(0_u64..) {
                    let Some(owner) = owner else { continue };
                    let mut same = 1;
                    for (a, b) in signs.iter().zip(&wanted) {
                        same += a
                            .iter()
                            .zip(b)
                            .map(|(a, b)| (a ^ b).count_zeros())
                            .sum::<u32>();
                    }
                    let best = &mut best[*owner as usize];
                    best.0 = best.0.max(u64::from(same) << 32 | row);
                }
            },
        );
        best
    }
}

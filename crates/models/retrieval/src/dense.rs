//! The vectors of an index, with their sign bits side by side for a quick first pass.

use crate::Vector;

#[derive(Default)]
pub(crate) struct Dense {
    signs: Vec<u64>,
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

    /// For each of `slots` slots, one more than the most sign bits that any of its vectors shares
    /// with `query`, or 0 if it has no vector.
    pub(crate) fn agreement(&self, query: &Vector, slots: usize) -> Vec<u16> {
        let wanted = query.signs();
        let mut best = vec![0; slots];
        let rows = self.signs.chunks_exact(wanted.len().max(1));
        encoder::wide(
            #[inline(always)]
            || {
                for (signs, owner) in rows.zip(&self.owners) {
                    let Some(owner) = owner else { continue };
                    let mut same = 1;
                    for (a, b) in signs.iter().zip(&wanted) {
                        same += (a ^ b).count_zeros() as u16;
                    }
                    let best = &mut best[*owner as usize];
                    *best = same.max(*best);
                }
            },
        );
        best
    }
}

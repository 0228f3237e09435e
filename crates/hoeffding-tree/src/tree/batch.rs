//! Whole blocks of rows, with one choice of instruction set for all of them.

use super::{HoeffdingTree, Visit};
use stats_incremental::kernels::with_simd;
use stream_core::{Predictions, Rows};

impl HoeffdingTree {
    /// Test-then-train for rows that have been checked, when no probabilities are wanted.
    pub(super) fn label_then_learn(&mut self, rows: Rows<'_>, out: &mut Predictions) {
        with_simd!(simd => for row in rows.iter() {
            let fallback = self.fallback();
            let mut visit = Visit::new(self, row.values);
            out.push(visit.label_with(simd).or(fallback), &[]);
            if let Some(class) = row.class {
                visit.learn_with(simd, class, row.weight);
            }
        })
    }

    pub(super) fn label_block(&mut self, rows: Rows<'_>, labels: &mut Vec<Option<usize>>) {
        labels.clear();
        with_simd!(simd => for row in rows.iter() {
            labels.push(Visit::new(self, row.values).label_with(simd));
        })
    }

    pub(super) fn vote_block(&mut self, rows: Rows<'_>, weight: f64, votes: &mut [f64]) {
        let classes = self.shape.classes().max(1);
        with_simd!(simd => for (row, votes) in rows.iter().zip(votes.chunks_mut(classes)) {
            Visit::new(self, row.values).add_vote_with(simd, weight, votes);
        })
    }
}

//! Whole blocks of rows, with one choice of instruction set for all of them.

use super::arena::Link;
use super::{HoeffdingTree, Reader, Visit};
use stats_incremental::kernels::with_simd;
use stream_core::{Instance, Predictions, Rows};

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

    /// Learns rows in order, each with the given weight.
    pub(super) fn learn_block(&mut self, rows: Rows<'_>, weights: &[f64]) {
        // A descent is a chain of dependent loads, so all rows first go down together. Splits only
        // add nodes below, and each row later resumes from the last inner node that it reached.
        let mut starts = std::mem::take(&mut self.starts);
        starts.clear();
        starts.resize(rows.len().min(weights.len()), Link::EMPTY);
        let mut reader = self.reader.take().unwrap_or_default();
        let Reader { router, lessons, .. } = &mut *reader;
        lessons.clear();
        lessons.resize(starts.len(), 0);
        let mut count = 0;
        for (row, &weight) in weights.iter().enumerate().take(starts.len()) {
            lessons[count] = row;
            count += usize::from(weight > 0.0);
        }
        lessons.truncate(count);
        if self.params.max_splits == 0 {
            router.route(&self.arena, rows, lessons.iter().copied(), &mut |stop, picked| {
                let start = stop.parent.map_or(Link::EMPTY, Link::inner);
                picked.iter().for_each(|&row| starts[row] = start);
            });
        }
        with_simd!(simd => for &index in &*lessons {
            if let Some(Instance { values, class: Some(class), .. }) = rows.get(index) {
                let start = if starts[index] == Link::EMPTY { self.arena.root } else { starts[index] };
                let place = self.arena.descend(start, values);
                Visit::at(self, values, place).learn_with(simd, class, weights[index]);
            }
        });
        (self.starts, self.reader) = (starts, Some(reader));
    }

    /// Lends the tree's own reader.
    pub(super) fn read(&mut self, work: impl FnOnce(&mut Reader, &Self)) {
        let mut reader = self.reader.take().unwrap_or_default();
        work(&mut reader, self);
        self.reader = Some(reader);
    }
}

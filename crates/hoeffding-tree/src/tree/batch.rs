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

    /// The same for a tree that stays one naive Bayes leaf, which spares the work around the leaf.
    pub(crate) fn bayes_then_learn(&mut self, rows: Rows<'_>, out: &mut Predictions) {
        let (mut next, mut labels) = (0, [0; 128]);
        loop {
            if let Some(leaf) = self.arena.leaves.first_mut() {
                let done = leaf.solo(rows.slice(next..), &self.params, &mut self.row, &mut labels);
                labels[..done].iter().for_each(|&label| out.push(Some(label as usize), &[]));
                next += done;
            }
            let Some(row) = rows.get(next) else { return };
            let fallback = self.fallback();
            let mut visit = Visit::new(self, row.values);
            out.push(visit.label().or(fallback), &[]);
            if let Some(class) = row.class {
                visit.learn(class, row.weight);
            }
            next += 1;
        }
    }

    /// Learns each row with the given weight: in order within a leaf, and leaf by leaf.
    pub(super) fn learn_block(&mut self, rows: Rows<'_>, weights: &[f64]) {
        let mut reader = self.reader.take().unwrap_or_default();
        let router = &mut reader.router;
        router.pick_positive(&weights[..weights.len().min(rows.len())]);
        // Random subspaces and a moving root make each leaf depend on the others.
        if self.params.max_splits > 0 || self.params.leaf_features > 0 {
            router.hold();
        } else {
            router.route(&self.arena, rows);
        }
        with_simd!(simd => for place in 0.. {
            let Some((stop, group)) = router.group(place, &self.arena, true) else { break };
            for &index in group {
                if let Some(Instance { values, class: Some(class), .. }) = rows.get(index) {
                    // Splits only add nodes below, so a row can resume from its last inner node.
                    let start = stop.parent.map_or(self.arena.root, Link::inner);
                    let place = self.arena.descend(start, values);
                    Visit::at(self, values, place).learn_with(simd, class, weights[index]);
                }
            }
        });
        self.reader = Some(reader);
    }

    /// Lends the tree's own reader.
    pub(super) fn read(&mut self, work: impl FnOnce(&mut Reader, &Self)) {
        let mut reader = self.reader.take().unwrap_or_default();
        work(&mut reader, self);
        self.reader = Some(reader);
    }
}

//! Visiting rows in order, while the leaves of the next ones are on their way into the cache.

use super::arena::{Link, Target};
use super::{HoeffdingTree, Visit};
use crate::leaf::prefetch;
use std::ops::ControlFlow;
use stream_core::Rows;

/// Rows that descend side by side, so that their loads overlap.
const PARTY: usize = 16;
/// A tree with fewer leaves stays in the cache anyway.
const LEAST_LEAVES: usize = 16;

impl HoeffdingTree {
    /// Hands `each` the index and the [visit](crate::Member::visit) of one row after another, until
    /// it breaks. On a large tree this is faster than separate visits, with the same result.
    pub fn visit_rows<B>(
        &mut self,
        rows: Rows<'_>,
        mut each: impl FnMut(usize, &mut Visit<'_>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let width = rows.width();
        for first in (0..rows.len()).step_by(PARTY) {
            let count = PARTY.min(rows.len() - first);
            let values = &rows.values()[first * width..];
            let scouted = self.arena.leaves.len() >= LEAST_LEAVES && self.params.max_splits == 0;
            let (starts, ends) = if scouted && count > 1 {
                self.scout(values, width, count)
            } else {
                ([Link::EMPTY; PARTY], [Link::EMPTY; PARTY])
            };
            for lane in 0..count {
                if let Some(Target::Leaf(leaf)) = ends.get(lane + 2).map(|end| end.target()) {
                    self.arena.leaves[leaf].prefetch(true);
                }
                // Splits only add nodes below, so a row can resume from its last inner node.
                let start =
                    if starts[lane] == Link::EMPTY { self.arena.root } else { starts[lane] };
                let values = &values[lane * width..][..width];
                let place = self.arena.descend(start, values);
                each(first + lane, &mut Visit::at(self, values, place))?;
            }
        }
        ControlFlow::Continue(())
    }

    /// The last inner node of each of `count` rows, and what follows it.
    fn scout(&self, values: &[f64], width: usize, count: usize) -> ([Link; PARTY], [Link; PARTY]) {
        let (mut starts, mut ends) = ([Link::EMPTY; PARTY], [Link::EMPTY; PARTY]);
        let mut lanes: [usize; PARTY] = std::array::from_fn(|lane| lane);
        ends[..count].fill(self.arena.root);
        let mut moving = if self.arena.gates.is_empty() { 0 } else { count };
        while moving > 0 {
            for place in 0..std::mem::take(&mut moving) {
                let lane = lanes[place % PARTY] % PARTY;
                starts[lane] = ends[lane];
                ends[lane] = self.arena.advance(starts[lane], &values[lane * width..][..width]);
                lanes[moving % PARTY] = lane;
                moving += usize::from(ends[lane].is_inner());
            }
        }
        for end in ends {
            if let Target::Leaf(leaf) = end.target() {
                prefetch(std::slice::from_ref(&self.arena.leaves[leaf]), 6);
            }
        }
        for end in &ends[..2] {
            if let Target::Leaf(leaf) = end.target() {
                self.arena.leaves[leaf].prefetch(true);
            }
        }
        (starts, ends)
    }
}

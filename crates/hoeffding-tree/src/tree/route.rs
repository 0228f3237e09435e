//! Taking a block of rows down a tree together.
//!
//! Each inner node partitions its rows without a branch that depends on them. That is several times
//! as fast as a descent per row, and leaves the rows grouped by leaf.

use super::arena::{Arena, Link, Target};
use std::ops::Range;
use stream_core::Rows;
use stream_core::support::vec_bytes;

/// Where a group of rows ended.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    /// The last inner node that they reached.
    pub(super) parent: Option<usize>,
    /// Never an inner node. Rows that lack the parent's feature have no branch.
    pub(super) target: Target,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Router {
    order: Vec<usize>,
    spare: Vec<usize>,
    /// Runs of `order` still to be sent on, each from a node along one of a range of its branches.
    open: Vec<(Range<usize>, usize, Range<usize>)>,
}

/// Moves the rows that pass `test` to the front, and returns their number.
#[inline(always)]
fn partition(
    rows: &mut [usize],
    spare: &mut [usize],
    mut test: impl FnMut(usize) -> bool,
) -> usize {
    let (spare, mut passed) = (&mut spare[..rows.len()], 0);
    for place in 0..rows.len() {
        let row = rows[place];
        (rows[passed], spare[place - passed]) = (row, row);
        passed += usize::from(test(row));
    }
    let failed = rows.len() - passed;
    rows[passed..].copy_from_slice(&spare[..failed]);
    passed
}

impl Router {
    pub(super) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.order) + vec_bytes(&self.spare) + vec_bytes(&self.open)
    }

    /// Chooses the rows to route, out of `rows`.
    pub(super) fn pick(&mut self, rows: usize, picked: impl Iterator<Item = usize>) {
        self.order.clear();
        self.order.extend(picked);
        if self.order.iter().fold(false, |any, &row| any | (row >= rows)) {
            self.order.retain(|&row| row < rows);
        }
    }

    /// Chooses the rows that have weight.
    pub(super) fn pick_positive(&mut self, weights: &[f64]) {
        self.order.resize(weights.len(), 0);
        let mut count = 0;
        for (row, &weight) in weights.iter().enumerate() {
            self.order[count] = row;
            count += usize::from(weight > 0.0);
        }
        self.order.truncate(count);
    }

    pub(super) fn picked(&self) -> &[usize] {
        &self.order
    }

    /// Hands `arrive` each picked row once, in groups that end at the same place and keep their
    /// order.
    pub(super) fn route(
        &mut self,
        arena: &Arena,
        rows: Rows<'_>,
        arrive: &mut dyn FnMut(Stop, &[usize]),
    ) {
        self.spare.resize(self.spare.len().max(self.order.len()), 0);
        self.follow(arena, None, arena.root, 0..self.order.len(), arrive);
        while let Some((run, node, branches)) = self.open.pop() {
            let (gate, order) = (arena.gates[node], &mut self.order[run.clone()]);
            let column = rows.values().get(gate.feature as usize..).unwrap_or_default();
            let value = |row: usize| column.get(row * rows.width()).copied().unwrap_or(f64::NAN);
            // A node with a branch per value halves their range until one is left.
            let middle = branches.start.midpoint(branches.end);
            let (low, high) = match gate.fans {
                true => (f64::NEG_INFINITY, middle as f64 - 1.0),
                false => (gate.low, gate.high),
            };
            let mut gaps = false;
            let first = partition(order, &mut self.spare, |row| {
                let x = value(row);
                gaps |= x.is_nan();
                (x >= low) & (x <= high)
            });
            let mut end = order.len();
            if gaps {
                end = first
                    + partition(&mut order[first..], &mut self.spare, |row| !value(row).is_nan());
                arrive(Stop { parent: Some(node), target: Target::Absent }, &order[end..]);
            }
            let halves = [(first..end, middle..branches.end), (0..first, branches.start..middle)];
            for (part, branches) in halves {
                let part = run.start + part.start..run.start + part.end;
                if branches.len() == 1 {
                    self.follow(arena, Some(node), arena.link(node, branches.start), part, arrive);
                } else if !part.is_empty() {
                    self.open.push((part, node, branches));
                }
            }
        }
    }

    #[inline]
    fn follow(
        &mut self,
        arena: &Arena,
        parent: Option<usize>,
        link: Link,
        run: Range<usize>,
        arrive: &mut dyn FnMut(Stop, &[usize]),
    ) {
        match link.target() {
            _ if run.is_empty() => {}
            Target::Inner(node) => {
                // Values beyond a fan take one more branch, unless its last stands for them all.
                let known = arena.links(node).len();
                let beyond = arena.gates[node].fans && known <= arena.other as usize;
                self.open.push((run, node, 0..known + usize::from(beyond)));
            }
            target => arrive(Stop { parent, target }, &self.order[run]),
        }
    }
}

//! The weighted vote on a block of rows.

use hoeffding_tree::{Member, Visit};
use stream_core::Rows;

/// One sum per row and class. It is *closed*, and has none, when rows are only being learned.
pub(crate) struct Ballot<'a> {
    sums: &'a mut [f64],
    classes: usize,
}

impl<'a> Ballot<'a> {
    pub(crate) const MOST_ROWS: usize = 2048;

    /// The rows in a block: enough to repay bringing a member into the cache, with few enough sums
    /// to stay there.
    pub(crate) fn block_rows(classes: usize) -> usize {
        (32_768 / classes.max(1)).clamp(1, Self::MOST_ROWS)
    }

    pub(crate) fn closed() -> Self {
        Self { sums: &mut [], classes: 1 }
    }

    /// Zeros for `rows` rows, kept in `store`.
    pub(crate) fn blank(store: &'a mut Vec<f64>, rows: usize, classes: usize) -> Self {
        store.clear();
        store.resize(rows * classes, 0.0);
        Self { sums: store, classes }
    }

    /// Zeros for as many rows as this one, kept in `store`.
    pub(crate) fn like<'b>(&self, store: &'b mut Vec<f64>) -> Ballot<'b> {
        Ballot { classes: self.classes, ..Ballot::blank(store, self.sums.len(), 1) }
    }

    /// The part from row `first` on.
    #[inline]
    pub(crate) fn skip(&mut self, first: usize) -> Ballot<'_> {
        let sums = self.sums.get_mut(first * self.classes..).unwrap_or_default();
        Ballot { sums, classes: self.classes }
    }

    /// One row's sums, unless the ballot is closed.
    #[inline]
    pub(crate) fn row(&mut self, row: usize) -> Option<&mut [f64]> {
        self.sums.get_mut(row * self.classes..(row + 1) * self.classes)
    }

    /// Casts a member's soft vote on one row.
    #[inline]
    pub(crate) fn cast(&mut self, row: usize, visit: &mut Visit<'_>, weight: f64) {
        if weight > 0.0
            && let Some(sums) = self.row(row)
        {
            visit.add_vote(weight, sums);
        }
    }

    /// Casts a member's soft vote on all of `rows`.
    pub(crate) fn cast_all(&mut self, rows: Rows<'_>, member: &mut impl Member, weight: f64) {
        if rows.len() == 1 {
            self.cast(0, &mut member.visit(rows.values()), weight);
        } else if weight > 0.0 && !self.sums.is_empty() {
            member.add_votes(rows, weight, self.sums);
        }
    }

    /// Adds the sums of a ballot [`like`](Self::like) this one.
    pub(crate) fn absorb(&mut self, other: &[f64]) {
        self.sums.iter_mut().zip(other).for_each(|(sum, vote)| *sum += vote);
    }
}

//! Putting a row into the layout of a leaf.

use super::lanes::{Quad, ROUNDER, gather, low_bits};
use super::{Form, Leaf, NominalBlock};
use crate::HoeffdingTreeParams;
use stats_incremental::kernels::fearless_simd::{f64x4, mask64x4, prelude::*};
use stream_core::support::vec_bytes;

/// One row in the layout of one leaf, and its scores there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    pub(super) numeric: Vec<Quad>,
    pub(super) nominal: Vec<NominalRow>,
    /// By group.
    pub(super) scores: Vec<Quad>,
    pub(super) best: f64,
    pub(super) has_missing: bool,
    /// Whether some nominal value has no cell yet.
    pub(crate) has_new_value: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NominalRow {
    /// −1 where the block has no feature.
    pub(super) value: Quad,
    /// Each value's cell plus [`ROUNDER`].
    pub(super) cell: Quad,
}

impl NominalRow {
    #[inline(always)]
    pub(super) fn cell(&self, lane: usize) -> usize {
        low_bits(self.cell.0[lane])
    }
}

impl Scratch {
    pub(crate) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.numeric) + vec_bytes(&self.nominal) + vec_bytes(&self.scores)
    }

    /// Makes it large enough for `leaf`. Every leaf passes through here whenever it gains a slot.
    pub(crate) fn fit(&mut self, leaf: &Leaf) {
        self.numeric.resize(self.numeric.len().max(leaf.numeric.len()), Quad::ZERO);
        self.nominal.resize(self.nominal.len().max(leaf.nominal.len()), NominalRow::default());
        self.scores.resize(self.scores.len().max(leaf.groups.len()), Quad::ZERO);
    }
}

impl NominalBlock {
    /// The cell of each value plus [`ROUNDER`], given its feature's width and offset.
    #[inline(always)]
    pub(super) fn cells<S: Simd>(x: f64x4<S>, width: f64x4<S>, offset: f64x4<S>) -> f64x4<S> {
        let has_cell = x.simd_ge(0.0) & x.simd_lt(width);
        has_cell.select(x + offset, f64x4::splat(x.simd, 0.0)) + ROUNDER
    }
}

impl Leaf {
    /// Puts a row into this leaf's layout.
    #[inline(always)]
    pub(crate) fn gather<S: Simd>(
        &self,
        simd: S,
        values: &[f64],
        params: &HoeffdingTreeParams,
        row: &mut Scratch,
    ) {
        self.gather_as(simd, self.form(), values, params, row);
    }

    /// As [`gather`](Self::gather), for a caller that knows the leaf's form.
    #[inline(always)]
    pub(super) fn gather_as<S: Simd>(
        &self,
        simd: S,
        form: Form,
        values: &[f64],
        params: &HoeffdingTreeParams,
        row: &mut Scratch,
    ) {
        let mut missing = mask64x4::splat(simd, false);
        for (block, out) in
            self.numeric[..form.numeric].iter().zip(&mut row.numeric[..form.numeric])
        {
            // A padding lane is a constant feature, which favours no class.
            let x = gather(simd, values, block, 0.0);
            missing |= x.is_nan();
            out.set_gathered(x);
        }
        row.has_new_value = false;
        if form.nominal > 0 {
            let mut new = mask64x4::splat(simd, false);
            let other = f64x4::splat(simd, f64::from(params.max_values as u32));
            for (block, out) in
                self.nominal[..form.nominal].iter().zip(&mut row.nominal[..form.nominal])
            {
                let x = gather(simd, values, &block.features, -1.0);
                let x = x.simd_gt(other).select(other, x);
                let (width, offset) = (block.width.get(simd), block.offset.get(simd));
                (missing, new) = (missing | x.is_nan(), new | x.simd_ge(width));
                out.value.set(x);
                out.cell.set(NominalBlock::cells(x, width, offset));
            }
            row.has_new_value = new.any_true();
        }
        row.has_missing = missing.any_true();
    }
}

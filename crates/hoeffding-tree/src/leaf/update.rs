//! Learning one row into a slot, and the caches that follow from the statistics.

use super::lanes::{NONE, Quad, ROUNDER};
use super::score::{Constant, squared_peak};
use super::{Leaf, POINT, Scratch};
use crate::{HoeffdingTreeParams, Leaves};
use stats_incremental::kernels::fearless_simd::{f64x4, prelude::*};
use stats_incremental::kernels::with_simd;

/// A variance below this counts as 0, so that its reciprocal stays well under [`POINT`].
const LEAST_VARIANCE: f64 = 1e-250;

/// The numbers 0 to 3, for picking one lane.
const LANES: Quad = Quad([0.0, 1.0, 2.0, 3.0]);

impl Leaf {
    /// Adds the gathered row to a slot, whose class has already been [counted](Self::count).
    #[inline(always)]
    pub(crate) fn update<S: Simd>(
        &mut self,
        simd: S,
        slot: usize,
        weight: f64,
        params: &HoeffdingTreeParams,
        row: &Scratch,
    ) {
        let zero = f64x4::splat(simd, 0.0);
        let added = f64x4::splat(simd, weight);

        let blocks = self.numeric.len();
        let densities = &mut self.densities[slot / 2 * blocks..][..blocks];
        let moments = &mut self.moments[slot * blocks..][..blocks];
        // Until a value is missing all features have the same weight, and one division serves.
        let usual = moments.first().map_or(zero, |first| first.weight.get(simd)) + added;
        let usual_share = added / usual;
        for ((x, pair), moments) in row.numeric.iter().zip(densities).zip(moments) {
            let (mut x, mean) = (x.get(simd), pair[slot % 2].mean.get(simd));
            let (min, max) = (moments.min.get(simd), moments.max.get(simd));
            moments.min.set(x.simd_lt(min).select(x, min));
            moments.max.set(x.simd_gt(max).select(x, max));
            let (mut total, mut share) = (moments.weight.get(simd) + added, usual_share);
            if row.has_missing || total.simd_ne(usual).any_true() {
                share = added / total;
                total = x.is_nan().select(moments.weight.get(simd), total);
                x = x.is_nan().select(mean, x);
            }
            // West's weighted update, which stays accurate far from the origin.
            let deviation = x - mean;
            let mean = deviation.mul_add(share, mean);
            let square = (deviation * (x - mean)).max(zero);
            pair[slot % 2].mean.set(mean);
            moments.squares.set(square.mul_add(added, moments.squares.get(simd)));
            moments.weight.set(total);
        }

        if !self.nominal.is_empty() {
            let blocks = self.nominal.len();
            let totals = &mut self.totals[slot * blocks..][..blocks];
            let counts = &mut self.counts[slot / 4 * self.cells..][..self.cells];
            let in_lane = LANES.get(simd).simd_eq(LANES.0[slot % 4]).select(added, zero);
            for (x, totals) in row.nominal.iter().zip(totals) {
                let counted = x.cell.get(simd).simd_gt(ROUNDER);
                let values = counted.select(x.value.get(simd) + 1.0, zero);
                totals.weight.set(totals.weight.get(simd) + counted.select(added, zero));
                totals.values.set(totals.values.get(simd).max(values));
                for lane in 0..4 {
                    if let Some(count) = counts.get_mut(x.cell(lane)) {
                        count.set(count.get(simd) + in_lane);
                    }
                }
            }
            counts[0] = Quad::ZERO;
        }

        if row.has_missing | row.has_new_value | self.has_blank {
            self.find_blanks();
        }
        if params.leaves != Leaves::Majority {
            self.refresh(simd, slot, params.min_variance);
        }
    }

    /// Recomputes a slot's precisions and constant.
    #[inline(always)]
    fn refresh<S: Simd>(&mut self, simd: S, slot: usize, min_variance: f64) {
        let one = f64x4::splat(simd, 1.0);
        let mut constant = Constant::new(simd, self.weights[self.class_of(slot)]);

        let floor = if min_variance > LEAST_VARIANCE { 0.5 / min_variance } else { POINT };
        let floor = f64x4::splat(simd, floor);
        let blocks = self.numeric.len();
        let densities = &mut self.densities[slot / 2 * blocks..][..blocks];
        for (pair, moments) in densities.iter_mut().zip(&self.moments[slot * blocks..]) {
            let freedom = moments.weight.get(simd).mul_add(0.5, -0.5);
            let precision = freedom / moments.squares.get(simd);
            let spread = precision.simd_gt(0.0) & precision.simd_lt(0.5 / LEAST_VARIANCE);
            let precision = spread.select(precision.min(floor), floor);
            pair[slot % 2].precision.set(precision);
            constant.numeric(squared_peak(precision));
        }

        // Four totals multiply to less than 1e150, whose square is still finite.
        for blocks in self.totals_of(slot).chunks(4) {
            let mut product = one;
            for totals in blocks {
                product *= (totals.weight.get(simd) + totals.values.get(simd)).max(one);
            }
            constant.nominal(product);
        }
        let group = &mut self.groups[slot / 4];
        let ours = LANES.get(simd).simd_eq(LANES.0[slot % 4]);
        group
            .constant
            .set(ours.select(f64x4::splat(simd, constant.ln()), group.constant.get(simd)));
    }

    /// Recomputes every cache, exactly as learning would have left it.
    pub(super) fn refresh_all(&mut self, params: &HoeffdingTreeParams) {
        self.find_blanks();
        with_simd!(simd => for slot in 0..self.slots {
            self.refresh(simd, slot, params.min_variance);
        })
    }

    #[inline(never)]
    fn find_blanks(&mut self) {
        let blank = |weights: &Quad, features: &[u32; 4]| {
            (0..4)
                .fold(false, |any, lane| any | (weights.0[lane] == 0.0) & (features[lane] != NONE))
        };
        self.has_blank = (0..self.slots).any(|slot| {
            let mut numeric = self.moments_of(slot).iter().zip(&self.numeric);
            let mut nominal = self.totals_of(slot).iter().zip(&self.nominal);
            numeric.any(|(moments, block)| blank(&moments.weight, block))
                || nominal.any(|(totals, block)| blank(&totals.weight, &block.features))
        });
    }
}

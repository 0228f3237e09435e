//! Naive Bayes for four rows at once, with a lane per row.
//!
//! It needs no sums across lanes, which dominate the cost of a single narrow row. Every operation
//! mirrors one in [`score`](super::score), in the same order, so the results are equal bit for bit.

use super::lanes::{Product, Quad, ROUNDER, low_bits};
use super::score::{least_score, numerators};
use super::{Leaf, NominalBlock};
use crate::HoeffdingTreeParams;
use stats_incremental::kernels::fearless_simd::{f64x4, mask64x4, prelude::*};
use stats_incremental::kernels::lanes::exp;
use stream_core::support::vec_bytes;

/// Four rows in the layout of one leaf, and their scores there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Four {
    /// By block, then by feature.
    numeric: Vec<[Quad; 4]>,
    /// Likewise: each value's cell plus [`ROUNDER`].
    cells: Vec<[Quad; 4]>,
    /// By group, then by slot.
    scores: Vec<[Quad; 4]>,
    best: Quad,
}

impl Four {
    pub(crate) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.numeric) + vec_bytes(&self.cells) + vec_bytes(&self.scores)
    }

    /// Makes it large enough for `leaf`.
    #[inline]
    pub(crate) fn fit(&mut self, leaf: &Leaf) {
        let sizes = [leaf.numeric.len(), leaf.nominal.len(), leaf.groups.len()];
        for (part, size) in
            [&mut self.numeric, &mut self.cells, &mut self.scores].into_iter().zip(sizes)
        {
            if part.len() < size {
                part.resize(size, Default::default());
            }
        }
    }
}

/// One feature of four rows, or `padding` if there is no such feature.
#[inline(always)]
fn column<S: Simd>(simd: S, rows: [&[f64]; 4], feature: u32, padding: f64) -> f64x4<S> {
    let at = feature as usize;
    match (rows[0].get(at), rows[1].get(at), rows[2].get(at), rows[3].get(at)) {
        (Some(&a), Some(&b), Some(&c), Some(&d)) => f64x4::simd_from(simd, [a, b, c, d]),
        _ => f64x4::splat(simd, padding),
    }
}

impl Leaf {
    /// Scores four rows. Returns a bit for each that is complete and leaves some class possible;
    /// the scores of the others mean nothing.
    #[inline(always)]
    pub(crate) fn score_four<S: Simd>(
        &self,
        simd: S,
        rows: [&[f64]; 4],
        params: &HoeffdingTreeParams,
        four: &mut Four,
    ) -> u64 {
        if self.has_blank {
            return 0;
        }
        let mut missing = mask64x4::splat(simd, false);
        for (block, out) in self.numeric.iter().zip(&mut four.numeric) {
            for (&feature, out) in block.iter().zip(out) {
                let x = column(simd, rows, feature, 0.0);
                missing |= x.is_nan();
                out.set_gathered(x);
            }
        }
        let other = f64x4::splat(simd, f64::from(params.max_values as u32));
        for (block, out) in self.nominal.iter().zip(&mut four.cells) {
            for (lane, out) in out.iter_mut().enumerate() {
                let x = column(simd, rows, block.features[lane], -1.0);
                missing |= x.is_nan();
                let (width, offset) = (block.width.0[lane], block.offset.0[lane]);
                let (width, offset) = (f64x4::splat(simd, width), f64x4::splat(simd, offset));
                out.set(NominalBlock::cells(x.min(other), width, offset));
            }
        }

        let mut best = f64x4::splat(simd, f64::NEG_INFINITY);
        for (place, (group, scores)) in self.groups.iter().zip(&mut four.scores).enumerate() {
            // By row, with a lane per slot.
            let mut logs = [Quad::ZERO; 4];
            let (start, twos) = (Product::new(group.mantissa.get(simd)), group.exponent.get(simd));
            if self.nominal.is_empty() {
                logs = [Quad(*start.half_ln(twos)); 4];
            } else {
                let (counts, mut products) = (&self.counts[place * self.cells..], [start; 4]);
                for cells in &four.cells[..self.nominal.len()] {
                    for (row, product) in products.iter_mut().enumerate() {
                        let cells = [0, 1, 2, 3].map(|lane| low_bits(cells[lane].0[row]));
                        product.multiply(numerators(simd, counts, cells));
                    }
                }
                for (log, product) in logs.iter_mut().zip(products) {
                    log.set(product.half_ln(twos));
                }
            }
            for (slot, out) in (4 * place..self.slots).zip(scores) {
                let mut sums = [f64x4::splat(simd, 0.0); 4];
                for (x, pair) in four.numeric.iter().zip(self.densities_of(slot)) {
                    let density = &pair[slot % 2];
                    for (lane, sum) in sums.iter_mut().enumerate() {
                        let deviation = x[lane].get(simd) - density.mean.0[lane];
                        *sum = (deviation * density.precision.0[lane]).mul_add(deviation, *sum);
                    }
                }
                let log = f64x4::simd_from(simd, [0, 1, 2, 3].map(|row| logs[row].0[slot % 4]));
                let score = log - ((sums[0] + sums[2]) + (sums[1] + sums[3]));
                best = best.max(score);
                out.set(score);
            }
        }
        four.best.set(best);
        (best.simd_gt(least_score(params)) & !missing).to_bitmask()
    }

    /// The likeliest class of each scored row, the lowest on ties.
    #[inline(always)]
    pub(crate) fn four_classes<S: Simd>(&self, simd: S, four: &Four) -> [usize; 4] {
        let mut lowest = f64x4::splat(simd, f64::INFINITY);
        for (slot, score) in four.scores.as_flattened()[..self.slots].iter().enumerate() {
            let wins = score.get(simd).simd_eq(four.best.get(simd));
            lowest = wins.select(lowest.min(f64::from(self.class_of(slot) as u32)), lowest);
        }
        (*(lowest + ROUNDER)).map(low_bits)
    }

    /// Hands `add` each class with `weight` times its probability in each scored row.
    #[inline(always)]
    pub(crate) fn four_posteriors<S: Simd>(
        &self,
        simd: S,
        four: &mut Four,
        weight: f64,
        mut add: impl FnMut(usize, [f64; 4]),
    ) {
        let odds = &mut four.scores.as_flattened_mut()[..self.slots];
        let mut sums = [f64x4::splat(simd, 0.0); 4];
        for (slot, score) in odds.iter_mut().enumerate() {
            score.set(exp(score.get(simd) - four.best.get(simd)));
            sums[slot % 4] += score.get(simd);
        }
        let scale = f64x4::splat(simd, weight) / ((sums[0] + sums[2]) + (sums[1] + sums[3]));
        for (slot, odds) in odds.iter().enumerate() {
            add(self.class_of(slot), *(odds.get(simd) * scale));
        }
    }
}

//! Naive Bayes: a row's log score for each slot of a leaf, and the vote that follows.

use super::lanes::{Product, Quad, ROUNDER, gather, sum_each};
use super::{Density, Leaf, POINT};
use crate::HoeffdingTreeParams;
use stats_incremental::kernels::fearless_simd::{f64x2, f64x4, mask64x4, prelude::*};
use stats_incremental::kernels::{lanes::exp, with_simd};
use std::f64::consts::FRAC_1_PI;
use stream_core::support::vec_bytes;

/// A log score below this comes from a density of 0.
const IMPOSSIBLE: f64 = -1e100;
/// The logarithm of the smallest positive `f64`, below which MOA's products become 0.
const UNDERFLOW: f64 = -744.4;

/// One row in the layout of one leaf, and its scores there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    pub(super) numeric: Vec<Quad>,
    pub(super) nominal: Vec<NominalRow>,
    /// By group.
    scores: Vec<Quad>,
    best: f64,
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
        self.cell.0[lane].to_bits() as u32 as usize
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

/// Adds `weight` times the class shares to `votes`.
#[inline]
pub(crate) fn add_shares(class_weights: &[f64], weight: f64, votes: &mut [f64]) {
    let total: f64 = class_weights.iter().sum();
    for (vote, class_weight) in votes.iter_mut().zip(class_weights) {
        *vote += class_weight / total * weight;
    }
}

/// Σ (x − μ)² / 2σ² for two slots.
#[inline(always)]
fn distances<S: Simd>(simd: S, row: &[Quad], densities: &[[Density; 2]]) -> f64x2<S> {
    let mut sums = [f64x4::splat(simd, 0.0); 2];
    for (x, pair) in row.iter().zip(densities) {
        for (sum, density) in sums.iter_mut().zip(pair) {
            let deviation = x.get(simd) - density.mean.get(simd);
            *sum = (deviation * density.precision.get(simd)).mul_add(deviation, *sum);
        }
    }
    sum_each(sums[0], sums[1])
}

/// The squared height of the density at the mean, which is 1 at zero variance.
#[inline(always)]
pub(super) fn squared_peak<S: Simd>(precision: f64x4<S>) -> f64x4<S> {
    precision.simd_eq(POINT).select(f64x4::splat(precision.simd, 1.0), precision * FRAC_1_PI)
}

/// Collects the factors of a slot's score that do not depend on the values in a row.
pub(super) struct Constant<S: Simd>(Product<S>);

impl<S: Simd> Constant<S> {
    /// The product is kept squared, which saves a square root per numeric feature.
    #[inline(always)]
    pub(super) fn new(simd: S, class_weight: f64) -> Self {
        let mut product = Product::one(simd);
        product.multiply(f64x4::simd_from(simd, [class_weight, class_weight, 1.0, 1.0]));
        Self(product)
    }

    #[inline(always)]
    pub(super) fn numeric(&mut self, squared_peak: f64x4<S>) {
        self.0.multiply(squared_peak);
    }

    /// Divides by Laplace denominators, a few blocks at a time to save divisions.
    #[inline(always)]
    pub(super) fn nominal(&mut self, denominators: f64x4<S>) {
        self.0.multiply(f64x4::splat(denominators.simd, 1.0) / (denominators * denominators));
    }

    #[inline(always)]
    pub(super) fn ln(self) -> f64 {
        0.5 * self.0.ln().reduce_sum()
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
        let mut missing = mask64x4::splat(simd, false);
        for (block, out) in self.numeric.iter().zip(&mut row.numeric) {
            // A padding lane is a constant feature, which favours no class.
            let x = gather(simd, values, block, 0.0);
            missing |= x.is_nan();
            out.set(x);
        }
        row.has_new_value = false;
        if !self.nominal.is_empty() {
            let mut new = mask64x4::splat(simd, false);
            let other = f64x4::splat(simd, f64::from(params.max_values as u32));
            for (block, out) in self.nominal.iter().zip(&mut row.nominal) {
                let x = gather(simd, values, &block.features, -1.0);
                let x = x.simd_gt(other).select(other, x);
                let beyond = x.simd_ge(block.width.get(simd));
                let has_cell = x.simd_ge(0.0) & !beyond;
                (missing, new) = (missing | x.is_nan(), new | beyond);
                out.value.set(x);
                let cell = has_cell.select(x + block.offset.get(simd), f64x4::splat(simd, 0.0));
                out.cell.set(cell + ROUNDER);
            }
            row.has_new_value = new.any_true();
        }
        row.has_missing = missing.any_true();
    }

    /// Scores the gathered row and returns the likeliest class, unless every class is ruled out.
    #[inline(always)]
    pub(crate) fn score<S: Simd>(
        &self,
        simd: S,
        params: &HoeffdingTreeParams,
        row: &mut Scratch,
    ) -> Option<usize> {
        let has_gaps = row.has_missing | self.has_blank;
        if has_gaps {
            self.score_with_gaps(row);
        }
        let blocks = self.numeric.len();
        let (numeric, nominal) = (&row.numeric[..blocks], &row.nominal[..self.nominal.len()]);
        let scores = &mut row.scores[..self.groups.len()];
        let mut best = f64x4::splat(simd, f64::NEG_INFINITY);
        for (place, (group, out)) in self.groups.iter().zip(scores.iter_mut()).enumerate() {
            let mut score = if has_gaps {
                out.get(simd)
            } else {
                let densities = &self.densities[2 * place * blocks..];
                let low = distances(simd, numeric, densities);
                let high = if self.slots > 4 * place + 2 {
                    distances(simd, numeric, &densities[blocks..])
                } else {
                    f64x2::splat(simd, 0.0)
                };
                group.constant.get(simd) - low.combine(high)
            };
            if !nominal.is_empty() {
                let counts = &self.counts[place * self.cells..][..self.cells];
                let mut product = Product::one(simd);
                for block in nominal {
                    let count = |lane| counts.get(block.cell(lane)).unwrap_or(&Quad::ZERO);
                    let (a, b) = (count(0).get(simd) + 1.0, count(1).get(simd) + 1.0);
                    let (a, b) =
                        (a.mul_add(count(2).get(simd), a), b.mul_add(count(3).get(simd), b));
                    product.multiply(a * b);
                }
                score += product.ln();
            }
            out.set(score);
            best = best.max(score);
        }
        row.best = best.reduce_max();
        let mut class = f64x4::splat(simd, f64::INFINITY);
        for (group, score) in self.groups.iter().zip(scores) {
            let wins = score.get(simd).simd_eq(row.best);
            class = wins.select(class.min(group.class.get(simd)), class);
        }
        let class = (class.reduce_min() + ROUNDER).to_bits() as u32 as usize;
        (row.best > if params.quirks { UNDERFLOW } else { IMPOSSIBLE }).then_some(class)
    }

    /// The scores without the nominal counts, leaving out the features that the row lacks or that
    /// no slot has seen. A slot that has not seen a feature which others have is ruled out.
    #[inline(never)]
    fn score_with_gaps(&self, row: &mut Scratch) {
        with_simd!(simd => {
            let (zero, one) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, 1.0));
            row.scores[..self.groups.len()].fill(Quad::all(f64::NEG_INFINITY));
            for slot in 0..self.slots {
                let mut constant = Constant::new(simd, self.weights[self.class_of(slot)]);
                let (mut distance, mut blank) = (zero, mask64x4::splat(simd, false));
                let statistics = self.densities_of(slot).iter().zip(self.moments_of(slot));
                for (block, (x, (pair, moments))) in row.numeric.iter().zip(statistics).enumerate() {
                    let (x, seen) = (x.get(simd), moments.weight.get(simd).simd_gt(0.0));
                    let (used, unseen) = (!x.is_nan() & seen, !x.is_nan() & !seen);
                    if unseen.any_true() {
                        for other in self.moments[block..].iter().step_by(self.numeric.len()) {
                            blank |= unseen & other.weight.get(simd).simd_gt(0.0);
                        }
                    }
                    let precision = pair[slot % 2].precision.get(simd);
                    let deviation = x - pair[slot % 2].mean.get(simd);
                    distance += used.select(deviation * precision * deviation, zero);
                    constant.numeric(used.select(squared_peak(precision), one));
                }
                for (block, (x, totals)) in row.nominal.iter().zip(self.totals_of(slot)).enumerate() {
                    let (present, weight) = (x.value.get(simd).simd_ge(0.0), totals.weight.get(simd));
                    let (used, unseen) = (present & weight.simd_gt(0.0), present & weight.simd_eq(0.0));
                    blank |= unseen & self.nominal[block].width.get(simd).simd_gt(0.0);
                    constant.nominal(used.select(weight + totals.values.get(simd), one));
                }
                if !blank.any_true() {
                    row.scores[slot / 4].0[slot % 4] = constant.ln() - distance.reduce_sum();
                }
            }
        })
    }

    /// Adds `weight` times the probabilities of a row that [`score`](Self::score) found a class for.
    #[inline(always)]
    pub(crate) fn add_posterior<S: Simd>(
        &self,
        simd: S,
        row: &Scratch,
        weight: f64,
        votes: &mut [f64],
    ) {
        let scores = &row.scores[..self.groups.len()];
        let first = exp(scores[0].get(simd) - row.best);
        let mut total = first;
        for score in &scores[1..] {
            total += exp(score.get(simd) - row.best);
        }
        let scale = weight / total.reduce_sum();
        for (place, (group, score)) in self.groups.iter().zip(scores).enumerate() {
            let odds = if place == 0 { first } else { exp(score.get(simd) - row.best) };
            let (shares, classes) = (*(odds * scale), *(group.class.get(simd) + ROUNDER));
            for lane in 0..4 {
                if 4 * place + lane < self.slots
                    && let Some(vote) = votes.get_mut(classes[lane].to_bits() as u32 as usize)
                {
                    *vote += shares[lane];
                }
            }
        }
    }
}

//! Naive Bayes: a row's log score for each slot of a leaf, and the vote that follows.

use super::lanes::{NONE, Product, Quad, low_bits, max_of_all, sum_each};
use super::{Density, Form, Group, Leaf, POINT, Scratch};
use crate::HoeffdingTreeParams;
use stats_incremental::kernels::fearless_simd::{f64x2, f64x4, mask64x4, prelude::*};
use stats_incremental::kernels::{lanes::exp, with_simd};
use std::f64::consts::FRAC_1_PI;
use std::hint::select_unpredictable;

/// A log score below this comes from a density of 0.
const IMPOSSIBLE: f64 = -1e100;
/// The logarithm of the smallest positive `f64`, below which MOA's products become 0.
const UNDERFLOW: f64 = -744.4;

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

/// The score that a class must exceed not to be ruled out.
#[inline(always)]
pub(super) fn least_score(params: &HoeffdingTreeParams) -> f64 {
    if params.quirks { UNDERFLOW } else { IMPOSSIBLE }
}

/// The square of the product of four Laplace numerators, for each slot of a group.
#[inline(always)]
pub(super) fn numerators<S: Simd>(simd: S, counts: &[Quad], cells: [usize; 4]) -> f64x4<S> {
    let [Some(a), Some(b), Some(c), Some(d)] = cells.map(|cell| counts.get(cell)) else {
        // Only a value that is not a whole number can miss the table.
        std::hint::cold_path();
        return f64x4::splat(simd, 1.0);
    };
    let (a, b) = (a.get(simd) + 1.0, b.get(simd) + 1.0);
    let product = a.mul_add(c.get(simd), a) * b.mul_add(d.get(simd), b);
    product * product
}

/// Collects the factors of a slot's score that do not depend on the values in a row.
///
/// Scores are multiplied as squares, which saves a square root per numeric feature.
pub(super) struct Constant<S: Simd> {
    squares: Product<S>,
    denominators: Product<S>,
    class_weight: f64,
}

impl<S: Simd> Constant<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, class_weight: f64) -> Self {
        Self { squares: Product::one(simd), denominators: Product::one(simd), class_weight }
    }

    /// Multiplies by the height of each density at its mean, which is 1 at zero variance.
    #[inline(always)]
    pub(super) fn numeric(&mut self, precision: f64x4<S>) {
        let one = f64x4::splat(precision.simd, 1.0);
        self.squares.multiply(precision.simd_eq(POINT).select(one, precision * FRAC_1_PI));
    }

    /// Divides by Laplace denominators.
    #[inline(always)]
    pub(super) fn nominal(&mut self, denominators: f64x4<S>) {
        self.denominators.multiply(denominators);
    }

    /// The square of the constant, in every lane.
    #[inline(always)]
    pub(super) fn finish(mut self, has_nominal: bool) -> Product<S> {
        if has_nominal {
            self.squares.divide_by_square(self.denominators);
        }
        self.squares.multiply_lanes(self.class_weight);
        self.squares
    }
}

impl Leaf {
    /// Scores the gathered row and returns the likeliest class, unless every class is ruled out.
    #[inline(always)]
    pub(crate) fn score<S: Simd>(
        &self,
        simd: S,
        params: &HoeffdingTreeParams,
        row: &mut Scratch,
    ) -> Option<usize> {
        self.score_as(simd, self.form(), row.has_missing | self.has_blank, params, row)
    }

    /// As [`score`](Self::score), for a caller that knows the leaf's form and whether there are gaps.
    #[inline(always)]
    pub(super) fn score_as<S: Simd>(
        &self,
        simd: S,
        form: Form,
        gaps: bool,
        params: &HoeffdingTreeParams,
        row: &mut Scratch,
    ) -> Option<usize> {
        if gaps {
            self.score_with_gaps(row);
        } else if form.two_slots {
            let near =
                distances(simd, &row.numeric[..form.numeric], &self.densities[..form.numeric]);
            let scores = self.log_factors(simd, form, 0, &self.groups[0], row) - near.combine(near);
            row.scores[0].set(scores);
            let ([a, b, ..], [first, second, ..]) = (*scores, self.groups[0].class);
            row.best = if b > a { b } else { a };
            let class = select_unpredictable((b > a) | (b == a) & (second < first), second, first);
            return (row.best > least_score(params)).then_some(class as usize);
        } else {
            let blocks = form.numeric;
            for (place, group) in self.groups.iter().enumerate() {
                let (numeric, densities) =
                    (&row.numeric[..blocks], &self.densities[2 * place * blocks..]);
                let low = distances(simd, numeric, densities);
                let high = distances(simd, numeric, &densities[blocks..]);
                let scores = self.log_factors(simd, form, place, group, row) - low.combine(high);
                row.scores[place].set(scores);
            }
        }
        let scores = &row.scores[..self.groups.len()];
        let mut best = f64x4::splat(simd, f64::NEG_INFINITY);
        for score in scores {
            best = best.max(score.get(simd));
        }
        let (best, mut class) = (max_of_all(best), NONE);
        for (group, score) in self.groups.iter().zip(scores) {
            let wins = score.get(simd).simd_eq(best).to_bitmask();
            for lane in 0..4 {
                class =
                    class.min(select_unpredictable(wins >> lane & 1 == 1, group.class[lane], NONE));
            }
        }
        row.best = best[0];
        (row.best > least_score(params)).then_some(class as usize)
    }

    /// The logarithm of a group's constants times the Laplace numerators of the gathered row.
    #[inline(always)]
    fn log_factors<S: Simd>(
        &self,
        simd: S,
        form: Form,
        place: usize,
        group: &Group,
        row: &Scratch,
    ) -> f64x4<S> {
        let mut product = Product::new(group.mantissa.get(simd));
        if form.nominal > 0 {
            let counts = &self.counts[place * self.cells..];
            for block in &row.nominal[..form.nominal] {
                product.multiply(numerators(simd, counts, block.cell.0.map(low_bits)));
            }
        }
        product.half_ln(group.exponent.get(simd))
    }

    /// The scores, leaving out the features that the row lacks or that no slot has seen. A slot
    /// that has not seen a feature which others have is ruled out.
    #[inline(never)]
    fn score_with_gaps(&self, row: &mut Scratch) {
        with_simd!(simd => {
            let (zero, one) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, 1.0));
            let (mut group, mut distances) = (Group::UNUSED, Quad::ZERO);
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
                    constant.numeric(used.select(precision, one * POINT));
                }
                for (block, (x, totals)) in row.nominal.iter().zip(self.totals_of(slot)).enumerate() {
                    let (present, weight) = (x.value.get(simd).simd_ge(0.0), totals.weight.get(simd));
                    let (used, unseen) = (present & weight.simd_gt(0.0), present & weight.simd_eq(0.0));
                    blank |= unseen & self.nominal[block].width.get(simd).simd_gt(0.0);
                    constant.nominal(used.select(weight + totals.values.get(simd), one));
                }
                if !blank.any_true() {
                    group.set_constant(slot, constant, !self.nominal.is_empty());
                    distances.set_lane(slot, one * distance.reduce_sum());
                }
                if slot % 4 == 3 || slot + 1 == self.slots {
                    let scores = self.log_factors(simd, self.form(), slot / 4, &group, row) - distances.get(simd);
                    row.scores[slot / 4].set(scores);
                    group = Group::UNUSED;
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
        let scale = weight / sum_each(total, total)[0];
        for (place, (group, score)) in self.groups.iter().zip(scores).enumerate() {
            let odds = if place == 0 { first } else { exp(score.get(simd) - row.best) };
            for (&class, share) in group.class.iter().zip(*(odds * scale)) {
                if let Some(vote) = votes.get_mut(class as usize) {
                    *vote += share;
                }
            }
        }
    }
}

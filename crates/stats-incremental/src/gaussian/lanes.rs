//! The vector loops of a Gaussian table, each over the cells of one row.
//!
//! The loops for complete and incomplete rows round alike, so which of them ran leaves no trace.

use crate::Variance;
use fearless_simd::{f64x4, prelude::*, u64x4};
use std::f64::consts::LN_2;

pub(super) const LANES: usize = 4;
/// The least inverse variance, which keeps its logarithm finite.
const LEAST_PRECISION: f64 = 1e-250;

/// Four columns. Those past the last hold a constant 0 with variance 1, which adds to no score.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Lanes(pub(super) [f64; LANES]);

impl Lanes {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f64x4<S> {
        f64x4::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, vector: f64x4<S>) {
        vector.store_array(&mut self.0);
    }
}

/// The cells of one row.
pub(super) struct Cells<'a> {
    pub(super) means: &'a mut [Lanes],
    /// Cached inverse variances; 0 where the row has no value.
    pub(super) precisions: &'a mut [Lanes],
    pub(super) squares: &'a mut [Lanes],
    /// Not kept up to date while the row is complete.
    pub(super) counts: &'a mut [Lanes],
}

impl<'a> Cells<'a> {
    /// How many series a row has.
    pub(super) const SERIES: usize = 4;

    #[inline(always)]
    pub(super) fn of(all: &'a mut [Lanes], row: usize, stride: usize) -> Self {
        let block = &mut all[row * Self::SERIES * stride..][..Self::SERIES * stride];
        let (means, block) = block.split_at_mut(stride);
        let (precisions, block) = block.split_at_mut(stride);
        let (squares, counts) = block.split_at_mut(stride);
        Self { means, precisions, squares, counts }
    }

    /// Counts a complete row of values in cells that all have the weight `count`.
    #[inline(always)]
    pub(super) fn add_complete<S: Simd>(self, simd: S, x: &[Lanes], count: f64, weight: f64) {
        let share = weight / (count + weight);
        let gain = count * share;
        for ((x, mean), squares) in x.iter().zip(self.means).zip(self.squares) {
            let gap = x.load(simd) - mean.load(simd);
            squares.store(squares.load(simd) + gap * gap * gain);
            mean.store(mean.load(simd) + gap * share);
        }
    }

    #[inline(always)]
    pub(super) fn add<S: Simd>(self, simd: S, x: &[Lanes], weight: f64) {
        let (zero, weight) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, weight));
        let cells = self.means.iter_mut().zip(self.squares).zip(self.counts);
        for (x, ((mean, squares), counts)) in x.iter().zip(cells) {
            let (x, count) = (x.load(simd), counts.load(simd));
            let missing = x.is_nan();
            let share = weight / (count + weight);
            let gap = missing.select(zero, x - mean.load(simd));
            squares.store(squares.load(simd) + gap * gap * (count * share));
            mean.store(mean.load(simd) + gap * share);
            counts.store(missing.select(count, count + weight));
        }
    }

    /// Does to every cell what [`Moments::fade`](crate::Moments::fade) does.
    #[inline(always)]
    pub(super) fn fade<S: Simd>(self, simd: S, factor: f64, complete: bool) {
        let zero = f64x4::splat(simd, 0.0);
        for ((means, squares), counts) in self.means.iter_mut().zip(self.squares).zip(self.counts) {
            let (mut mean, mut square) = (means.load(simd), squares.load(simd) * factor);
            if !complete {
                let count = counts.load(simd) * factor;
                let known = count.simd_ge(1e-150);
                (mean, square) = (known.select(mean, zero), known.select(square, zero));
                counts.store(known.select(count, zero));
            }
            means.store(mean.abs().simd_ge(1e-120).select(mean, zero));
            squares.store(square.simd_ge(1e-250).select(square, zero));
        }
    }

    /// Recomputes the precisions. Returns the logarithm of their product, which means nothing if
    /// the row has a cell without values, and whether it has one.
    #[inline(always)]
    pub(super) fn refresh<S: Simd>(
        self,
        simd: S,
        ceilings: &[Lanes],
        common_count: Option<f64>,
        variance: Variance,
    ) -> (f64, bool) {
        let mut product = LogProduct::new(simd);
        let cells = self.precisions.iter_mut().zip(&*self.squares).zip(ceilings);
        if let Some(count) = common_count {
            let divisor = f64x4::splat(simd, variance.divisor(count).max(f64::MIN_POSITIVE));
            for ((precisions, squares), ceiling) in cells {
                let precision = (divisor / squares.load(simd)).min(ceiling.load(simd));
                let precision = precision.max(LEAST_PRECISION);
                precisions.store(precision);
                product.multiply(precision);
            }
            return (product.finish(), false);
        }
        let (zero, mut gaps) = (f64x4::splat(simd, 0.0), false);
        for (((precisions, squares), ceiling), counts) in cells.zip(&*self.counts) {
            let count = counts.load(simd);
            let divisor = match variance {
                Variance::Population => count,
                Variance::Sample => (count - 1.0).max(count * 0.5),
            };
            let precision = divisor.max(f64::MIN_POSITIVE) / squares.load(simd);
            let precision = precision.min(ceiling.load(simd)).max(LEAST_PRECISION);
            let known = count.simd_gt(zero);
            gaps |= known.any_false();
            precisions.store(known.select(precision, zero));
            product.multiply(precision);
        }
        (product.finish(), gaps)
    }

    /// Σ (x − mean)² / variance, where nothing is missing.
    #[inline(always)]
    pub(super) fn distance<S: Simd>(self, simd: S, x: &[Lanes]) -> f64 {
        let mut sum = f64x4::splat(simd, 0.0);
        for ((x, mean), precision) in x.iter().zip(&*self.means).zip(&*self.precisions) {
            let gap = x.load(simd) - mean.load(simd);
            sum = (gap * gap).mul_add(precision.load(simd), sum);
        }
        sum.reduce_sum()
    }

    /// Over the lanes that both sides have: the distance, the logarithm of the product of the
    /// precisions, and how many lanes were left out.
    #[inline(always)]
    pub(super) fn partial_distance<S: Simd>(self, simd: S, x: &[Lanes]) -> (f64, f64, f64) {
        let (zero, one) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, 1.0));
        let (mut sum, mut skipped, mut product) = (zero, zero, LogProduct::new(simd));
        for ((x, mean), precision) in x.iter().zip(&*self.means).zip(&*self.precisions) {
            let (x, precision) = (x.load(simd), precision.load(simd));
            let skip = x.is_nan() | precision.simd_eq(zero);
            let gap = skip.select(zero, x - mean.load(simd));
            sum = (gap * gap).mul_add(precision, sum);
            skipped += skip.select(one, zero);
            product.multiply(skip.select(one, precision));
        }
        (sum.reduce_sum(), product.finish(), skipped.reduce_sum())
    }
}

/// The logarithm of a product of positive normal numbers, at one `ln` per thousand of them.
/// Exponents are added and mantissas multiplied, so nothing overflows.
struct LogProduct<S: Simd> {
    mantissas: f64x4<S>,
    exponents: u64x4<S>,
    vectors: usize,
    banked: f64,
}

impl<S: Simd> LogProduct<S> {
    /// Each mantissa is below 2, so this many vectors multiply to less than 2^1000.
    const RUN: usize = 250;

    #[inline(always)]
    fn new(simd: S) -> Self {
        let (mantissas, exponents) = (f64x4::splat(simd, 1.0), u64x4::splat(simd, 0));
        Self { mantissas, exponents, vectors: 0, banked: 0.0 }
    }

    #[inline(always)]
    fn multiply(&mut self, factors: f64x4<S>) {
        let bits = factors.to_bits();
        self.exponents += bits >> 52;
        self.mantissas *= f64x4::from_bits((bits & ((1u64 << 52) - 1)) | 1f64.to_bits());
        self.vectors += 1;
        if self.vectors == Self::RUN {
            *self = Self { banked: self.finish(), ..Self::new(factors.simd) };
        }
    }

    #[inline(always)]
    fn finish(&self) -> f64 {
        let exponent = self.exponents.reduce_sum() as i64 - (1023 * LANES * self.vectors) as i64;
        self.banked + self.mantissas.reduce_product().ln() + exponent as f64 * LN_2
    }
}

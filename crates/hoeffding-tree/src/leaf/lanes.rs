//! Storage for four lanes, and the few vector operations that the leaf's kernels share.

use stats_incremental::kernels::fearless_simd::{f64x2, f64x4, prelude::*, u64x4};
use std::f64::consts::{LN_2, SQRT_2};

/// Adding this leaves a small whole number in the low bits of the sum.
pub(super) const ROUNDER: f64 = (1u64 << 52) as f64;

/// Four numbers, aligned so that a load never straddles two cache lines.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Quad(pub(super) [f64; 4]);

impl Quad {
    pub(super) const ZERO: Self = Self::all(0.0);

    pub(super) const fn all(value: f64) -> Self {
        Self([value; 4])
    }

    #[inline(always)]
    pub(super) fn get<S: Simd>(&self, simd: S) -> f64x4<S> {
        f64x4::simd_from(simd, self.0)
    }

    #[inline(always)]
    pub(super) fn set<S: Simd>(&mut self, lanes: f64x4<S>) {
        self.0 = *lanes;
    }

    /// Sets lanes that were loaded separately. Adding 0 stops the compiler from storing them in
    /// parts, which would stall the next load of all four until every earlier instruction is done.
    #[inline(always)]
    pub(super) fn set_gathered<S: Simd>(&mut self, lanes: f64x4<S>) {
        self.set(lanes + 0.0);
    }

    /// Sets one lane with a whole store, which a later load of all four need not wait for.
    #[inline(always)]
    pub(super) fn set_lane<S: Simd>(&mut self, lane: usize, lanes: f64x4<S>) {
        let old = self.get(lanes.simd).bitcast::<u64x4<S>>();
        let change = (old ^ lanes.bitcast::<u64x4<S>>()) & only(lanes.simd, lane);
        self.set((old ^ change).bitcast::<f64x4<S>>());
    }
}

/// The indices of four features, ascending. The last block of a leaf is filled up with [`NONE`].
pub(super) type Block = [u32; 4];

/// No feature, or no slot.
pub(super) const NONE: u32 = u32::MAX;

/// A row's values of four features, with `padding` where there is no feature.
#[inline(always)]
pub(super) fn gather<S: Simd>(simd: S, values: &[f64], block: &Block, padding: f64) -> f64x4<S> {
    let [a, b, c, d] = [block[0] as usize, block[1] as usize, block[2] as usize, block[3] as usize];
    if d == a + 3
        && let Some(run) = values.get(a..a + 4)
    {
        return f64x4::from_slice(simd, run);
    }
    let at = |feature: usize| values.get(feature).copied().unwrap_or(padding);
    f64x4::simd_from(simd, [at(a), at(b), at(c), at(d)])
}

/// The sum of the lanes of `a`, and that of `b`.
#[inline(always)]
pub(super) fn sum_each<S: Simd>(a: f64x4<S>, b: f64x4<S>) -> f64x2<S> {
    let (a, b) = (a.split().0 + a.split().1, b.split().0 + b.split().1);
    a.zip_low(b) + a.zip_high(b)
}

/// The lanes in the order 1, 0, 3, 2, or with a `distance` of 2 in the order 2, 3, 0, 1.
#[inline(always)]
fn swapped<S: Simd>(x: f64x4<S>, distance: usize) -> f64x4<S> {
    let (low, high) = x.split();
    match distance {
        2 => high.combine(low),
        _ => x.slide_within_blocks::<1>(x),
    }
}

/// The largest lane, in every lane.
#[inline(always)]
pub(super) fn max_of_all<S: Simd>(x: f64x4<S>) -> f64x4<S> {
    let x = x.max(swapped(x, 1));
    x.max(swapped(x, 2))
}

/// All ones in one lane. Blending through a comparison instead compiles to a masked store, which
/// is very slow on AMD processors.
#[inline(always)]
pub(super) fn only<S: Simd>(simd: S, lane: usize) -> u64x4<S> {
    const ALL: u64 = u64::MAX;
    static MASKS: [[u64; 4]; 4] = [[ALL, 0, 0, 0], [0, ALL, 0, 0], [0, 0, ALL, 0], [0, 0, 0, ALL]];
    u64x4::simd_from(simd, MASKS[lane % 4])
}

/// The small whole number in the low bits of a sum with [`ROUNDER`].
#[inline(always)]
pub(super) fn low_bits(rounded: f64) -> usize {
    rounded.to_bits() as u32 as usize
}

/// Four products that cannot overflow, so that any number of factors costs one logarithm.
#[derive(Clone, Copy)]
pub(super) struct Product<S: Simd> {
    /// From 1 up to 2.
    pub(super) mantissa: f64x4<S>,
    /// In two's complement.
    exponent: u64x4<S>,
}

impl<S: Simd> Product<S> {
    /// Starts from numbers between 1 and 2.
    #[inline(always)]
    pub(super) fn new(mantissa: f64x4<S>) -> Self {
        Self { mantissa, exponent: u64x4::splat(mantissa.simd, 0) }
    }

    #[inline(always)]
    pub(super) fn one(simd: S) -> Self {
        Self::new(f64x4::splat(simd, 1.0))
    }

    /// Multiplies by positive factors.
    #[inline(always)]
    pub(super) fn multiply(&mut self, factors: f64x4<S>) {
        let bits = (self.mantissa * factors).bitcast::<u64x4<S>>();
        self.exponent += (bits >> 52u32) - 1023u64;
        self.mantissa = ((bits & ((1u64 << 52) - 1)) | 1f64.to_bits()).bitcast();
    }

    #[inline(always)]
    pub(super) fn divide_by_square(&mut self, other: Self) {
        let one = f64x4::splat(other.mantissa.simd, 1.0);
        self.exponent -= other.exponent + other.exponent;
        self.multiply(one / (other.mantissa * other.mantissa));
    }

    /// Makes every lane the product of all four and the square of `factor`.
    #[inline(always)]
    pub(super) fn multiply_lanes(&mut self, factor: f64) {
        for distance in [1, 2] {
            self.exponent += swapped(self.exponent.bitcast(), distance).bitcast::<u64x4<S>>();
        }
        self.mantissa = self.mantissa * swapped(self.mantissa, 1) * factor;
        self.multiply(swapped(self.mantissa, 2));
    }

    #[inline(always)]
    pub(super) fn exponent(self) -> f64x4<S> {
        let centre = 1.5 * ROUNDER;
        (self.exponent + centre.to_bits()).bitcast::<f64x4<S>>() - centre
    }

    /// Half the natural logarithm of each product times 2 to the power `twos`, to within 1e-9.
    #[inline(always)]
    pub(super) fn half_ln(self, twos: f64x4<S>) -> f64x4<S> {
        // The series of artanh, centred on √2.
        let ratio = (self.mantissa - SQRT_2) / (self.mantissa + SQRT_2);
        let square = ratio * ratio;
        let (low, high) =
            (square.mul_add(1.0 / 5.0, 1.0 / 3.0), square.mul_add(1.0 / 9.0, 1.0 / 7.0));
        let rest = (self.exponent() + twos).mul_add(LN_2 / 2.0, LN_2 / 4.0) + ratio;
        high.mul_add(square * square, low).mul_add(square * ratio, rest)
    }
}

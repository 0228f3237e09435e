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

/// Four products that cannot overflow, so that any number of factors costs one logarithm.
#[derive(Clone, Copy)]
pub(super) struct Product<S: Simd> {
    /// From 1 up to 2.
    mantissa: f64x4<S>,
    /// In two's complement.
    exponent: u64x4<S>,
}

impl<S: Simd> Product<S> {
    #[inline(always)]
    pub(super) fn one(simd: S) -> Self {
        Self { mantissa: f64x4::splat(simd, 1.0), exponent: u64x4::splat(simd, 0) }
    }

    /// Multiplies by positive factors.
    #[inline(always)]
    pub(super) fn multiply(&mut self, factors: f64x4<S>) {
        let bits = (self.mantissa * factors).bitcast::<u64x4<S>>();
        self.exponent += (bits >> 52u32) - 1023u64;
        self.mantissa = ((bits & ((1u64 << 52) - 1)) | 1f64.to_bits()).bitcast();
    }

    /// The natural logarithms, to within 1e-9.
    #[inline(always)]
    pub(super) fn ln(self) -> f64x4<S> {
        // The series of 2·artanh, centred on √2.
        let ratio = (self.mantissa - SQRT_2) / (self.mantissa + SQRT_2);
        let square = ratio * ratio;
        let mut series = f64x4::splat(ratio.simd, 2.0 / 9.0);
        for odd in [7.0, 5.0, 3.0, 1.0] {
            series = series.mul_add(square, 2.0 / odd);
        }
        let centre = 1.5 * ROUNDER;
        let exponent = (self.exponent + centre.to_bits()).bitcast::<f64x4<S>>() - centre;
        series.mul_add(ratio, exponent.mul_add(LN_2, LN_2 / 2.0))
    }
}

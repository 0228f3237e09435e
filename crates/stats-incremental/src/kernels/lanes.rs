//! The kernels on one vector, for loops inside [`with_simd!`](super::with_simd).

use fearless_simd::{f32x8, f64x4, i32x8, prelude::*, u64x4};
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Adding this leaves a number's nearest integer in the low bits of the sum.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// Abramowitz and Stegun 26.2.19, highest power first: the tail beyond `z` is `p(z)⁻¹⁶ / 2`.
const TAIL: [f64; 7] =
    [0.0000053830, 0.0000488906, 0.0000380036, 0.0032776263, 0.0211410061, 0.0498673470, 1.0];

/// Beyond this the tail is negligible, and below it the sixteenth power fits in an `f32`.
const TAIL_END: f64 = 10.0;

/// Splits positive normal numbers into a mantissa between √½ and √2 and a power of 2.
#[inline(always)]
pub(crate) fn mantissa_and_exponent<S: Simd>(x: f64x4<S>) -> (f64x4<S>, f64x4<S>) {
    let low = FRAC_1_SQRT_2.to_bits();
    let shifted = x.bitcast::<u64x4<S>>() + (1f64.to_bits() - low);
    let mantissa = (shifted & ((1u64 << 52) - 1)) + low;
    let exponent = (shifted >> 52u32) + ROUNDER.to_bits();
    (mantissa.bitcast(), exponent.bitcast::<f64x4<S>>() - (ROUNDER + 1023.0))
}

/// The natural logarithm of a mantissa between √½ and √2, by the series of 2·artanh.
#[inline(always)]
fn ln_mantissa<S: Simd>(mantissa: f64x4<S>) -> f64x4<S> {
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let mut sum = f64x4::splat(ratio.simd, 2.0 / 17.0);
    for odd in [15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        sum = sum.mul_add(square, 2.0 / odd);
    }
    sum * ratio
}

#[inline(always)]
fn logarithm<S: Simd>(x: f64x4<S>, of_e: f64, of_two: f64) -> f64x4<S> {
    let splat = |value: f64| f64x4::splat(x.simd, value);
    let tiny = x.simd_lt(f64::MIN_POSITIVE);
    let (mantissa, exponent) = mantissa_and_exponent(tiny.select(x * (1u64 << 54) as f64, x));
    let exponent = tiny.select(exponent - 54.0, exponent);
    let result = exponent.mul_add(of_two, ln_mantissa(mantissa) * of_e);
    let outside = x.simd_eq(0.0).select(splat(f64::NEG_INFINITY), splat(f64::NAN));
    x.simd_gt(0.0).select(x.simd_lt(f64::INFINITY).select(result, x), outside)
}

/// As [`kernels::ln`](super::ln).
#[inline(always)]
pub fn ln<S: Simd>(x: f64x4<S>) -> f64x4<S> {
    logarithm(x, 1.0, LN_2)
}

/// As [`kernels::log2`](super::log2).
#[inline(always)]
pub fn log2<S: Simd>(x: f64x4<S>) -> f64x4<S> {
    logarithm(x, LOG2_E, 1.0)
}

/// As [`kernels::exp`](super::exp).
#[inline(always)]
pub fn exp<S: Simd>(x: f64x4<S>) -> f64x4<S> {
    // ln 2 in two parts, the first short enough that its multiples are exact.
    const HIGH: f64 = 0.693_145_751_953_125;
    const LOW: f64 = 1.428_606_820_309_417_3e-6;
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let twos = rounded - ROUNDER;
    let rest = twos.mul_add(-LOW, twos.mul_add(-HIGH, x));
    // The Taylor series as even and odd halves, which run side by side.
    let square = rest * rest;
    let mut even = f64x4::splat(x.simd, 1.0 / 3_628_800.0);
    let mut odd = f64x4::splat(x.simd, 1.0 / 39_916_800.0);
    for (a, b) in [(40_320.0, 362_880.0), (720.0, 5040.0), (24.0, 120.0), (2.0, 6.0), (1.0, 1.0)] {
        even = even.mul_add(square, 1.0 / a);
        odd = odd.mul_add(square, 1.0 / b);
    }
    let scale = (rounded.bitcast::<u64x4<S>>() + 1023u64) << 52u32;
    let result = odd.mul_add(rest, even) * scale.bitcast::<f64x4<S>>();
    let result = x.simd_gt(709.0).select(f64x4::splat(x.simd, f64::INFINITY), result);
    x.simd_lt(-708.0).select(f64x4::splat(x.simd, 0.0), result)
}

macro_rules! normal_cdf {
    ($z:ident, $vector:ident, $float:ty) => {{
        let end = $vector::splat($z.simd, TAIL_END as $float);
        let distance = $z.abs().simd_gt(end).select(end, $z.abs());
        let mut power = $vector::splat($z.simd, TAIL[0] as $float);
        for &coefficient in &TAIL[1..] {
            power = power.mul_add(distance, coefficient as $float);
        }
        for _ in 0..4 {
            power *= power;
        }
        let tail = $vector::splat($z.simd, 0.5) / power;
        $z.simd_lt(0.0).select(tail, $vector::splat($z.simd, 1.0) - tail)
    }};
}

/// As [`kernels::normal_cdf`](super::normal_cdf).
#[inline(always)]
pub fn normal_cdf<S: Simd>(z: f64x4<S>) -> f64x4<S> {
    normal_cdf!(z, f64x4, f64)
}

/// The standard normal distribution function, to an absolute error of 1e-6.
#[inline(always)]
pub fn normal_cdf_f32<S: Simd>(z: f32x8<S>) -> f32x8<S> {
    normal_cdf!(z, f32x8, f32)
}

/// The logarithm to base 2 of positive normal numbers, to a relative error of 4e-7.
///
/// Zero gives −127, so `p * log2_f32(p)` needs no special case.
#[inline(always)]
pub fn log2_f32<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    let low = (FRAC_1_SQRT_2 as f32).to_bits() as i32;
    let shifted = x.bitcast::<i32x8<S>>() - low;
    let mantissa = ((shifted & 0x7f_ffff) + low).bitcast::<f32x8<S>>();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let mut sum = f32x8::splat(x.simd, (2.0 * LOG2_E / 7.0) as f32);
    for odd in [5.0, 3.0, 1.0] {
        sum = sum.mul_add(square, (2.0 * LOG2_E / odd) as f32);
    }
    sum.mul_add(ratio, f32x8::float_from(shifted >> 23u32))
}

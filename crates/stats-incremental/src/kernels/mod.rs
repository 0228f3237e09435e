//! Vector kernels that choose their instruction set at run time.
//!
//! An ordinary build may only assume the oldest processor of its architecture. Code that runs
//! through [`vectorise`] or [`with_simd!`] is compiled a second time for AVX2, and the copy that the
//! processor supports is chosen on each call, at the cost of one load and one branch.
//!
//! Only what is inlined gets the better instructions, so mark the closure, and every function that
//! its loop calls, `#[inline(always)]`.
//!
//! ```
//! use stats_incremental::kernels::{log2, vectorise};
//!
//! let mut values = [1.0, 2.0, 4.0];
//! vectorise(
//!     #[inline(always)]
//!     || values.iter_mut().for_each(|value| *value *= *value),
//! );
//! log2(&mut values);
//! assert_eq!(values, [0.0, 2.0, 4.0]);
//! ```

pub mod lanes;

pub use fearless_simd;
use fearless_simd::{f64x4, prelude::*};

/// Evaluates `simd => expression` with a [`fearless_simd::Simd`] token for this processor.
///
/// Unlike `fearless_simd::dispatch!` it compiles two copies on x86-64, not four.
#[doc(hidden)]
#[macro_export]
macro_rules! __with_simd {
    ($simd:pat => $body:expr) => {{
        use $crate::kernels::fearless_simd as fs;
        #[cfg(target_arch = "x86_64")]
        let result = match fs::Level::new().as_avx2() {
            Some(token) => fs::Simd::vectorize(
                token,
                #[inline(always)]
                || {
                    let $simd = token;
                    $body
                },
            ),
            None => $crate::kernels::with_sse2(
                #[inline(always)]
                |$simd| $body,
            ),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fs::dispatch!(fs::Level::new(), $simd => $body);
        result
    }};
}

#[doc(inline)]
pub use __with_simd as with_simd;

/// Keeps the fallback copy of a kernel out of its caller.
#[cfg(target_arch = "x86_64")]
#[doc(hidden)]
#[inline(never)]
pub fn with_sse2<R>(work: impl FnOnce(fearless_simd::Sse2) -> R) -> R {
    work(fearless_simd::Level::baseline().as_sse2().expect("every x86-64 processor has SSE2"))
}

/// Runs plain Rust with the best instruction set at hand, for the compiler to vectorise.
///
/// The result is the same on every processor. Avoid `f64::mul_add` inside: it is a slow library call
/// where the processor lacks it.
#[inline(always)]
pub fn vectorise<R>(work: impl FnOnce() -> R) -> R {
    with_simd!(_ => work())
}

/// Applies a function of four lanes to a slice of any length.
macro_rules! in_place {
    ($values:expr, $function:path) => {
        with_simd!(simd => {
            let (blocks, rest) = $values.as_chunks_mut::<4>();
            for block in blocks {
                *block = *$function(f64x4::simd_from(simd, *block));
            }
            if !rest.is_empty() {
                let last = [0, 1, 2, 3].map(|lane| rest.get(lane).copied().unwrap_or(1.0));
                let last = *$function(f64x4::simd_from(simd, last));
                for lane in 0..3 {
                    if let Some(value) = rest.get_mut(lane) {
                        *value = last[lane];
                    }
                }
            }
        })
    };
}

/// Replaces each value by its natural logarithm, to a relative error of 1e-14.
pub fn ln(values: &mut [f64]) {
    in_place!(values, lanes::ln)
}

/// Replaces each value by its logarithm to base 2, to a relative error of 1e-14.
pub fn log2(values: &mut [f64]) {
    in_place!(values, lanes::log2)
}

/// Replaces each value by its exponential, to a relative error of 1e-14. Below −708 the result is
/// 0, and above 709 it is infinite.
pub fn exp(values: &mut [f64]) {
    in_place!(values, lanes::exp)
}

/// Replaces each value by the standard normal distribution function, to an absolute error of 2e-7.
pub fn normal_cdf(values: &mut [f64]) {
    in_place!(values, lanes::normal_cdf)
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::f32x8;

    fn assert_close(inputs: Vec<f64>, kernel: fn(&mut [f64]), exact: fn(f64) -> f64) {
        let mut results = inputs.clone();
        kernel(&mut results);
        for (input, result) in inputs.into_iter().zip(results) {
            let exact = exact(input);
            let same = result == exact || (result.is_nan() && exact.is_nan());
            assert!(same || (result / exact - 1.0).abs() < 1e-14, "{input}: {result} for {exact}");
        }
    }

    #[test]
    fn logarithms_match_the_standard_library() {
        let mut inputs: Vec<f64> = (-7400..7090).map(|i| (f64::from(i) / 10.0).exp()).collect();
        inputs.extend([0.0, -1.0, 1.0 + 1e-12, f64::MAX, f64::INFINITY, f64::NAN, 5e-324]);
        assert_close(inputs.clone(), ln, f64::ln);
        assert_close(inputs, log2, f64::log2);
    }

    #[test]
    fn exponentials_match_the_standard_library() {
        let mut inputs: Vec<f64> = (-7080..7090).map(|i| f64::from(i) / 10.0).collect();
        inputs.extend([-1e300, 1e300, f64::NEG_INFINITY, f64::INFINITY, f64::NAN]);
        assert_close(inputs, exp, f64::exp);
    }

    #[test]
    fn the_normal_distribution_matches_its_table() {
        let points = [-1e30, -3.0, -1.0, 0.0, 0.5, 1.96, 4.0, f64::INFINITY];
        let table = [0.0, 0.00134990, 0.15865525, 0.5, 0.69146246, 0.97500210, 0.99996833, 1.0];
        let mut double = points;
        normal_cdf(&mut double);
        let narrow = points.map(|point| point as f32);
        let single = with_simd!(simd => *lanes::normal_cdf_f32(f32x8::simd_from(simd, narrow)));
        for ((double, single), exact) in double.into_iter().zip(single).zip(table) {
            assert!((double - exact).abs() < 2e-7 && (f64::from(single) - exact).abs() < 1e-6);
        }
    }

    #[test]
    fn single_precision_logarithms_are_close() {
        let points = [1e-30f32, 0.01, 0.7, 0.999, 1.0, 1.42, 3.0, 1e30];
        let results = with_simd!(simd => *lanes::log2_f32(f32x8::simd_from(simd, points)));
        for (point, result) in points.into_iter().zip(results) {
            assert!((result - point.log2()).abs() <= 4e-7 * point.log2().abs(), "{point}");
        }
    }
}

//! P. Royston's approximation of the Shapiro-Wilk test (1992; algorithm AS R94, 1995).

use super::normal::{tail, upper_quantile};
use super::{StatsError, Test, check_count, check_finite};
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_3, PI};

/// Corrections to the two outermost weights, as polynomials in 1/√n.
const OUTER: [[f64; 6]; 2] = [
    [0.0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056],
    [0.0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633],
];

/// The Shapiro-Wilk test of normality, by Royston's approximation. The statistic is W, which is
/// near 1 for normal data. W holds for any size; the p-value was fitted up to 5,000 values.
pub fn shapiro_wilk(values: &[f64]) -> Result<Test, StatsError> {
    check_count(values.len(), 3, "values")?;
    check_finite(values)?;
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    // W ignores place and scale; removing both keeps the squares in range.
    let (low, high) = (sorted[0] / 2.0, sorted[sorted.len() - 1] / 2.0);
    if low == high {
        return Err(StatsError::Constant);
    }
    sorted.iter_mut().for_each(|x| *x = (*x / 2.0 - low) / (high - low));
    let mean = sorted.iter().sum::<f64>() / sorted.len() as f64;
    let squares: f64 = sorted.iter().map(|x| (x - mean).powi(2)).sum();
    let gaps = sorted.iter().rev().zip(&sorted).map(|(high, low)| high - low);
    let slope: f64 = weights(sorted.len()).iter().zip(gaps).map(|(a, gap)| a * gap).sum();
    let statistic = (slope * slope / squares).min(1.0);
    Ok(Test { statistic, p_value: p_value(statistic, sorted.len()) })
}

/// The weights of the upper half of the sample, from the outside in.
fn weights(count: usize) -> Vec<f64> {
    if count == 3 {
        return vec![FRAC_1_SQRT_2];
    }
    let n = count as f64;
    let scores = (1..=count / 2).map(|rank| upper_quantile((rank as f64 - 0.375) / (n + 0.25)));
    let mut weights: Vec<_> = scores.collect();
    let squares = |weights: &[f64]| 2.0 * weights.iter().map(|a| a * a).sum::<f64>();
    let length = squares(&weights).sqrt();
    let (outer, inner) = weights.split_at_mut(if count > 5 { 2 } else { 1 });
    for (weight, correction) in outer.iter_mut().zip(&OUTER) {
        *weight = *weight / length + polynomial(correction, 1.0 / n.sqrt());
    }
    let scale = ((1.0 - squares(outer)) / squares(inner)).sqrt();
    inner.iter_mut().for_each(|weight| *weight *= scale);
    weights
}

fn p_value(w: f64, count: usize) -> f64 {
    let (n, shortfall) = (count as f64, (1.0 - w).ln());
    let (value, mean, log_deviation) = match count {
        3 => return (6.0 / PI * (w.sqrt().asin() - FRAC_PI_3)).clamp(0.0, 1.0),
        4..=11 => (
            -(0.459 * n - 2.273 - shortfall).max(0.0).ln(),
            polynomial(&[0.544, -0.39978, 0.025054, -6.714e-4], n),
            polynomial(&[1.3822, -0.77857, 0.062767, -0.0020322], n),
        ),
        _ => (
            shortfall,
            polynomial(&[-1.5861, -0.31082, -0.083751, 0.0038915], n.ln()),
            polynomial(&[-0.4803, -0.082676, 0.0030302], n.ln()),
        ),
    };
    tail((value - mean) / log_deviation.exp())
}

/// Evaluates a polynomial whose constant term comes first.
fn polynomial(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
}

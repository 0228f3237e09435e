use statrs::function::erf::{erfc, erfc_inv};
use std::f64::consts::{SQRT_2, TAU};

/// The chance that a standard normal value exceeds `z`.
pub(super) fn tail(z: f64) -> f64 {
    erfc(z / SQRT_2) / 2.0
}

/// The value that a standard normal exceeds with this chance.
pub(super) fn upper_quantile(chance: f64) -> f64 {
    SQRT_2 * erfc_inv(2.0 * chance)
}

/// The value that the range of `count` standard normals exceeds with this chance: the studentised
/// range at infinite degrees of freedom.
pub(super) fn range_quantile(count: usize, chance: f64) -> f64 {
    // The integrand is smooth and vanishes at both ends, so the trapezoid rule converges quickly.
    const STEP: f64 = 0.05;
    let count = count as f64;
    let within = |range: f64| {
        let terms = (-200..=200).map(|step| f64::from(step) * STEP).map(|lowest| {
            let others = (tail(lowest) - tail(lowest + range)).max(0.0).powf(count - 1.0);
            (-lowest * lowest / 2.0).exp() * others
        });
        count * STEP * terms.sum::<f64>() / TAU.sqrt()
    };
    let (mut low, mut high) = (0.0, 32.0);
    for _ in 0..48 {
        let middle = (low + high) / 2.0;
        if 1.0 - within(middle) > chance { low = middle } else { high = middle }
    }
    high
}

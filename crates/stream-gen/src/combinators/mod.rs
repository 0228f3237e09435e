//! Generators that are made of other generators.

mod drift;
mod features;
mod imbalance;
mod incremental;
mod noise;

pub(crate) use drift::{Drift, Recurring};
pub(crate) use features::Features;
pub(crate) use imbalance::Imbalance;
pub(crate) use incremental::Incremental;
pub(crate) use noise::Noise;

/// How far a steady change that takes `width` rows, centred on `at`, has come after `row` rows.
fn ramp(row: u64, at: u64, width: u64) -> f64 {
    if width == 0 {
        f64::from(row >= at)
    } else {
        (0.5 + (row as f64 - at as f64) / width as f64).clamp(0.0, 1.0)
    }
}

//! The three learners against worked examples, known drifts and the conformance battery.

mod battery;
mod drift;
mod limits;
mod pool;
mod table;

use pgnbc::stream_core::{Classifier, Instance, Learner, Schema};

/// SplitMix64.
struct Random(u64);

impl Random {
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.uniform()).ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }

    /// Two classes, one unit either side of the origin, in a direction set by `concept`.
    fn row(&mut self, concept: usize) -> ([f64; 2], usize) {
        let (class, (sin, cos)) =
            (usize::from(self.uniform() < 0.5), (2.0 * concept as f64).sin_cos());
        let side = 2.0 * class as f64 - 1.0;
        ([side * cos + self.normal(), side * sin + self.normal()], class)
    }
}

fn new<L: Learner>(features: usize, classes: usize, params: L::Params) -> L {
    L::new(&Schema::numeric(features, classes).unwrap(), params).unwrap()
}

/// Tests and trains on rows as one chunk, and returns the accuracy.
fn teach<const N: usize>(
    model: &mut impl Classifier,
    rows: impl IntoIterator<Item = ([f64; N], usize)>,
) -> f64 {
    let (mut hits, mut count) = (0.0, 0.0);
    for (values, class) in rows {
        hits += f64::from(model.predict(&values).unwrap() == Some(class));
        count += 1.0;
        model.learn(Instance::labelled(&values, class)).unwrap();
    }
    model.flush().unwrap();
    hits / count
}

fn measurement(model: &impl Classifier, name: &str) -> f64 {
    model.measurements().into_iter().find(|(key, _)| *key == name).unwrap().1
}

/// Of class 1 against class 0.
fn log_odds(model: &mut impl Classifier, values: &[f64]) -> f64 {
    let mut chances = Vec::new();
    model.probabilities(values, &mut chances).unwrap();
    (chances[1] / chances[0]).ln()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
}
